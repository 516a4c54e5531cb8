package walsim.analysis.cancellation;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import walsim.analysis.cancellation.ConflictLogEntries.TimedEntry;

/**
 * Removes the copies of an entry that log_destination wrote to several files. Each destination
 * reads the clock itself, so the copies' timestamps may differ.
 */
final class DuplicateEntryFilter {
  private static final long MAX_DIFFERENCE_NANOS = 1_000_000_000;

  /** Bounds the search. One process logs far fewer messages of one type in two seconds. */
  private static final int MAX_NEARBY_ENTRIES = 200;

  private record Key(String pid, LogMessageType type) {}

  private DuplicateEntryFilter() {}

  /** Keeps the copy with the most precise time. An entry without a pid is always kept. */
  static List<TimedEntry> removeDuplicates(List<TimedEntry> entries) {
    var preciseFirst = new ArrayList<>(entries);
    preciseFirst.sort(
        Comparator.comparingLong(timed -> timed.time().upperBound() - timed.time().lowerBound()));
    // For each kept entry, by a unique number near its time, the files that had a copy of it.
    var filesByKey = new HashMap<Key, NavigableMap<Long, Set<Path>>>();
    var kept = new ArrayList<TimedEntry>();
    for (TimedEntry timed : preciseFirst) {
      String pid = timed.entry().origin().pid();
      if (pid.isEmpty()
          || addEntry(
              timed,
              kept.size(),
              filesByKey.computeIfAbsent(new Key(pid, timed.type()), _ -> new TreeMap<>()))) {
        kept.add(timed);
      }
    }
    return kept;
  }

  /** Returns false if {@code timed} is a copy of an entry in {@code filesByTime}. */
  private static boolean addEntry(
      TimedEntry timed, int index, NavigableMap<Long, Set<Path>> filesByTime) {
    Path file = timed.entry().file();
    long time = timed.time().lowerBound();
    Map<Long, Set<Path>> nearby =
        filesByTime.subMap(time - MAX_DIFFERENCE_NANOS, time + MAX_DIFFERENCE_NANOS);
    for (Set<Path> files : nearby.values().stream().limit(MAX_NEARBY_ENTRIES).toList()) {
      if (files.add(file)) {
        return false;
      }
    }
    filesByTime.put(time + index, new HashSet<>(List.of(file)));
    return true;
  }
}
