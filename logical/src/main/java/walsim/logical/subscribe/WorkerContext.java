package walsim.logical.subscribe;

import java.util.concurrent.TimeUnit;
import walsim.engine.Engine;
import walsim.engine.Transaction;
import walsim.engine.catalog.Catalog;
import walsim.engine.catalog.CatalogSnapshot;
import walsim.engine.lock.LockMode;
import walsim.engine.runtime.ConditionVariable;
import walsim.engine.runtime.SharedLong;
import walsim.logical.protocol.PublisherConnector;
import walsim.primary.Primary;

/**
 * The state that a node's replication workers share.
 *
 * @param changeCount counts the changes to subscriptions and table sync phases, which apply workers
 *     must process
 */
record WorkerContext(
    Primary primary,
    long systemId,
    PublisherConnector connector,
    ColumnEvaluator evaluator,
    SharedLong changeCount,
    WorkerFailureHandler failureHandler) {
  /** The delay before a failed worker retries. */
  private static final long RETRY_DELAY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  Engine engine() {
    return primary.engine();
  }

  ConditionVariable getRemoteActivityEvent() {
    return connector.remoteActivityEvent();
  }

  void signalChange() {
    changeCount.add(1);
    getRemoteActivityEvent().signal();
  }

  long computeRetryDeadline() {
    return engine().runtime().computeDeadline(RETRY_DELAY_NANOS);
  }

  /** Acquires the lock of {@code subscription}, and returns the catalog as of that time. */
  static CatalogSnapshot lockSubscription(Transaction transaction, String subscription) {
    transaction.acquireLock(
        Catalog.createSubscriptionLockTag(subscription), LockMode.EXCLUSIVE, true);
    return transaction.getCatalogSnapshot();
  }
}
