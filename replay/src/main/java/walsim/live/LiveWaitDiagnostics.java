package walsim.live;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Describes what a step on live nodes waits for, from pg_stat_activity. */
final class LiveWaitDiagnostics {
  /**
   * A wait for replication or for a slot has no event that tells a brief wait from a blocked one,
   * so a statement counts as blocked after this time.
   */
  private static final long BRIEF_WAIT_NANOS = TimeUnit.SECONDS.toNanos(1);

  private LiveWaitDiagnostics() {}

  /** {@code elapsedNanos} is the time since the session's step began. */
  static Optional<String> describeStatementWait(LiveNode node, int pid, long elapsedNanos) {
    return switch (queryWaitEvent(node, "pid = " + pid)) {
      case "Lock" -> Optional.of("for a lock");
      case "PgSleep" -> Optional.of("in pg_sleep");
      case "BufferPin" -> Optional.of("for a buffer pin");
      default -> Optional.of("for its completion").filter(_ -> elapsedNanos >= BRIEF_WAIT_NANOS);
    };
  }

  /** Describes the pause or the recovery conflict that blocks a standby's replay. */
  static Optional<String> describeReplayWait(LiveNode standby) {
    return isPaused(standby)
        ? Optional.of("for replay, which is paused")
        : findReplayConflict(standby);
  }

  static boolean isPaused(LiveNode standby) {
    return standby.evaluateCondition(
        "case when pg_is_in_recovery() then pg_get_wal_replay_pause_state() = 'paused' end");
  }

  /** Whether a replication worker or a WAL sender of {@code node} waits for a lock. */
  static boolean hasBlockedWorker(LiveNode node) {
    return node.evaluateCondition(
        "count(*) > 0 from pg_stat_activity"
            + " where wait_event_type = 'Lock' and backend_type <> 'client backend'");
  }

  static Optional<String> findReplayConflict(LiveNode standby) {
    return switch (queryWaitEvent(standby, "backend_type = 'startup'")) {
      case "RecoveryConflictSnapshot" -> Optional.of("for the snapshot of a query");
      case "Lock" -> Optional.of("for a lock that a query holds");
      case "BufferPin" -> Optional.of("for a buffer pin of a query");
      default -> Optional.empty();
    };
  }

  /** Names the first node that is down or disconnected in {@code chain}. */
  static Optional<String> describeStreamWait(List<LiveNode> chain) {
    for (LiveNode node : chain) {
      if (!node.isRunning()) {
        return Optional.of("for WAL, but " + node.name() + " is down");
      }
      if (node.upstream() != null && !node.isConnected()) {
        return Optional.of("for WAL, but " + node.name() + " is disconnected");
      }
    }
    return Optional.empty();
  }

  /** Returns the wait event of the process that matches {@code condition}; for a lock, its type. */
  private static String queryWaitEvent(LiveNode node, String condition) {
    return node.monitor()
        .tryQuery("select wait_event_type, wait_event from pg_stat_activity where " + condition)
        .flatMap(rows -> rows.stream().findFirst())
        .map(row -> row.getFirst().equals("Lock") ? "Lock" : row.getLast())
        .orElse("");
  }
}
