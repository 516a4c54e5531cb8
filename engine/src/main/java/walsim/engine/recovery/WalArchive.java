package walsim.engine.recovery;

import org.jspecify.annotations.Nullable;
import walsim.wal.InputException;
import walsim.wal.ReadableWal;
import walsim.wal.TimelineHistory;
import walsim.wal.WalSource;

/**
 * A store of complete WAL segments and timeline histories, which several nodes can share. It takes
 * the place of archive_command and restore_command. Thread-safe.
 *
 * <p>A file appears atomically and never changes. Storing it again succeeds if the contents are
 * equal. A failure is an {@link InputException} or an {@link java.io.UncheckedIOException}.
 */
public interface WalArchive {
  /** Opens the archives that a node's settings name. */
  interface Locator {
    WalArchive openArchive(String name);
  }

  void storeHistory(TimelineHistory history);

  /** Stores {@code segment} of {@code wal}, which must end on {@code timeline}. */
  void storeSegment(ReadableWal wal, int timeline, long segment);

  /** Returns null if the archive has no history file of {@code timeline}. */
  @Nullable TimelineHistory readHistory(int timeline);

  boolean hasSegment(int timeline, long segment);

  /**
   * Reads the records from {@code fromLsn} up to the end of the stored {@code segment} of the last
   * timeline in {@code history}. The timeline of a batch may be that of its last record only.
   *
   * @param fromLsn the end of a record in that segment or in the one before it
   */
  WalSource readSegment(TimelineHistory history, long segment, long fromLsn);

  /** Called before the records that {@link #readSegment} returns are appended to the local WAL. */
  void onSegmentAccepted(int timeline, long segment);

  /** Throws if a promotion at a recovery target has discarded a standby's complete segment. */
  static void requireTimeline(ReadableWal wal, int timeline, long segment) {
    if (wal.history().getTimelineAt(wal.layout().getSegmentStartLsn(segment + 1) - 1) != timeline) {
      throw new InputException(wal.name() + " has left timeline " + timeline);
    }
  }

  static InputException createConflictError(String fileName) {
    return new InputException(fileName + " already exists in the archive, with other contents");
  }
}
