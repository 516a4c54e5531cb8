package walsim.analysis.dump;

import java.time.ZoneId;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import walsim.analysis.WalTimeTracker;
import walsim.server.output.LsnValue;
import walsim.wal.WalRecord;
import walsim.wal.time.TimeValue;

/**
 * Groups records by minute. A record without a time counts for the minute of the next one that has
 * a time, or, at the end of the range, of the last one.
 */
final class MinuteGrouper implements RecordGrouper {
  private static final long MICROS_PER_MINUTE = TimeUnit.MINUTES.toMicros(1);

  private record Minute(RecordGroup.MinuteDetails details, WalVolume volume) {}

  private final WalTimeTracker times;
  private final ZoneId zone;
  private final int limit;
  private final Map<Long, Minute> minutes = new TreeMap<>();

  /** The records since the last one with a time. */
  private WalVolume pending = new WalVolume();

  private long firstPendingLsn;

  MinuteGrouper(ZoneId zone, int limit) {
    this.times = new WalTimeTracker(zone);
    this.zone = zone;
    this.limit = limit;
  }

  @Override
  public void observeRecord(WalRecord record, boolean isSelected) {
    if (isSelected) {
      firstPendingLsn = pending.isEmpty() ? record.lsn() : firstPendingLsn;
      pending.addRecord(record);
    }
    if (times.observeRecord(record)) {
      assignPendingRecords();
    }
  }

  private void assignPendingRecords() {
    if (!pending.isEmpty()) {
      long minute = Math.floorDiv(times.getLastTimestamp(), MICROS_PER_MINUTE);
      minutes.computeIfAbsent(minute, this::createMinute).volume.add(pending);
      pending = new WalVolume();
    }
  }

  private Minute createMinute(long minute) {
    var start = new TimeValue(minute * MICROS_PER_MINUTE, zone);
    return new Minute(
        new RecordGroup.MinuteDetails(start, new LsnValue(firstPendingLsn)), new WalVolume());
  }

  @Override
  public DumpStatistics.Groups finishGroups() {
    if (times.getLastTimestamp() != WalTimeTracker.NO_TIMESTAMP) {
      assignPendingRecords();
    }
    var largest = new LargestGroups<RecordGroup.MinuteDetails>(Grouping.MINUTE, limit);
    minutes.values().forEach(minute -> largest.addGroup(minute.volume, minute::details));
    return largest.createResult(
        details -> details.time().formatToMinute(),
        details -> details,
        pending.toGroup("(no time)", null));
  }
}
