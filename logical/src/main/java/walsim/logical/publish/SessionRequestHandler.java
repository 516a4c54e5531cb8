package walsim.logical.publish;

import static java.util.Objects.requireNonNull;

import java.util.List;
import walsim.engine.Backend;
import walsim.engine.BackendActivity.WaitEvent;
import walsim.engine.Cursor;
import walsim.engine.Engine;
import walsim.engine.Session;
import walsim.engine.Transaction;
import walsim.engine.catalog.CatalogSnapshot;
import walsim.engine.catalog.Table;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.lock.LockMode;
import walsim.engine.replication.LogicalSlot;
import walsim.engine.replication.PhysicalSlot;
import walsim.engine.replication.ReplicationSlotManager;
import walsim.engine.replication.ReplicationSlotManager.AcquiredSlot;
import walsim.engine.replication.SlotOwner;
import walsim.engine.replication.SlotState;
import walsim.engine.runtime.ConditionVariable;
import walsim.engine.runtime.InjectionPoint;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.scan.TableRow;
import walsim.engine.settings.Variant;
import walsim.logical.decode.SlotOptions;
import walsim.logical.decode.SnapshotBuilder;
import walsim.logical.protocol.Channel;
import walsim.logical.protocol.LogicalMessage;
import walsim.logical.protocol.TupleDataEncoder;
import walsim.wal.Lsn;

/** Executes the requests of one connection that do not stream, each in a session of its own. */
final class SessionRequestHandler {
  private static final int COPY_BATCH_ROWS = 1000;

  private final Engine engine;
  private final Publisher publisher;
  private final Channel channel;
  private final ConditionVariable remoteActivityEvent;

  SessionRequestHandler(
      Engine engine, Publisher publisher, Channel channel, ConditionVariable remoteActivityEvent) {
    this.engine = engine;
    this.publisher = publisher;
    this.channel = channel;
    this.remoteActivityEvent = remoteActivityEvent;
  }

  /** Returns the LSN that {@code request} asks for, or {@code Lsn.NONE}. */
  long executeRequest(LogicalMessage.SessionRequest request) {
    engine.runtime().reachInjectionPoint(InjectionPoint.SENDER_TAKES_REQUEST);
    try (Session session = engine.connectWorker(Publisher.SENDER_NAME)) {
      return session.runQuery(transaction -> executeRequest(transaction, request));
    }
  }

  private long executeRequest(Transaction transaction, LogicalMessage.SessionRequest request) {
    switch (request) {
      case LogicalMessage.CreateSlot create -> {
        return createSlot(transaction, create);
      }
      case LogicalMessage.CopyTable copy -> {
        channel.send(new LogicalMessage.Done(copyTable(transaction, copy)));
        channel.flush();
        awaitEndOfCopy(transaction.backend());
      }
      case LogicalMessage.EndCopy _ -> throw createUnexpectedMessageError(request);
      case LogicalMessage.DropSlot drop -> dropSlot(transaction, drop.slot());
      case LogicalMessage.AlterSlot alter -> alterSlot(transaction, alter);
      case LogicalMessage.ListTables list -> sendPublishedTables(transaction, list.publications());
      case LogicalMessage.ListFailoverSlots list -> sendFailoverSlots(list.physicalSlot());
    }
    return Lsn.NONE;
  }

  /** Returns the new slot's consistent point. */
  private long createSlot(Transaction transaction, LogicalMessage.CreateSlot request) {
    try (AcquiredSlot acquiredSlot =
        engine.slots().reserve(request.slot(), SlotOwner.of(transaction.backend().pid()))) {
      requireConnected();
      SlotOptions options = SlotOptions.ofPgoutput(request.twoPhase(), request.failover());
      return publisher
          .slotCommands()
          .buildSlot(transaction, acquiredSlot, options)
          .slot()
          .confirmedLsn();
    }
  }

  private void dropSlot(Transaction transaction, String slotName) {
    try (AcquiredSlot acquiredSlot = awaitAndAcquireSlot(slotName, transaction.backend())) {
      requireConnected();
      publisher.slotCommands().dropSlot(acquiredSlot);
    }
  }

  /** Waits for the slot, which the sender of a worker that has just stopped may still hold. */
  private void alterSlot(Transaction transaction, LogicalMessage.AlterSlot request) {
    try (AcquiredSlot acquiredSlot = awaitAndAcquireSlot(request.slot(), transaction.backend())) {
      requireConnected();
      if (engine.slots().find(request.slot()).isEmpty()) {
        throw new SqlException(
            SqlState.UNDEFINED_OBJECT,
            "replication slot \"" + request.slot() + "\" does not exist");
      }
      publisher.slotCommands().setFailover(acquiredSlot, request.failover());
    }
  }

