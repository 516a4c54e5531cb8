package walsim.analysis.forecast;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import walsim.wal.RelFileLocator;
import walsim.wal.WalRecord;
import walsim.wal.Xids;
import walsim.wal.record.SnapshotConflict;

/**
 * Keeps only the cleanup records that can change a verdict. A busy primary prunes at nearly every
 * commit, but a record cannot cancel a query after a record with the same horizon, and within one
 * tick of the {@link WalClock} the highest horizon subsumes the others.
 */
final class SnapshotConflictFilter {
  private static final class DatabaseState {
    final List<ConflictEvent.SnapshotCleanup> retained = new ArrayList<>();

    /** The size of {@code kept} before the current tick, and before that tick's last commit. */
    int sizeBeforeTick;

    int sizeBeforeCommit;
  }

  /** The number of records of one relation file, and the LSN of the first. */
  static final class RelationCount {
    long count;
    long firstLsn;

    void addRecord(long lsn) {
      firstLsn = count++ == 0 ? lsn : firstLsn;
    }
  }

  /** The records of one catalog file that invalidate logical slots. */
  static final class SlotConflicts {
    final RelationCount records = new RelationCount();
    int newestHorizon;
    long newestHorizonLsn;

    void addRecord(long lsn, int horizon) {
      if (records.count == 0 || Xids.precedes(newestHorizon, horizon)) {
        newestHorizon = horizon;
        newestHorizonLsn = lsn;
      }
      records.addRecord(lsn);
    }
  }

  private final Map<RelFileLocator, SlotConflicts> slotConflictsByFile = new LinkedHashMap<>();
  private final Map<Integer, DatabaseState> databases = new LinkedHashMap<>();
  private final Map<RelFileLocator, RelationCount> recordCountsByFile = new LinkedHashMap<>();
  private final List<DatabaseState> databasesWithPendingRecords = new ArrayList<>();
  private final List<DatabaseState> databasesInTick = new ArrayList<>();

  /** {@code xmin} is an xmin that the standby has reached, or {@link Xids#NONE}. */
  void addRecord(WalRecord record, SnapshotConflict conflict, int xmin) {
    RelFileLocator locator = SnapshotConflict.readLocator(record);
    if (SnapshotConflict.invalidatesLogicalSlots(record)) {
      slotConflictsByFile
          .computeIfAbsent(locator, _ -> new SlotConflicts())
          .addRecord(record.lsn(), conflict.horizon());
    }
    recordCountsByFile.computeIfAbsent(locator, _ -> new RelationCount()).addRecord(record.lsn());
    DatabaseState database =
        databases.computeIfAbsent(conflict.database(), _ -> new DatabaseState());
    List<ConflictEvent.SnapshotCleanup> retained = database.retained;
    boolean hasNoPendingRecords = retained.size() == database.sizeBeforeCommit;
    if (!retained.isEmpty()) {
      ConflictEvent.SnapshotCleanup last = retained.getLast();
      boolean noSnapshotRemains =
          last.xmin() != Xids.NONE && !conflict.conflictsWithXmin(last.xmin());
      if (last.conflict().conflictsWithXmin(conflict.horizon())
          && (noSnapshotRemains || !hasNoPendingRecords)) {
        return;
      }
    }
    if (hasNoPendingRecords) {
      databasesWithPendingRecords.add(database);
    }
    retained.add(
        new ConflictEvent.SnapshotCleanup(
            record.lsn(),
            record.kind(),
            SnapshotConflictCause.of(record),
            locator.relation(),
            conflict,
            xmin));
  }

  /**
   * Called at each transaction end, which bounds the time of the records since the previous one.
   */
  void onTransactionEnd(boolean beginsTick) {
    for (int i = 0; i < databasesWithPendingRecords.size(); i++) {
      DatabaseState database = databasesWithPendingRecords.get(i);
      if (database.sizeBeforeTick == database.sizeBeforeCommit) {
        databasesInTick.add(database);
      }
      if (!beginsTick) {
        keepHighestHorizon(database.retained, database.sizeBeforeTick);
      }
      database.sizeBeforeCommit = database.retained.size();
    }
    databasesWithPendingRecords.clear();
    if (beginsTick) {
      for (DatabaseState database : databasesInTick) {
        database.sizeBeforeTick = database.retained.size();
      }
      databasesInTick.clear();
    }
  }

  private static void keepHighestHorizon(List<ConflictEvent.SnapshotCleanup> retained, int from) {
    for (int i = retained.size() - 1; i > from; i--) {
      ConflictEvent.SnapshotCleanup later = retained.remove(i);
      if (!retained.get(i - 1).conflict().conflictsWithXmin(later.conflict().horizon())) {
        retained.set(i - 1, later);
      }
    }
  }

  List<ConflictEvent.SnapshotCleanup> listCleanups() {
    var all = new ArrayList<ConflictEvent.SnapshotCleanup>();
    for (DatabaseState database : databases.values()) {
      all.addAll(database.retained);
    }
    return all;
  }

  Map<RelFileLocator, SlotConflicts> getSlotConflicts() {
    return slotConflictsByFile;
  }

  Map<RelFileLocator, RelationCount> getRecordCounts() {
    return recordCountsByFile;
  }
}
