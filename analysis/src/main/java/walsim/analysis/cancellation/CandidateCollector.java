package walsim.analysis.cancellation;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import walsim.analysis.forecast.BinarySearch;
import walsim.analysis.forecast.CleanupLockCollector;
import walsim.analysis.forecast.ConflictEvent;
import walsim.analysis.forecast.ConflictEventLog;
import walsim.analysis.forecast.RelationNames;
import walsim.engine.Engine;
import walsim.standby.Recovery;
import walsim.standby.StandbyState;
import walsim.wal.PostgresVersion;
import walsim.wal.RecordType;
import walsim.wal.RelFileLocator;
import walsim.wal.WalRecord;
import walsim.wal.Xids;
import walsim.wal.record.SnapshotConflict;
import walsim.wal.record.StandbyRecords;
import walsim.wal.record.TransactionEndRecord;
import walsim.wal.record.XlogRecords;

/**
 * Collects the records that can have caused the cancellations of a log. Unlike a forecast, it keeps
 * the records of different tables apart however close they are in time.
 */
public final class CandidateCollector implements ConflictEventLog.RecordObserver {
  private static final long RUN_MICROS = 20_000;

  /** Beyond this number of runs, those that are not just before a cancellation become longer. */
  private static final int MAX_SHORT_RUNS = 200_000;

  private static final long LONG_RUN_MICROS = 60_000_000;
  private static final int WAL_LEVEL_LOGICAL = 2;

  /** The newest horizon in a database, and the standby's xmin at the last candidate, if known. */
  private record HorizonState(int horizon, int xmin) {}

  private record TableLock(int xid, int relation) {}

  private final PostgresVersion version;
  private final List<LoggedCancellation> cancellations;
  private final Set<Long> loggedLsns = new HashSet<>();
  private final Map<Long, List<RecordRun>> runsByLoggedLsn = new HashMap<>();
  private final Map<RecordRun.Source, List<RecordRun>> runsBySource = new LinkedHashMap<>();
  private final Map<RecordRun.Source, RecordRun> openRuns = new HashMap<>();
  private final Map<Integer, HorizonState> horizonsByDatabase = new HashMap<>();
  private final Map<Integer, LockingTransaction> transactionsByXid = new HashMap<>();
  private final Map<Integer, LockingTransaction> openTransactionsByXid = new HashMap<>();
  private long runStartMicros;
  private long runCount;

  public CandidateCollector(StandbyLog log, PostgresVersion version) {
    this.version = version;
    this.cancellations = log.getCancellations();
    log.getWaits().forEach(wait -> loggedLsns.add(wait.lsn()));
  }

  @Override
  public void observeRecord(WalRecord record, Engine engine, Recovery recovery) {
    if (TransactionEndRecord.isCommitOrAbort(record)) {
      observeTransactionEnd(record);
      return;
    }
    if (!openTransactionsByXid.isEmpty()) {
      LockingTransaction transaction = openTransactionsByXid.get(record.xid());
      if (transaction != null) {
        transaction.addRecord(record);
      }
    }
    SnapshotConflict conflict = SnapshotConflict.of(record, recovery.nextXid());
    if (conflict.horizon() != Xids.NONE) {
      RelFileLocator file = SnapshotConflict.readLocator(record);
      boolean isCandidate = updateHorizon(conflict, engine, recovery);
      addCleanup(record, CancellationKind.SNAPSHOT, file, conflict.horizon(), isCandidate);
      if (SnapshotConflict.invalidatesLogicalSlots(record)) {
        addCleanup(record, CancellationKind.SLOT, file, conflict.horizon(), true);
      }
    }
    if (CleanupLockCollector.takesCleanupLock(record)) {
      RelFileLocator file = CleanupLockCollector.getLockedFile(record);
      addCleanup(record, CancellationKind.PIN, file, Xids.NONE, true);
    } else if (record.getBlockIdLimit() == 0) {
      observeNonPageRecord(record);
    }
  }

