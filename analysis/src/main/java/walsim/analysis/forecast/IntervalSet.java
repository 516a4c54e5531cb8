package walsim.analysis.forecast;

import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** A union of time intervals. */
final class IntervalSet {
  private final NavigableMap<Long, Long> endsByStart = new TreeMap<>();

  /** Does nothing unless {@code from} is less than {@code to}. */
  void add(long from, long to) {
    if (from >= to) {
      return;
    }
    long start = from;
    long end = to;
    for (var overlapping = endsByStart.floorEntry(to);
        overlapping != null && overlapping.getValue() >= from;
        overlapping = endsByStart.floorEntry(to)) {
      start = Math.min(start, overlapping.getKey());
      end = Math.max(end, overlapping.getValue());
      endsByStart.remove(overlapping.getKey());
    }
    endsByStart.put(start, end);
  }

  /** Returns the start of the interval that contains {@code time}, or {@code time} if none does. */
  long findStart(long time) {
    var interval = endsByStart.floorEntry(time);
    return interval != null && interval.getValue() >= time ? interval.getKey() : time;
  }

  List<Interval> toList() {
    return endsByStart.entrySet().stream()
        .map(interval -> new Interval(interval.getKey(), interval.getValue()))
        .toList();
  }

  long getTotalLength() {
    return endsByStart.entrySet().stream()
        .mapToLong(interval -> interval.getValue() - interval.getKey())
        .sum();
  }
}
