package walsim.primary.heap;

import static walsim.primary.heap.HeapPlacement.NO_FREE_SPACE;
import static walsim.wal.record.HeapRecords.ALL_VISIBLE_CLEARED;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.Engine;
import walsim.engine.Isolation;
import walsim.engine.Transaction;
import walsim.engine.buffer.Buffer;
import walsim.engine.buffer.BufferPool;
import walsim.engine.buffer.RelationFork;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.page.HeapTuple;
import walsim.engine.page.Page;
import walsim.engine.page.Tid;
import walsim.engine.scan.CommandIds;
import walsim.engine.xact.CommitLog;
import walsim.primary.log.PageChange;
import walsim.primary.log.WalWriter;
import walsim.wal.ByteWriter;
import walsim.wal.ForkNumber;
import walsim.wal.RecordBuilder;
import walsim.wal.RelFileLocator;
import walsim.wal.Xids;
import walsim.wal.record.HeapRecords;

/**
 * Inserts, updates and deletes the tuples of one heap, for one transaction. It takes each new tuple
 * in the form that a record carries, and sets the flags in that array.
 */
public final class HeapWriter {
  /** Which indexes an update affects. */
  public enum IndexedChange {
    /** No indexed column changes, so the new version may be heap-only. */
    NONE,
    NON_UNIQUE_KEY,
    UNIQUE_KEY
  }

  /** A version that no other transaction is changing, on a pinned and exclusively locked page. */
  private record LockedTuple(Buffer buffer, int offset) {
    HeapTuple getTuple() {
      return HeapTuple.of(buffer.page(), offset);
    }

    long getTid() {
      return Tid.of(buffer.block(), offset);
    }
  }

  private final Engine engine;
  private final BufferPool pool;
  private final WalWriter wal;
  private final Transaction transaction;
  private final CommandIds commandIds;
  private final RelFileLocator locator;
  private final RelationFork fork;
  private final HeapPlacement placement;
  private final VisibilityMapWriter map;

  public HeapWriter(
      Engine engine,
      WalWriter wal,
      Transaction transaction,
      RelFileLocator locator,
      int fillFactor) {
    this.engine = engine;
    this.pool = engine.bufferPool();
    this.wal = wal;
    this.transaction = transaction;
    this.commandIds = transaction.commandIds();
    this.locator = locator;
    this.fork = pool.getFork(locator, ForkNumber.MAIN);
    this.placement = new HeapPlacement(pool, fork, fillFactor);
    this.map = new VisibilityMapWriter(engine, wal, locator);
  }

  /** Inserts a tuple, and returns its TID. */
  public long insert(byte[] tuple) {
    requireInlineSize(tuple);
    HeapTuple.markLoggedAsNew(tuple, false, false);
    transaction.getOrAssignXid();
    while (true) {
      Buffer buffer = placement.lockCandidatePage();
      try {
        int offset = placement.findOffsetOrMarkFull(buffer, tuple);
        if (offset != NO_FREE_SPACE) {
          boolean first = HeapPlacement.isOnlyTuple(buffer.page(), offset);
          int flags =
              HeapRecords.Insert.CONTAINS_NEW_TUPLE | map.clearBits(buffer, ALL_VISIBLE_CLEARED);
          var insert = new HeapRecords.Insert(offset, flags);
          beginChange(insert.toRecord().setInfoFlag(first))
              .registerBlock(0, buffer, first, tuple)
              .apply();
          commandIds.markInserted(HeapTuple.of(buffer.page(), offset));
          return Tid.of(buffer.block(), offset);
        }
      } finally {
        buffer.unlockExclusiveAndUnpin();
      }
    }
  }

  /** Inserts tuples with one record for each page (heap_multi_insert), and returns their TIDs. */
  public long[] insertAll(List<byte[]> tuples) {
    for (byte[] tuple : tuples) {
      requireInlineSize(tuple);
      HeapTuple.markLoggedAsNew(tuple, false, false);
    }
    long[] tids = new long[tuples.size()];
    for (int next = 0; next < tids.length; ) {
      transaction.backend().checkInterrupts();
      transaction.getOrAssignXid();
      Buffer buffer = placement.lockCandidatePage();
      try {
        int offset = placement.findOffsetOrMarkFull(buffer, tuples.get(next));
        if (offset != NO_FREE_SPACE) {
          for (int used : fillPage(buffer, offset, tuples.subList(next, tids.length))) {
            commandIds.markInserted(HeapTuple.of(buffer.page(), used));
            tids[next++] = Tid.of(buffer.block(), used);
          }
        }
      } finally {
        buffer.unlockExclusiveAndUnpin();
      }
    }
    return tids;
  }

