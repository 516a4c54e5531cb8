package walsim.sim.runtime;

import org.jspecify.annotations.Nullable;
import walsim.engine.runtime.InjectionPoint;
import walsim.scenario.Action;
import walsim.scenario.Outcome;
import walsim.wal.RecordKind;
import walsim.wal.record.StandbyRecords.RunningXacts;

/** An event that the running thread reports to the scheduler. It is not a scheduling point. */
public sealed interface ThreadEvent {
  record PointReached(InjectionPoint point) implements ThreadEvent {}

  /**
   * Redo of the WAL record at {@code lsn} starts.
   *
   * @param xid the record's transaction, or 0
   * @param runningXacts the contents of a running-xacts record; null unless the run is traced
   */
  record RedoStarted(RecordKind kind, long lsn, int xid, @Nullable RunningXacts runningXacts)
      implements ThreadEvent {}

  record ActionStarted(Action action) implements ThreadEvent {}

  record ActionFinished(Outcome outcome) implements ThreadEvent {}

  /** The thread, or the task that it executes, terminated with {@code cause}. */
  record Failed(Throwable cause) implements ThreadEvent {}
}
