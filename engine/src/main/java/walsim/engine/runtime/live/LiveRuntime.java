package walsim.engine.runtime.live;

import java.time.Instant;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicLongFieldUpdater;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import walsim.engine.runtime.ConditionVariable;
import walsim.engine.runtime.InjectionPoint;
import walsim.engine.runtime.LWLock;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.SharedLong;
import walsim.engine.runtime.SharedReference;
import walsim.engine.runtime.ThreadHandle;

/** Runs the engine on the JVM's own threads and clocks. */
public class LiveRuntime implements NodeRuntime {
  private final long startNanos = System.nanoTime();
  private final ConditionVariable remoteActivityEvent =
      new PollingConditionVariable(this, new LiveConditionVariable(this));
  private final long seed;
  private final Consumer<Throwable> onFailure;

  /**
   * Creates a runtime.
   *
   * @param onFailure receives the uncaught exception of a spawned thread, on that thread
   */
  public LiveRuntime(long seed, Consumer<Throwable> onFailure) {
    this.seed = seed;
    this.onFailure = onFailure;
  }

  /** If {@code future} has completed exceptionally, throws the original exception. */
  public static void rethrowFailure(CompletableFuture<?> future) {
    try {
      future.getNow(null);
    } catch (CompletionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  @Override
  public LWLock createLWLock(Object name) {
    return new LiveLWLock(this);
  }

  @Override
  public ConditionVariable createConditionVariable() {
    return new LiveConditionVariable(this);
  }

  @Override
  public ConditionVariable remoteActivityEvent() {
    return remoteActivityEvent;
  }

  @Override
  public SharedLong createSharedLong(long initial) {
    return new LiveSharedLong(initial);
  }

  @Override
  public <T> SharedReference<T> createSharedReference() {
    return new LiveSharedReference<>();
  }

  @Override
  public long nanoTime() {
    return System.nanoTime() - startNanos;
  }

  @Override
  public Instant now() {
    return Instant.now();
  }

  @Override
  public void sleep(long nanos) {
    long deadline = nanoTime() + nanos;
    for (long remainingNanos = nanos; remainingNanos > 0; remainingNanos = deadline - nanoTime()) {
      LockSupport.parkNanos(remainingNanos);
    }
  }

  @Override
  public ThreadHandle spawn(String name, Runnable body) {
    var thread = new Thread(body, name);
    thread.setDaemon(true);
    thread.setUncaughtExceptionHandler((_, cause) -> onFailure.accept(cause));
    thread.start();
    return () -> {
      try {
        thread.join();
      } catch (InterruptedException e) {
        throw new IllegalStateException(e);
      }
    };
  }

  @Override
  public RandomGenerator createRandom(String name) {
    return new SplittableRandom(new SplittableRandom(seed).nextLong() + name.hashCode());
  }

  @Override
  public void reachInjectionPoint(InjectionPoint point) {}

  /** Holds its value directly, which saves a cache miss for each pin of a buffer. */
  private static final class LiveSharedLong implements SharedLong {
    private static final AtomicLongFieldUpdater<LiveSharedLong> VALUE =
        AtomicLongFieldUpdater.newUpdater(LiveSharedLong.class, "value");

    private volatile long value;

    LiveSharedLong(long initial) {
      value = initial;
    }

    @Override
    public long get() {
      return value;
    }

    @Override
    public long peek() {
      return value;
    }

    @Override
    public void set(long next) {
      value = next;
    }

    @Override
    public long add(long delta) {
      return VALUE.addAndGet(this, delta);
    }

    @Override
    public boolean compareAndSet(long expected, long next) {
      return VALUE.compareAndSet(this, expected, next);
    }
  }

  private static final class LiveSharedReference<T> implements SharedReference<T> {
    private volatile @Nullable T value;

    @Override
    public @Nullable T get() {
      return value;
    }

    @Override
    public void set(@Nullable T next) {
      value = next;
    }
  }
}