  /** Inserts the leading tuples that fit on a locked page, and returns their offsets. */
  private int[] fillPage(Buffer buffer, int firstOffset, List<byte[]> tuples) {
    Page page = buffer.page();
    var data = new ByteWriter(Page.SIZE);
    int[] offsets = new int[HeapPlacement.MAX_POINTERS];
    int count = 0;
    int freeSpace = HeapPlacement.getFreeSpace(page);
    for (int offset = firstOffset;
        offset != NO_FREE_SPACE
            && count < tuples.size()
            && placement.getRequiredSpace(tuples.get(count)) <= freeSpace;
        offset = HeapPlacement.findFreeOffsetAfter(page, offset)) {
      byte[] tuple = tuples.get(count);
      offsets[count++] = offset;
      freeSpace -= HeapPlacement.getStoredSize(tuple) + Page.POINTER_SIZE;
      data.writeZeros(data.length() % Short.BYTES);
      data.writeUint16(HeapTuple.LOGGED_HEADER + tuple.length - HeapTuple.HEADER_SIZE);
      data.writeBytes(tuple);
    }
    boolean first = HeapPlacement.isOnlyTuple(page, firstOffset);
    int flags =
        HeapRecords.Insert.CONTAINS_NEW_TUPLE
            | map.clearBits(buffer, ALL_VISIBLE_CLEARED)
            | (count == tuples.size() ? HeapRecords.MultiInsert.LAST_IN_MULTI : 0);
    var insert = new HeapRecords.MultiInsert(flags, Arrays.copyOf(offsets, count));
    beginChange(insert.toRecord(first)).registerBlock(0, buffer, first, data.toArray()).apply();
    return insert.offsets();
  }

  /** Deletes the version at {@code tid}, unless the result says that it is outdated. */
  public ChangeResult delete(long tid, OldIdentity identity) {
    int xid = transaction.getOrAssignXid();
    LockedTuple old = lockLatestVersion(tid);
    if (old == null) {
      return new ChangeResult.Deleted();
    }
    try {
      if (old.getTid() != tid) {
        return copyNewerVersion(old);
      }
      int flags =
          map.clearBits(old.buffer, ALL_VISIBLE_CLEARED)
              | identity.selectFlag(
                  HeapRecords.SetXmax.DELETE_CONTAINS_OLD_KEY,
                  HeapRecords.SetXmax.DELETE_CONTAINS_OLD_TUPLE);
      var delete =
          new HeapRecords.SetXmax(xid, old.offset, HeapRecords.SetXmax.KEYS_UPDATED, flags);
      applyDeletion(
          beginChange(delete.toDeleteRecord(identity.tuple())).registerPage(0, old.buffer), old);
      return new ChangeResult.Changed(tid, false);
    } finally {
      old.buffer.unlockExclusiveAndUnpin();
    }
  }

  /**
   * Replaces the version at {@code tid} with {@code tuple}, on the same page if it fits, unless the
   * result says that the version is outdated.
   */
  public ChangeResult update(long tid, byte[] tuple, IndexedChange change, OldIdentity identity) {
    requireInlineSize(tuple);
    transaction.getOrAssignXid();
    for (LockedTuple old = lockLatestVersion(tid); old != null; old = lockLatestVersion(tid)) {
      Buffer target = null;
      try {
        if (old.getTid() != tid) {
          return copyNewerVersion(old);
        }
        int offset =
            HeapPlacement.findFreeOffset(old.buffer.page(), HeapPlacement.getStoredSize(tuple));
        target =
            offset != NO_FREE_SPACE ? old.buffer : placement.lockSecondPage(old.buffer, old.offset);
        if (target != null && target != old.buffer) {
          offset = placement.findOffsetOrMarkFull(target, tuple);
        }
        if (target != null && offset != NO_FREE_SPACE) {
          return logUpdate(old, new LockedTuple(target, offset), tuple, change, identity);
        }
      } finally {
        if (target != null && target != old.buffer) {
          target.unlockExclusiveAndUnpin();
        }
        old.buffer.unlockExclusiveAndUnpin();
      }
    }
    return new ChangeResult.Deleted();
  }