  /**
   * Returns whether a snapshot can conflict with {@code conflict} without having conflicted with an
   * earlier record. That needs a newer horizon, or a snapshot that was taken after that record.
   */
  private boolean updateHorizon(SnapshotConflict conflict, Engine engine, Recovery recovery) {
    HorizonState state = horizonsByDatabase.get(conflict.database());
    if (isSubsumed(conflict, state) || isSubsumed(conflict, horizonsByDatabase.get(0))) {
      return false;
    }
    horizonsByDatabase.put(
        conflict.database(),
        new HorizonState(
            state == null ? conflict.horizon() : Xids.getNewer(state.horizon, conflict.horizon()),
            recovery.standby().state() == StandbyState.INITIALIZED
                ? Xids.NONE
                : engine.procArray().computeHorizon()));
    return true;
  }

  private static boolean isSubsumed(SnapshotConflict conflict, @Nullable HorizonState state) {
    return state != null
        && !Xids.precedes(state.horizon, conflict.horizon())
        && !conflict.conflictsWithXmin(state.xmin);
  }

  private void observeNonPageRecord(WalRecord record) {
    switch (record.type()) {
      case STANDBY_LOCK -> {
        for (StandbyRecords.LoggedLock lock : StandbyRecords.LoggedLock.readAll(record)) {
          openTransactionsByXid.put(
              lock.xid(),
              transactionsByXid.computeIfAbsent(lock.xid(), _ -> new LockingTransaction()));
        }
      }
      case DATABASE_DROP -> {
        int database = XlogRecords.DatabaseDrop.of(record).database();
        addRecord(
            record,
            new RecordRun.Source(
                CancellationKind.DATABASE, database, 0, PrimaryOperation.DROP_DATABASE),
            Xids.NONE,
            true);
      }
      case TABLESPACE_DROP -> {
        int tablespace = record.main().readInt32();
        addRecord(
            record,
            new RecordRun.Source(
                CancellationKind.TABLESPACE, 0, tablespace, PrimaryOperation.DROP_TABLESPACE),
            Xids.NONE,
            true);
      }
      case PARAMETER_CHANGE, LOGICAL_DECODING_STATUS_CHANGE -> {
        boolean endsDecoding =
            record.type() == RecordType.PARAMETER_CHANGE
                ? XlogRecords.ParameterChange.of(record).walLevel() < WAL_LEVEL_LOGICAL
                : !record.main().readBoolean();
        addRecord(
            record,
            new RecordRun.Source(CancellationKind.SLOT, 0, 0, PrimaryOperation.WAL_LEVEL_CHANGE),
            Xids.NONE,
            endsDecoding);
      }
      default -> {}
    }
  }

  private void observeTransactionEnd(WalRecord record) {
    if (!openTransactionsByXid.isEmpty()) {
      TransactionEndRecord end = TransactionEndRecord.of(record);
      endTransaction(end.xid(), end);
      for (int subxid : end.subxids()) {
        endTransaction(subxid, end);
      }
    }
    long nowMicros = TransactionEndRecord.readTimestamp(record);
    long elapsedMicros = nowMicros - runStartMicros;
    if (elapsedMicros >= LONG_RUN_MICROS
        || (elapsedMicros >= RUN_MICROS
            && (runCount < MAX_SHORT_RUNS || precedesCancellation(nowMicros)))) {
      openRuns.clear();
      runStartMicros = nowMicros;
    }
  }

  private boolean precedesCancellation(long nowMicros) {
    int next =
        BinarySearch.findFirstIndex(
            cancellations, logged -> logged.time().upperBound() / 1000 >= nowMicros);
    return next < cancellations.size()
        && cancellations.get(next).time().lowerBound() / 1000 - nowMicros < LONG_RUN_MICROS;
  }

  private void endTransaction(int xid, TransactionEndRecord end) {
    LockingTransaction transaction = openTransactionsByXid.remove(xid);
    if (transaction != null) {
      transaction.addEnd(end);
    }
  }

