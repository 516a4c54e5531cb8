package walsim.logical.subscribe;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import walsim.engine.Engine;
import walsim.engine.Isolation;
import walsim.engine.Session;
import walsim.engine.Transaction;
import walsim.engine.catalog.CatalogSnapshot;
import walsim.engine.catalog.Subscription;
import walsim.engine.catalog.Table;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.lock.LockMode;
import walsim.engine.runtime.InjectionPoint;
import walsim.engine.settings.Variant;
import walsim.logical.protocol.LogicalMessage;
import walsim.primary.WriteStatements;
import walsim.wal.Lsn;

/** Applies the messages of a stream in a local session. */
final class Applier {
  private static final int MAX_ROWS_PER_STATEMENT = 1000;
  private static final String SKIP_SAVEPOINT = "skipped_change";

  /** The behaviour that differs between an apply worker and a table sync worker. */
  interface WorkerPolicy {
    /** Whether the worker handles changes to the remote {@code table}. */
    boolean handlesTable(String table);

    /**
     * Whether the worker applies to {@code table} a remote transaction whose end record is at
     * {@code lsn}.
     */
    boolean shouldApplyChanges(CatalogSnapshot catalog, Table table, long lsn);

    /** Attaches the replication progress {@code endLsn} to the session's next commit or prepare. */
    void recordProgress(long endLsn, long time);
  }

  private final Engine engine;
  private final ColumnEvaluator evaluator;
  private final WriteStatements statements;
  private final Subscription subscription;
  private final WorkerPolicy policy;

  /** The last relation message by remote OID. None is repeated unless the table changes. */
  private final Map<Integer, LogicalMessage.Relation> relationsByOid = new HashMap<>();

  /** The last mapping by remote OID. It is valid until either side's table changes. */
  private final Map<Integer, RelationMapping> mappingsByOid = new HashMap<>();

  /** Consecutive changes to one table, which are applied as one statement. */
  private final List<LogicalMessage.RowChange> pendingChanges = new ArrayList<>();

  private long position;

  /**
   * The LSN of the current remote transaction's end record, or {@code Lsn.NONE} between
   * transactions.
   */
  private long transactionLsn = Lsn.NONE;

  private boolean isDuplicatePrepare;

  Applier(
      WorkerContext context,
      WriteStatements statements,
      Subscription subscription,
      WorkerPolicy policy,
      long position) {
    this.engine = context.engine();
    this.evaluator = context.evaluator();
    this.statements = statements;
    this.subscription = subscription;
    this.policy = policy;
    this.position = position;
  }

  /** Returns the publisher LSN before which every message has been processed. */
  long position() {
    return position;
  }

  boolean isInTransaction() {
    return transactionLsn != Lsn.NONE;
  }

  void apply(LogicalMessage message) {
    if (message instanceof LogicalMessage.RowChange row) {
      assert isInTransaction() : "row change outside a remote transaction";
      if (!pendingChanges.isEmpty()
          && (pendingChanges.get(0).relation() != row.relation()
              || pendingChanges.size() == MAX_ROWS_PER_STATEMENT)) {
        applyPendingChanges();
      }
      pendingChanges.add(row);
      return;
    }
    applyPendingChanges();
    switch (message) {
      case LogicalMessage.Begin begin -> beginTransaction(begin.commitLsn());
      case LogicalMessage.Commit commit -> {
        policy.recordProgress(commit.endLsn(), commit.time());
        statements.session().commit();
        endTransaction(commit.endLsn());
      }
      case LogicalMessage.Keepalive keepalive -> position = Math.max(position, keepalive.lsn());
      case LogicalMessage.Relation relation -> relationsByOid.put(relation.oid(), relation);
      case LogicalMessage.Truncate truncate ->
          findTargetTable(truncate.relation(), LockMode.ACCESS_EXCLUSIVE)
              .ifPresent(remote -> statements.truncate(remote.name()));
      case LogicalMessage.Prepared step -> applyTwoPhaseStep(step);
      case LogicalMessage.RollbackPrepared rollback -> {
        // The prepare was never sent if it lies before two_phase_at.
        if (isPrepared(rollback.xid(), rollback.prepareEndLsn(), rollback.prepareTime())) {
          policy.recordProgress(rollback.endLsn(), rollback.time());
          statements.finishPrepared(subscription.formatGid(rollback.xid()), false);
        }
        endTransaction(rollback.endLsn());
      }
      case LogicalMessage.RowChange _,
          LogicalMessage.Failure _,
          LogicalMessage.FailoverSlot _,
          LogicalMessage.Feedback _,
          LogicalMessage.StartStream _,
          LogicalMessage.Done _,
          LogicalMessage.SessionRequest _ -> {}
    }
  }