  private ChangeResult logUpdate(
      LockedTuple old, LockedTuple next, byte[] tuple, IndexedChange change, OldIdentity identity) {
    boolean samePage = next.buffer == old.buffer;
    boolean hot = samePage && change == IndexedChange.NONE;
    boolean first = !samePage && HeapPlacement.isOnlyTuple(next.buffer.page(), next.offset);
    HeapTuple.markLoggedAsNew(tuple, true, hot);
    int flags =
        HeapRecords.Update.CONTAINS_NEW_TUPLE
            | map.clearBits(old.buffer, ALL_VISIBLE_CLEARED)
            | (samePage
                ? 0
                : map.clearBits(next.buffer, HeapRecords.Update.NEW_ALL_VISIBLE_CLEARED))
            | identity.selectFlag(
                HeapRecords.Update.CONTAINS_OLD_KEY, HeapRecords.Update.CONTAINS_OLD_TUPLE);
    int lockBits = change == IndexedChange.UNIQUE_KEY ? HeapRecords.SetXmax.KEYS_UPDATED : 0;
    var update =
        new HeapRecords.Update(
            transaction.getOrAssignXid(), old.offset, lockBits, flags, Xids.NONE, next.offset);
    applyDeletion(
        beginChange(update.toRecord(hot, identity.tuple()).setInfoFlag(first))
            .registerBlock(HeapRecords.Update.NEW_PAGE, next.buffer, first, tuple)
            .registerPage(HeapRecords.Update.OLD_PAGE, samePage ? null : old.buffer),
        old);
    commandIds.markInserted(next.getTuple());
    return new ChangeResult.Changed(next.getTid(), hot);
  }

  private PageChange beginChange(RecordBuilder record) {
    return wal.beginPageChange(transaction.attachXids(record), locator);
  }

  /** Applies a record that sets the xmax of {@code old}, and so erases its command id. */
  private void applyDeletion(PageChange change, LockedTuple old) {
    HeapTuple tuple = old.getTuple();
    if (transaction.ownsXid(tuple.xmin())) {
      int insertCommand = commandIds.getInsertCommand(tuple);
      change.apply();
      commandIds.markDeleted(tuple, insertCommand);
    } else {
      change.apply();
      commandIds.markDeleted(tuple);
    }
  }

  private static ChangeResult copyNewerVersion(LockedTuple version) {
    return new ChangeResult.Superseded(
        version.getTid(), version.buffer.page().copyItem(version.offset));
  }

  /**
   * Locks the page of a row's newest version, after waiting for a transaction that is changing the
   * row. Returns null if the row is deleted. The statement's snapshot prevents pruning of the
   * version at {@code visibleTid} and of all later versions.
   */
  private @Nullable LockedTuple lockLatestVersion(long visibleTid) {
    long tid = visibleTid;
    while (true) {
      Buffer buffer = pool.pinAndLockExclusive(fork, Tid.block(tid));
      HeapTuple tuple = HeapTuple.of(buffer.page(), Tid.offset(tid));
      int deleter = tuple.deleterXid();
      long next = tuple.nextVersionTid();
      CommitLog.Status status =
          deleter == Xids.NONE
              ? CommitLog.Status.ABORTED
              : engine.procArray().getStatus(deleter, engine.commitLog());
      if (status == CommitLog.Status.ABORTED) {
        return new LockedTuple(buffer, Tid.offset(tid));
      }
      buffer.unlockExclusiveAndUnpin();
      if (transaction.ownsXid(deleter)) {
        return null;
      }
      if (status == CommitLog.Status.UNFINISHED) {
        transaction.awaitTransactionEnd(deleter);
      } else if (transaction.isolation() == Isolation.REPEATABLE_READ) {
        throw new SqlException(
            SqlState.SERIALIZATION_FAILURE,
            "could not serialize access due to concurrent " + (next == tid ? "delete" : "update"));
      } else if (next == tid) {
        return null;
      } else {
        tid = next;
      }
    }
  }

  private static void requireInlineSize(byte[] tuple) {
    int size = HeapPlacement.getStoredSize(tuple);
    if (size > HeapTuple.MAX_SIZE) {
      throw new SqlException(
          SqlState.FEATURE_NOT_SUPPORTED,
          "TOAST is not supported: row is too big: size "
              + size
              + ", maximum size "
              + HeapTuple.MAX_SIZE,
          "walsim stores each row uncompressed on one page.",
          false);
    }
  }
}
