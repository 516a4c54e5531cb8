package walsim.engine.xact;

import java.util.Map;
import java.util.TreeMap;
import walsim.engine.runtime.ChecksummedFile;
import walsim.engine.runtime.Disk;
import walsim.engine.runtime.LWLock;
import walsim.engine.runtime.NodeRuntime;
import walsim.wal.ByteReader;
import walsim.wal.ByteWriter;
import walsim.wal.Lsn;
import walsim.wal.record.ReplicationOrigin;

/**
 * The publisher LSN up to which each subscription has applied changes. The progress is part of the
 * commit record, so it is atomic with the rows in a crash. A checkpoint saves it to a file.
 */
public final class ReplicationOrigins {
  public static final String PATH = "pg_logical/origins";

  private final Disk disk;
  private final LWLock lwLock;
  private final Map<Integer, Long> progress = new TreeMap<>();
  private boolean dirty;

  public ReplicationOrigins(NodeRuntime runtime, Disk disk) {
    this.disk = disk;
    this.lwLock = runtime.createLWLock("origins");
  }

  /**
   * Reads the file, at the start of recovery.
   *
   * @param dataDirectoryName the prefix of the file's path in error messages
   */
  public void restore(String dataDirectoryName) {
    if (disk.size(PATH) >= 0) {
      ByteReader in = ChecksummedFile.read(disk, PATH, dataDirectoryName);
      while (in.remaining() > 0) {
        progress.put(in.readUint16(), in.readInt64());
      }
    }
  }

  /**
   * Advances an origin's progress monotonically: a PREPARE that is sent with its commit has an
   * older LSN than the transactions that were applied before it.
   */
  public void advanceProgress(ReplicationOrigin origin) {
    if (origin.id() != ReplicationOrigin.NONE.id()) {
      try (var _ = lwLock.acquireExclusive()) {
        progress.merge(origin.id(), origin.lsn(), Math::max);
        dirty = true;
      }
    }
  }

  public void setProgress(ReplicationOrigin.SetRecord setRecord) {
    try (var _ = lwLock.acquireExclusive()) {
      progress.merge(
          setRecord.id(),
          setRecord.lsn(),
          (old, next) -> setRecord.force() ? next : Math.max(old, next));
      dirty = true;
    }
  }

  public long getProgress(int id) {
    try (var _ = lwLock.acquireShared()) {
      return progress.getOrDefault(id, Lsn.NONE);
    }
  }

  /** Writes the file, after {@code walBarrier} has made the commits that it covers durable. */
  public void flush(Runnable walBarrier) {
    var out = new ByteWriter();
    try (var _ = lwLock.acquireExclusive()) {
      if (!dirty) {
        return;
      }
      progress.forEach((id, lsn) -> out.writeUint16(id).writeInt64(lsn));
      dirty = false;
    }
    walBarrier.run();
    ChecksummedFile.write(disk, PATH, out);
  }
}
