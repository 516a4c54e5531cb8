package walsim.analysis.forecast;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import walsim.server.output.LsnValue;
import walsim.wal.Lsn;
import walsim.wal.RelFileLocator;
import walsim.wal.Xids;

/**
 * The parts of a forecast that need no queries: event totals by table, and the longest safe query
 * durations.
 */
final class ConflictEventSummary {
  private static final int TEMPLATE1_OID = 1;

  private record Key(int database, @Nullable String table, ForecastResult.EventKind kind) {}

  private static final class Total {
    final Key key;
    long count;
    long firstLsn = Lsn.MAX;
    @Nullable Interval longest;

    /** 0 for a user's table, 1 for a catalog or a temporary table, and 2 in template1. */
    int irrelevance;

    Total(Key key) {
      this.key = key;
    }

    long getLongestNanos() {
      return longest == null ? 0 : longest.lowerBound();
    }
  }

  private ConflictEventSummary() {}

  /**
   * Returns the totals ordered by harm: users' tables first, then by kind, lock duration and count.
   */
  static List<ForecastResult.EventTotal> summarizeByTable(
      ConflictEventLog eventLog, RelationNames names, boolean hasFeedback) {
    var totals = new LinkedHashMap<Key, Total>();
    if (!hasFeedback) {
      addRecordCounts(
          totals, eventLog.cleanupCounts(), ForecastResult.EventKind.SNAPSHOT_CLEANUP, names);
    }
    addRecordCounts(
        totals,
        eventLog.cleanupLocks().getRecordCounts(),
        ForecastResult.EventKind.CLEANUP_LOCK,
        names);
    for (ConflictEvent event : eventLog.events()) {
      if (event instanceof ConflictEvent.ExclusiveLock lock) {
        var key =
            new Key(
                lock.database(),
                names.getTableName(lock.database(), lock.relation(), lock.lsn()),
                lock.isForTruncation()
                    ? ForecastResult.EventKind.VACUUM_TRUNCATION
                    : ForecastResult.EventKind.DDL_LOCK);
        boolean isInternal = names.isInternalRelation(lock.database(), lock.relation(), lock.lsn());
        Total total = addToTotal(totals, key, 1, lock.lsn(), isInternal);
        Interval held =
            eventLog
                .clock()
                .getWriteTime(lock.releaseLsn())
                .getDurationSince(eventLog.clock().getWriteTime(lock.lsn()));
        total.longest = total.longest == null ? held : total.longest.max(held);
      } else if (event instanceof ConflictEvent.DatabaseDrop) {
        var key = new Key(event.database(), null, ForecastResult.EventKind.DATABASE_DROP);
        addToTotal(totals, key, 1, event.lsn(), false);
      }
    }
    var sorted = new ArrayList<>(totals.values());
    sorted.sort(ConflictEventSummary::compareByHarm);
    return sorted.stream().map(total -> createEventTotal(total, names)).toList();
  }

  private static int compareByHarm(Total first, Total second) {
    if (first.irrelevance != second.irrelevance) {
      return Integer.compare(first.irrelevance, second.irrelevance);
    }
    if (first.key.kind != second.key.kind) {
      return first.key.kind.compareTo(second.key.kind);
    }
    return first.getLongestNanos() != second.getLongestNanos()
        ? Long.compare(second.getLongestNanos(), first.getLongestNanos())
        : Long.compare(second.count, first.count);
  }

  private static void addRecordCounts(
      Map<Key, Total> totals,
      Map<RelFileLocator, SnapshotConflictFilter.RelationCount> recordCounts,
      ForecastResult.EventKind kind,
      RelationNames names) {
    recordCounts.forEach((file, records) -> {
      String table = names.getTableNameOfFile(file.database(), file.relation(), records.firstLsn);
      addToTotal(
          totals,
          new Key(file.database(), table, kind),
          records.count,
          records.firstLsn,
          names.isInternalFile(file.database(), file.relation(), records.firstLsn));
    });
  }

  private static Total addToTotal(
      Map<Key, Total> totals, Key key, long count, long lsn, boolean isInternal) {
    Total total = totals.computeIfAbsent(key, Total::new);
    total.count += count;
    total.firstLsn = Math.min(total.firstLsn, lsn);
    total.irrelevance = key.database == TEMPLATE1_OID ? 2 : isInternal ? 1 : 0;
    return total;
  }

  private static ForecastResult.EventTotal createEventTotal(Total total, RelationNames names) {
    return new ForecastResult.EventTotal(
        names.getDatabaseName(total.key.database, total.firstLsn),
        total.key.table,
        total.key.kind,
        total.count,
        new LsnValue(total.firstLsn),
        total.longest == null ? null : total.longest.toDurationBounds());
  }

