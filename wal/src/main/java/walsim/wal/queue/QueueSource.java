package walsim.wal.queue;

import static java.util.Objects.requireNonNull;

import java.util.List;
import net.openhft.chronicle.queue.ExcerptTailer;
import net.openhft.chronicle.wire.DocumentContext;
import org.jspecify.annotations.Nullable;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.MalformedWalException;
import walsim.wal.TimelineHistory;
import walsim.wal.WalBatch;
import walsim.wal.WalSource;

/**
 * Reads a queue along its timeline history. Excerpts are ordered by timeline and then by LSN.
 *
 * <p>A corrupted excerpt is skipped, since a power failure can leave an unflushed one that the next
 * writer replaced. If the excerpt was needed, a gap or an early end follows, and that error reports
 * the CRC failure.
 */
final class QueueSource implements WalSource {
  private final ReadOnlyQueueWal wal;
  private final ExcerptTailer tailer;
  private final long systemId;
  private final long fromLsn;
  private TimelineHistory history;
  private byte[] excerpt = new byte[64 << 10];
  private boolean skippedCorruptExcerpt;
  private int firstCycle;
  private long firstFileLsn = Lsn.NONE;

  /**
   * The end LSN of the last batch that was read on the followed history, even if before {@code
   * fromLsn}.
   */
  private long position = Lsn.NONE;

  QueueSource(ReadOnlyQueueWal wal, long fromLsn) {
    this.wal = wal;
    this.systemId = wal.systemId();
    this.fromLsn = fromLsn;
    this.history = wal.history();
    try {
      tailer = wal.queue.createTailer();
      tailer.singleThreadedCheckDisabled(true);
      seek();
    } catch (InputException e) {
      throw e;
    } catch (RuntimeException | InternalError e) {
      throw ReadOnlyQueueWal.createCorruptionError(wal.directory, position, e);
    }
  }

  /** Moves to the last file that begins at or before {@code fromLsn}, or else to the first file. */
  private void seek() {
    int timeline = history.getTimelineAt(fromLsn);
    List<Integer> cycles = QueueFiles.listCycles(wal.directory);
    for (int i = cycles.size() - 1; i > 0 && fromLsn != Lsn.NONE; i--) {
      ExcerptHeader first = tailer.moveToCycle(cycles.get(i)) ? readNextHeader() : null;
      if (first != null
          && first.timeline() <= timeline
          && first.startLsn() <= fromLsn
          && isOnHistory(first)) {
        tailer.moveToCycle(cycles.get(i));
        firstCycle = cycles.get(i);
        firstFileLsn = first.startLsn();
        return;
      }
    }
    // Chronicle's stored first cycle is stale if a writer crashed while it removed files.
    if (cycles.stream().noneMatch(tailer::moveToCycle)) {
      tailer.toStart();
    }
    skippedCorruptExcerpt = false;
  }

  /** The oldest cycle that this source reads. */
  int firstCycle() {
    return firstCycle;
  }

  /** The start LSN of the file of {@link #firstCycle}; {@link Lsn#NONE} for the oldest file. */
  long firstFileLsn() {
    return firstFileLsn;
  }

  @Override
  public @Nullable WalBatch poll() {
    long flushed = wal.flushedLsn();
    WalBatch batch = readNextBatch();
    if (batch == null && position < flushed) {
      wal.queue.refreshDirectoryListing();
      batch = readNextBatch();
      if (batch == null && position < Math.min(flushed, wal.flushedLsn())) {
        throw createInputError("ends early", "but was flushed up to " + Lsn.format(flushed));
      }
    }
    return batch;
  }

