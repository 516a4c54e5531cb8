package walsim.logical.decode;

import java.util.Optional;
import org.jspecify.annotations.Nullable;
import walsim.engine.Engine;
import walsim.engine.catalog.CatalogSnapshot;
import walsim.engine.catalog.ReplicaIdentity;
import walsim.engine.catalog.Table;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.replication.OutputPlugin;
import walsim.engine.settings.Variant;
import walsim.engine.xact.CommitLog;
import walsim.engine.xact.ProcArray;
import walsim.logical.protocol.LogicalMessage;
import walsim.logical.protocol.TupleData;
import walsim.wal.ForkNumber;
import walsim.wal.Xids;
import walsim.wal.record.TransactionEndRecord;

/**
 * Sends one transaction's published changes, each under its historic catalog snapshot
 * (ReorderBufferProcessTXN and pgoutput).
 */
final class TransactionOutput implements ChangeQueue.Visitor {
  private final CommitLog commitLog;
  private final ProcArray procArray;
  private final HistoricCatalog catalog;
  private final RelationCache relations;

  /** Whether a commit without a published change is omitted, and a delete without an old key. */
  private final boolean isPgoutput;

  private final boolean missesRollback;
  private final MessageSink out;

  private int topXid;
  private long firstLsn;
  private int[] subxids = {};
  private long snapshot;
  private HistoricCatalog.@Nullable UncommittedCatalogRows uncommittedRows;

  /**
   * Whether a catalog read ends the output if the transaction has aborted (CheckXidAlive). Set by
   * the first entry of the top-level transaction, and not by entries of subtransactions.
   */
  private boolean checksAbort;

  /** The Begin message, deferred until the first published change. */
  private @Nullable LogicalMessage pendingBegin;

  TransactionOutput(
      Engine engine,
      HistoricCatalog catalog,
      RelationCache relations,
      OutputPlugin plugin,
      MessageSink out) {
    this.commitLog = engine.commitLog();
    this.procArray = engine.procArray();
    this.missesRollback = engine.settings().has(Variant.DECODER_MISSES_PREPARED_ROLLBACK);
    this.catalog = catalog;
    this.relations = relations;
    this.isPgoutput = plugin == OutputPlugin.PGOUTPUT;
    this.out = out;
  }

  void sendCommitted(
      ReorderBufferTransaction transaction, TransactionEndRecord commit, long lsn, long endLsn) {
    pendingBegin = new LogicalMessage.Begin(lsn, commit.time(), transaction.xid);
    sendChanges(transaction, commit.subxids());
    if (pendingBegin == null || !isPgoutput) {
      sendPendingBegin();
      out.accept(new LogicalMessage.Commit(lsn, endLsn, commit.time()), endLsn, topXid);
    }
  }

  /**
   * Sends a prepared transaction even if it is empty, because the decoder that sends its outcome
   * may not know that it was empty.
   */
  void sendPrepared(
      ReorderBufferTransaction transaction, ReorderBufferTransaction.PrepareInfo prepareInfo) {
    pendingBegin = null;
    out.accept(
        prepareInfo.toMessage(LogicalMessage.TwoPhaseStep.BEGIN_PREPARE),
        transaction.firstLsn,
        transaction.xid);
    sendChanges(transaction, prepareInfo.prepare().subxids());
    out.accept(
        prepareInfo.toMessage(LogicalMessage.TwoPhaseStep.PREPARE), prepareInfo.endLsn(), topXid);
  }

  private void sendChanges(ReorderBufferTransaction transaction, int[] committedSubxids) {
    topXid = transaction.xid;
    firstLsn = transaction.firstLsn;
    subxids = committedSubxids;
    snapshot = transaction.baseSnapshot;
    uncommittedRows = null;
    checksAbort = false;
    transaction.changes.forEach(this);
    // Remove the cache entries loaded under this transaction's uncommitted catalog rows or after a
    // distributed invalidation. They would otherwise apply to older changes of the next
    // transaction.
    relations.invalidateAll(transaction.invalidations.getDistinctMessages());
    relations.invalidateAll(transaction.distributedInvalidations);
  }

