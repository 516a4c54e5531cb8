package walsim.engine.xact;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import walsim.engine.runtime.Disk;
import walsim.engine.runtime.LWLock;
import walsim.engine.runtime.NodeRuntime;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.MalformedWalException;
import walsim.wal.PostgresVersion;
import walsim.wal.record.PrepareRecord;

/**
 * The transactions that are prepared and not yet finished. One that outlives a checkpoint gets a
 * file in {@code pg_twophase}, since recovery will no longer read its record.
 */
public final class PreparedTransactions {
  public static final String DIRECTORY = "pg_twophase";

  /**
   * {@code endLsn} is the end of the PREPARE record, or {@link Lsn#NONE} once a state file exists.
   */
  private record Entry(PrepareRecord prepare, long endLsn) {}

  private final Disk disk;
  private final LWLock lwLock;
  private final Map<Integer, Entry> entries = new LinkedHashMap<>();

  public PreparedTransactions(NodeRuntime runtime, Disk disk) {
    this.disk = disk;
    this.lwLock = runtime.createLWLock("two-phase");
  }

  /**
   * Reads the state files, at the start of recovery.
   *
   * @param dataDirectoryName the prefix of file paths in error messages
   */
  public void restore(String dataDirectoryName, PostgresVersion version) {
    for (String name : disk.list(DIRECTORY)) {
      // A base backup can contain an empty file if the file was removed while it was being copied.
      byte[] contents =
          name.length() == 8 || name.length() == 16
              ? disk.readAll(DIRECTORY + "/" + name)
              : new byte[0];
      try {
        if (contents.length > 0) {
          add(PrepareRecord.ofFile(contents, version), Lsn.NONE);
        }
      } catch (MalformedWalException e) {
        throw new InputException(
            dataDirectoryName + "/" + DIRECTORY + "/" + name + " cannot be read: " + e.getMessage(),
            e);
      }
    }
  }

  public void add(PrepareRecord prepare, long endLsn) {
    try (var _ = lwLock.acquireExclusive()) {
      entries.putIfAbsent(prepare.xid(), new Entry(prepare, endLsn));
    }
  }

  public void remove(int xid) {
    try (var _ = lwLock.acquireExclusive()) {
      Entry entry = entries.remove(xid);
      if (entry != null && entry.endLsn == Lsn.NONE) {
        disk.delete(getFilePath(xid));
      }
    }
  }

  public boolean contains(int xid) {
    try (var _ = lwLock.acquireShared()) {
      return entries.containsKey(xid);
    }
  }

  public boolean hasFile(int xid) {
    try (var _ = lwLock.acquireShared()) {
      Entry entry = entries.get(xid);
      return entry != null && entry.endLsn == Lsn.NONE;
    }
  }

  /** Returns all prepared transactions, in the order in which they were added. */
  public List<PrepareRecord> list() {
    var all = new ArrayList<PrepareRecord>();
    try (var _ = lwLock.acquireShared()) {
      for (Entry entry : entries.values()) {
        all.add(entry.prepare);
      }
    }
    return all;
  }

  /** Writes a state file for each transaction whose record ends at or before {@code redoLsn}. */
  public void flush(long redoLsn) {
    try (var _ = lwLock.acquireExclusive()) {
      entries.replaceAll((xid, entry) -> {
        if (entry.endLsn == Lsn.NONE || entry.endLsn > redoLsn) {
          return entry;
        }
        disk.replace(getFilePath(xid), entry.prepare.toFile());
        return new Entry(entry.prepare, Lsn.NONE);
      });
    }
  }

  private static String getFilePath(int xid) {
    return DIRECTORY + "/" + HexFormat.of().withUpperCase().toHexDigits(xid);
  }
}
