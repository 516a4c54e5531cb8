package walsim.logical.subscribe;

import org.jspecify.annotations.Nullable;
import walsim.engine.Engine;
import walsim.engine.Session;
import walsim.engine.catalog.CatalogSnapshot;
import walsim.engine.catalog.Subscription;
import walsim.engine.catalog.Table;
import walsim.logical.protocol.LogicalMessage;
import walsim.primary.WriteStatements;
import walsim.wal.Lsn;
import walsim.wal.record.ReplicationOrigin;

/**
 * One connection of an apply worker. Applies the received messages, and confirms the flushed LSN.
 */
final class ApplyStream implements Applier.WorkerPolicy {
  /** The number of messages after which feedback is sent even if more input is pending. */
  private static final int MAX_UNCONFIRMED_MESSAGES = 20_000;

  private final WorkerContext context;
  private final Session session;
  private final Subscription subscription;
  private final PublisherConnection connection;
  private final boolean twoPhase;
  private final Applier applier;
  private final TableSyncCoordinator syncCoordinator;
  private final @Nullable PrepareSpool spool;
  private long confirmedLsn = Lsn.NONE;

  ApplyStream(
      WorkerContext context,
      WriteStatements statements,
      Subscription subscription,
      PublisherConnection connection) {
    Engine engine = context.engine();
    this.context = context;
    this.session = statements.session();
    this.subscription = subscription;
    this.connection = connection;
    boolean spools = PrepareSpool.isUsed(engine.settings(), subscription);
    this.twoPhase = spools || subscription.twoPhase() == Subscription.TwoPhase.ENABLED;
    long progress = engine.origins().getProgress(subscription.origin());
    // The slot may advance to this LSN and enable two-phase, so both must be durable locally first.
    context.primary().wal().flushAll();
    long start =
        connection.sendRequest(
            new LogicalMessage.StartStream(
                subscription.name(), progress, twoPhase, subscription.publications()));
    this.applier = new Applier(context, statements, subscription, this, start);
    this.syncCoordinator = new TableSyncCoordinator(context, session, subscription);
    this.spool = spools ? new PrepareSpool(engine, subscription, applier) : null;
  }

  /**
   * Applies the pending messages. Returns false if the stream must restart with two-phase enabled.
   */
  boolean applyPendingMessages() {
    for (int count = 0; count < MAX_UNCONFIRMED_MESSAGES; count++) {
      if (needsSyncProcessing()) {
        // Record the progress, so that after a crash no skipped change is applied to a table that
        // is now ready.
        recordProgress(getConfirmableLsn(), 0);
        syncCoordinator.processSyncingTables(applier.position());
        if (!twoPhase
            && syncCoordinator.subscription().twoPhase() == Subscription.TwoPhase.ENABLED) {
          sendFeedback();
          connection.endStream();
          return false;
        }
      }
      LogicalMessage message = syncCoordinator.isSyncWorkerCatchingUp() ? null : connection.poll();
      if (message == null) {
        break;
      }
      if (spool == null || !spool.interceptMessage(message, syncCoordinator.areAllReady())) {
        applier.apply(message);
      }
    }
    sendFeedback();
    return true;
  }

  private boolean needsSyncProcessing() {
    return !applier.isInTransaction() && syncCoordinator.needsProcessing(applier.position());
  }

  private long getConfirmableLsn() {
    return spool == null ? applier.position() : spool.limitConfirmableLsn(applier.position());
  }

  /**
   * Flushes the local WAL once for all transactions since the last feedback, and sends feedback.
   */
  private void sendFeedback() {
    long lsn = getConfirmableLsn();
    if (lsn > confirmedLsn) {
      assert lsn <= applier.position() : "confirming " + Lsn.format(lsn) + ", which is not applied";
      context.primary().wal().flush(context.primary().wal().backgroundFlushLsn());
      connection.send(new LogicalMessage.Feedback(lsn));
      confirmedLsn = lsn;
    }
  }

  boolean hasWork() {
    return needsSyncProcessing()
        || (!syncCoordinator.isSyncWorkerCatchingUp() && connection.isReadable());
  }

  ApplyWorker.Progress getProgress() {
    return new ApplyWorker.Progress(
        applier.position(), syncCoordinator.areAllReady(), syncCoordinator.processedChangeCount());
  }

  void stopSyncWorkers() {
    syncCoordinator.stopWorkers();
  }

  @Override
  public boolean handlesTable(String table) {
    return true;
  }

  /** Follows should_apply_changes_for_rel. */
  @Override
  public boolean shouldApplyChanges(CatalogSnapshot catalog, Table table, long lsn) {
    return catalog
        .findMember(subscription, table.oid())
        .filter(member ->
            member.isReady()
                || (member.state() == Subscription.TableState.SYNCHRONIZED && member.lsn() <= lsn))
        .isPresent();
  }

  @Override
  public void recordProgress(long endLsn, long time) {
    session.backend().setOrigin(new ReplicationOrigin(subscription.origin(), endLsn, time));
  }
}
