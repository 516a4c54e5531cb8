package walsim.standby;

import java.util.function.BooleanSupplier;
import walsim.engine.runtime.ConditionVariable;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.OneShotEvent;
import walsim.engine.runtime.SharedLong;

/** What other threads have asked of a node's startup thread. Thread-safe. */
public final class RecoveryRequests {
  private static final long RUNNING = 0;
  private static final long PAUSED = 1;

  /** A promotion is requested, which PostgreSQL's busy startup process would not have seen yet. */
  private static final long PAUSE_IGNORED = 2;

  /** A promotion has ended a pause (PromoteIsTriggered). */
  private static final long PAUSE_REFUSED = 3;

  private final OneShotEvent promotion;
  private final OneShotEvent stop;
  private final OneShotEvent promotionOrStop;
  private final SharedLong pauseState;
  private final ConditionVariable wakeup;
  private final ConditionVariable remoteActivityEvent;

  public RecoveryRequests(NodeRuntime runtime) {
    this.promotion = new OneShotEvent(runtime);
    this.stop = new OneShotEvent(runtime);
    this.promotionOrStop = new OneShotEvent(runtime);
    this.wakeup = runtime.createConditionVariable();
    this.remoteActivityEvent = runtime.remoteActivityEvent();
    this.pauseState = runtime.createSharedLong(RUNNING);
  }

  /**
   * A pause takes effect after the current record, and has none once promotion has been requested.
   * Returns false if that request has ended a pause.
   */
  public boolean setPaused(boolean pause) {
    changePauseState(pause);
    return pauseState.peek() != PAUSE_REFUSED;
  }

  /** Returns false if promotion has been requested. */
  boolean tryPause() {
    return changePauseState(true) || isPaused();
  }

  private boolean changePauseState(boolean pause) {
    boolean changed = pauseState.compareAndSet(pause ? RUNNING : PAUSED, pause ? PAUSED : RUNNING);
    wakeup.signal();
    return changed;
  }

  /** Pauses, and blocks the startup thread until a resumption, a promotion or a shutdown. */
  public void pauseAndAwaitResumption() {
    setPaused(true);
    remoteActivityEvent.signal();
    wakeup.await(() -> !isPaused() || promotionOrStop.isSet());
  }

  /** Does {@link #isPaused} without a scheduling point, for the test after each record. */
  boolean peekIsPaused() {
    return pauseState.peek() == PAUSED;
  }

  public boolean isPaused() {
    return pauseState.get() == PAUSED;
  }

  /**
   * Also resumes replay and disables pausing, because a promotion replays all available WAL.
   *
   * @param hasReplayStopped whether a requested pause has taken effect
   */
  public void requestPromotion(BooleanSupplier hasReplayStopped) {
    long state = pauseState.peek();
    boolean endsPause =
        state == PAUSE_REFUSED || (state == PAUSED && hasReplayStopped.getAsBoolean());
    pauseState.set(endsPause ? PAUSE_REFUSED : PAUSE_IGNORED);
    wakeup.signal();
    promotion.set();
    signalEnd();
  }

  public void requestStop() {
    stop.set();
    signalEnd();
  }

  private void signalEnd() {
    promotionOrStop.set();
    wakeup.signal();
    remoteActivityEvent.signal();
  }

  public OneShotEvent promotion() {
    return promotion;
  }

  public OneShotEvent stop() {
    return stop;
  }

  OneShotEvent promotionOrStop() {
    return promotionOrStop;
  }

  /** The event on which replay waits. Each request signals it, and so does the WAL receiver. */
  ConditionVariable wakeup() {
    return wakeup;
  }
}
