package walsim.sim;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.SharedLong;
import walsim.engine.runtime.SharedReference;
import walsim.sim.runtime.ObjectGraphSnapshot;
import walsim.sim.runtime.SimDisk;
import walsim.wal.Lsn;
import walsim.wal.TimelineHistory;
import walsim.wal.WalBatch;
import walsim.wal.WalLayout;
import walsim.wal.WalSource;
import walsim.wal.WalStore;

/**
 * A node's WAL in memory. Readers never read past a published LSN, so only accesses to those LSNs
 * are scheduling points.
 */
final class SimWal implements WalStore {
  record StoredBatch(WalBatch batch) implements ObjectGraphSnapshot.Immutable {}

  private record Extent(TimelineHistory history, long writtenLsn, long flushedLsn) {
    boolean contains(int timeline, long endLsn, boolean durable) {
      return endLsn <= (durable ? flushedLsn : writtenLsn)
          && history.getTimelineAt(endLsn - 1) == timeline;
    }
  }

  private final String name;
  private final long systemId;
  private final LongConsumer onSent;
  private final SimDisk disk;
  private final SharedLong flushed;
  private final SharedReference<TimelineHistory> history;
  private int timeline = TimelineHistory.FIRST.timeline();

  /** The batches of the current timeline history, in LSN order. */
  private final List<StoredBatch> batches = new ArrayList<>();

  /** WAL before this LSN has been removed. Its batches stay, for the sources that are open. */
  private long oldestLsn = Lsn.NONE;

  private int copyCount;
  private int powerFailureCount;

  /** The extent of this WAL before each truncation. */
  private final List<Extent> earlierExtents = new ArrayList<>();

  /** Appends fail while {@code disk} is full. */
  SimWal(NodeRuntime runtime, String name, long systemId, SimDisk disk, LongConsumer onSent) {
    this.disk = disk;
    this.name = name;
    this.systemId = systemId;
    this.onSent = onSent;
    this.flushed = runtime.createSharedLong(Lsn.NONE);
    this.history = runtime.createSharedReference();
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public long systemId() {
    return systemId;
  }

  @Override
  public WalLayout layout() {
    return WalLayout.DEFAULT;
  }

  @Override
  public TimelineHistory history() {
    return requireNonNullElse(history.get(), TimelineHistory.FIRST);
  }

  @Override
  public int getTimeline() {
    return timeline;
  }

  private void setHistory(TimelineHistory next) {
    history.set(next);
    timeline = next.timeline();
  }

  @Override
  public void append(WalBatch batch) {
    disk.requireFreeSpace();
    batches.add(new StoredBatch(batch.copy()));
  }

  @Override
  public void force() {
    flushed.set(getWrittenLsn());
  }

  @Override
  public long flushedLsn() {
    return flushed.get();
  }

  @Override
  public void publishSent(long lsn) {
    onSent.accept(lsn);
  }

  @Override
  public void switchTimeline(TimelineHistory next) {
    TimelineHistory current = history();
    earlierExtents.add(getExtent(current));
    long forkLsn = current.findForkLsn(next);
    if (forkLsn < flushed.peek()) {
      // The sent LSN must not exceed the end of the WAL that remains.
      publishSent(forkLsn);
    }
    truncateAt(forkLsn);
    force();
    setHistory(next);
  }

  /** Removes the segments that end at or before {@code lsn}, unless the WAL is being copied. */
  void removeBefore(long lsn) {
    if (copyCount == 0) {
      oldestLsn = Math.max(oldestLsn, layout().getSegmentStartLsn(layout().getSegmentNumber(lsn)));
    }
  }

  /** Retains all WAL during {@code copy}, as the temporary slot of a base backup does. */
  void retainDuring(Runnable copy) {
    copyCount++;
    try {
      copy.run();
    } finally {
      copyCount--;
    }
  }

  /**
   * Whether this WAL has ever had the record that ends at {@code endLsn} on {@code timeline}, in
   * memory or, if {@code durable}, on disk. Must be called within an inspection.
   */
  boolean hasHadRecord(int timeline, long endLsn, boolean durable) {
    return getExtent(history()).contains(timeline, endLsn, durable)
        || earlierExtents.stream().anyMatch(extent -> extent.contains(timeline, endLsn, durable));
  }

  private Extent getExtent(TimelineHistory currentHistory) {
    return new Extent(currentHistory, getWrittenLsn(), flushed.peek());
  }

  /** The end of the WAL, including what is not flushed. */
  long getWrittenLsn() {
    return batches.isEmpty() ? Lsn.NONE : batches.getLast().batch.endLsn();
  }

  int powerFailureCount() {
    return powerFailureCount;
  }

  boolean isRemoved(long lsn) {
    return lsn < oldestLsn;
  }

  void discardUnflushedWal() {
    earlierExtents.add(getExtent(history()));
    truncateAt(flushed.get());
    powerFailureCount++;
  }

  private void truncateAt(long lsn) {
    batches.removeIf(stored -> stored.batch.startLsn() >= lsn);
    if (!batches.isEmpty()) {
      batches.add(new StoredBatch(batches.removeLast().batch.sliceUntil(lsn, layout())));
    }
  }

  /** Fills this empty WAL with that of {@code source} before {@code endLsn}. */
  void copyPrefix(SimWal source, long endLsn, TimelineHistory newHistory) {
    batches.addAll(source.batches);
    oldestLsn = source.oldestLsn;
    truncateAt(endLsn);
    setHistory(newHistory);
    force();
  }

  @Override
  public long readStartLsn() {
    return Math.max(oldestLsn, WalStore.super.readStartLsn());
  }

  @Override
  public WalSource read(long lsn) {
    if (lsn != Lsn.NONE && isRemoved(lsn)) {
      throw new IllegalStateException(
          "the WAL of " + name + " at " + Lsn.format(lsn) + " has already been removed");
    }
    return readBatches(batches, lsn);
  }

  /** Reads {@code batches}, which may grow, from {@code lsn} on. */
  static WalSource readBatches(List<StoredBatch> batches, long lsn) {
    return new WalSource() {
      private int next;

      @Override
      public @Nullable WalBatch poll() {
        while (next < batches.size()) {
          WalBatch batch = batches.get(next++).batch.sliceFrom(lsn, WalLayout.DEFAULT);
          if (batch.length() > 0) {
            return batch;
          }
        }
        return null;
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public void close() {}
}
