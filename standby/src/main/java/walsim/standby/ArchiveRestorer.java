package walsim.standby;

import org.jspecify.annotations.Nullable;
import walsim.engine.Engine;
import walsim.engine.recovery.WalArchive;
import walsim.wal.Lsn;
import walsim.wal.RecordHeader;
import walsim.wal.TimelineHistory;
import walsim.wal.WalBatch;
import walsim.wal.WalSource;
import walsim.wal.WalStore;

/**
 * Appends archived segments to the local WAL (XLogFileReadAnyTLI). Startup thread only. All local
 * WAL must have been replayed.
 */
final class ArchiveRestorer {
  private record SegmentFile(int timeline, long segment) {}

  private final Engine engine;
  private final WalStore store;
  private final WalArchive archive;
  private final TargetTimeline timeline;

  /** The last file that was read. It has no further complete record. */
  private @Nullable SegmentFile exhaustedFile;

  ArchiveRestorer(Engine engine, WalStore store, WalArchive archive, TargetTimeline timeline) {
    this.engine = engine;
    this.store = store;
    this.archive = archive;
    this.timeline = timeline;
  }

  /** Whether the archive has a file that {@link #restoreSegment} would read. */
  boolean hasNextFile() {
    return findNextFile() != null || timeline.hasNewerTimeline();
  }

  /**
   * Restores the next segment, and returns false if there is none. No receiver may be running.
   *
   * @param lastRecordLsn the start of the last local record
   */
  boolean restoreSegment(long lastRecordLsn) {
    timeline.rescan();
    SegmentFile file = findNextFile();
    if (file == null) {
      return false;
    }
    exhaustedFile = file;
    timeline.logRestoredFile(store.layout().formatSegmentName(file.timeline, file.segment));
    TimelineHistory history = timeline.getHistory();
    long startLsn = store.flushedLsn();
    long timelineEndLsn = history.getEndLsn(file.timeline);
    long endLsn = startLsn;
    try (WalSource source =
        archive.readSegment(history.truncateToTimeline(file.timeline), file.segment, startLsn)) {
      WalBatch batch = source.poll();
      if (batch == null
          || startLsn >= timelineEndLsn
          || !continuesLocalWal(batch, startLsn, lastRecordLsn)) {
        return true;
      }
      archive.onSegmentAccepted(file.timeline, file.segment);
      for (; batch != null; batch = source.poll()) {
        endLsn = append(batch.sliceUntil(timelineEndLsn, store.layout()), endLsn);
      }
    }
    store.force();
    engine.walSenders().setSentLsn(endLsn);
    store.publishSent(endLsn);
    return true;
  }

  private @Nullable SegmentFile findNextFile() {
    TimelineHistory history = timeline.getHistory();
    long lsn = store.flushedLsn();
    SegmentFile file = findFile(history, store.layout().getSegmentNumber(lsn));
    if (file == null || !file.equals(exhaustedFile)) {
      // After the next segment was read in vain, this one has nothing new either.
      return file != null && isExhausted(findFile(history, file.segment + 1)) ? null : file;
    }
    // The next record can continue in the next segment.
    SegmentFile next = findFile(history, file.segment + 1);
    return lsn < history.getEndLsn(file.timeline) ? next : null;
  }

  private boolean isExhausted(@Nullable SegmentFile file) {
    return file != null && file.equals(exhaustedFile);
  }

  /** Prefers the newest timeline, whose first segment begins with the WAL of its parent. */
  private @Nullable SegmentFile findFile(TimelineHistory history, long segment) {
    long startLsn = store.layout().getSegmentStartLsn(segment);
    for (long lsn = store.layout().getSegmentStartLsn(segment + 1); lsn > startLsn; ) {
      int candidate = history.getTimelineAt(lsn - 1);
      if (archive.hasSegment(candidate, segment)) {
        return new SegmentFile(candidate, segment);
      }
      lsn = history.truncateToTimeline(candidate).getStartLsn();
    }
    return null;
  }

  /** Two nodes that were promoted independently can archive different WAL under one timeline. */
  private boolean continuesLocalWal(WalBatch batch, long endLsn, long lastRecordLsn) {
    long recordLsn = store.layout().getRecordStartLsn(batch.startLsn());
    long previousLsn = RecordHeader.getPreviousLsn(batch.bytes(), batch.offset());
    if (recordLsn == store.layout().getRecordStartLsn(endLsn) && previousLsn == lastRecordLsn) {
      return true;
    }
    engine
        .log()
        .write(
            "record with incorrect prev-link %s at %s"
                .formatted(Lsn.format(previousLsn), Lsn.format(recordLsn)));
    return false;
  }

  /** Appends {@code batch} at {@code lsn}, split at each switch point, and returns the new end. */
  private long append(WalBatch batch, long lsn) {
    TimelineHistory history = timeline.getHistory();
    long endLsn = lsn;
    for (WalBatch rest = batch; rest.length() > 0; rest = rest.sliceFrom(endLsn, store.layout())) {
      int recordTimeline = history.getTimelineAt(endLsn);
      if (recordTimeline > store.history().timeline()) {
        store.force();
        store.switchTimeline(history.truncateToTimeline(recordTimeline));
      }
      WalBatch part = rest.sliceUntil(history.getEndLsn(recordTimeline), store.layout());
      store.append(
          new WalBatch(
              recordTimeline, endLsn, part.endLsn(), part.bytes(), part.offset(), part.length()));
      endLsn = part.endLsn();
    }
    return endLsn;
  }
}
