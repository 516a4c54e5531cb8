package walsim.analysis.forecast;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import walsim.engine.Engine;
import walsim.engine.lock.LockTag;
import walsim.standby.Recovery;
import walsim.standby.RecoveryLocks;
import walsim.standby.StandbyState;
import walsim.wal.Lsn;
import walsim.wal.RecordType;
import walsim.wal.RelFileLocator;
import walsim.wal.WalEnd;
import walsim.wal.WalRecord;
import walsim.wal.Xids;
import walsim.wal.record.Checkpoint;
import walsim.wal.record.PrepareRecord;
import walsim.wal.record.SnapshotConflict;
import walsim.wal.record.TransactionEndRecord;
import walsim.wal.record.XlogRecords;

/** Collects the conflict events of recorded WAL while a standby replays it. */
public final class ConflictEventCollector implements RecoveryLocks.Listener {
  /**
   * Bounds {@link #newFiles}. The lock of a new index is logged soon after its file is created, and
   * the new file of a table rewrite is never locked.
   */
  private static final int MAX_NEW_FILES = 1000;

  private final Engine engine;
  private final Recovery recovery;
  private final WalClock clock = new WalClock();
  private final XminHistory xmins = new XminHistory();
  private final SnapshotConflictFilter cleanups = new SnapshotConflictFilter();
  private final CleanupLockCollector cleanupLocks = new CleanupLockCollector();
  private final List<ConflictEvent> lockAndDropEvents = new ArrayList<>();
  private final Map<LockTag, ConflictEvent.ExclusiveLock> heldLocks = new HashMap<>();
  private final Map<Integer, ConflictEvent.ExclusiveLock> latestLocksByXid = new HashMap<>();

  /** The creating xid of each new file; {@link Xids#NONE} if the transaction had no xid yet. */
  private final Map<LockTag, Integer> newFiles = new LinkedHashMap<>();

  private long firstLsn = Lsn.NONE;
  private final NavigableMap<Long, StandbyState> states =
      new TreeMap<>(Map.of(Lsn.NONE, StandbyState.INITIALIZED));
  private long currentLsn;

  /** The LSN of the last record that can have changed the {@link StandbyState}. */
  private long snapshotLsn;

  private int xmin;

  public ConflictEventCollector(Engine engine, Recovery recovery) {
    this.engine = engine;
    this.recovery = recovery;
    recovery.standby().locks().addListener(this);
  }

  /** Must be called for each record, before its redo. */
  public void observeRecord(WalRecord record) {
    currentLsn = record.lsn();
    firstLsn = firstLsn == Lsn.NONE ? currentLsn : firstLsn;
    clock.addRecordBytes(record.length());
    if (CleanupLockCollector.takesCleanupLock(record)) {
      cleanupLocks.addRecord(record);
    }
    if (TransactionEndRecord.isCommitOrAbort(record)) {
      advanceClock(TransactionEndRecord.readTimestamp(record));
      xmins.addRecord(
          currentLsn, isOnePhaseEnd(record) ? record.xid() : TransactionEndRecord.of(record).xid());
    } else {
      SnapshotConflict conflict = SnapshotConflict.of(record, recovery.nextXid());
      if (conflict.horizon() != Xids.NONE) {
        cleanups.addRecord(record, conflict, xmin);
      } else if (record.getBlockIdLimit() == 0) {
        observeNonPageRecord(record);
      }
    }
  }

  private static boolean isOnePhaseEnd(WalRecord record) {
    return record.type() == RecordType.COMMIT || record.type() == RecordType.ABORT;
  }

  private void advanceClock(long timestamp) {
    boolean beginsTick = clock.addTransactionEnd(currentLsn, timestamp);
    cleanups.onTransactionEnd(beginsTick);
    if (beginsTick) {
      cleanupLocks.closeBatch();
      sampleStandbyState();
    }
  }

  private void sampleStandbyState() {
    StandbyState state = recovery.standby().state();
    if (state != requireNonNull(states.lastEntry()).getValue()) {
      states.put(snapshotLsn, state);
    }
    xmin = state == StandbyState.INITIALIZED ? Xids.NONE : engine.procArray().computeHorizon();
    xmins.addSample(xmin);
  }

