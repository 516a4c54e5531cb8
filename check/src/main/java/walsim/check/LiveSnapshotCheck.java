package walsim.check;

import walsim.engine.Engine;
import walsim.engine.Session;
import walsim.wal.Xids;
import walsim.wal.record.SnapshotConflict;

/** Checks that cleanup respects the xmin of every session, whether or not a query suffers. */
public final class LiveSnapshotCheck {
  private static final String NAME = "cleanup-respects-snapshots";

  private LiveSnapshotCheck() {}

  /** Checks a {@code horizon} that the calling thread has computed under the proc array lock. */
  public static void checkHorizon(Engine engine, int horizon, Violations violations) {
    for (Session session : engine.sessions().list()) {
      int xmin = session.backend().proc().xmin();
      if (xmin != Xids.NONE && Xids.precedes(xmin, horizon)) {
        report("the horizon is xid " + Xids.format(horizon), session, xmin, violations);
      }
    }
  }

  /** Checks that no snapshot has outlived the replay of a record that has {@code conflict}. */
  public static void checkReplayedConflict(
      Engine engine, SnapshotConflict conflict, Violations violations) {
    for (Session session : engine.sessions().list()) {
      int xmin = session.backend().proc().xmin();
      // A crashed transaction that is still in KnownAssignedXids holds back new snapshots too.
      if (conflict.conflictsWithXmin(xmin)
          && !conflict.conflictsWithXmin(engine.procArray().computeSnapshot().xmin())) {
        String cleanup = "a cleanup up to xid " + Xids.format(conflict.horizon()) + " is replayed";
        report(cleanup, session, xmin, violations);
      }
    }
  }

  private static void report(String cleanup, Session session, int xmin, Violations violations) {
    violations.add(
        NAME,
        "%s, although %s has a snapshot with xmin %s"
            .formatted(cleanup, session.backend().lockOwner(), Xids.format(xmin)));
  }
}
