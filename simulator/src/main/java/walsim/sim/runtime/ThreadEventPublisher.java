package walsim.sim.runtime;

import walsim.engine.runtime.InjectionPoint;
import walsim.scenario.Action;
import walsim.scenario.Outcome;
import walsim.wal.RecordType;
import walsim.wal.WalRecord;
import walsim.wal.record.StandbyRecords.RunningXacts;

/** Passes the running thread's events to the listener, and during a race to the strategy. */
public final class ThreadEventPublisher {
  private final Scheduler scheduler;
  private final ThreadSelector selector;

  ThreadEventPublisher(Scheduler scheduler, ThreadSelector selector) {
    this.scheduler = scheduler;
    this.selector = selector;
  }

  /** Reports that the running thread has reached {@code point}. */
  void reportEvent(InjectionPoint point) {
    if (isObserved()) {
      publishEvent(new ThreadEvent.PointReached(point));
    }
  }

  /** Reports that the running thread starts to replay {@code record}. */
  public void reportEvent(WalRecord record) {
    if (isObserved()) {
      RunningXacts runningXacts =
          selector.listener != null && record.type() == RecordType.RUNNING_XACTS
              ? RunningXacts.of(record)
              : null;
      publishEvent(
          new ThreadEvent.RedoStarted(record.kind(), record.lsn(), record.xid(), runningXacts));
    }
  }

  /** Reports that the running thread starts {@code action}. */
  public void reportEvent(Action action) {
    publishEvent(new ThreadEvent.ActionStarted(action));
  }

  /** Reports the outcome of the running thread's action. */
  public void reportEvent(Outcome outcome) {
    publishEvent(new ThreadEvent.ActionFinished(outcome));
  }

  /** Reports a failure of the running thread. */
  public void reportEvent(Throwable cause) {
    publishEvent(new ThreadEvent.Failed(cause));
  }

  private boolean isObserved() {
    return selector.isRacing() || selector.listener != null;
  }

  private void publishEvent(ThreadEvent event) {
    SimThread thread = scheduler.getSteppingThread();
    if (thread != null && selector.isRacing()) {
      selector.strategy.onEvent(thread, event);
    }
    if (thread != null && selector.listener != null) {
      selector.listener.onEvent(thread, event);
    }
  }
}