  private void addCleanup(
      WalRecord record, CancellationKind kind, RelFileLocator file, int xid, boolean isCandidate) {
    var source =
        new RecordRun.Source(
            kind, file.database(), file.relation(), PrimaryOperation.ofCleanup(record));
    addRecord(record, source, xid, isCandidate);
  }

  /** A record that the log names is kept even if it is no candidate. */
  private void addRecord(WalRecord record, RecordRun.Source source, int xid, boolean isCandidate) {
    if (!loggedLsns.isEmpty() && loggedLsns.contains(record.lsn())) {
      addLoggedRun(new RecordRun(source, record.kind().toString(), xid, record.lsn()));
    }
    if (!isCandidate) {
      return;
    }
    RecordRun run = openRuns.get(source);
    if (run == null) {
      run = new RecordRun(source, record.kind().toString().intern(), xid, record.lsn());
      openRuns.put(source, run);
      addRun(run);
    } else {
      run.lastLsn = record.lsn();
      run.recordCount++;
    }
  }

  private void addLoggedRun(RecordRun run) {
    runsByLoggedLsn.computeIfAbsent(run.lsn, _ -> new ArrayList<>()).add(run);
  }

  private void addRun(RecordRun run) {
    List<RecordRun> runs = runsBySource.computeIfAbsent(run.source, _ -> new ArrayList<>());
    if (!runs.isEmpty()) {
      run.precedingRecordCount = runs.getLast().precedingRecordCount + runs.getLast().recordCount;
    }
    runs.add(run);
    runCount++;
  }

  /** Must be called once, after the last record. */
  void addLocks(ConflictEventLog eventLog, RelationNames names) {
    var lockedTables = new HashSet<TableLock>();
    for (ConflictEvent event : eventLog.events()) {
      if (event instanceof ConflictEvent.ExclusiveLock lock) {
        RelationNames.Relation relation =
            names.findRelation(lock.database(), lock.relation(), lock.lsn());
        var source =
            new RecordRun.Source(
                CancellationKind.LOCK,
                lock.database(),
                lock.relation(),
                inferOperation(lock, relation));
        var run = new RecordRun(source, "Standby/LOCK", lock.xid(), lock.lsn());
        if (loggedLsns.contains(lock.lsn())) {
          addLoggedRun(run);
        }
        lockedTables.add(new TableLock(lock.xid(), lock.relation()));
        // A query that holds an index or a TOAST table also holds its table, which was locked
        // first.
        boolean isSubsumed =
            relation != null
                && (relation.isIndex() || relation.isToastTable())
                && lockedTables.contains(new TableLock(lock.xid(), relation.parent()));
        if (!isSubsumed && !RelationNames.isTemporary(relation)) {
          addRun(run);
        }
      }
    }
  }

  private PrimaryOperation inferOperation(
      ConflictEvent.ExclusiveLock lock, RelationNames.@Nullable Relation relation) {
    if (lock.isForTruncation()) {
      return PrimaryOperation.VACUUM_TRUNCATION;
    }
    LockingTransaction transaction = transactionsByXid.get(lock.xid());
    PrimaryOperation operation =
        transaction == null
            ? PrimaryOperation.DDL
            : transaction.inferOperation(
                lock.relation(), relation != null && relation.isPartitionedTable());
    if (operation != PrimaryOperation.TRUNCATE_OR_REINDEX || relation == null) {
      return operation;
    }
    return relation.isIndex() ? PrimaryOperation.REINDEX : PrimaryOperation.TRUNCATE;
  }

  int getMajorVersion() {
    return version.major();
  }

  /** Returns the runs of each source, in LSN order. */
  Map<RecordRun.Source, List<RecordRun>> getRunsBySource() {
    return runsBySource;
  }

  /** Returns the conflicts of the record that a logged wait names; empty if the WAL lacks it. */
  List<RecordRun> getLoggedRuns(long lsn) {
    return runsByLoggedLsn.getOrDefault(lsn, List.of());
  }
}
