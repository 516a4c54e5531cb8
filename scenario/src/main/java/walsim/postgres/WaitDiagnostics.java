package walsim.postgres;

import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import walsim.engine.settings.SynchronousStandbyNames;

/**
 * Describes what a backend waits for, from pg_locks and pg_stat_activity. A wait counts only if it
 * lasts until a later step or a timer ends it; a wait for an active process does not.
 */
final class WaitDiagnostics {
  private static final String STARTUP_PROCESS = "backend_type = 'startup'";

  /** How long a new slot on a standby may take to read the WAL that is already replayed. */
  private static final long SLOT_READ_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  private WaitDiagnostics() {}

  static Optional<String> describeStatementWait(
      ClientSession session, PostgresNode node, Collection<PostgresNode> nodes) {
    return session.findBackendPid().flatMap(pid -> describeBackendWait(node, pid, nodes));
  }

  private static Optional<String> describeBackendWait(
      PostgresNode node, int pid, Collection<PostgresNode> nodes) {
    return switch (queryWaitEvent(node, "pid = " + pid)) {
      case "Lock" -> describeLockWait(node, pid);
      case "InjectionPoint" -> Optional.of("at an injection point");
      case "PgSleep" -> Optional.of("in pg_sleep");
      case "CheckpointDone" ->
          Optional.of("for the checkpointer, which is at an injection point")
              .filter(_ ->
                  queryWaitEvent(node, "backend_type = 'checkpointer'").equals("InjectionPoint"));
      case "SyncRep" -> describeSyncRepWait(node, pid, nodes);
      case "BufferPin" -> describePinWait(node, "pid <> " + pid);
      case "WaitForStandbyConfirmation" ->
          Optional.of("for the standbys of synchronized_standby_slots")
              .filter(_ -> node.evaluateCondition(DriverSql.HAS_INACTIVE_PHYSICAL_SLOT.format()));
      case "LibPQWalReceiverReceive", "LibpqwalreceiverReceive" ->
          nodes.stream()
              .flatMap(other ->
                  describeSenderWait(other).or(() -> findSlotCreationWait(other, "true")).stream())
              .findFirst()
              .map(_ -> "for its publisher");
      default -> findSlotCreationWait(node, "active_pid = " + pid);
    };
  }

  /**
   * A standby cannot log a running-xacts record, so slot creation polls for one from the primary,
   * with no wait event. That counts as a wait if replay is idle and the slot is still not
   * consistent after {@link #SLOT_READ_NANOS}.
   */
  private static Optional<String> findSlotCreationWait(PostgresNode node, String slotCondition) {
    String isCreatingSlot = DriverSql.IS_CREATING_STANDBY_SLOT.format(slotCondition);
    if (!node.evaluateCondition(isCreatingSlot) || !isReplayIdle(node)) {
      return Optional.empty();
    }
    LockSupport.parkNanos(SLOT_READ_NANOS);
    return Optional.of("for a running-xacts record that makes its slot consistent")
        .filter(_ -> node.evaluateCondition(isCreatingSlot));
  }

  /** Whether a standby's replay is blocked, or has applied all that its upstream can send. */
  private static boolean isReplayIdle(PostgresNode standby) {
    return describeReplayWait(standby).isPresent()
        || standby
            .findReachableUpstream()
            .map(upstream -> ReplicationProgress.hasReplayedAllOf(standby, upstream))
            .orElse(true);
  }

  /** A walsender waits for a lock only while it creates a slot or copies a table. */
  static Optional<String> describeSenderWait(PostgresNode publisher) {
    return describeWorkerWait(publisher, "logical-sender", "backend_type = 'walsender'");
  }

  /**
   * Describes the lock wait of a process that matches the SQL {@code condition}, as {@code name}.
   */
  static Optional<String> describeWorkerWait(PostgresNode node, String name, String condition) {
    return node.tryQuery(DriverSql.LOCK_WAITERS.format(condition)).orElse(List.of()).stream()
        .flatMap(row -> describeLockWait(node, Integer.parseInt(row.get(0))).stream())
        .findFirst()
        .map(wait -> "for its " + name + ", which waits " + wait);
  }

  private static Optional<String> describeLockWait(PostgresNode node, int pid) {
    List<List<String>> rows =
        node.tryQuery(DriverSql.INACTIVE_BLOCKERS.format(pid)).orElse(List.of());
    if (rows.isEmpty()) {
      return Optional.empty();
    }
    List<String> lock = rows.get(0);
    String blockers =
        rows.stream().map(row -> row.get(3)).distinct().collect(Collectors.joining(", "));
    return Optional.of(
        lock.get(1).equals("relation")
            ? "for " + lock.get(0) + " on " + lock.get(2) + ", blocked by " + blockers
            : "for " + blockers + " to commit or roll back");
  }

