package walsim.wal;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Stored WAL of one database system, which can be read repeatedly from any LSN. */
public interface ReadableWal extends AutoCloseable {
  /** The path or name of this WAL, for messages. */
  String name();

  default PostgresVersion version() {
    return PostgresVersion.NATIVE;
  }

  /** A current upper bound on the end LSN, for progress display; {@link Lsn#NONE} if unknown. */
  default long estimateEndLsn() {
    return Lsn.NONE;
  }

  long systemId();

  WalLayout layout();

  /** The history of the timeline that reads follow. */
  TimelineHistory history();

  /** The timeline that reads follow. A simulated WAL answers without a scheduling point. */
  default int getTimeline() {
    return history().timeline();
  }

  /**
   * Lists the start of each timeline that is stored or named in a history file, followed or not.
   */
  default List<TimelineFork> listForks() {
    return history().listForks();
  }

  /** Lists the files in the WAL directory that reads ignore. */
  default List<Path> listIgnoredFiles() {
    return List.of();
  }

  /**
   * Opens the WAL that continues on the ancestor {@code timeline} past its end in {@link #history};
   * empty if no file of that timeline reaches the fork.
   */
  default Optional<ReadableWal> openAncestor(int timeline) {
    return Optional.empty();
  }

  /**
   * Returns the start of the first missing segment, from that of {@code lsn} on, that has a later
   * segment; {@link Lsn#MAX} if there is none. It reads no file.
   */
  default long findGapLsn(long lsn) {
    return Lsn.MAX;
  }

  /**
   * Throws {@link InputException} if the file that contains {@code lsn} is corrupted. For readers
   * that stop before the end of that file.
   */
  default void requireIntactFileAt(long lsn) {}

  /**
   * Reads from the first record that starts at or after {@code lsn}. {@link Lsn#NONE} selects the
   * oldest record.
   */
  WalSource read(long lsn);

  /**
   * Reads as {@link #read} does, for a command's main pass. If the WAL was opened to be followed,
   * the source waits at the end for more, until a stop is requested.
   *
   * @param onIdle runs before each wait, so that the consumer can flush its output
   */
  default WalSource follow(long lsn, Runnable onIdle) {
    return read(lsn);
  }

  @Override
  void close();

  /** Reads the start LSN of the first batch; {@link Lsn#NONE} if the WAL is empty. */
  default long readStartLsn() {
    try (WalSource source = read(Lsn.NONE)) {
      WalBatch first = source.poll();
      return first == null ? Lsn.NONE : first.startLsn();
    }
  }

  /** Whether the record at {@code lsn} precedes the oldest one that is stored. */
  default boolean startsAfter(long lsn) {
    return layout().getRecordStartLsn(lsn) < layout().getRecordStartLsn(readStartLsn());
  }

  /**
   * Applies {@code reader} to the first record at or after {@code lsn}; empty if there is no such
   * record or if {@code reader} returns null.
   */
  default <T> Optional<T> readFirstRecord(long lsn, Function<WalRecord, @Nullable T> reader) {
    var found = new ArrayList<@Nullable T>(1);
    scan(
        lsn,
        record -> {
          found.add(reader.apply(record));
          return false;
        });
    return found.isEmpty() ? Optional.empty() : Optional.ofNullable(found.get(0));
  }

  /** Validates all WAL from {@code lsn} onward, and returns the end LSN. */
  default long verify(long lsn) {
    long end = lsn;
    try (WalSource source = read(lsn)) {
      for (WalBatch batch = source.poll(); batch != null; batch = source.poll()) {
        end = batch.endLsn();
      }
    }
    return end;
  }

  /** Passes each record from {@code lsn} onward to {@code visitor}, until it returns false. */
  default WalEnd scan(long lsn, Predicate<WalRecord> visitor) {
    return scan(read(lsn), lsn, visitor);
  }

  /** Runs {@link #scan} on the source that {@link #follow} returns. */
  default WalEnd scanAndFollow(long lsn, Predicate<WalRecord> visitor, Runnable onIdle) {
    return scan(follow(lsn, onIdle), lsn, visitor);
  }

  private WalEnd scan(WalSource source, long lsn, Predicate<WalRecord> visitor) {
    long endLsn = lsn;
    var cursor = new RecordCursor(this);
    try (source) {
      for (WalBatch batch = source.poll(); batch != null; batch = source.poll()) {
        cursor.open(batch);
        for (WalRecord record = cursor.next(); record != null; record = cursor.next()) {
          try {
            if (!visitor.test(record)) {
              return WalEnd.atTarget(record.endLsn());
            }
          } catch (RuntimeException e) {
            throw cursor.translateFailure("read", e);
          }
        }
        endLsn = batch.endLsn();
      }
      return source.describeEnd(endLsn);
    }
  }
}
