package walsim.sim;

import walsim.check.LiveSnapshotCheck;
import walsim.check.NodeView;
import walsim.check.SnapshotCheck;
import walsim.engine.Engine;
import walsim.engine.xact.Snapshot;
import walsim.sim.runtime.SimRuntime;
import walsim.wal.WalRecord;
import walsim.wal.Xids;
import walsim.wal.record.SnapshotConflict;

/**
 * Checks snapshots that no query may ever use: each one that a standby could take, that of each new
 * slot, and the sessions' at each cleanup. A search then need not place a query in a short window.
 * It adds no scheduling point.
 */
final class SnapshotProbe {
  private final SimulationContext context;
  private final NodeIncarnation incarnation;

  SnapshotProbe(SimulationContext context, NodeIncarnation incarnation) {
    this.context = context;
    this.incarnation = incarnation;
  }

  /** {@code runtime} is that of the incarnation. */
  void attach(SimRuntime runtime) {
    incarnation
        .server()
        .replication()
        .publisher()
        .slotCommands()
        .setSnapshotListener(snapshot -> context.runInspection(() -> checkRunningXids(snapshot)));
    Engine engine = incarnation.engine();
    engine
        .procArray()
        .setHorizonListener(horizon ->
            context.runInspection(
                () -> LiveSnapshotCheck.checkHorizon(engine, horizon, context.finalViolations())));
    if (incarnation.server().control().isStandby()) {
      runtime.setStartupReleaseListener(
          engine.procArray().lwLock(), () -> checkCurrentSnapshot(false));
    }
  }

  /**
   * Checks the snapshot that a query would get now.
   *
   * @param isBetweenRecords whether the node is replaying, and has no partly replayed record
   */
  void checkCurrentSnapshot(boolean isBetweenRecords) {
    context.runInspection(() -> {
      Engine engine = incarnation.engine();
      if (engine.sessions().acceptingConnections().isSet()) {
        Snapshot snapshot = engine.procArray().computeSnapshot();
        NodeView view = checkRunningXids(snapshot);
        if (isBetweenRecords) {
          SnapshotCheck.checkReplayedCommits(
              context.history(), view, snapshot, context.finalViolations());
        }
      }
    });
  }

  void checkReplayedRecord(WalRecord record) {
    SnapshotConflict conflict =
        SnapshotConflict.of(record, incarnation.server().recovery().nextXid());
    if (conflict.horizon() != Xids.NONE) {
      context.runInspection(() ->
          LiveSnapshotCheck.checkReplayedConflict(
              incarnation.engine(), conflict, context.finalViolations()));
    }
  }

  private NodeView checkRunningXids(Snapshot snapshot) {
    NodeView view = incarnation.createNodeView();
    SnapshotCheck.checkSnapshot(
        context.history(), view, _ -> false, snapshot, context.finalViolations());
    return view;
  }
}
