package walsim.sql.system;

import static walsim.sql.system.SystemObjectFactory.createView;
import static walsim.sql.system.SystemObjectFactory.toNullableXid;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import walsim.engine.Backend;
import walsim.engine.BackendActivity;
import walsim.engine.BackendActivity.State;
import walsim.engine.BackendActivity.WaitEvent;
import walsim.engine.Engine;
import walsim.engine.RecoveryConflict;
import walsim.engine.Session;
import walsim.engine.SessionRegistry;
import walsim.engine.lock.LockManager;
import walsim.engine.replication.WalReceiverStatus;
import walsim.engine.replication.WalSenderStatus;
import walsim.engine.settings.Setting;
import walsim.logical.publish.Publisher;
import walsim.sql.executor.StatementContext;
import walsim.sql.executor.VirtualTable;
import walsim.sql.system.SystemObjectFactory.Row;

/** pg_stat_activity and pg_stat_database_conflicts. */
final class ActivityViews {
  /** The role that owns every object, and its OID. */
  static final String OWNER_NAME = "postgres";

  static final int OWNER_OID = 10;
  static final String DATABASE_NAME = "postgres";

  private ActivityViews() {}

  static List<VirtualTable> listTables() {
    return List.of(
        createView(
            "pg_stat_activity",
            """
            datid oid, datname name, pid int4, leader_pid int4, usesysid oid, usename name,
            application_name text, client_addr inet, client_hostname text, client_port int4,
            backend_start timestamptz, xact_start timestamptz, query_start timestamptz,
            state_change timestamptz, wait_event_type text, wait_event text, state text,
            backend_xid xid, backend_xmin xid, query_id int8, query text, backend_type text
            """,
            ActivityViews::listProcesses),
        createView(
            "pg_stat_database_conflicts",
            """
            datid oid, datname name, confl_tablespace int8, confl_lock int8, confl_snapshot int8,
            confl_bufferpin int8, confl_deadlock int8
            """,
            ActivityViews::countConflicts));
  }

  private static List<Row> listProcesses(StatementContext context) {
    Engine engine = context.session().engine();
    // The session's own xmin is that of this statement's snapshot.
    context.transaction().getSnapshot();
    var rows = new ArrayList<Row>();
    for (Session session : engine.sessions().list()) {
      rows.add(describeSession(session));
    }
    if (engine.sessions().isInRecovery()) {
      rows.add(
          describeProcess(
              SessionRegistry.STARTUP_PID,
              "startup",
              "",
              engine.sessions().startTime(),
              engine.sessions().startupWaitEvent()));
    }
    WalReceiverStatus receiver = engine.walReceiver().get();
    if (receiver != null) {
      WaitEvent event = receiver.isAheadOfUpstream() ? WaitEvent.UPSTREAM_CATCHUP : null;
      rows.add(describeProcess(receiver.pid(), "walreceiver", "", null, event));
    }
    for (WalSenderStatus sender : engine.walSenders().list()) {
      rows.add(
          describeProcess(
              sender.pid(), "walsender", sender.applicationName(), sender.startTime(), null));
    }
    return rows;
  }

  private static Row describeSession(Session session) {
    Backend backend = session.backend();
    BackendActivity activity = backend.activity();
    BackendActivity.Client client = activity.client();
    BackendActivity.Status status = activity.status();
    LockManager.Wait lockWait =
        session.engine().lockManager().findWait(backend.lockOwner()).orElse(null);
    boolean isIdle = session.isClient() && status.state() != State.ACTIVE;
    WaitEvent event = isIdle ? WaitEvent.CLIENT_READ : activity.waitEvent();
    return Row.of(
        backend.database(),
        client.databaseName(),
        backend.pid(),
        null,
        OWNER_OID,
        client.userName(),
        session.settings().getText(Setting.APPLICATION_NAME),
        client.address(),
        null,
        session.isClient() ? client.port() : null,
        activity.backendStart(),
        activity.transactionStart(),
        status.queryStart(),
        status.stateChange(),
        lockWait != null ? "Lock" : event == null ? null : event.type(),
        lockWait != null ? lockWait.tag().getTypeName() : event == null ? null : event.label(),
        status.state().label(),
        toNullableXid(session.engine().procArray().getXid(backend.proc())),
        toNullableXid(backend.proc().xmin()),
        null,
        status.query(),
        session.isClient()
            ? "client backend"
            : Publisher.isSenderSession(session) ? "walsender" : "logical replication worker");
  }

  /** Describes a process that has no session. */
  private static Row describeProcess(
      int pid,
      String backendType,
      String applicationName,
      @Nullable Instant start,
      @Nullable WaitEvent event) {
    return Row.of(
        null,
        null,
        pid,
        null,
        null,
        null,
        applicationName,
        null,
        null,
        null,
        start,
        null,
        null,
        null,
        event == null ? null : event.type(),
        event == null ? null : event.label(),
        null,
        null,
        null,
        null,
        "",
        backendType);
  }

  private static List<Row> countConflicts(StatementContext context) {
    Backend backend = context.session().backend();
    Map<RecoveryConflict, Long> counts = context.session().engine().sessions().countConflicts();
    return List.of(
        Row.of(
            backend.database(),
            backend.activity().client().databaseName(),
            0,
            counts.getOrDefault(RecoveryConflict.LOCK, 0L),
            counts.getOrDefault(RecoveryConflict.SNAPSHOT, 0L),
            counts.getOrDefault(RecoveryConflict.BUFFER_PIN, 0L),
            counts.getOrDefault(RecoveryConflict.BUFFER_DEADLOCK, 0L)));
  }
}
