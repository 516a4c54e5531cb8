package walsim.postgres;

import java.util.Collection;
import java.util.List;
import java.util.Optional;
import walsim.wal.Lsn;

/** Queries the replication progress of real servers. */
final class ReplicationProgress {

  private ReplicationProgress() {}

  /** Flushes all WAL of {@code primary}, and returns the flush LSN. */
  static long flushWal(PostgresNode primary) {
    primary.queryValue(DriverSql.FLUSH_WAL.format());
    return querySendableLsn(primary);
  }

  /** Returns the end LSN of the WAL that {@code node} can send to its standbys. */
  static long querySendableLsn(PostgresNode node) {
    return Lsn.parse(node.queryValue(DriverSql.SENDABLE_LSN.format()));
  }

  /** Returns false if either node cannot be queried. */
  static boolean hasReplayedAllOf(PostgresNode standby, PostgresNode upstream) {
    return upstream
        .tryQuery(DriverSql.SENDABLE_LSN.format())
        .filter(rows -> hasReplayed(standby, Lsn.parse(rows.getFirst().getFirst())))
        .isPresent();
  }

  /**
   * Returns the LSN at which the WAL of {@code standby} will end while its primary is down, or
   * {@link Lsn#NONE} if no node can be queried.
   */
  static long awaitFinalLsn(PostgresNode standby) {
    Optional<PostgresNode> upstream = standby.findReachableUpstream();
    if (upstream.isPresent()) {
      return awaitFinalLsn(upstream.get());
    }
    Poll.waitUntil(() -> !hasReceiver(standby));
    return standby.isAcceptingConnections() ? querySendableLsn(standby) : Lsn.NONE;
  }

  private static boolean hasReceiver(PostgresNode standby) {
    return standby.isAcceptingConnections()
        && !standby.evaluateCondition("count(*) = 0 from pg_stat_wal_receiver");
  }

  /**
   * When this returns true, {@code standby} also accepts connections, unless the WAL up to {@code
   * lsn} is insufficient for hot standby.
   */
  static boolean hasReplayed(PostgresNode standby, long lsn) {
    String reached = " >= '" + Lsn.format(lsn) + "'";
    if (standby.isAcceptingConnections()) {
      return standby.evaluateCondition("pg_last_wal_replay_lsn()" + reached)
          && isOnUpstreamTimeline(standby);
    }
    return evaluateSenderCondition(standby, "replay_lsn" + reached)
        && isOnUpstreamTimeline(standby)
        && !standby.readLog().isAboutToAcceptConnections();
  }

  /** An LSN is comparable only after {@code standby} has switched to its upstream's timeline. */
  private static boolean isOnUpstreamTimeline(PostgresNode standby) {
    return standby
        .findReachableUpstream()
        .map(upstream ->
            upstream.wal().readLatestTimeline() == standby.readLog().findStreamedTimeline())
        .orElse(true);
  }

  /**
   * Whether the WAL sender of {@code standby} is streaming, so that commits can be acknowledged.
   */
  static boolean isStreaming(PostgresNode standby) {
    return evaluateSenderCondition(standby, "state = 'streaming'");
  }

  /** Whether the upstream has the current xmin of {@code standby}, or no feedback can be sent. */
  static boolean isFeedbackCurrent(PostgresNode standby) {
    if (standby.findReachableUpstream().isEmpty()
        || !standby.isAcceptingConnections()
        || standby.evaluateCondition("not current_setting('hot_standby_feedback')::boolean")
        // Only the startup process starts a WAL receiver.
        || (!hasReceiver(standby) && WaitDiagnostics.describeReplayWait(standby).isPresent())) {
      return true;
    }

    return standby
        .tryQuery(DriverSql.OLDEST_XMIN.format())
        .map(List::getFirst)
        .filter(xmins ->
            evaluateSenderCondition(
                standby, DriverSql.HAS_FEEDBACK.format(xmins.get(0), xmins.get(1))))
        .isPresent();
  }

  private static boolean evaluateSenderCondition(PostgresNode standby, String condition) {
    String query = DriverSql.HAS_SENDER.format(standby.getApplicationName(), condition);
    return standby
        .findReachableUpstream()
        .filter(upstream -> upstream.evaluateCondition(query))
        .isPresent();
  }

  /**
   * Terminates the WAL senders of {@code standby}, which must be unable to reconnect. Returns true
   * when neither a WAL sender nor the WAL receiver remains.
   */
  static boolean terminateWalSenders(PostgresNode standby, Collection<PostgresNode> nodes) {
    String noSender = DriverSql.HAS_TERMINATED_SENDERS.format(standby.getApplicationName());
    return nodes.stream()
            .noneMatch(node -> node.isAcceptingConnections() && !node.evaluateCondition(noSender))
        && !hasReceiver(standby);
  }
}
