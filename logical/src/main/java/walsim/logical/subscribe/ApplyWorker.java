package walsim.logical.subscribe;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import walsim.engine.catalog.Subscription;
import walsim.engine.error.SqlException;
import walsim.engine.runtime.SharedReference;
import walsim.engine.runtime.Suspension;
import walsim.primary.WriteStatements;
import walsim.wal.Lsn;

/** The apply thread of a subscription. Reconnects after any error until it is stopped. */
final class ApplyWorker {
  /**
   * The worker's replication progress.
   *
   * @param lsn the applied LSN in the publisher's WAL
   * @param allReady whether every table was ready
   * @param changeCount the value of the context's change counter at which {@code allReady} was
   *     computed
   */
  record Progress(long lsn, boolean allReady, long changeCount) {}

  private final WorkerContext context;
  private final String name;
  private final Worker worker;
  private final SharedReference<Progress> progress;
  private @Nullable ApplyStream stream;

  /**
   * The worker connects once it gets the subscription's lock, and exits if the subscription is not
   * enabled at that time.
   */
  ApplyWorker(WorkerContext context, String subscription) {
    this.context = context;
    this.name = subscription;
    this.worker = new Worker(context, "apply-worker", subscription);
    this.progress = context.engine().runtime().createSharedReference();
  }

  void start() {
    context.engine().runtime().spawnResumable("apply-worker", this::run);
  }

  private @Nullable Suspension run() {
    try {
      while (!worker.isStopping() && (stream != null || connect())) {
        ApplyStream current = requireNonNull(stream);
        if (current.applyPendingMessages()) {
          progress.set(current.getProgress());
          context.getRemoteActivityEvent().signal();
          return new Suspension(
              context.getRemoteActivityEvent(),
              () -> current.hasWork() || worker.isStopping(),
              this::run);
        }
        disconnect();
      }
    } catch (SqlException error) {
      disconnect();
      worker.reportError(error);
      return worker.retryAfterDelay(this::run);
    }
    disconnect();
    worker.markExited();
    return null;
  }

  private boolean connect() {
    WriteStatements statements = worker.openSession();
    statements
        .session()
        .runQuery(
            transaction -> WorkerContext.lockSubscription(transaction, name).findSubscription(name))
        .filter(Subscription::enabled)
        .ifPresent(subscription ->
            stream =
                new ApplyStream(
                    context, statements, subscription, worker.connectToPublisher(subscription)));
    return stream != null;
  }

  /** Closes the stream and stops its table sync workers, which depend on the stream's position. */
  private void disconnect() {
    worker.disconnect();
    if (stream != null) {
      stream.stopSyncWorkers();
      // Publish the final LSN: the last messages and the disconnect can arrive in one batch.
      progress.set(new Progress(stream.getProgress().lsn, false, 0));
    }
    stream = null;
  }

  long getAppliedLsn() {
    Progress last = progress.get();
    return last == null ? Lsn.NONE : last.lsn;
  }

  /**
   * Whether the worker is streaming, every table is ready, and no subscription change is
   * unprocessed.
   */
  boolean isSynchronized() {
    Progress last = progress.get();
    return last != null && last.allReady && last.changeCount == context.changeCount().get();
  }

  boolean hasExited() {
    return worker.hasExited();
  }

  void stop() {
    worker.stop();
  }
}
