package walsim.standby;

import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import walsim.engine.Engine;
import walsim.engine.settings.RequiredParameters;
import walsim.engine.settings.Variant;
import walsim.engine.xact.CommitLog;
import walsim.wal.BlockRef;
import walsim.wal.Lsn;
import walsim.wal.MalformedWalException;
import walsim.wal.PostgresVersion;
import walsim.wal.RecordType;
import walsim.wal.RelFileLocator;
import walsim.wal.Rmgr;
import walsim.wal.WalRecord;
import walsim.wal.Xids;
import walsim.wal.record.Checkpoint;
import walsim.wal.record.CheckpointDetails;
import walsim.wal.record.MultiXactRecords;
import walsim.wal.record.PrepareRecord;
import walsim.wal.record.RelationMapUpdate;
import walsim.wal.record.ReplicationOrigin;
import walsim.wal.record.SnapshotConflict;
import walsim.wal.record.StandbyRecords;
import walsim.wal.record.TransactionEndRecord;
import walsim.wal.record.XlogRecords;

/**
 * Applies one record to the pages and to the transaction state (ApplyWalRecord). Startup thread
 * only.
 */
final class RecordRedo {
  /** The value of {@link #lastTransactionTimestamp} before the first commit or abort. */
  static final long NO_TIMESTAMP = Long.MIN_VALUE;

  private final Engine engine;
  private final RecoveryStart start;
  private final RecoveryListener listener;
  private final ConsistencyPoint consistency;
  private final RecoveryCounters counters = new RecoveryCounters();
  private final InvalidPages invalidPages;
  private final PageRedoStatus pages;
  private final ConflictResolver conflicts;
  private final HotStandby standby;
  private final BlockRedo blocks;
  private final HeapRedo heap;
  private final BtreeRedo btree;
  private final StorageRedo storage;

  private int lastXid;
  private long lastTransactionTimestamp = NO_TIMESTAMP;
  private @Nullable Predicate<RelFileLocator> pageFilter;
  private boolean skipsAllPages;

  RecordRedo(
      Engine engine,
      PostgresVersion version,
      RecoveryStart start,
      RecoveryListener listener,
      ConsistencyPoint consistency,
      StandbyDelayTimer delayTimer) {
    this.engine = engine;
    this.start = start;
    this.listener = listener;
    this.consistency = consistency;
    this.invalidPages = new InvalidPages(engine.bufferPool());
    this.pages = new PageRedoStatus(listener, invalidPages);
    Checkpoint checkpoint = start.checkpoint();
    if (checkpoint != null) {
      restoreCheckpointState(checkpoint, version);
    }
    this.conflicts = new ConflictResolver(engine, delayTimer);
    this.standby =
        new HotStandby(
            engine,
            conflicts,
            start.hotStandby(),
            checkpoint == null ? Xids.NONE : Xids.getPrevious((int) counters.nextXid()));
    this.blocks = new BlockRedo(engine.bufferPool(), conflicts, pages, start);
    this.heap = new HeapRedo(blocks, conflicts);
    this.btree = new BtreeRedo(engine, blocks, conflicts);
    this.storage = new StorageRedo(engine, blocks, pages, invalidPages);
  }

  /**
   * Restores the state at {@code checkpoint}. Discards two-phase files that are stale after a crash
   * or newer than the start of a backup.
   */
  private void restoreCheckpointState(Checkpoint checkpoint, PostgresVersion version) {
    counters.restoreFrom(checkpoint);
    // A commit can be in the commit log and still in the first running-xacts record. No later
    // record then completes it, so it must already precede the xmax of snapshots.
    boolean startsAtOldestXid =
        engine.settings().has(Variant.STANDBY_SNAPSHOT_XMAX_LAGS)
            && start.hotStandby()
            && checkpoint.oldestActiveXid() != Xids.NONE;
    engine
        .procArray()
        .resetXidCounters(
            counters.nextXid(),
            Xids.getPrevious(
                startsAtOldestXid ? checkpoint.oldestActiveXid() : (int) counters.nextXid()));
    engine.origins().restore(start.dataDirectoryName());
    engine.preparedTransactions().restore(start.dataDirectoryName(), version);
    for (PrepareRecord prepare : engine.preparedTransactions().list()) {
      if (engine.commitLog().isFinished(prepare.xid())
          || !Xids.precedes(prepare.xid(), (int) counters.nextXid())) {
        engine.preparedTransactions().remove(prepare.xid());
      }
    }
  }