  private void applyTwoPhaseStep(LogicalMessage.Prepared step) {
    String gid = subscription.formatGid(step.xid());
    switch (step.step()) {
      case BEGIN_PREPARE -> {
        beginTransaction(step.lsn());
        // A prepare that is sent with its commit is repeated if a crash occurred between the two.
        isDuplicatePrepare = isPrepared(step.xid(), step.endLsn(), step.time());
      }
      case PREPARE -> {
        if (isDuplicatePrepare) {
          statements.session().rollback();
        } else {
          policy.recordProgress(step.endLsn(), step.time());
          statements.prepare(gid);
        }
        endTransaction(step.endLsn());
      }
      case COMMIT_PREPARED -> {
        policy.recordProgress(step.endLsn(), step.time());
        statements.finishPrepared(gid, true);
        endTransaction(step.endLsn());
      }
    }
  }

  /** Whether this prepare of {@code remoteXid} is already prepared locally (LookupGXact). */
  private boolean isPrepared(int remoteXid, long endLsn, long time) {
    String gid = subscription.formatGid(remoteXid);
    return engine.preparedTransactions().list().stream()
        .anyMatch(prepare ->
            prepare.gid().equals(gid)
                && prepare.origin().lsn() == endLsn
                && prepare.origin().time() == time);
  }

  private void beginTransaction(long lsn) {
    assert !isInTransaction()
        : "remote transaction begins inside the one that ends at " + Lsn.format(transactionLsn);
    statements.session().begin(Isolation.READ_COMMITTED);
    transactionLsn = lsn;
  }

  private void endTransaction(long endLsn) {
    assert pendingChanges.isEmpty()
        : pendingChanges.size() + " row changes are unapplied at the end of a remote transaction";
    assert transactionLsn < endLsn
        : "end record at " + Lsn.format(transactionLsn) + " ends at " + Lsn.format(endLsn);
    transactionLsn = Lsn.NONE;
    isDuplicatePrepare = false;
    position = Math.max(position, endLsn);
    engine.runtime().reachInjectionPoint(InjectionPoint.APPLY_TRANSACTION_ENDED);
  }

  private void applyPendingChanges() {
    if (!pendingChanges.isEmpty()) {
      findTargetTable(pendingChanges.get(0).relation(), LockMode.ROW_EXCLUSIVE)
          .ifPresent(remote ->
              statements.session().execute(transaction -> applyRowChanges(transaction, remote)));
      pendingChanges.clear();
    }
  }

  private void applyRowChanges(Transaction transaction, LogicalMessage.Relation remote) {
    Table table = transaction.openTable(remote.name(), LockMode.ROW_EXCLUSIVE);
    var rows = new RowApplier(evaluator, statements, transaction, getMapping(remote, table));
    pendingChanges.forEach(rows::applyChange);
  }

  /**
   * Returns the relation message for the remote OID {@code oid}, or empty to skip the change, which
   * needs the lock {@code mode}.
   */
  private Optional<LogicalMessage.Relation> findTargetTable(int oid, LockMode mode) {
    LogicalMessage.Relation remote = relationsByOid.get(oid);
    if (remote == null) {
      throw new SqlException(
          SqlState.INTERNAL_ERROR, "no relation map entry for remote relation ID " + oid);
    }
    if (isDuplicatePrepare || !policy.handlesTable(remote.name())) {
      return Optional.empty();
    }
    CatalogSnapshot catalog = statements.session().runQuery(Transaction::getCatalogSnapshot);
    Table local = catalog.tables().get(remote.name());
    if (local == null) {
      throw new MissingTargetRelationException(remote.name());
    }
    // As in PostgreSQL, a missing column is an error even if the change is skipped.
    getMapping(remote, local);
    if (policy.shouldApplyChanges(catalog, local, transactionLsn)) {
      return Optional.of(remote);
    }
    // A stronger lock would wait for the table's sync worker. That worker's new slot can wait for
    // the remote transaction, and a synchronous commit for this worker. PostgreSQL deadlocks there.
    boolean isSyncing = catalog.findMember(subscription, local.oid()).isPresent();
    boolean weakensLock =
        isSyncing && !engine.settings().has(Variant.TRUNCATE_DURING_COPY_DEADLOCK);
    awaitLock(local, weakensLock ? LockMode.ROW_EXCLUSIVE : mode);
    return Optional.empty();
  }

  /** Locks and unlocks a table whose change is skipped (logicalrep_rel_open and _close). */
  private void awaitLock(Table table, LockMode mode) {
    Session session = statements.session();
    session.defineSavepoint(SKIP_SAVEPOINT);
    session.lockTable(table.name(), mode, true);
    session.rollbackToSavepoint(SKIP_SAVEPOINT);
    session.releaseSavepoint(SKIP_SAVEPOINT);
  }

  private RelationMapping getMapping(LogicalMessage.Relation remote, Table table) {
    RelationMapping mapping = mappingsByOid.get(remote.oid());
    if (mapping == null || !mapping.remote().equals(remote) || !mapping.table().equals(table)) {
      mapping = new RelationMapping(remote, table);
      mappingsByOid.put(remote.oid(), mapping);
    }
    return mapping;
  }
}