  @Override
  public boolean visit(ChangeQueue.Entry change) {
    int xid = change.xid;
    if (xid != topXid && Xids.indexOf(subxids, 0, subxids.length, xid) < 0) {
      return true;
    }
    checksAbort |= xid == topXid;
    switch (change.kind) {
      case SNAPSHOT -> snapshot = change.key;
      case INVALIDATION -> relations.invalidate(change.relation);
      case CATALOG_INSERT -> getUncommittedRows().added().put(change.key, xid);
      case CATALOG_DELETE -> getUncommittedRows().deleted().add(change.key);
      case INSERT -> {
        return sendRowChange(LogicalMessage.RowOperation.INSERT, change);
      }
      case UPDATE -> {
        return sendRowChange(LogicalMessage.RowOperation.UPDATE, change);
      }
      case DELETE -> {
        return sendRowChange(LogicalMessage.RowOperation.DELETE, change);
      }
      case TRUNCATE -> {
        return sendTruncate(change);
      }
    }
    return true;
  }

  /** Returns false if the transaction's output must end. */
  private boolean sendRowChange(LogicalMessage.RowOperation operation, ChangeQueue.Entry change) {
    RelationCache.Entry entry = relations.findByFile(change.relation);
    if (entry == null) {
      entry = loadEntry(change.kind, change.relation);
    }
    if (entry == null || !entry.published) {
      return entry != null;
    }
    TupleData oldRow = change.encodeOldTuple(entry.encoder);
    TupleData newRow = change.encodeNewTuple(entry.encoder);
    // A delete from a table without a replica identity has neither row.
    if (oldRow != null || newRow != null || !isPgoutput) {
      boolean hasFullOldRow =
          oldRow != null && entry.table.replicaIdentity() == ReplicaIdentity.FULL;
      sendBeginAndRelation(entry, change.key);
      out.accept(
          new LogicalMessage.RowChange(operation, entry.table.oid(), oldRow, hasFullOldRow, newRow),
          change.key,
          topXid);
    }
    return true;
  }

  /** Returns false if the transaction's output must end. */
  private boolean sendTruncate(ChangeQueue.Entry change) {
    RelationCache.Entry entry = loadEntry(change.kind, change.relation);
    if (entry != null && entry.published) {
      sendBeginAndRelation(entry, change.key);
      out.accept(new LogicalMessage.Truncate(entry.table.oid()), change.key, topXid);
    }
    return entry != null;
  }

  /**
   * Loads the table into the cache. Returns null if the transaction was prepared and rolled back,
   * and its output must end here.
   */
  private RelationCache.@Nullable Entry loadEntry(ChangeQueue.Kind kind, int relation) {
    CatalogSnapshot definitions = catalog.read(snapshot, uncommittedRows);
    boolean aborted = commitLog.getStatus(topXid) == CommitLog.Status.ABORTED;
    // A rollback that waits for a standby is in the commit log, but still running.
    if (aborted && checksAbort && !procArray.isRunning(topXid, commitLog)) {
      return null;
    }
    Optional<Table> table =
        kind == ChangeQueue.Kind.TRUNCATE
            ? definitions.findTable(relation)
            : definitions.findTableByFile(relation);
    // PostgreSQL may prune an aborted catalog row at any time, so the variant takes it as removed.
    if (aborted
        && missesRollback
        && table
            .flatMap(found -> catalog.read(snapshot, null).findTableByFile(found.file()))
            .isEmpty()) {
      throw createUnknownFileError(table.map(Table::file).orElse(relation));
    }
    try {
      return relations.load(definitions, table.orElseThrow(() -> createUnknownFileError(relation)));
    } catch (SqlException error) {
      // Vacuum may have removed the catalog rows that the transaction added.
      if (aborted && uncommittedRows != null) {
        return null;
      }
      throw error;
    }
  }

  private void sendPendingBegin() {
    if (pendingBegin != null) {
      out.accept(pendingBegin, firstLsn, topXid);
      pendingBegin = null;
    }
  }

  private void sendBeginAndRelation(RelationCache.Entry entry, long lsn) {
    sendPendingBegin();
    if (!entry.schemaSent) {
      out.accept(LogicalMessage.Relation.of(entry.table), lsn, topXid);
      entry.schemaSent = true;
    }
  }

  private HistoricCatalog.UncommittedCatalogRows getUncommittedRows() {
    if (uncommittedRows == null) {
      uncommittedRows = new HistoricCatalog.UncommittedCatalogRows();
    }
    return uncommittedRows;
  }

  private static SqlException createUnknownFileError(int file) {
    return new SqlException(
        SqlState.INTERNAL_ERROR,
        "could not map filenode \""
            + Table.createLocator(file).getPath(ForkNumber.MAIN)
            + "\" to relation OID");
  }
}
