package walsim.explore.trace;

import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.lock.LockMode;
import walsim.engine.lock.LockTag;
import walsim.sim.runtime.ThreadEvent;
import walsim.wal.RecordKind;

/** What a thread did in one {@link TraceEntry}. */
public sealed interface TraceEvent {
  /** The scheduling strategy switched to the thread. */
  record Scheduled(boolean timerFiredEarly) implements TraceEvent {}

  record Accessed(Access access) implements TraceEvent {}

  /**
   * The scheduling strategy switched to another thread.
   *
   * @param nextAccess the thread's next operation, or null if it was about to resume
   * @param redoKind the kind of the last WAL record that the thread started to replay, or null
   */
  record Preempted(@Nullable Access nextAccess, @Nullable RecordKind redoKind)
      implements TraceEvent {}

  /** The thread waits. {@code reason} is null unless it waits for a lock or at a breakpoint. */
  record Blocked(@Nullable String reason) implements TraceEvent {}

  record Reported(ThreadEvent event) implements TraceEvent {}

  /** A change that the thread made to the state of its node. */
  sealed interface StateChange extends TraceEvent {}

  /** The thread changed the lock table. {@code owner} is null if it is the thread itself. */
  record LockChanged(LockChange change, @Nullable String owner, LockTag tag, LockMode mode)
      implements StateChange {}

  enum LockChange {
    GRANTED,
    RELEASED,
    /** Another thread removed a request from its wait queue without granting it. */
    DEQUEUED
  }

  /** The startup process initialized or changed KnownAssignedXids to {@code xids}. */
  record RunningXidsChanged(List<Integer> xids) implements StateChange {}

  /** The startup process wrote {@code line} to the server log. */
  record Logged(String line) implements StateChange {}
}
