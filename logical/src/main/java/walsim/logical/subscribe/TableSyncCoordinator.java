package walsim.logical.subscribe;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import walsim.engine.Session;
import walsim.engine.Transaction;
import walsim.engine.catalog.CatalogSnapshot;
import walsim.engine.catalog.Subscription;
import walsim.engine.runtime.InjectionPoint;
import walsim.engine.settings.Setting;
import walsim.wal.Lsn;

/**
 * Manages an apply worker's table sync workers between remote transactions
 * (process_syncing_tables_for_apply). Enables two-phase when the last table is ready.
 */
final class TableSyncCoordinator {
  private final WorkerContext context;
  private final Session session;
  private final Map<Integer, TableSyncWorker> workers = new TreeMap<>();

  /** The tables whose last worker failed. */
  private final Set<Integer> failedTables = new HashSet<>();

  private Subscription subscription;
  private long processedChangeCount = -1;

  /** The next publisher LSN at which a table can become ready. */
  private long nextReadyLsn = Lsn.MAX;

  private boolean syncWorkerCatchingUp;
  private boolean allReady;

  TableSyncCoordinator(WorkerContext context, Session session, Subscription subscription) {
    this.context = context;
    this.session = session;
    this.subscription = subscription;
  }

  Subscription subscription() {
    return subscription;
  }

  long processedChangeCount() {
    return processedChangeCount;
  }

  /** Whether a table sync worker is catching up, during which the apply worker must not advance. */
  boolean isSyncWorkerCatchingUp() {
    return syncWorkerCatchingUp;
  }

  boolean areAllReady() {
    return allReady;
  }

  boolean needsProcessing(long position) {
    return context.changeCount().get() != processedChangeCount || position >= nextReadyLsn;
  }

  /**
   * Advances the state of each table. The apply worker has processed every message before {@code
   * position}.
   */
  void processSyncingTables(long position) {
    processedChangeCount = context.changeCount().get();
    session.execute(transaction -> processSyncingTables(transaction, position));
  }

  private void processSyncingTables(Transaction transaction, long position) {
    CatalogSnapshot catalog = WorkerContext.lockSubscription(transaction, subscription.name());
    List<Subscription.Member> members = catalog.listMembers(subscription);
    syncWorkerCatchingUp = false;
    nextReadyLsn = Lsn.MAX;
    allReady = true;
    var membersWithoutWorker = new ArrayList<Subscription.Member>();
    for (Subscription.Member member : members) {
      if (!member.isReady() && !advanceTableState(transaction, member, position)) {
        allReady = false;
        if (!workers.containsKey(member.table())) {
          membersWithoutWorker.add(member);
        }
      }
    }
    launchWorkers(catalog, membersWithoutWorker);
    if (allReady
        && !members.isEmpty()
        && subscription.twoPhase() == Subscription.TwoPhase.PENDING) {
      context.engine().runtime().reachInjectionPoint(InjectionPoint.APPLY_ENABLES_TWO_PHASE);
      Subscription enabled = subscription.withState(true, Subscription.TwoPhase.ENABLED);
      context.primary().createCatalogWriter(transaction).replace(subscription, enabled);
      subscription = enabled;
    }
  }

  /** Advances the sync state of {@code member}, and returns whether the table became ready. */
  private boolean advanceTableState(
      Transaction transaction, Subscription.Member member, long position) {
    TableSyncWorker worker = workers.get(member.table());
    switch (worker == null ? TableSyncWorker.Phase.COPYING : worker.getPhase()) {
      case COPYING -> {}
      case WAITING -> {
        context.engine().runtime().reachInjectionPoint(InjectionPoint.APPLY_HANDS_OVER);
        requireNonNull(worker).catchUpTo(position);
        syncWorkerCatchingUp = true;
      }
      case CATCHING_UP -> syncWorkerCatchingUp = true;
      case FAILED -> {
        workers.remove(member.table());
        failedTables.add(member.table());
      }
      case DONE -> {
        if (position >= member.lsn()) {
          workers.remove(member.table());
          context
              .primary()
              .createCatalogWriter(transaction)
              .replace(member, member.withState(Subscription.TableState.READY, position));
          return true;
        }
        nextReadyLsn = Math.min(nextReadyLsn, member.lsn());
      }
    }
    return false;
  }

  /**
   * Starts sync workers. Tables whose last worker failed come last, so that they cannot starve the
   * others.
   */
  private void launchWorkers(
      CatalogSnapshot catalog, List<Subscription.Member> membersWithoutWorker) {
    membersWithoutWorker.sort(
        Comparator.comparing(member -> failedTables.contains(member.table())));
    for (Subscription.Member member : membersWithoutWorker) {
      if (workers.size() < context.engine().settings().get(Setting.MAX_SYNC_WORKERS)) {
        var worker =
            new TableSyncWorker(
                context, subscription, catalog.findTable(member.table()).orElseThrow(), member);
        workers.put(member.table(), worker);
        worker.start(failedTables.remove(member.table()));
      }
    }
  }

  void stopWorkers() {
    workers.values().forEach(TableSyncWorker::stop);
    workers.clear();
  }
}
