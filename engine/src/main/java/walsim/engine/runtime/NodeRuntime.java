package walsim.engine.runtime;

import java.time.Instant;
import java.util.random.RandomGenerator;

/** The engine's only source of threads, synchronization primitives, clocks and random numbers. */
public interface NodeRuntime {
  /** A deadline that never expires. */
  long NO_DEADLINE = Long.MAX_VALUE;

  /** Creates an LWLock. {@code name} is converted to a string only when it is displayed. */
  LWLock createLWLock(Object name);

  ConditionVariable createConditionVariable();

  /**
   * The condition variable on which a thread waits for activity of another node. A local thread
   * that changes such a waiter's condition signals it too.
   */
  ConditionVariable remoteActivityEvent();

  SharedLong createSharedLong(long initial);

  /** Creates a shared long that has a name in traces. */
  default SharedLong createSharedLong(Object name, long initial) {
    return createSharedLong(initial);
  }

  <T> SharedReference<T> createSharedReference();

  /** Nanoseconds on a monotonic clock that starts near zero. */
  long nanoTime();

  Instant now();

  void sleep(long nanos);

  /** Starts a thread. If {@code body} throws, the node has failed. */
  ThreadHandle spawn(String name, Runnable body);

  /** Starts a thread that runs a continuation and its successors. */
  default ThreadHandle spawnResumable(String name, Continuation continuation) {
    return spawn(name, continuation::runToCompletion);
  }

  /** Starts a thread that begins in the suspension {@code first}. */
  default ThreadHandle spawnResumable(String name, Suspension first) {
    return spawnResumable(name, () -> first);
  }

  /** Creates a generator that depends only on the run's seed and on {@code name}. */
  RandomGenerator createRandom(String name);

  /** Reports that the calling thread has reached {@code point}. */
  void reachInjectionPoint(InjectionPoint point);

  /**
   * Returns the deadline {@code nanos} from now, or {@link #NO_DEADLINE} if {@code nanos} is
   * negative.
   */
  default long computeDeadline(long nanos) {
    return nanos < 0 ? NO_DEADLINE : nanoTime() + nanos;
  }
}
