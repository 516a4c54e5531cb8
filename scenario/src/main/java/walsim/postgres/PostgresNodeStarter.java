package walsim.postgres;

import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import walsim.wal.Lsn;
import walsim.wal.segment.PgControl;

/** Prepares and launches a stopped real server, and tells when its start is complete. */
final class PostgresNodeStarter {
  private final Sandbox sandbox;
  private final TemplateCluster template;

  PostgresNodeStarter(Sandbox sandbox, TemplateCluster template) {
    this.sandbox = sandbox;
    this.template = template;
  }

  /** Launches {@code node}, as a standby of {@code upstream} unless that is null. Does not wait. */
  void launch(PostgresNode node, @Nullable PostgresNode upstream) {
    if (!node.hasDataDirectory()) {
      if (upstream != null) {
        throw StepFailure.ofNode(node.name() + " has no files");
      }
      template
          .pool()
          .copyDirectory(
              sandbox, template.dataDirectory(), node.server().dataDirectory(), _ -> true);
    }
    node.setUpstream(upstream);
    if (upstream != null) {
      if (node.isStandby() && upstream.isRunning()) {
        discardWalPastFork(node, upstream);
      }
      node.server().enableStandbyMode();
    }
    node.launch(Map.of());
  }

  /**
   * Discards the WAL past the upstream's fork unless some of it has been replayed, as a walsim
   * standby does. PostgreSQL would replay it before it connects, and could then not follow.
   */
  private void discardWalPastFork(PostgresNode standby, PostgresNode upstream) {
    int timeline = standby.wal().readLatestTimeline();
    long forkLsn = upstream.wal().readForkLsn(timeline);
    if (forkLsn != Lsn.NONE
        && template
            .findControlFile(standby)
            .map(PgControl::minRecoveryLsn)
            .filter(lsn -> lsn != Lsn.NONE && lsn <= forkLsn)
            .isPresent()) {
      standby.wal().truncateTimeline(timeline, forkLsn);
    }
  }

  /** Returns the test of whether {@code node}, which was just launched, has started. */
  static BooleanSupplier createStartTest(PostgresNode node, @Nullable PostgresNode upstream) {
    if (!node.isStandby()) {
      return () -> node.readLog().isAcceptingWrites();
    }
    if (upstream == null || !node.isStandbyMode()) {
      return () -> isArchiveRecoveryIdle(node);
    }
    long targetLsn =
        node.findReachableUpstream().map(ReplicationProgress::querySendableLsn).orElse(Lsn.NONE);
    return () -> hasRecoveryEndedOrBlocked(node) || hasStreamingStartedOrFailed(node, targetLsn);
  }

  /** Whether recovery has ended or is blocked, or has replayed the whole archive. */
  static boolean isArchiveRecoveryIdle(PostgresNode standby) {
    return hasRecoveryEndedOrBlocked(standby) || standby.hasReplayedArchive();
  }

  private static boolean hasRecoveryEndedOrBlocked(PostgresNode standby) {
    return standby.readLog().isAcceptingWrites()
        || WaitDiagnostics.describeReplayWait(standby).isPresent();
  }

  /** A standby accepts connections before it detects that it cannot follow its upstream. */
  private static boolean hasStreamingStartedOrFailed(PostgresNode standby, long targetLsn) {
    return (standby.readLog().hasStreamingFailed()
            && !standby.readLog().isAboutToAcceptConnections())
        || (targetLsn != Lsn.NONE && hasRestoredPast(standby, targetLsn))
        || (standby.findReachableUpstream().isPresent()
            ? ReplicationProgress.hasReplayed(standby, targetLsn)
                && ReplicationProgress.isStreaming(standby)
            : standby.readLog().hasUpstreamConnectionFailed()
                && !standby.readLog().isAboutToAcceptConnections());
  }

  /** A standby that the archive has taken past its upstream cannot stream until that catches up. */
  private static boolean hasRestoredPast(PostgresNode standby, long upstreamLsn) {
    return standby.evaluateCondition(DriverSql.HAS_RESTORED_PAST.format(Lsn.format(upstreamLsn)));
  }
}
