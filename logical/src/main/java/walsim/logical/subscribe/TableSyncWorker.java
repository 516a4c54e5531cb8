package walsim.logical.subscribe;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;
import walsim.engine.Backend;
import walsim.engine.Isolation;
import walsim.engine.Session;
import walsim.engine.Transaction;
import walsim.engine.catalog.CatalogSnapshot;
import walsim.engine.catalog.Subscription;
import walsim.engine.catalog.Table;
import walsim.engine.error.SqlException;
import walsim.engine.lock.LockMode;
import walsim.engine.runtime.Continuation;
import walsim.engine.runtime.InjectionPoint;
import walsim.engine.runtime.SharedLong;
import walsim.engine.runtime.SharedReference;
import walsim.engine.runtime.Suspension;
import walsim.logical.protocol.LogicalMessage;
import walsim.primary.WriteStatements;
import walsim.wal.Lsn;
import walsim.wal.Xids;

/**
 * Synchronizes one table. The apply worker skips that table's changes in the meantime.
 *
 * <ol>
 *   <li>Create a sync slot, and copy the table as of that slot's consistent point.
 *   <li>Wait until the apply worker pauses between two transactions and passes its LSN.
 *   <li>Apply the table's changes from the sync slot, at least up to that LSN.
 *   <li>Store the LSN reached, from which the apply worker continues, and drop the slot.
 * </ol>
 *
 * <p>Each step commits its progress together with its rows, so a later worker can resume from any
 * step.
 */
final class TableSyncWorker implements Applier.WorkerPolicy {
  /** The state that the worker reports to its apply worker. */
  enum Phase {
    COPYING,
    WAITING,
    CATCHING_UP,
    DONE,
    FAILED
  }

  private final WorkerContext context;
  private final Subscription subscription;
  private final Table table;
  private final Worker worker;
  private final SharedReference<Phase> phase;
  private final SharedLong targetLsn;
  private Subscription.Member member;
  private @Nullable WriteStatements statements;

  TableSyncWorker(
      WorkerContext context, Subscription subscription, Table table, Subscription.Member member) {
    this.context = context;
    this.subscription = subscription;
    this.table = table;
    this.member = member;
    this.worker = new Worker(context, "sync-worker", subscription.name());
    this.phase = context.engine().runtime().createSharedReference();
    this.targetLsn = context.engine().runtime().createSharedLong(Lsn.NONE);
  }

  private String getSlotName() {
    return member.formatSyncSlotName(context.systemId());
  }

  void start(boolean isRetry) {
    Continuation run = this::run;
    context
        .engine()
        .runtime()
        .spawnResumable("sync-worker", isRetry ? () -> worker.retryAfterDelay(run) : run);
  }

  Phase getPhase() {
    return requireNonNullElse(phase.get(), Phase.COPYING);
  }

  /**
   * Starts the catch-up phase. The apply worker pauses at {@code lsn} until this worker is done or
   * has failed.
   */
  void catchUpTo(long lsn) {
    targetLsn.set(lsn);
    phase.set(Phase.CATCHING_UP);
    context.getRemoteActivityEvent().signal();
  }

  void stop() {
    worker.stop();
  }

  private @Nullable Suspension run() {
    Phase outcome = Phase.DONE;
    try {
      statements = worker.openSession();
      PublisherConnection connection = worker.connectToPublisher(subscription);
      if (member.state() != Subscription.TableState.SYNCHRONIZED) {
        if (member.state() != Subscription.TableState.COPIED) {
          copyTable(connection);
        }
        catchUp(connection);
      }
      context.primary().wal().flushAll();
      context.engine().runtime().reachInjectionPoint(InjectionPoint.SYNC_STOPS);
      connection.sendRequest(new LogicalMessage.DropSlot(getSlotName()));
    } catch (SqlException error) {
      worker.reportError(error);
      outcome = Phase.FAILED;
    }
    worker.disconnect();
    setPhase(outcome);
    worker.markExited();
    return null;
  }

  private void copyTable(PublisherConnection connection) {
    storeTableState(Subscription.TableState.COPYING, Lsn.NONE);
    getSession().begin(Isolation.READ_COMMITTED);
    var copy =
        new TableCopy(
            context.evaluator(),
            requireNonNull(statements),
            getSession().lockTable(table.name(), LockMode.ROW_EXCLUSIVE, true));
    long consistentLsn =
        connection.sendRequest(
            new LogicalMessage.CopyTable(getSlotName(), table.name(), subscription.failover()),
            copy::receive);
    context.engine().runtime().reachInjectionPoint(InjectionPoint.SYNC_SLOT_CREATED);
    copy.insertPendingRows();
    connection.sendRequest(new LogicalMessage.EndCopy());
    storeTableState(Subscription.TableState.COPIED, consistentLsn);
    getSession().commit();
    context.engine().runtime().reachInjectionPoint(InjectionPoint.SYNC_COPY_COMMITTED);
  }

  private void catchUp(PublisherConnection connection) {
    setPhase(Phase.WAITING);
    Backend backend = getSession().backend();
    backend.awaitUnlessTerminated(
        context.getRemoteActivityEvent(), () -> getPhase() == Phase.CATCHING_UP);
    backend.checkInterrupts();
    var applier =
        new Applier(context, requireNonNull(statements), subscription, this, member.lsn());
    long target = targetLsn.get();
    if (applier.position() < target) {
      context.engine().runtime().reachInjectionPoint(InjectionPoint.SYNC_CATCHES_UP);
      connection.sendRequest(
          new LogicalMessage.StartStream(
              getSlotName(), member.lsn(), false, subscription.publications()));
      while (applier.position() < target) {
        applier.apply(connection.receive());
      }
    }
    storeTableState(Subscription.TableState.SYNCHRONIZED, applier.position());
  }

  private void setPhase(Phase next) {
    phase.set(next);
    context.signalChange();
  }

  private void storeTableState(Subscription.TableState state, long lsn) {
    getSession().execute(transaction -> storeTableState(transaction, state, lsn));
  }

  private void storeTableState(Transaction transaction, Subscription.TableState state, long lsn) {
    WorkerContext.lockSubscription(transaction, subscription.name());
    Subscription.Member next = member.withState(state, lsn);
    if (!next.equals(member)) {
      context.primary().createCatalogWriter(transaction).replace(member, next);
    }
    member = next;
  }

  private Session getSession() {
    return requireNonNull(statements).session();
  }

  @Override
  public boolean handlesTable(String remote) {
    return remote.equals(table.name());
  }

  @Override
  public boolean shouldApplyChanges(CatalogSnapshot catalog, Table local, long lsn) {
    return true;
  }

  @Override
  public void recordProgress(long endLsn, long time) {
    getSession()
        .execute(transaction -> {
          if (transaction.topXid() != Xids.NONE) {
            storeTableState(transaction, Subscription.TableState.COPIED, endLsn);
          }
        });
  }
}
