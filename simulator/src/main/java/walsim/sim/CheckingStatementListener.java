package walsim.sim;

import walsim.check.LockCheck;
import walsim.check.NodeView;
import walsim.check.RowCheck;
import walsim.check.SlotCheck;
import walsim.check.SnapshotCheck;
import walsim.engine.Session;
import walsim.engine.Transaction;
import walsim.engine.catalog.Table;
import walsim.engine.lock.LockMode;
import walsim.logical.decode.SlotOptions;
import walsim.sql.executor.TableScanInfo;

/**
 * Records one session's history, and also runs the lock, snapshot and row checks on its queries and
 * maintains the node's slot checks.
 */
final class CheckingStatementListener extends HistoryRecorder {
  /** Notifies the slot checks that the running CHECKPOINT has completed. */
  private Runnable checkpointCompletion = () -> {};

  /** The end of the WAL before the running statement began to create a slot. */
  private long slotCreationLsn;

  CheckingStatementListener(
      SimulationContext context, String sessionName, NodeIncarnation incarnation, Session session) {
    super(context, sessionName, incarnation, session);
  }

  @Override
  public void afterTableOpen(Transaction transaction, Table table) {
    checkLock(transaction, table);
  }

  @Override
  public void afterLockTable(Table table, LockMode mode) {
    session.execute(transaction -> checkLock(transaction, table));
    super.afterLockTable(table, mode);
  }

  @Override
  public ScanListener afterScanStart(Transaction transaction, TableScanInfo scan) {
    RowCheck rowCheck = context.getScheduler().inspect(() -> startScanChecks(transaction, scan));
    return (rows, isExhausted) ->
        context.runInspection(() -> rowCheck.checkRows(rows, isExhausted, context.violations()));
  }

  @Override
  public void beforeCreateSlot(String name) {
    super.beforeCreateSlot(name);
    slotCreationLsn = context.getScheduler().inspect(incarnation::getWalEndLsn);
  }

  @Override
  public void afterCreateSlot(String name, SlotOptions options, long consistentLsn) {
    var slotCheck = new SlotCheck(name, options.twoPhase(), slotCreationLsn, consistentLsn);
    incarnation.node().slotChecks().put(name, slotCheck);
  }

  /** The check cannot predict the later reads of a slot whose changes a function has consumed. */
  @Override
  public void beforeSlotAdvance(String name) {
    super.beforeSlotAdvance(name);
    incarnation.node().slotChecks().remove(name);
  }

  @Override
  public void beforePhysicalSlotMove(String name, long restartLsn) {
    incarnation.node().network().failoverSlotCheck().recordPosition(name, restartLsn);
  }

  @Override
  public void afterDropSlot(String name) {
    incarnation.node().slotChecks().remove(name);
  }

  @Override
  public void beforeCheckpoint() {
    checkpointCompletion = context.getScheduler().inspect(incarnation::beginCheckpoint);
  }

  @Override
  public void afterCheckpoint() {
    context.runInspection(checkpointCompletion);
  }

  private void checkLock(Transaction transaction, Table table) {
    context.runInspection(() ->
        LockCheck.checkLock(
            context.history(),
            incarnation.createNodeView(),
            transaction,
            table,
            context.violations()));
  }

  /** Checks the snapshot of {@code scan}, and returns the check for its rows. */
  private RowCheck startScanChecks(Transaction transaction, TableScanInfo scan) {
    NodeView view = incarnation.createNodeView();
    SnapshotCheck.checkSnapshot(
        context.history(), view, transaction::ownsXid, scan.snapshot(), context.violations());
    return new RowCheck(context.history(), view, transaction, scan);
  }
}