  /** Returns one entry for each database with a record that invalidates logical slots. */
  static List<ForecastResult.SlotInvalidation> summarizeSlotConflicts(
      ConflictEventLog eventLog, RelationNames names) {
    var byDatabase = new LinkedHashMap<Integer, ForecastResult.SlotInvalidation>();
    for (var entry : eventLog.slotConflicts().entrySet()) {
      RelFileLocator file = entry.getKey();
      SnapshotConflictFilter.SlotConflicts conflicts = entry.getValue();
      long lsn = conflicts.newestHorizonLsn;
      byDatabase.merge(
          file.database(),
          new ForecastResult.SlotInvalidation(
              names.getDatabaseName(file.database(), lsn),
              conflicts.records.count,
              new LsnValue(conflicts.records.firstLsn),
              Integer.toUnsignedLong(conflicts.newestHorizon),
              new LsnValue(lsn),
              names.getTableNameOfFile(file.database(), file.relation(), lsn)),
          ConflictEventSummary::mergeSlotInvalidations);
    }
    return List.copyOf(byDatabase.values());
  }

  /** {@code first} has the lower {@code firstLsn}. */
  private static ForecastResult.SlotInvalidation mergeSlotInvalidations(
      ForecastResult.SlotInvalidation first, ForecastResult.SlotInvalidation second) {
    boolean isSecondNewer =
        first.catalogXmin() == second.catalogXmin()
            ? second.lsn().value() < first.lsn().value()
            : Xids.precedes((int) first.catalogXmin(), (int) second.catalogXmin());
    ForecastResult.SlotInvalidation newest = isSecondNewer ? second : first;
    return new ForecastResult.SlotInvalidation(
        newest.database(),
        first.count() + second.count(),
        first.firstLsn(),
        newest.catalogXmin(),
        newest.lsn(),
        newest.table());
  }

  /**
   * Returns one entry for each delay and each database that has an event. The shortest query that
   * an event cancels starts at the last time at which it still conflicts.
   */
  static List<ForecastResult.SafeDuration> computeSafeDurations(
      List<ReceivedConflictEvent> receivedEvents, List<StandbyDelay> delays, RelationNames names) {
    var byDatabase = new TreeMap<Integer, List<ReceivedConflictEvent>>(Integer::compareUnsigned);
    for (ReceivedConflictEvent received : receivedEvents) {
      List<? extends ConflictEvent> events =
          switch (received.event()) {
            case ConflictEvent.LockRelease _ -> List.of();
            case ConflictEvent.CleanupLockBatch batch -> batch.locks();
            case ConflictEvent.Blocking blocking -> List.of(blocking);
          };
      for (ConflictEvent event : events) {
        byDatabase.computeIfAbsent(event.database(), _ -> new ArrayList<>()).add(received);
      }
    }
    var rows = new ArrayList<ForecastResult.SafeDuration>();
    byDatabase.forEach((database, databaseEvents) -> {
      var relevantEvents = new ArrayList<>(databaseEvents);
      relevantEvents.addAll(byDatabase.getOrDefault(0, List.of()));
      for (StandbyDelay delay : delays) {
        rows.add(
            new ForecastResult.SafeDuration(
                names.getDatabaseName(database, Lsn.MAX),
                delay.label(),
                computeSafeMillis(relevantEvents, delay, _ -> true),
                computeSafeMillis(
                    relevantEvents,
                    delay,
                    event -> !(event instanceof ConflictEvent.ExclusiveLock)),
                computeSafeMillis(
                    relevantEvents, delay, ConflictEvent.SnapshotCleanup.class::isInstance)));
      }
    });
    return rows;
  }

  private static @Nullable Long computeSafeMillis(
      List<ReceivedConflictEvent> receivedEvents,
      StandbyDelay delay,
      Predicate<ConflictEvent> isIncluded) {
    long safe = Interval.MAX_TIME;
    for (ReceivedConflictEvent received : receivedEvents) {
      if (received.event() instanceof ConflictEvent.DatabaseDrop) {
        return 0L;
      }
      if (!delay.isUnlimited() && isIncluded.test(received.event())) {
        safe =
            Math.min(
                safe,
                received.arrivalTime().getDurationSince(received.conflictTime()).lowerBound()
                    + delay.nanos());
      }
    }
    return safe == Interval.MAX_TIME ? null : safe / 1_000_000;
  }
}
