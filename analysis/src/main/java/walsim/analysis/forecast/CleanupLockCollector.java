package walsim.analysis.forecast;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import walsim.wal.MalformedWalException;
import walsim.wal.RelFileLocator;
import walsim.wal.Rmgr;
import walsim.wal.WalRecord;
import walsim.wal.record.HeapPruneFreeze;

/**
 * Collects the records whose redo takes a cleanup lock (LockBufferForCleanup). A vacuum writes one
 * for each page, so the records within one tick of the {@link WalClock} form one batch.
 */
public final class CleanupLockCollector {
  private static final int HASH_SPLIT_ALLOCATE_PAGE = 0x40;
  private static final int HASH_MOVE_PAGE_CONTENTS = 0x70;
  private static final int HASH_SQUEEZE_PAGE = 0x80;
  private static final int HASH_DELETE = 0x90;

  private final List<ConflictEvent.CleanupLockBatch> batches = new ArrayList<>();
  private final Map<RelFileLocator, SnapshotConflictFilter.RelationCount> recordCountsByFile =
      new LinkedHashMap<>();
  private final Map<RelFileLocator, ConflictEvent.CleanupLock> pendingLocks = new LinkedHashMap<>();
  private long pendingLastLsn;
  private long pendingRecordCount;

  /**
   * Whether redo passes get_cleanup_lock to XLogReadBufferForRedoExtended. It does so for a
   * full-page image too. Only the heap's records differ between versions.
   */
  public static boolean takesCleanupLock(WalRecord record) {
    return switch (record.type()) {
      case HEAP_PRUNE, HEAP_VACUUM, HEAP_FREEZE -> HeapPruneFreeze.needsCleanupLock(record);
      case BTREE_VACUUM, HASH_VACUUM_PAGE -> true;
      default -> record.kind().rmgr() == Rmgr.HASH && locksHashBucket(record);
    };
  }

  private static boolean locksHashBucket(WalRecord record) {
    // The low four bits of RecordKind.index are the high four bits of the info byte.
    return switch ((record.kind().index() & 0x0F) << 4) {
      case HASH_SPLIT_ALLOCATE_PAGE, HASH_MOVE_PAGE_CONTENTS, HASH_SQUEEZE_PAGE, HASH_DELETE ->
          true;
      default -> false;
    };
  }

  /** Returns the file of a record for which {@link #takesCleanupLock} is true. */
  public static RelFileLocator getLockedFile(WalRecord record) {
    // A hash record omits block 0 if the primary bucket page is another of its blocks.
    RelFileLocator file = record.findLocator();
    if (file == null) {
      throw new MalformedWalException("the record has no block reference 0");
    }
    return file;
  }

  /** Adds a record for which {@link #takesCleanupLock} is true. */
  void addRecord(WalRecord record) {
    RelFileLocator file = getLockedFile(record);
    recordCountsByFile
        .computeIfAbsent(file, _ -> new SnapshotConflictFilter.RelationCount())
        .addRecord(record.lsn());
    pendingLocks.computeIfAbsent(
        file,
        _ ->
            new ConflictEvent.CleanupLock(
                record.lsn(), record.kind(), file.database(), file.relation()));
    pendingLastLsn = record.lsn();
    pendingRecordCount++;
  }

  void closeBatch() {
    if (pendingRecordCount > 0) {
      List<ConflictEvent.CleanupLock> locks = List.copyOf(pendingLocks.values());
      batches.add(
          new ConflictEvent.CleanupLockBatch(
              locks.getFirst().lsn(), pendingLastLsn, pendingRecordCount, locks));
      pendingLocks.clear();
      pendingRecordCount = 0;
    }
  }

  /** Returns the batches in LSN order. */
  List<ConflictEvent.CleanupLockBatch> getBatches() {
    return batches;
  }

  Map<RelFileLocator, SnapshotConflictFilter.RelationCount> getRecordCounts() {
    return recordCountsByFile;
  }
}
