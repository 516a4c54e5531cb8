package walsim.check;

import java.util.function.IntPredicate;
import walsim.engine.Engine;
import walsim.engine.xact.Snapshot;
import walsim.wal.Xids;

/** Checks that a snapshot lists every unfinished transaction as running. */
public final class SnapshotCheck {
  private SnapshotCheck() {}

  /** Checks {@code snapshot} against the writers in {@code history}, except its own transaction. */
  public static void checkSnapshot(
      History history,
      NodeView node,
      IntPredicate isOwnXid,
      Snapshot snapshot,
      Violations violations) {
    Engine engine = node.engine();
    for (History.Change change : history.changes()) {
      if (node.containsChange(change)
          && !isOwnXid.test(change.xid())
          && ReferenceModel.getVisibility(engine, snapshot, change.xid(), change.xid())
              == ReferenceModel.Visibility.OMITTED) {
        boolean primaryRestarted = change.writer().walGeneration() != node.walGeneration();
        checkOmittedXid(
            engine, snapshot, change.writer().xid(), change.xid(), primaryRestarted, violations);
      }
    }
  }

  /**
   * Checks that {@code snapshot}, which a standby takes between two records, sees each commit in
   * that standby's commit log.
   */
  public static void checkReplayedCommits(
      History history, NodeView node, Snapshot snapshot, Violations violations) {
    Engine engine = node.engine();
    for (History.Change change : history.changes()) {
      if (snapshot.isRunning(change.xid(), engine.subtransactions())
          && node.containsChange(change)
          && engine.commitLog().isCommitted(change.xid())) {
        violations.add(
            "replayed-commit-is-visible",
            "snapshot %s treats %s as running, but the standby has its commit"
                .formatted(snapshot, change.writer().describe()));
      }
    }
  }

  /**
   * Reports that {@code snapshot} omits the unfinished {@code xid}, unless a crash ended the
   * transaction: the primary has restarted or been replaced, and {@code topXid} is not prepared.
   */
  static void checkOmittedXid(
      Engine engine,
      Snapshot snapshot,
      int topXid,
      int xid,
      boolean primaryRestarted,
      Violations violations) {
    if (!primaryRestarted || engine.preparedTransactions().contains(topXid)) {
      violations.add(
          "unfinished-xid-is-running",
          "snapshot "
              + snapshot
              + " treats transaction "
              + Xids.format(xid)
              + " as finished, but the transaction is in progress");
    }
  }
}
