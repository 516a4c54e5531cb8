package walsim.analysis.cancellation;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import walsim.analysis.forecast.BinarySearch;
import walsim.analysis.forecast.Interval;
import walsim.analysis.forecast.RelationNames;
import walsim.analysis.forecast.WalClock;
import walsim.wal.Lsn;

/** Finds the candidate records of a kind by database, time of writing and LSN. */
final class CandidateIndex {
  /**
   * The runs that may have been written within {@code time}, and end at or after {@code minLsn}.
   */
  record Range(Interval time, long minLsn) {}

  private final Map<CancellationKind, List<List<RecordRun>>> runListsByKind =
      new EnumMap<>(CancellationKind.class);
  private final WalClock clock;
  private final RelationNames names;

  CandidateIndex(CandidateCollector collector, WalClock clock, RelationNames names) {
    this.clock = clock;
    this.names = names;
    collector
        .getRunsBySource()
        .forEach((source, runs) ->
            runListsByKind.computeIfAbsent(source.kind(), _ -> new ArrayList<>()).add(runs));
  }

  /** Returns the matches in LSN order. */
  List<SourceMatch> findMatches(
      Set<CancellationKind> kinds, LoggedCancellation logged, Range range) {
    long fromLsn = Math.max(range.minLsn, findFirstLsn(range.time.lowerBound()));
    long untilLsn = findFirstLsnAfter(range.time.upperBound());
    // A name that no database had is ignored: it may be a misread prefix, or a dropped database.
    List<Integer> databases = names.findDatabases(logged.origin().database());
    RelationNames.Id locked = logged.lockedRelation();
    var matches = new ArrayList<SourceMatch>();
    for (CancellationKind kind : kinds) {
      for (List<RecordRun> runs : runListsByKind.getOrDefault(kind, List.of())) {
        RecordRun.Source source = runs.getFirst().source;
        if (runs.getFirst().lsn >= untilLsn
            || runs.getLast().lastLsn < fromLsn
            || !mayAffect(source, databases)
            || (locked != null
                && (locked.database() != source.database()
                    || locked.number() != source.object()))) {
          continue;
        }
        int from = BinarySearch.findFirstIndex(runs, run -> run.lastLsn >= fromLsn);
        int until = BinarySearch.findFirstIndex(runs, run -> run.lsn >= untilLsn);
        if (from < until) {
          matches.add(SourceMatch.of(runs.get(from), runs.get(until - 1), names));
        }
      }
    }
    matches.sort(Comparator.comparingLong(match -> match.first().lsn));
    return matches;
  }

  private static boolean mayAffect(RecordRun.Source source, List<Integer> databases) {
    return databases.isEmpty() || source.database() == 0 || databases.contains(source.database());
  }

  /** Returns the lowest LSN that may have been written at or after {@code time}. */
  private long findFirstLsn(long time) {
    return BinarySearch.findFirstValue(
        Lsn.MAX, lsn -> clock.getWriteTime(lsn).upperBound() >= time);
  }

  /** Returns the lowest LSN that was certainly written after {@code time}, or {@link Lsn#MAX}. */
  private long findFirstLsnAfter(long time) {
    return BinarySearch.findFirstValue(Lsn.MAX, lsn -> clock.getWriteTime(lsn).lowerBound() > time);
  }
}
