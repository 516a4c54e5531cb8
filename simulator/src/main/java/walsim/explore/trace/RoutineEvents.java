package walsim.explore.trace;

import java.util.EnumSet;
import java.util.Set;
import walsim.engine.runtime.InjectionPoint;
import walsim.sim.runtime.ThreadEvent;
import walsim.wal.RecordType;

/** Identifies the events that a trace shows only in a race, or beside one of their effects. */
final class RoutineEvents {
  /** Every commit, checkpoint, vacuum, split, lock wait or recovery passes some of these. */
  private static final Set<InjectionPoint> ROUTINE_POINTS =
      EnumSet.of(
          InjectionPoint.BTREE_SPLIT_INCOMPLETE,
          InjectionPoint.SESSION_AWAITS_LOCK,
          InjectionPoint.CHECKPOINT_BEGINS,
          InjectionPoint.CHECKPOINT_REDO_LSN_CHOSEN,
          InjectionPoint.CHECKPOINT_BEFORE_OLD_WAL_REMOVAL,
          InjectionPoint.STANDBY_SNAPSHOT_LOCKS_LOGGED,
          InjectionPoint.COMMIT_BEFORE_CLOG_UPDATE,
          InjectionPoint.PREPARE_LISTED_TWICE,
          InjectionPoint.PREPARED_LOCKS_GRANTED,
          InjectionPoint.RECOVERY_LOCKS_RELEASED,
          InjectionPoint.PROMOTION_RECOVERY_OVER,
          InjectionPoint.RECEIVER_WROTE_WAL,
          InjectionPoint.HORIZON_PASSED_PROC,
          InjectionPoint.PUBLICATION_CHANGED,
          InjectionPoint.SENDER_TAKES_REQUEST);

  /** These records begin or end a prepared transaction, or remove what a query may need. */
  private static final Set<RecordType> NOTABLE_RECORD_TYPES =
      EnumSet.of(
          RecordType.PREPARE,
          RecordType.COMMIT_PREPARED,
          RecordType.ABORT_PREPARED,
          RecordType.HEAP_PRUNE,
          RecordType.STORAGE_TRUNCATE,
          RecordType.BTREE_REUSE_PAGE);

  private RoutineEvents() {}

  static boolean isRoutine(ThreadEvent event) {
    return switch (event) {
      case ThreadEvent.PointReached reached -> ROUTINE_POINTS.contains(reached.point());
      case ThreadEvent.RedoStarted redo -> !NOTABLE_RECORD_TYPES.contains(redo.kind().type());
      case ThreadEvent.ActionStarted _, ThreadEvent.ActionFinished _, ThreadEvent.Failed _ -> false;
    };
  }
}
