package walsim.primary;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import walsim.engine.Engine;
import walsim.engine.Transaction;
import walsim.engine.buffer.Buffer;
import walsim.engine.buffer.BufferPool;
import walsim.engine.catalog.Index;
import walsim.engine.catalog.Table;
import walsim.engine.page.HeapTuple;
import walsim.engine.page.Tid;
import walsim.engine.scan.HotChain;
import walsim.engine.scan.IndexDefinition;
import walsim.engine.type.Datum;
import walsim.engine.xact.CommitLog;
import walsim.primary.btree.Btree;
import walsim.primary.btree.BtreeInserter;
import walsim.primary.log.WalWriter;
import walsim.wal.ForkNumber;
import walsim.wal.Xids;

/** Adds the entries of new row versions to one index, and enforces its uniqueness. */
final class IndexWriter {
  private final Engine engine;
  private final Transaction transaction;
  private final Table table;
  private final Index index;
  private final IndexDefinition definition;
  private final BtreeInserter inserter;

  /** After a failed uniqueness check: the running xid that decides it, or {@link Xids#NONE}. */
  private int undecidedXid;

  IndexWriter(Engine engine, WalWriter wal, Transaction transaction, Table table, Index index) {
    this.engine = engine;
    this.transaction = transaction;
    this.table = table;
    this.index = index;
    this.definition = table.getDefinition(index);
    this.inserter = new BtreeInserter(new Btree(engine, wal, definition, table.name()));
  }

  /** Whether two versions of a row have different bytes in a column of {@code index}. */
  static boolean hasChangedKey(Index index, @Nullable Datum[] old, @Nullable Datum[] next) {
    for (IndexDefinition.KeyColumn key : index.keys()) {
      if (!Objects.equals(old[key.tableColumn()], next[key.tableColumn()])) {
        return true;
      }
    }
    return false;
  }

  /** Inserts the entry of an updated row. A key that the row already had needs no check. */
  void insertForUpdate(@Nullable Datum[] old, @Nullable Datum[] next, long tid) {
    if (hasChangedKey(index, old, next)) {
      insert(next, tid);
    } else {
      inserter.insert(definition.extractKey(next), tid);
    }
  }

  /** Inserts the entry of a new row, after waiting for other writers of the same unique key. */
  void insert(@Nullable Datum[] row, long tid) {
    @Nullable Datum[] key = definition.extractKey(row);
    if (!index.isUnique()) {
      inserter.insert(key, tid);
      return;
    }
    while (!inserter.insertUnique(key, tid, this::hasLiveVersion)) {
      if (undecidedXid == Xids.NONE) {
        throw ConstraintErrors.createUniqueViolation(table, index, key, transaction);
      }
      transaction.awaitTransactionEnd(undecidedXid);
    }
  }

  private boolean hasLiveVersion(long tid) {
    BufferPool pool = engine.bufferPool();
    Buffer buffer =
        pool.pinAndLockShared(pool.getFork(table.heapLocator(), ForkNumber.MAIN), Tid.block(tid));
    boolean live =
        HotChain.findVersion(buffer.page(), Tid.offset(tid), this::isOrMayBeLive) != HotChain.END;
    buffer.unlockSharedAndUnpin();
    return live;
  }

  /**
   * Whether {@code tuple} is live, or may be so once running transactions end
   * (HeapTupleSatisfiesDirty).
   */
  private boolean isOrMayBeLive(HeapTuple tuple) {
    CommitLog.Status inserted = getStatus(tuple.xmin());
    CommitLog.Status deleted =
        tuple.deleterXid() == Xids.NONE ? CommitLog.Status.ABORTED : getStatus(tuple.deleterXid());
    undecidedXid =
        inserted == CommitLog.Status.UNFINISHED
            ? tuple.xmin()
            : deleted == CommitLog.Status.UNFINISHED ? tuple.deleterXid() : Xids.NONE;
    return inserted != CommitLog.Status.ABORTED && deleted != CommitLog.Status.COMMITTED;
  }

  private CommitLog.Status getStatus(int xid) {
    return transaction.ownsXid(xid)
        ? CommitLog.Status.COMMITTED
        : engine.procArray().getStatus(xid, engine.commitLog());
  }
}