  void setPageFilter(Predicate<RelFileLocator> filter) {
    pageFilter = filter;
  }

  /** From now on, ignores every record that references a block. */
  void skipAllPages() {
    skipsAllPages = true;
  }

  /** Queues page edits in {@code deferred}, or applies them immediately if that is null. */
  void setDeferredEdits(@Nullable DeferredEdits deferred) {
    blocks.deferred = deferred;
  }

  void redoRecord(WalRecord record) {
    int xid = record.xid();
    if (xid != lastXid && Xids.isNormal(xid)) {
      lastXid = xid;
      counters.advanceNextXid(xid);
      standby.observeXid(xid);
    }
    if (isExcluded(record)) {
      return;
    }
    switch (record.kind().rmgr()) {
      case HEAP, HEAP2 -> heap.redo(record, counters.nextXid());
      case BTREE -> {
        listener.onPageChange(record);
        btree.redo(record, counters.nextXid());
      }
      case TRANSACTION -> redoTransaction(record);
      default -> redoOtherRecord(record);
    }
  }

  /** All pages of one record belong to one relation. */
  private boolean isExcluded(WalRecord record) {
    int limit = record.getBlockIdLimit();
    return limit > 0
        && (skipsAllPages
            || (pageFilter != null && !pageFilter.test(record.getBlock(limit - 1).locator())));
  }

  private void redoTransaction(WalRecord record) {
    switch (record.type()) {
      case COMMIT, ABORT, COMMIT_PREPARED, ABORT_PREPARED -> {
        TransactionEndRecord endRecord = TransactionEndRecord.of(record);
        counters.advanceNextXid(endRecord.getNewestXid());
        lastTransactionTimestamp = endRecord.time();
        standby.completeTransaction(endRecord);
        engine.origins().advanceProgress(endRecord.origin());
        if (!endRecord.droppedFiles().isEmpty()) {
          listener.onPageChange(record);
          storage.dropRelations(endRecord.droppedFiles(), record.endLsn());
        }
        if (endRecord.prepared()) {
          engine
              .bufferPool()
              .awaitWal(
                  engine.preparedTransactions().hasFile(endRecord.xid())
                      ? record.endLsn()
                      : Lsn.NONE);
          engine.preparedTransactions().remove(endRecord.xid());
        }
      }
      case PREPARE -> {
        PrepareRecord prepare = PrepareRecord.of(record);
        int newest = Xids.getNewest(prepare.xid(), prepare.subxids());
        counters.advanceNextXid(newest);
        // A subtransaction that wrote no WAL appears in no other record.
        standby.observeXid(newest);
        engine.preparedTransactions().add(prepare, record.endLsn());
        engine.origins().advanceProgress(prepare.origin());
      }
      case ASSIGNMENT -> standby.applyAssignment(StandbyRecords.Assignment.of(record));
      default -> {}
    }
  }

