package walsim.wal.queue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import net.openhft.chronicle.queue.impl.single.SingleChronicleQueue;
import walsim.wal.DirectoryIdentity;
import walsim.wal.FileIo;
import walsim.wal.HistoryFiles;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.TimelineHistory;
import walsim.wal.WalLayout;
import walsim.wal.WalSource;

/** A WAL queue opened read-only. Another process may still append to it. */
public class ReadOnlyQueueWal implements ReadableWal {
  static final String POSITIONS = "positions";
  static final int POSITION_COUNT = 3;
  static final int SYSTEM_ID = 0;
  static final int FLUSHED = 1;
  static final int SENT = 2;

  final Path directory;
  final SharedLongs positions;
  final SingleChronicleQueue queue;
  private final DirectoryIdentity identity;

  ReadOnlyQueueWal(Path directory, SharedLongs positions, SingleChronicleQueue queue) {
    this.directory = directory;
    this.positions = positions;
    this.queue = queue;
    this.identity = new DirectoryIdentity(directory, POSITIONS);
  }

  public static ReadOnlyQueueWal open(Path directory) {
    SharedLongs positions =
        SharedLongs.openForReading(directory.resolve(POSITIONS), POSITION_COUNT)
            .orElseThrow(() ->
                new InputException(
                    directory
                        + " is not a walsim queue: its file "
                        + POSITIONS
                        + " is missing or truncated"));
    List<Path> files = QueueFiles.listFiles(directory);
    if (files.isEmpty()) {
      throw new InputException(
          directory + " contains no " + ChronicleQueueFactory.SUFFIX + " files");
    }
    for (Path file : files) {
      // Chronicle blocks on a missing header, and faults on a mapped page past the end of the file.
      // Only the newest file can be under construction, and the writer may remove older files.
      boolean hasHeader = QueueHeaderValidator.hasHeader(file);
      boolean underConstruction = file.equals(files.getLast()) && files.size() > 1;
      if ((hasHeader
              ? file.toFile().length() < ChronicleQueueFactory.FILE_LENGTH
              : !underConstruction)
          && Files.exists(file)) {
        throw new InputException(file + (hasHeader ? " is truncated" : " is empty"));
      }
    }
    QueueHeaderValidator.validateHeaders(directory);
    try {
      return new ReadOnlyQueueWal(
          directory,
          positions,
          ChronicleQueueFactory.createBuilder(directory, () -> 0).readOnly(true).build());
    } catch (RuntimeException | InternalError e) {
      throw createCorruptionError(directory, Lsn.NONE, e);
    }
  }

  static InputException createCorruptionError(Path directory, long lsn, Throwable cause) {
    return new InputException(
        directory
            + " has a damaged queue file"
            + (lsn == Lsn.NONE ? "" : " after " + Lsn.format(lsn))
            + " ("
            + cause.getClass().getSimpleName()
            + ")",
        cause);
  }

  public DirectoryIdentity getIdentity() {
    return identity;
  }

  /** The end LSN of the WAL that is known to be durable. */
  public long flushedLsn() {
    return positions.get(FLUSHED);
  }

  /** The LSN up to which standbys may read. */
  public long sentLsn() {
    return positions.get(SENT);
  }

  @Override
  public long estimateEndLsn() {
    return flushedLsn();
  }

  @Override
  public String name() {
    return directory.toString();
  }

  @Override
  public long systemId() {
    return positions.get(SYSTEM_ID);
  }

  @Override
  public WalLayout layout() {
    return WalLayout.DEFAULT;
  }

  @Override
  public TimelineHistory history() {
    Optional<TimelineHistory> latest =
        HistoryFiles.readLatestHistory(FileIo.listDirectory(directory));
    identity.requireUnchanged();
    return latest.orElse(TimelineHistory.FIRST);
  }

  @Override
  public WalSource read(long lsn) {
    return new QueueSource(this, lsn);
  }

  @Override
  public void close() {
    queue.close();
  }
}
