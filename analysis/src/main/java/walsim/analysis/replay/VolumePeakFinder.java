package walsim.analysis.replay;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import walsim.analysis.WalTimeTracker;
import walsim.analysis.names.NameHistory;
import walsim.analysis.names.TableVolumes;
import walsim.server.output.LsnValue;
import walsim.wal.WalRecord;
import walsim.wal.time.TimeValue;

/**
 * Finds the periods with the highest rate of WAL, and the tables behind them. It divides the WAL
 * into slices at records with a time, and doubles their minimum duration when there are too many.
 */
final class VolumePeakFinder implements ReplayObserver {
  private static final int MAX_SLICES = 256;
  private static final int MAX_PEAKS = 5;

  /** A peak extends over the neighbouring slices that have this fraction of its highest rate. */
  private static final double EXTENSION_RATE_FRACTION = 0.5;

  /** A peak has at least this fraction of all bytes. */
  private static final double MIN_VOLUME_FRACTION = 0.01;

  private static final class Slice {
    final TableVolumes tables = new TableVolumes();
    long fromTimestamp;
    long toTimestamp;
    long fromLsn;
    long bytes;

    long getDurationMicros() {
      return toTimestamp - fromTimestamp;
    }

    double getRate() {
      return (double) bytes / Math.max(1, getDurationMicros());
    }

    /** Adds the slice that follows this one. */
    void append(Slice next) {

      toTimestamp = next.toTimestamp;
      bytes += next.bytes;
      tables.addAll(next.tables);
    }
  }

  private final ZoneId zone;
  private final WalTimeTracker times;
  private List<Slice> slices = new ArrayList<>();
  private Slice current = new Slice();
  private boolean hasTime;
  private long minDurationMicros = TimeUnit.MILLISECONDS.toMicros(50);

  VolumePeakFinder(ZoneId zone) {
    this.zone = zone;
    this.times = new WalTimeTracker(zone);
  }

  @Override
  public void onRecordStart(WalRecord record) {
    if (current.bytes == 0) {
      current.fromLsn = record.lsn();
    }
    current.bytes += record.length();
    current.tables.addRecord(record);
    if (times.observeRecord(record)) {
      advanceTime(times.getLastTimestamp());
    }
  }

  private void advanceTime(long timestamp) {
    if (!hasTime) {
      hasTime = true;
      current.fromTimestamp = timestamp;
      current.toTimestamp = timestamp;
    }
    current.toTimestamp = Math.max(current.toTimestamp, timestamp);
    if (current.getDurationMicros() >= minDurationMicros) {
      slices.add(current);
      current = new Slice();
      current.fromTimestamp = timestamp;
      current.toTimestamp = timestamp;
      while (slices.size() > MAX_SLICES) {
        mergeShortSlices();
      }
    }
  }

  private void mergeShortSlices() {
    minDurationMicros *= 2;
    var merged = new ArrayList<Slice>();
    for (Slice slice : slices) {
      if (!merged.isEmpty() && merged.getLast().getDurationMicros() < minDurationMicros) {
        merged.getLast().append(slice);
      } else {
        merged.add(slice);
      }
    }
    slices = merged;
  }

  /** Must be called once, after the last record. A short last slice would distort its rate. */
  void finishSlices() {
    if (!slices.isEmpty()) {
      slices.getLast().append(current);
    } else if (current.getDurationMicros() > 0) {
      slices.add(current);
    }
  }

  ReplayActivity.@Nullable Period getTotalVolume(NameHistory names) {
    return slices.isEmpty() ? null : createPeriod(slices, names);
  }

  List<ReplayActivity.Period> findPeaks(NameHistory names) {
    double minBytes = MIN_VOLUME_FRACTION * sumBytes(slices);
    List<Integer> highestRateFirst =
        IntStream.range(0, slices.size())
            .boxed()
            .sorted(Comparator.comparingDouble(index -> -slices.get(index).getRate()))
            .toList();
    var peaks = new ArrayList<ReplayActivity.Period>();
    var visited = new BitSet();
    for (int top : highestRateFirst) {
      if (visited.get(top) || peaks.size() == MAX_PEAKS) {
        continue;
      }
      int from = extendPeak(top, -1, visited);
      int to = extendPeak(top, 1, visited) + 1;
      boolean adjoinsHigherRate = (from > 0 && visited.get(from - 1)) || visited.get(to);
      visited.set(from, to);
      if (!adjoinsHigherRate && sumBytes(slices.subList(from, to)) >= minBytes) {
        peaks.add(createPeriod(slices.subList(from, to), names));
      }
    }
    peaks.sort(Comparator.comparingLong(peak -> peak.fromLsn().value()));
    return peaks;
  }

  /** Returns the index of the peak's last slice in the direction of {@code step}. */
  private int extendPeak(int top, int step, BitSet visited) {
    double minRate = EXTENSION_RATE_FRACTION * slices.get(top).getRate();
    int next = top + step;
    while (next >= 0
        && next < slices.size()
        && !visited.get(next)
        && slices.get(next).getRate() >= minRate) {
      next += step;
    }
    return next - step;
  }

  private static long sumBytes(List<Slice> range) {
    return range.stream().mapToLong(slice -> slice.bytes).sum();
  }

  private ReplayActivity.Period createPeriod(List<Slice> range, NameHistory names) {

    return new ReplayActivity.Period(
        new TimeValue(range.getFirst().fromTimestamp, zone),
        new TimeValue(range.getLast().toTimestamp, zone),
        new LsnValue(range.getFirst().fromLsn),
        sumBytes(range),
        TableVolumes.listTables(range.stream().map(slice -> slice.tables).toList(), names));
  }
}
