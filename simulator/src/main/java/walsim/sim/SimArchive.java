package walsim.sim;

import static java.util.Objects.requireNonNull;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import walsim.check.WalGeneration;
import walsim.engine.recovery.WalArchive;
import walsim.engine.runtime.SharedLong;
import walsim.wal.HistoryFiles;
import walsim.wal.InputException;
import walsim.wal.ReadableWal;
import walsim.wal.TimelineHistory;
import walsim.wal.WalBatch;
import walsim.wal.WalLayout;
import walsim.wal.WalSource;
import walsim.wal.range.RecoveryTarget;

/** A WAL archive in memory, which no crash affects. */
final class SimArchive {
  /**
   * The records that start in one segment.
   *
   * @param walGeneration the generation of the node that archived them
   */
  private record Segment(
      long systemId, List<SimWal.StoredBatch> batches, @Nullable WalGeneration walGeneration) {
    byte[] concatenateRecords() {
      var out = new ByteArrayOutputStream();
      batches.stream()
          .map(SimWal.StoredBatch::batch)
          .forEach(batch -> out.write(batch.bytes(), batch.offset(), batch.length()));
      return out.toByteArray();
    }
  }

  private static final WalLayout LAYOUT = WalLayout.DEFAULT;

  private final SimulationContext context;
  private final Map<String, Segment> segments = new HashMap<>();
  private final Map<Integer, TimelineHistory> histories = new HashMap<>();

  /** Each access to the files begins with an access to this count, its scheduling point. */
  private final SharedLong storeCount;

  SimArchive(SimulationContext context) {
    this.context = context;
    this.storeCount = context.runtime().createSharedLong(0);
  }

  boolean hasHistory() {
    return !histories.isEmpty();
  }

  /** Returns the archive as {@code node} accesses it. */
  WalArchive openFor(SimNode node) {
    return new Access(node);
  }

  private final class Access implements WalArchive {
    private final SimNode node;

    Access(SimNode node) {
      this.node = node;
    }

    @Override
    public void storeHistory(TimelineHistory history) {
      beginStore();
      if (!histories.computeIfAbsent(history.timeline(), _ -> history).equals(history)) {
        throw WalArchive.createConflictError(HistoryFiles.formatFileName(history.timeline()));
      }
    }

    @Override
    public void storeSegment(ReadableWal wal, int timeline, long segment) {
      beginStore();
      String name = LAYOUT.formatSegmentName(timeline, segment);
      Segment stored = context.getScheduler().inspect(() -> copySegment(wal, timeline, segment));
      Segment existing = segments.putIfAbsent(name, stored);
      if (existing != null
          && !Arrays.equals(existing.concatenateRecords(), stored.concatenateRecords())) {
        throw WalArchive.createConflictError(name);
      }
    }

    private Segment copySegment(ReadableWal wal, int timeline, long segment) {
      WalArchive.requireTimeline(wal, timeline, segment);
      var batches = new ArrayList<SimWal.StoredBatch>();
      var end = new RecoveryTarget.AtLsn(LAYOUT.getSegmentStartLsn(segment + 1));
      try (WalSource source = end.limit(wal).read(LAYOUT.getSegmentStartLsn(segment))) {
        for (WalBatch batch = source.poll(); batch != null; batch = source.poll()) {
          batches.add(new SimWal.StoredBatch(batch));
        }
      }
      return new Segment(wal.systemId(), List.copyOf(batches), node.lineage().generation());
    }

    private void beginStore() {
      storeCount.add(1);
      if (node.isArchivingBlocked()) {
        throw new InputException("archiving is blocked on " + node.name());
      }
    }

    @Override
    public @Nullable TimelineHistory readHistory(int timeline) {
      return storeCount.get() == 0 ? null : histories.get(timeline);
    }

    @Override
    public boolean hasSegment(int timeline, long segment) {
      return storeCount.get() != 0
          && segments.containsKey(LAYOUT.formatSegmentName(timeline, segment));
    }

    @Override
    public WalSource readSegment(TimelineHistory history, long segment, long fromLsn) {
      String name = LAYOUT.formatSegmentName(history.timeline(), segment);
      Segment stored = requireNonNull(segments.get(name));
      if (stored.systemId != node.wal().systemId()) {
        throw new InputException("WAL file " + name + " is from a different database system");
      }
      return SimWal.readBatches(stored.batches, fromLsn);
    }

    @Override
    public void onSegmentAccepted(int timeline, long segment) {
      Segment stored = requireNonNull(segments.get(LAYOUT.formatSegmentName(timeline, segment)));
      node.lineage().recordRestore(stored.walGeneration, stored.batches.getLast().batch().endLsn());
    }
  }
}