  private void beginSnapshotRecord() {
    sampleStandbyState();
    snapshotLsn = currentLsn;
    xmins.addRecord(currentLsn, Xids.NONE);
  }

  private void observeNonPageRecord(WalRecord record) {
    switch (record.type()) {
      case PREPARE -> advanceClock(PrepareRecord.of(record).time());
      case CHECKPOINT_ONLINE ->
          clock.addCheckpoint(currentLsn, Checkpoint.of(record).epochSecond());
      case CHECKPOINT_SHUTDOWN -> {
        clock.addCheckpoint(currentLsn, Checkpoint.of(record).epochSecond());
        beginSnapshotRecord();
      }
      case RUNNING_XACTS -> beginSnapshotRecord();
      case STORAGE_CREATE ->
          recordNewFile(XlogRecords.StorageCreate.of(record).locator(), record.xid());
      case STORAGE_TRUNCATE -> {
        ConflictEvent.ExclusiveLock lock = latestLocksByXid.get(record.xid());
        if (lock != null) {
          lock.isForTruncation = true;
        }
      }
      case DATABASE_DROP ->
          lockAndDropEvents.add(
              new ConflictEvent.DatabaseDrop(
                  currentLsn, record.kind(), XlogRecords.DatabaseDrop.of(record).database()));
      default -> {}
    }
  }

  /**
   * A new relation's file number equals its OID, and no other new file's number equals an OID in
   * use.
   */
  private void recordNewFile(RelFileLocator file, int xid) {
    LockTag tag = LockTag.ofRelation(file.database(), file.relation());
    ConflictEvent.ExclusiveLock lock = heldLocks.get(tag);
    if (lock != null) {
      lock.isForCreation = true;
    } else if (newFiles.put(tag, xid) == null && newFiles.size() > MAX_NEW_FILES) {
      newFiles.remove(newFiles.keySet().iterator().next());
    }
  }

  @Override
  public void onLockAcquired(LockTag tag, int xid) {
    var lock = new ConflictEvent.ExclusiveLock(currentLsn, tag, xid);
    // CREATE DATABASE creates files without locking their relations.
    Integer creatorXid = newFiles.remove(tag);
    lock.isForCreation = creatorXid != null && (creatorXid == xid || creatorXid == Xids.NONE);
    heldLocks.put(tag, lock);
    latestLocksByXid.put(xid, lock);
    lockAndDropEvents.add(lock);
  }

  @Override
  public void onLockReleased(LockTag tag) {
    ConflictEvent.ExclusiveLock lock = requireNonNull(heldLocks.remove(tag));
    lock.releaseLsn = currentLsn;
    latestLocksByXid.remove(lock.xid());
    lockAndDropEvents.add(new ConflictEvent.LockRelease(currentLsn, lock));
  }

  /** Must be called once, after the last record. */
  public ConflictEventLog buildEventLog(WalEnd end) {
    sampleStandbyState();
    cleanupLocks.closeBatch();
    var events = new ArrayList<ConflictEvent>(cleanups.listCleanups());
    var creationLsns = new HashMap<LockTag, Long>();
    for (ConflictEvent event : lockAndDropEvents) {
      if (event instanceof ConflictEvent.ExclusiveLock lock) {
        LockTag tag = LockTag.ofRelation(lock.database(), lock.relation());
        if (lock.isForCreation) {
          creationLsns.put(tag, lock.releaseLsn);
        }
        lock.creationLsn = creationLsns.getOrDefault(tag, Lsn.NONE);
      }
      ConflictEvent subject =
          event instanceof ConflictEvent.LockRelease release ? release.lock() : event;
      if (!(subject instanceof ConflictEvent.ExclusiveLock lock && lock.isForCreation)) {
        events.add(event);
      }
    }
    events.sort(Comparator.comparingLong(ConflictEvent::lsn));
    return new ConflictEventLog(
        events,
        cleanups.getRecordCounts(),
        cleanups.getSlotConflicts(),
        cleanupLocks,
        clock,
        xmins,
        states,
        firstLsn,
        end,
        recovery.hotStandbyStartLsn());
  }
}