  private void redoOtherRecord(WalRecord record) {
    switch (record.type()) {
      case CHECKPOINT_SHUTDOWN, CHECKPOINT_ONLINE -> redoCheckpoint(record);
      case RUNNING_XACTS -> {
        StandbyRecords.RunningXacts running = StandbyRecords.RunningXacts.of(record);
        counters.advanceTo(running);
        standby.applyRunningXacts(running);
        listener.onRunningXactsReplayed();
      }
      case END_OF_RECOVERY -> counters.endRunningXids();
      case STANDBY_LOCK -> standby.acquireLocks(StandbyRecords.LoggedLock.readAll(record));
      case LOGICAL_MESSAGE -> {
        if (StandbyRecords.LocksOverflowed.matchesRecord(record)) {
          standby.markLocksOverflowed();
        }
      }
      case ORIGIN_SET -> engine.origins().setProgress(ReplicationOrigin.SetRecord.of(record));
      case NEXT_OID -> counters.setNextOid(XlogRecords.NextOid.of(record).limit());
      case BACKUP_END -> consistency.endBackup(XlogRecords.BackupEnd.of(record).startLsn());
      case PARAMETER_CHANGE -> {
        XlogRecords.ParameterChange change = XlogRecords.ParameterChange.of(record);
        requireReplayableWalLevel(change.isWalLevelMinimal());
        blocks.logsHintBits |= change.logsHints();
        listener.onLimitsChanged(RequiredParameters.of(change));
      }
      case CLOG_ZERO_PAGE -> zeroCommitLogPage(XlogRecords.ClogZeroPage.of(record).page());
      case MULTIXACT_CREATE -> engine.multiXacts().add(MultiXactRecords.Create.of(record));
      case RELMAP_UPDATE -> storage.replaceRelationMap(RelationMapUpdate.of(record));
      case STORAGE_CREATE -> storage.createFork(XlogRecords.StorageCreate.of(record));
      case DATABASE_DROP -> {
        listener.onPageChange(record);
        conflicts.dropDatabase(
            XlogRecords.DatabaseDrop.of(record).database(), () -> storage.redoFileRemoval(record));
      }
      case STORAGE_TRUNCATE, DATABASE_COPY -> {
        listener.onPageChange(record);
        storage.redoFileRemoval(record);
      }
      case SEQUENCE_LOG -> blocks.redo(record, 0);
      case IMAGE, IMAGE_FOR_HINT -> {
        for (BlockRef block : record.listBlocks()) {
          if (block.appliesImage()) {
            blocks.redo(record, block.id());
          }
        }
      }
      default -> {
        conflicts.awaitSnapshots(SnapshotConflict.of(record, counters.nextXid()));
        if (record.getBlockIdLimit() > 0 || record.kind().rmgr() == Rmgr.CUSTOM) {
          skipPages(record);
        }
      }
    }
  }

  /**
   * Counts a record whose pages walsim does not replay. The data files must still contain those
   * pages.
   */
  private void skipPages(WalRecord record) {
    pages.recordUnsupportedRecord(record);
    if (start.checkpoint() != null && record.kind().rmgr() != Rmgr.CUSTOM) {
      for (BlockRef block : record.listBlocks()) {
        invalidPages.checkSkippedBlock(record, block);
      }
    }
  }

  private void zeroCommitLogPage(int pageNumber) {
    if (pageNumber < 0 || pageNumber > CommitLog.getPageNumber(-1)) {
      throw new MalformedWalException("commit log page " + pageNumber + " is out of range");
    }
    engine.commitLog().zeroPage(pageNumber);
  }

  /** Rejects wal_level=minimal (CheckRequiredParameterValues). */
  private static void requireReplayableWalLevel(boolean minimal) {
    if (minimal) {
      throw new MalformedWalException(
          "WAL was generated with wal_level=minimal, which omits bulk loads;"
              + " use a backup, and WAL, from after wal_level was raised");
    }
  }

  private void redoCheckpoint(WalRecord record) {
    Checkpoint checkpoint = Checkpoint.of(record);
    requireReplayableWalLevel(CheckpointDetails.of(record).isWalLevelMinimal());
    counters.advanceTo(checkpoint);
    if (record.type() == RecordType.CHECKPOINT_SHUTDOWN) {
      consistency.requireNoBackupAtShutdown(record.lsn());
      counters.endRunningXids();
      standby.applyShutdownCheckpoint(checkpoint);
    }
    if (invalidPages.isEmpty()) {
      listener.onCheckpointReplayed(record.lsn(), record.endLsn(), checkpoint);
    }
  }

  RecoveryCounters counters() {
    return counters;
  }

  HotStandby standby() {
    return standby;
  }

  PageRedoStatus pages() {
    return pages;
  }

  /** The timestamp of the last replayed commit or abort, or {@link #NO_TIMESTAMP}. */
  long lastTransactionTimestamp() {
    return lastTransactionTimestamp;
  }
}
