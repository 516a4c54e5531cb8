package walsim.cluster.backup;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Runs independent tasks on one thread for each processor. */
public final class ParallelTasks implements AutoCloseable {
  private static final int MAX_THREADS = 16;

  private final List<CompletableFuture<?>> workers = new ArrayList<>();
  private final AtomicInteger nextIndex = new AtomicInteger();
  private volatile boolean cancelled;

  private ParallelTasks() {}

  /**
   * Starts to process {@code items} in their order.
   *
   * @param actionFactory creates the action of one thread, which may therefore own a buffer
   */
  public static <T> ParallelTasks start(List<T> items, Supplier<Consumer<T>> actionFactory) {
    var tasks = new ParallelTasks();
    int threadCount = Math.min(Runtime.getRuntime().availableProcessors(), MAX_THREADS);
    for (int i = 0; i < Math.min(threadCount, items.size()); i++) {
      tasks.workers.add(
          CompletableFuture.runAsync(
              () -> tasks.processItems(items, actionFactory.get()),
              Thread.ofPlatform().name("backup-reader-" + i).daemon()::start));
    }
    return tasks;
  }

  private <T> void processItems(List<T> items, Consumer<T> action) {
    try {
      for (int index = nextIndex.getAndIncrement();
          index < items.size() && !cancelled;
          index = nextIndex.getAndIncrement()) {
        action.accept(items.get(index));
      }
    } catch (RuntimeException e) {
      cancelled = true;
      throw e;
    }
  }

  /** Waits for all items, and rethrows the exception of a failed one. */
  public void await() {
    try {
      CompletableFuture.allOf(workers.toArray(CompletableFuture<?>[]::new)).join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  /** Skips the items that have not started, and waits for the others. */
  @Override
  public void close() {
    cancelled = true;
    for (CompletableFuture<?> worker : workers) {
      worker.exceptionally(_ -> null).join();
    }
  }
}