  /**
   * Describes a synchronous commit's wait. A running, connected candidate will acknowledge the
   * commit, unless the level is remote_apply and its replay is blocked.
   */
  private static Optional<String> describeSyncRepWait(
      PostgresNode primary, int pid, Collection<PostgresNode> nodes) {
    SynchronousStandbyNames names =
        SynchronousStandbyNames.parse(
            primary
                .tryQuery("show synchronous_standby_names")
                .map(rows -> rows.getFirst().getFirst())
                .orElse(""));
    List<PostgresNode> standbys =
        nodes.stream()
            .filter(node -> node.isRunning() && node.isConnected())
            .filter(node -> node.upstream().equals(Optional.of(primary)))
            .filter(node -> names.getPriority(node.getApplicationName()) > 0)
            .toList();
    if (primary.evaluateCondition(DriverSql.HAS_ACTIVE_LOGICAL_SLOT.format())) {
      return nodes.stream()
          .flatMap(node ->
              describeWorkerWait(node, "apply-worker", DriverSql.IS_APPLY_WORKER.format()).stream())
          .findFirst()
          .map(_ -> "for a subscriber's acknowledgement");
    }
    if (standbys.size() < names.count()) {
      return Optional.of(
          "for a synchronous standby, and "
              + (standbys.isEmpty() ? "none is" : "too few are")
              + " connected");
    }
    if (!primary.evaluateCondition(DriverSql.IS_REMOTE_APPLY.format(pid))) {
      return Optional.empty();
    }
    List<PostgresNode> blocked =
        standbys.stream().filter(standby -> describeReplayWait(standby).isPresent()).toList();
    return standbys.size() - blocked.size() < names.count()
        ? Optional.of("for " + blocked.getFirst().name() + " to apply its commit")
        : Optional.empty();
  }

  /** Describes the pause or the recovery conflict that blocks a standby's startup process. */
  static Optional<String> describeReplayWait(PostgresNode standby) {
    String waitEvent = queryWaitEvent(standby, STARTUP_PROCESS);
    if (waitEvent.equals("RecoveryApplyDelay")) {
      return Optional.of("for replay, which recovery_min_apply_delay withholds");
    }
    return waitEvent.equals("RecoveryPause")
        ? Optional.of("for replay, which is paused")
            .filter(_ -> standby.evaluateCondition(DriverSql.IS_REPLAY_PAUSED.format()))
        : describeConflict(standby, waitEvent);
  }

  /** Describes the recovery conflict that blocks a standby's startup process. Ignores a pause. */
  static Optional<String> findReplayConflict(PostgresNode standby) {
    return describeConflict(standby, queryWaitEvent(standby, STARTUP_PROCESS));
  }

  private static Optional<String> describeConflict(PostgresNode standby, String waitEvent) {
    return switch (waitEvent) {
      case "RecoveryConflictSnapshot" ->
          listInactiveSessions(standby, "backend_xmin is not null")
              .map(names -> "for the snapshot of " + names);
      case "Lock" ->
          listInactiveSessions(standby, DriverSql.IS_BLOCKING_STARTUP.format())
              .map(names -> "for a lock held by " + names);
      case "BufferPin" -> describePinWait(standby, "true");
      default -> Optional.empty();
    };
  }

  /**
   * Names the first node that is down or disconnected in {@code chain}, from standby to primary.
   */
  static Optional<String> describeStreamWait(List<PostgresNode> chain) {
    for (PostgresNode node : chain) {
      if (!node.isRunning()) {
        return Optional.of("for WAL, but " + node.name() + " is down");
      }
      if (node.upstream().isPresent() && !node.isConnected()) {
        return Optional.of("for WAL, but " + node.name() + " is disconnected");
      }
    }
    return Optional.empty();
  }

  /** PostgreSQL does not show who holds a pin, so this lists the sessions that have a snapshot. */
  private static Optional<String> describePinWait(PostgresNode node, String sessionFilter) {
    return listInactiveSessions(node, "backend_xmin is not null and " + sessionFilter)
        .map(names -> "for a buffer pin of " + names.replace(", ", " or "));
  }

  /** Returns the names of the inactive sessions that match the SQL {@code condition}, if any. */
  private static Optional<String> listInactiveSessions(PostgresNode node, String condition) {
    return queryValue(node, DriverSql.INACTIVE_SESSIONS.format(condition));
  }

  /** Returns the wait event of the process that matches the SQL condition {@code process}. */
  private static String queryWaitEvent(PostgresNode node, String process) {
    return queryValue(node, DriverSql.WAIT_EVENT.format(process)).orElse("");
  }

  private static Optional<String> queryValue(PostgresNode node, String sql) {
    return node.tryQuery(sql)
        .flatMap(rows -> rows.stream().findFirst())
        .map(row -> row.get(0))
        .filter(value -> !value.isEmpty());
  }
}