  private @Nullable WalBatch readNextBatch() {
    for (ExcerptHeader next = readNextHeader(); next != null; next = readNextHeader()) {
      if (next.timeline() > history.timeline()) {
        history = wal.history();
      }
      if (!isOnHistory(next)) {
        continue;
      }
      requireContiguous(next);
      var batch =
          new WalBatch(
              next.timeline(),
              next.startLsn(),
              next.endLsn(),
              excerpt,
              ExcerptHeader.SIZE,
              next.length());
      if (!batch.hasConsistentLengths(wal.layout())) {
        throw new InputException(
            wal.name()
                + " has a batch at "
                + Lsn.format(next.startLsn())
                + " whose record lengths do not match its size");
      }
      // A recovery target can end a timeline within a batch.
      batch = batch.sliceUntil(history.getEndLsn(next.timeline()), wal.layout());
      position = batch.endLsn();
      skippedCorruptExcerpt = false;
      if (position > fromLsn) {
        batch = batch.sliceFrom(fromLsn, wal.layout());
        if (batch.length() > 0) {
          return batch;
        }
      }
    }
    return null;
  }

  private boolean isOnHistory(ExcerptHeader header) {
    if (header.timeline() > history.timeline()) {
      throw new InputException(
          String.format("%s lacks %08X.history", wal.name(), header.timeline()));
    }
    return header.startLsn() < history.getEndLsn(header.timeline());
  }

  private void requireContiguous(ExcerptHeader next) {
    if (position == Lsn.NONE) {
      if (fromLsn == Lsn.NONE
          ? skippedCorruptExcerpt
          : wal.layout().getRecordStartLsn(fromLsn)
              < wal.layout().getRecordStartLsn(next.startLsn())) {
        position = fromLsn;
        throw createInputError("lacks WAL", "and begins at " + Lsn.format(next.startLsn()));
      }
    } else if (next.startLsn() > position) {
      throw createInputError("has a gap", "and continues at " + Lsn.format(next.startLsn()));
    } else if (next.startLsn() < position) {
      throw new InputException(
          wal.name()
              + " moves backward to "
              + Lsn.format(next.startLsn())
              + " on timeline "
              + next.timeline()
              + ", but was already read up to "
              + Lsn.format(position));
    }
  }

  private InputException createInputError(String problem, String detail) {
    return new InputException(
        wal.name()
            + " "
            + (skippedCorruptExcerpt ? "has a batch with a wrong CRC" : problem)
            + (position == Lsn.NONE ? " at its start" : " at " + Lsn.format(position))
            + ", "
            + detail);
  }

  private @Nullable ExcerptHeader readNextHeader() {
    for (int length = readExcerpt(); length >= 0; length = readExcerpt()) {
      ExcerptHeader header = ExcerptHeader.parseHeader(excerpt, length);
      if (header == null) {
        skippedCorruptExcerpt = true;
      } else if (header.version() != ExcerptHeader.VERSION) {
        throw new InputException(
            wal.name()
                + " has format version "
                + header.version()
                + ", and this walsim reads version "
                + ExcerptHeader.VERSION);
      } else if (header.systemId() != systemId) {
        throw new InputException(
            wal.name()
                + " holds WAL of system "
                + Long.toUnsignedString(header.systemId())
                + " at "
                + Lsn.format(header.startLsn())
                + ", but belongs to system "
                + Long.toUnsignedString(systemId));
      } else {
        return header;
      }
    }
    return null;
  }

  /** Copies the next excerpt and returns its length, or -1 if there is none. */
  private int readExcerpt() {
    try {
      // Read metadata too: Chronicle would skip index pages by their lengths without validating
      // them.
      while (true) {
        try (DocumentContext document = tailer.readingDocument(true)) {
          if (!document.isPresent()) {
            return -1;
          }
          var bytes = requireNonNull(document.wire()).bytes();
          if (bytes.readRemaining() > ExcerptHeader.MAX_EXCERPT_SIZE
              || bytes.readLimit() > ChronicleQueueFactory.FILE_LENGTH - Long.BYTES) {
            // A read past the end of a mapped file can crash the JVM.
            throw new MalformedWalException("an excerpt is too long");
          }
          if (document.isData()) {
            int length = (int) bytes.readRemaining();
            if (length > excerpt.length) {
              excerpt = new byte[Math.max(length, excerpt.length * 2)];
            }
            return Math.max(0, bytes.read(excerpt, 0, length));
          }
        }
      }
    } catch (RuntimeException | InternalError e) {
      throw ReadOnlyQueueWal.createCorruptionError(wal.directory, position, e);
    }
  }

  @Override
  public void close() {
    tailer.close();
  }
}
