package walsim.check.clientlog;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import walsim.engine.runtime.Disk;
import walsim.wal.ByteReader;
import walsim.wal.Bytes;
import walsim.wal.InputException;
import walsim.wal.Lsn;

/**
 * Reads the valid entries of a growing client log in order. Not thread-safe, except for {@link
 * #hasReached}.
 */
public final class ClientLogReader {
  private static final int READ_AHEAD_BYTES = 256 << 10;
  private static final String NO_FILE = "";

  private final Disk disk;
  private final String dataDirectoryName;
  private final ClientLogSnapshot snapshot;
  private volatile String file;

  /** The bytes from {@link #position} on that were read ahead. */
  private ByteReader readAheadBuffer = new ByteReader(new byte[0]);

  private long position;

  /**
   * Opens the log after its compacted part.
   *
   * @param dataDirectoryName the prefix of file paths in error messages
   */
  public ClientLogReader(Disk disk, String dataDirectoryName) {
    this.disk = disk;
    this.dataDirectoryName = dataDirectoryName;
    this.snapshot = ClientLogSnapshot.read(disk, dataDirectoryName);
    this.file = snapshot.nextFile();
  }

  /** Returns the compacted state that precedes the first entry. */
  public ClientLogSnapshot snapshot() {
    return snapshot;
  }

  /** Whether a workload has written to the log, on this node or an upstream. Thread-safe. */
  public boolean hasEntries() {
    return snapshot.commitCount() > 0
        || ClientLogFiles.listFiles(disk).stream()
            .anyMatch(name -> disk.size(ClientLogFiles.getPath(name)) > 0);
  }

  /** Whether all files before {@code name} have been read. Thread-safe. */
  public boolean hasReached(String name) {
    return file.compareTo(name) >= 0;
  }

  /** Passes the unread entries whose LSN is at most {@code lsn} to {@code consumer}. */
  public void readUpTo(long lsn, Consumer<ClientLogEntry> consumer) {
    read(listExtent(NO_FILE), lsn, acceptAll(consumer));
  }

  /** A listing of the log's files. Reading stops at the start of file {@code stopAt}. */
  public record Extent(List<String> files, String stopAt) {}

  private Extent listExtent(String stopAt) {
    return new Extent(ClientLogFiles.listFilesFrom(disk, file), stopAt);
  }

  /** Returns the extent of the entries that exist now. A later writer invalidates none of them. */
  public Extent getCurrentExtent() {
    List<String> files = ClientLogFiles.listFilesFrom(disk, file);
    // The next writer reuses the empty file of a writer that crashed before its first entry.
    String last = files.isEmpty() ? NO_FILE : files.getLast();
    return new Extent(files, disk.size(ClientLogFiles.getPath(last)) == 0 ? last : NO_FILE);
  }

  public void read(Extent extent, Consumer<ClientLogEntry> consumer) {
    read(extent, Lsn.MAX, acceptAll(consumer));
  }

  private static Predicate<ClientLogEntry> acceptAll(Consumer<ClientLogEntry> consumer) {
    return entry -> {
      consumer.accept(entry);
      return true;
    };
  }

  /**
   * Passes the entries before file {@code name} to {@code consumer} until it returns false. Returns
   * whether it accepted all of them.
   */
  public boolean readBefore(String name, Predicate<ClientLogEntry> consumer) {
    read(listExtent(name), Lsn.MAX, consumer);
    return hasReached(name);
  }

  private void read(Extent extent, long lsn, Predicate<ClientLogEntry> consumer) {
    List<String> files = extent.files;
    for (String name : files) {
      if (!name.equals(file)) {
        file = name;
        position = 0;
        readAheadBuffer = new ByteReader(new byte[0]);
      }
      long validUpTo =
          files.stream()
              .filter(other -> ClientLogFiles.getWriterPrefix(other).compareTo(name) > 0)
              .mapToLong(ClientLogFiles::parseWriterLsn)
              .min()
              .orElse(Lsn.MAX);
      if (name.equals(extent.stopAt)
          || !readFile(
              entry -> entry.lsn() > validUpTo || (entry.lsn() <= lsn && consumer.test(entry)))) {
        return;
      }
      String next = files.get(Math.min(files.indexOf(name) + 1, files.size() - 1));
      if (lsn < validUpTo && !next.startsWith(ClientLogFiles.getWriterPrefix(name))) {
        return;
      }
    }
  }

  /** Whether the reader has reached a later writer than the one that was active at {@code lsn}. */
  public boolean isPastWriterAt(long lsn) {
    return !file.isEmpty() && lsn <= ClientLogFiles.parseWriterLsn(file);
  }

  /** Returns false if {@code consumer} rejected an entry. The next read starts with that entry. */
  private boolean readFile(Predicate<ClientLogEntry> consumer) {
    while (ensureBuffered(ClientLogEntry.HEADER_SIZE)) {
      int length = Bytes.getInt32(readAheadBuffer.array(), readAheadBuffer.position());
      if (length <= 0 || !ensureBuffered((long) ClientLogEntry.HEADER_SIZE + length)) {
        break;
      }
      int offset = readAheadBuffer.position() + ClientLogEntry.HEADER_SIZE;
      if (Bytes.computeCrc(readAheadBuffer.array(), offset, length)
          != Bytes.getInt32(readAheadBuffer.array(), offset - 4)) {
        throw new InputException(
            dataDirectoryName
                + "/"
                + ClientLogFiles.getPath(file)
                + " has a wrong CRC at byte "
                + position);
      }
      if (!consumer.test(
          ClientLogEntry.read(new ByteReader(readAheadBuffer.array(), offset, length)))) {
        return false;
      }
      readAheadBuffer.skip((long) ClientLogEntry.HEADER_SIZE + length);
      position += (long) ClientLogEntry.HEADER_SIZE + length;
    }
    return true;
  }

  private boolean ensureBuffered(long count) {
    if (readAheadBuffer.remaining() < count) {
      String path = ClientLogFiles.getPath(file);
      long available = disk.size(path) - position;
      if (available < count) {
        return false;
      }
      byte[] chunk = new byte[(int) Math.min(available, Math.max(count, READ_AHEAD_BYTES))];
      disk.read(path, position, chunk);
      readAheadBuffer = new ByteReader(chunk);
    }
    return true;
  }
}
