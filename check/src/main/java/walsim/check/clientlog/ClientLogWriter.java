package walsim.check.clientlog;

import java.util.List;
import java.util.function.LongSupplier;
import walsim.engine.Durability;
import walsim.engine.runtime.Disk;
import walsim.engine.runtime.LWLock;
import walsim.engine.runtime.NodeRuntime;
import walsim.wal.ByteWriter;
import walsim.wal.WriteFailureGuard;

/**
 * Appends to the newest file of the client log. Thread-safe. Intents are buffered until the next
 * outcome or the next call of {@link #flush}. Lock order: {@link #writeLock}, then {@link
 * #bufferLock}.
 */
public final class ClientLogWriter {
  /** The size in bytes at which a new file is started. Compaction deletes only whole files. */
  private static final long FILE_SIZE = 8 << 20;

  private final Disk disk;
  private final LongSupplier insertedLsn;

  private final LWLock bufferLock;
  private final ByteWriter buffer = new ByteWriter();

  private final LWLock writeLock;
  private final WriteFailureGuard failureGuard = new WriteFailureGuard();
  private String file;
  private long size;

  public ClientLogWriter(NodeRuntime runtime, Disk disk, String file, LongSupplier insertedLsn) {
    this.disk = disk;
    this.file = file;
    this.insertedLsn = insertedLsn;
    this.bufferLock = runtime.createLWLock("ledger-add");
    this.writeLock = runtime.createLWLock("ledger-write");
  }

  /**
   * Creates the file of a primary that starts to write WAL at {@code lsn}, and returns its name.
   */
  public static String createFirstFile(Disk disk, int timeline, long lsn) {
    String name = ClientLogFiles.formatFirstName(timeline, lsn);
    ClientLogFiles.listFiles(disk).stream()
        .filter(other -> other.compareTo(name) > 0)
        .forEach(other -> disk.delete(ClientLogFiles.getPath(other)));
    disk.resize(ClientLogFiles.getPath(name), 0);
    disk.force();
    return name;
  }

  public void logIntent(int xid, List<RangeWrite> writes) {
    appendEntry(ClientLogEntry.Kind.INTENT, xid, Durability.NONE, writes, List.of());
  }

  public void logOutcome(
      ClientLogEntry.Kind kind, int xid, Durability durability, List<String> standbyNames) {
    appendEntry(kind, xid, durability, List.of(), standbyNames);
    flush();
  }

  private void appendEntry(
      ClientLogEntry.Kind kind,
      int xid,
      Durability durability,
      List<RangeWrite> writes,
      List<String> standbyNames) {
    try (var _ = bufferLock.acquireExclusive()) {
      new ClientLogEntry(kind, xid, insertedLsn.getAsLong(), durability, writes, standbyNames)
          .writeFramed(buffer);
    }
  }

  /** Writes all buffered entries to the file. */
  public void flush() {
    try (var _ = writeLock.acquireExclusive()) {
      failureGuard.runWrite(this::writeBuffer);
    }
  }

  private void writeBuffer() {
    byte[] entries;
    try (var _ = bufferLock.acquireExclusive()) {
      entries = buffer.toArray();
      buffer.clear();
    }
    if (entries.length > 0) {
      if (size >= FILE_SIZE) {
        file = ClientLogFiles.formatContinuationName(file, insertedLsn.getAsLong());
        size = 0;
      }
      disk.write(ClientLogFiles.getPath(file), size, entries);
      size += entries.length;
    }
  }
}
