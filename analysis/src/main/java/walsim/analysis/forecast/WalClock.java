package walsim.analysis.forecast;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import walsim.wal.record.XlogRecords;

/**
 * Maps an LSN to the time at which it was written. Only a few kinds of record have a timestamp, so
 * any other record is bounded by its neighbours. Transaction ends within {@link #TICK_NANOS} share
 * one tick, which limits memory use.
 */
public final class WalClock {
  private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
  private static final long MAX_TIMESTAMP_MICROS = Interval.MAX_TIME / 2000;

  /** Consecutive transaction ends within {@link #TICK_NANOS} nanoseconds. */
  private static final class Tick {
    long firstLsn;
    long firstTime;
    long lastLsn;
    long lastTime;

    /** The total length of the records up to {@code lastLsn}. */
    long recordBytes;
  }

  private final List<Tick> ticks = new ArrayList<>();

  /**
   * Checkpoint times by LSN. A checkpoint records the second in which it began, which is only a
   * lower bound for later records.
   */
  private final NavigableMap<Long, Long> checkpoints = new TreeMap<>();

  private @Nullable Tick currentTick;
  private long recordBytes;
  private long firstTime = Interval.MAX_TIME;
  private long lastTime = Interval.MIN_TIME;

  /** Rates count record lengths, because LSNs also advance over a segment switch's padding. */
  void addRecordBytes(int length) {
    recordBytes += length;
  }

  /**
   * Adds a transaction end with a {@code timestamp} in microseconds, and returns whether it begins
   * a tick.
   */
  boolean addTransactionEnd(long lsn, long timestamp) {
    advanceTime(timestamp);
    Tick tick = currentTick;
    if (tick == null || lastTime - tick.firstTime >= TICK_NANOS) {
      tick = new Tick();
      tick.firstLsn = lsn;
      tick.firstTime = lastTime;
      ticks.add(tick);
      currentTick = tick;
    }
    tick.lastLsn = lsn;
    tick.lastTime = lastTime;
    tick.recordBytes = recordBytes;
    return tick.firstLsn == lsn;
  }

  void addCheckpoint(long lsn, long epochSecond) {
    advanceTime(
        XlogRecords.toTimestamp(Instant.ofEpochSecond(Math.clamp(epochSecond, 0, 1L << 32))));
    checkpoints.put(lsn, lastTime);
  }

  /**
   * A timestamp is taken before its record is inserted, so timestamps are not monotonic in LSN
   * order.
   */
  private void advanceTime(long timestamp) {
    lastTime = Math.max(lastTime, Math.clamp(timestamp, 0, MAX_TIMESTAMP_MICROS) * 1000);
    firstTime = Math.min(firstTime, lastTime);
  }

  public boolean hasTimes() {
    return firstTime <= lastTime;
  }

  /** Returns the first and the last timestamp in the WAL. */
  public Interval getTimeRange() {
    return new Interval(firstTime, lastTime);
  }

  public Interval getWriteTime(long lsn) {
    int next = BinarySearch.findFirstIndex(ticks, tick -> tick.lastLsn >= lsn);
    long upperBound = Interval.MAX_TIME;
    if (next < ticks.size()) {
      Tick tick = ticks.get(next);
      if (lsn >= tick.firstLsn) {
        return new Interval(tick.firstTime, tick.lastTime);
      }
      upperBound = tick.firstTime;
    }
    Map.Entry<Long, Long> checkpoint = checkpoints.floorEntry(lsn);
    return new Interval(
        Math.max(
            next == 0 ? Interval.MIN_TIME : ticks.get(next - 1).lastTime,
            checkpoint == null ? Interval.MIN_TIME : checkpoint.getValue()),
        upperBound);
  }

  /** Returns an interpolated time for {@code lsn} within the WAL's time range, for charts. */
  public long estimateWriteTime(long lsn) {
    Interval written = getWriteTime(lsn);
    long from = Math.max(firstTime, written.lowerBound());
    long to = Math.min(lastTime, written.upperBound());
    int next = BinarySearch.findFirstIndex(ticks, tick -> tick.firstLsn > lsn);
    if (next == 0 || next == ticks.size() || lsn <= ticks.get(next - 1).lastLsn) {
      return next == 0 ? from : to;
    }
    long startLsn = ticks.get(next - 1).lastLsn;
    return from
        + (long) ((double) (to - from) * (lsn - startLsn) / (ticks.get(next).firstLsn - startLsn));
  }

  /** The total length of the records at {@code time}, interpolated between transaction ends. */
  public long getRecordBytesAt(long time) {
    int next = BinarySearch.findFirstIndex(ticks, tick -> tick.lastTime > time);
    if (next == 0 && !ticks.isEmpty() && firstTime < ticks.getFirst().firstTime) {
      // The records before the first commit were written after the checkpoint that precedes it.
      Tick first = ticks.getFirst();
      return (long)
          ((double) first.recordBytes
              * Math.max(0, time - firstTime)
              / (first.lastTime - firstTime));
    }
    if (next == 0 || next == ticks.size()) {
      return ticks.isEmpty() ? 0 : ticks.get(Math.max(0, next - 1)).recordBytes;
    }
    Tick before = ticks.get(next - 1);
    Tick after = ticks.get(next);
    return before.recordBytes
        + (long)
            ((double) (after.recordBytes - before.recordBytes)
                * (time - before.lastTime)
                / (after.lastTime - before.lastTime));
  }

  /** Returns the time of the first transaction end that is certainly after {@code time}. */
  long findNextTransactionEnd(long time) {
    int next = BinarySearch.findFirstIndex(ticks, tick -> tick.firstTime > time);
    return next < ticks.size() ? ticks.get(next).firstTime : Interval.MAX_TIME;
  }
}
