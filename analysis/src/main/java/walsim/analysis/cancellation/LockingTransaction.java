package walsim.analysis.cancellation;

import java.util.HashSet;
import java.util.Set;
import walsim.wal.BlockRef;
import walsim.wal.RelFileLocator;
import walsim.wal.WalRecord;
import walsim.wal.record.HeapRecords;
import walsim.wal.record.Invalidation;
import walsim.wal.record.TransactionEndRecord;
import walsim.wal.record.XlogRecords;

/**
 * Infers the statement behind a transaction's AccessExclusiveLocks from its records, since WAL has
 * no statement text. A transaction that fits no single pattern is {@link PrimaryOperation#DDL}.
 */
final class LockingTransaction {
  /** pg_class keeps this file unless it is rewritten; no pattern matches after that. */
  private static final int PG_CLASS_FILE = 1259;

  private static final int PG_ATTRIBUTE_FILE = 1249;

  /** The TIDs of the pg_class rows of relations that the transaction created. */
  private final Set<Long> createdClassRows = new HashSet<>();

  private final Set<Integer> invalidatedRelations = new HashSet<>();
  private final Set<Integer> createdTablespaces = new HashSet<>();
  private boolean hasChanges;
  private boolean hasInPlaceUpdate;
  private boolean updatesClassRow;
  private boolean changesColumns;
  private boolean createsRelation;
  private boolean dropsOwnRelation;
  private boolean dropsOtherRelation;
  private boolean dropsFile;
  private boolean changesTablespace;
  private boolean isCommitted;

  /** Adds a record of the transaction, other than its commit or abort. */
  void addRecord(WalRecord record) {
    switch (record.type()) {
      case STORAGE_CREATE -> {
        hasChanges = true;
        createdTablespaces.add(XlogRecords.StorageCreate.of(record).locator().tablespace());
      }
      case HEAP_INPLACE -> hasInPlaceUpdate = true;
      case HEAP_INSERT, HEAP_MULTI_INSERT, HEAP_UPDATE, HEAP_HOT_UPDATE, HEAP_DELETE -> {
        int file = record.getBlock(0).locator().relation();
        hasChanges |= file == PG_CLASS_FILE || file == PG_ATTRIBUTE_FILE;
        changesColumns |= file == PG_ATTRIBUTE_FILE;
        if (file == PG_CLASS_FILE) {
          addClassChange(record);
        }
      }
      default -> {}
    }
  }

  private void addClassChange(WalRecord record) {
    BlockRef block = record.getBlock(0);
    switch (record.type()) {
      case HEAP_INSERT -> {
        createsRelation = true;
        createdClassRows.add(encodeTid(block, HeapRecords.Insert.of(record).offset()));
      }
      case HEAP_UPDATE, HEAP_HOT_UPDATE -> {
        updatesClassRow = true;
        HeapRecords.Update update = HeapRecords.Update.of(record);
        BlockRef oldBlock = HeapRecords.Update.getOldBlock(record);
        if (createdClassRows.remove(encodeTid(oldBlock, update.oldOffset()))) {
          createdClassRows.add(encodeTid(block, update.newOffset()));
        }
      }
      case HEAP_DELETE -> {
        boolean isOwn =
            createdClassRows.remove(encodeTid(block, HeapRecords.SetXmax.of(record).offset()));
        dropsOwnRelation |= isOwn;
        dropsOtherRelation |= !isOwn;
      }
      default -> {}
    }
  }

  private static long encodeTid(BlockRef block, int offset) {
    return (long) block.blockNumber() << 16 | offset;
  }

  /** Adds the commit or abort of the top-level transaction. */
  void addEnd(TransactionEndRecord end) {
    isCommitted = end.commit();
    dropsFile = !end.droppedFiles().isEmpty();
    for (RelFileLocator file : end.droppedFiles()) {
      changesTablespace |= !createdTablespaces.contains(file.tablespace());
    }
    for (Invalidation invalidation : end.invalidations()) {
      invalidatedRelations.add(invalidation.relation());
    }
    createdClassRows.clear();
  }

  /**
   * Returns the operation for which the transaction locked {@code relation}.
   *
   * @param isPartitioned whether it is a partitioned table, which a TRUNCATE does not invalidate
   */
  PrimaryOperation inferOperation(int relation, boolean isPartitioned) {
    if (!isCommitted) {
      return hasChanges ? PrimaryOperation.DDL : PrimaryOperation.UNFINISHED;
    }
    if (!hasChanges && hasInPlaceUpdate) {
      // Vacuum updates its statistics in place, also if it locked the table and truncated nothing.
      return PrimaryOperation.VACUUM_TRUNCATION;
    }
    if (!hasChanges && invalidatedRelations.isEmpty()) {
      return PrimaryOperation.LOCK_TABLE;
    }
    boolean createsFile = !createdTablespaces.isEmpty();
    boolean onlyReplacesFiles =
        createsFile
            && dropsFile
            && updatesClassRow
            && !changesTablespace
            && !changesColumns
            && !createsRelation
            && !dropsOtherRelation;
    if (!invalidatedRelations.contains(relation)) {
      return isPartitioned && onlyReplacesFiles
          ? PrimaryOperation.TRUNCATE_OR_REINDEX
          : PrimaryOperation.DDL;
    }
    if (dropsOwnRelation && dropsFile && createsFile) {
      // A rewrite fills a transient relation, swaps the two files, and drops that relation.
      return PrimaryOperation.REWRITE;
    }
    if (dropsOtherRelation && !createsRelation && !createsFile && !updatesClassRow) {
      return PrimaryOperation.DROP;
    }
    return onlyReplacesFiles ? PrimaryOperation.TRUNCATE_OR_REINDEX : PrimaryOperation.DDL;
  }
}
