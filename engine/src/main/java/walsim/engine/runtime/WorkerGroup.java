package walsim.engine.runtime;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Threads whose failure is thrown to the thread that joins them, and does not fail the node. One
 * thread spawns and joins all of them.
 */
public final class WorkerGroup {
  private static final class Worker implements Runnable {
    private final Runnable body;
    private @Nullable Throwable failure;

    Worker(Runnable body) {
      this.body = body;
    }

    @Override
    public void run() {
      try {
        body.run();
      } catch (RuntimeException | Error e) {
        failure = e;
      }
    }
  }

  private final NodeRuntime runtime;
  private final List<Worker> workers = new ArrayList<>();
  private final List<ThreadHandle> threads = new ArrayList<>();

  public WorkerGroup(NodeRuntime runtime) {
    this.runtime = runtime;
  }

  public void spawnWorker(String name, Runnable body) {
    var worker = new Worker(body);
    workers.add(worker);
    threads.add(runtime.spawn(name, worker));
  }

  public boolean isEmpty() {
    return threads.isEmpty();
  }

  /** Waits for every worker, empties the group, and throws the first worker's failure, if any. */
  public void joinWorkers() {
    threads.forEach(ThreadHandle::join);
    threads.clear();
    try {
      for (Worker worker : workers) {
        if (worker.failure instanceof Error error) {
          throw error;
        }
        if (worker.failure instanceof RuntimeException exception) {
          throw exception;
        }
      }
    } finally {
      workers.clear();
    }
  }
}