  /** Waits until {@code name} is released and acquires it, whether or not that slot exists. */
  private AcquiredSlot awaitAndAcquireSlot(String name, Backend backend) {
    ReplicationSlotManager slots = engine.slots();
    while (true) {
      AcquiredSlot acquiredSlot = slots.tryAcquire(name, SlotOwner.of(backend.pid()));
      if (acquiredSlot != null) {
        return acquiredSlot;
      }
      backend.awaitUnlessTerminated(slots.changed(), () -> !slots.isAcquired(name));
      backend.checkInterrupts();
    }
  }

  private void sendPublishedTables(Transaction transaction, List<String> publications) {
    CatalogSnapshot catalog = transaction.getCatalogSnapshot();
    List<Table> tables =
        publications.stream()
            .flatMap(name -> catalog.findPublication(name).stream())
            .flatMap(publication -> catalog.listPublishedTables(publication).stream())
            .distinct()
            .toList();
    boolean takesLocks = engine.settings().has(Variant.TABLE_LIST_TAKES_LOCKS);
    for (Table table : tables) {
      if (takesLocks) {
        transaction.awaitLockAvailability(table.lockTag(), LockMode.ACCESS_SHARE);
      }
      if (!takesLocks || transaction.getCatalogSnapshot().findTable(table.oid()).isPresent()) {
        channel.send(LogicalMessage.Relation.of(table));
      }
    }
  }

  /** Follows validate_remote_info and fetch_remote_slots. */
  private void sendFailoverSlots(String physicalSlot) {
    if (publisher.isInRecovery()) {
      throw new SqlException(
          SqlState.FEATURE_NOT_SUPPORTED,
          "cannot synchronize replication slots from a standby server");
    }
    List<SlotState> slots = engine.slots().list();
    if (slots.stream()
        .noneMatch(state ->
            state.slot() instanceof PhysicalSlot slot && slot.name().equals(physicalSlot))) {
      throw new SqlException(
          SqlState.INVALID_PARAMETER_VALUE,
          "replication slot \"%s\" specified by \"primary_slot_name\" does not exist on primary server"
              .formatted(physicalSlot));
    }
    for (SlotState state : slots) {
      if (state.slot() instanceof LogicalSlot slot && slot.isFailover()) {
        channel.send(new LogicalMessage.FailoverSlot(slot));
      }
    }
  }

  /**
   * Throws if the subscriber has disconnected. Called with the slot acquired, so that a stale
   * request cannot recreate or drop a slot that the next worker already uses; that worker's stream
   * would start too late and lose changes.
   */
  private void requireConnected() {
    if (!channel.isOpen()) {
      throw Channel.createConnectionLostError();
    }
  }

  static SqlException createUnexpectedMessageError(LogicalMessage message) {
    return new SqlException(
        SqlState.PROTOCOL_VIOLATION, "unexpected message from subscriber: " + message);
  }

  private void awaitEndOfCopy(Backend backend) {
    backend.awaitInterruptibly(
        WaitEvent.CLIENT_READ, remoteActivityEvent, channel::isReadable, NodeRuntime.NO_DEADLINE);
    LogicalMessage message = requireNonNull(channel.poll());
    if (!(message instanceof LogicalMessage.EndCopy)) {
      throw createUnexpectedMessageError(message);
    }
  }

  /** Sends the table, and returns the consistent point of its sync slot. */
  private long copyTable(Transaction transaction, LogicalMessage.CopyTable copy) {
    SnapshotBuilder.Result result;
    try (AcquiredSlot acquiredSlot = awaitAndAcquireSlot(copy.slot(), transaction.backend())) {
      requireConnected();
      acquiredSlot.drop();
      result =
          publisher
              .slotCommands()
              .buildSlot(transaction, acquiredSlot, SlotOptions.ofPgoutput(false, copy.failover()));
    }
    Table table = transaction.openTable(copy.table(), LockMode.ACCESS_SHARE);
    channel.send(LogicalMessage.Relation.of(table));
    var encoder = new TupleDataEncoder();
    try (Cursor cursor = transaction.openSequentialScan(table, result.snapshot())) {
      for (List<TableRow> rows = cursor.fetchRows(COPY_BATCH_ROWS);
          !rows.isEmpty();
          rows = cursor.fetchRows(COPY_BATCH_ROWS)) {
        for (TableRow row : rows) {
          channel.send(
              LogicalMessage.RowChange.ofInsert(
                  table.oid(), encoder.encode(table.descriptor(), row.values())));
        }
      }
    }
    return result.slot().confirmedLsn();
  }
}
