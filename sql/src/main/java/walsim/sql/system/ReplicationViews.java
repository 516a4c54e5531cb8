package walsim.sql.system;

import static walsim.sql.system.SystemObjectFactory.createView;
import static walsim.sql.system.SystemObjectFactory.toNullableLsn;

import java.util.List;
import java.util.stream.Stream;
import walsim.engine.Engine;
import walsim.engine.Session;
import walsim.engine.replication.WalReceiverStatus;
import walsim.engine.replication.WalSenderStatus;
import walsim.logical.publish.Publisher;
import walsim.sql.executor.VirtualTable;
import walsim.sql.system.SystemObjectFactory.Row;

/** pg_stat_replication and pg_stat_wal_receiver. */
final class ReplicationViews {
  private ReplicationViews() {}

  static List<VirtualTable> listTables() {
    return List.of(
        createView(
            "pg_stat_replication",
            """
            pid int4, usesysid oid, usename name, application_name text, client_addr inet,
            client_hostname text, client_port int4, backend_start timestamptz, backend_xmin xid,
            state text, sent_lsn pg_lsn, write_lsn pg_lsn, flush_lsn pg_lsn, replay_lsn pg_lsn,
            write_lag interval, flush_lag interval, replay_lag interval, sync_priority int4,
            sync_state text, reply_time timestamptz
            """,
            context -> listSenders(context.session().engine())),
        createView(
            "pg_stat_wal_receiver",
            """
            pid int4, status text, receive_start_lsn pg_lsn, receive_start_tli int4,
            written_lsn pg_lsn, flushed_lsn pg_lsn, received_tli int4,
            last_msg_send_time timestamptz, last_msg_receipt_time timestamptz,
            latest_end_lsn pg_lsn, latest_end_time timestamptz, slot_name text, sender_host text,
            sender_port int4, conninfo text
            """,
            context -> {
              WalReceiverStatus receiver = context.session().engine().walReceiver().get();
              return receiver == null ? List.of() : List.of(describeReceiver(receiver));
            }));
  }

  /** A logical sender has a session while it creates a slot or copies a table. */
  private static List<Row> listSenders(Engine engine) {
    return Stream.concat(
            engine.walSenders().list().stream(),
            engine.sessions().list().stream()
                .filter(Publisher::isSenderSession)
                .map(Session::backend)
                .map(backend ->
                    WalSenderStatus.ofStartup(backend.pid(), backend.activity().backendStart())))
        .map(ReplicationViews::describeSender)
        .toList();
  }

  private static Row describeSender(WalSenderStatus sender) {
    return Row.of(
        sender.pid(),
        ActivityViews.OWNER_OID,
        ActivityViews.OWNER_NAME,
        sender.applicationName(),
        null,
        null,
        -1,
        sender.startTime(),
        SystemObjectFactory.toNullableXid(sender.xmin()),
        sender.state().label(),
        toNullableLsn(sender.sentLsn()),
        toNullableLsn(sender.writtenLsn()),
        toNullableLsn(sender.flushedLsn()),
        toNullableLsn(sender.appliedLsn()),
        sender.writeLag(),
        sender.flushLag(),
        sender.replayLag(),
        sender.syncPriority(),
        sender.syncState().label(),
        sender.replyTime());
  }

  private static Row describeReceiver(WalReceiverStatus receiver) {
    return Row.of(
        receiver.pid(),
        receiver.state().label(),
        toNullableLsn(receiver.startLsn()),
        receiver.startTimeline(),
        toNullableLsn(receiver.writtenLsn()),
        toNullableLsn(receiver.flushedLsn()),
        receiver.timeline(),
        receiver.lastMessageTime(),
        receiver.lastMessageTime(),
        toNullableLsn(receiver.writtenLsn()),
        receiver.lastMessageTime(),
        SystemObjectFactory.toNullableText(receiver.slotName()),
        receiver.upstreamName(),
        null,
        null);
  }
}
