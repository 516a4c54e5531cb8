package walsim.logical.subscribe;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import walsim.engine.Transaction;
import walsim.engine.catalog.Subscription;
import walsim.engine.error.ServerMessage;
import walsim.engine.error.SqlException;
import walsim.engine.runtime.LWLock;
import walsim.engine.runtime.NodeRuntime;
import walsim.logical.protocol.PublisherConnector;
import walsim.primary.Primary;

/** Starts and stops a primary's apply workers (the logical replication launcher). Thread-safe. */
public final class ReplicationLauncher {
  /**
   * The status of an apply worker.
   *
   * @param appliedLsn an LSN in the publisher's WAL
   * @param settled whether the worker is streaming, every table is ready, and two-phase is not
   *     pending
   */
  public record Status(String subscription, long appliedLsn, boolean settled) {}

  private final WorkerContext context;
  private final LWLock lock;
  private final Map<String, ApplyWorker> workers = new TreeMap<>();
  private final WorkerFailureHandler failures;
  private boolean stopped;

  /** The last error that was logged. Its repetitions at each retry are not logged. */
  private volatile @Nullable ServerMessage loggedError;

  /** Creates a launcher with no workers. */
  public ReplicationLauncher(
      Primary primary,
      long systemId,
      PublisherConnector connector,
      ColumnEvaluator evaluator,
      WorkerFailureHandler failures) {
    NodeRuntime runtime = primary.engine().runtime();
    this.context =
        new WorkerContext(
            primary,
            systemId,
            connector,
            evaluator,
            runtime.createSharedLong(0),
            this::handleFailure);
    this.failures = failures;
    this.lock = runtime.createLWLock("apply-workers");
  }

  private void handleFailure(String workerName, String subscription, SqlException error) {
    ServerMessage message = ServerMessage.ofError(error);
    if (!message.equals(loggedError)) {
      loggedError = message;
      context.engine().log().write(message);
    }
    failures.handleFailure(workerName, subscription, error);
  }

  /**
   * Starts a worker for every subscription row, visible or not. The worker of a dropped
   * subscription exits by itself.
   */
  public void start() {
    context
        .engine()
        .catalog()
        .read((_, _) -> true)
        .streamEntries(Subscription.class)
        .map(Subscription::name)
        .distinct()
        .forEach(this::launchWorker);
  }

  /** Returns the subscription commands for one statement of {@code transaction}. */
  public SubscriptionCommands createCommands(Transaction transaction) {
    return new SubscriptionCommands(context, this, transaction);
  }

  /**
   * Replaces the workers of {@code subscription}. The caller holds the subscription's lock; the new
   * worker waits for that lock, and therefore sees the outcome of the caller's transaction.
   */
  void restartWorker(String subscription) {
    ApplyWorker old;
    try (var _ = lock.acquireShared()) {
      old = workers.get(subscription);
    }
    if (old != null) {
      old.stop();
    }
    launchWorker(subscription);
  }

  private void launchWorker(String subscription) {
    try (var _ = lock.acquireExclusive()) {
      if (!stopped) {
        workers.values().removeIf(ApplyWorker::hasExited);
        workers.computeIfAbsent(
            subscription,
            name -> {
              var worker = new ApplyWorker(context, name);
              worker.start();
              return worker;
            });
      }
    }
  }

  /** Returns one status per subscription that is enabled or being altered. */
  public List<Status> listWorkerStatuses() {
    var all = new ArrayList<Status>();
    try (var _ = lock.acquireShared()) {
      workers.forEach((name, worker) -> {
        if (!worker.hasExited()) {
          all.add(new Status(name, worker.getAppliedLsn(), worker.isSynchronized()));
        }
      });
    }
    return all;
  }

  /**
   * Returns the publisher LSN that {@code subscription} has applied, whether or not its worker is
   * running.
   */
  public long getAppliedLsn(Subscription subscription) {
    long stored = context.engine().origins().getProgress(subscription.origin());
    try (var _ = lock.acquireShared()) {
      ApplyWorker worker = workers.get(subscription.name());
      return worker == null ? stored : Math.max(stored, worker.getAppliedLsn());
    }
  }

  public void stop() {
    List<ApplyWorker> running;
    try (var _ = lock.acquireExclusive()) {
      stopped = true;
      running = List.copyOf(workers.values());
    }
    running.forEach(ApplyWorker::stop);
  }
}
