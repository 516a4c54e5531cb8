package walsim.engine;

import static java.nio.charset.StandardCharsets.US_ASCII;

import walsim.engine.runtime.ChecksummedFile;
import walsim.engine.runtime.Disk;
import walsim.engine.settings.RequiredParameters;
import walsim.wal.ByteReader;
import walsim.wal.ByteWriter;
import walsim.wal.Bytes;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.PostgresVersion;
import walsim.wal.record.Checkpoint;

/**
 * A node's identity, and where its recovery starts.
 *
 * @param timeline the timeline that the node writes on, or {@link #STANDBY}
 * @param minRecoveryLsn how far a standby must replay before its files are consistent. From a
 *     promotion until the next checkpoint, it is the start of the new timeline.
 * @param requiredParameters the required parameters of the primary that wrote the WAL so far
 */
public record ControlFile(
    long systemId,
    int timeline,
    long checkpointLsn,
    Checkpoint checkpoint,
    long minRecoveryLsn,
    RequiredParameters requiredParameters) {
  public static final String PATH = "walsim.control";

  /** The value of {@code timeline} on a node that follows another node. */
  public static final int STANDBY = 0;

  private static final long MAGIC = Bytes.getInt64("walsim\0\0".getBytes(US_ASCII), 0);
  private static final int VERSION = 3;

  /**
   * Versions 1 and 2 have the same layout. Their directories need no conversion: each table is a
   * key-value table, and version 1 has no slots, publications or subscriptions.
   */
  private static final int OLDEST_VERSION = 1;

  private static final int PREFIX_SIZE = 12;

  /**
   * Reads and validates the control file.
   *
   * @param dataDirectoryName the prefix of the file's path in error messages
   */
  public static ControlFile read(Disk disk, String dataDirectoryName) {
    byte[] bytes = disk.readAll(PATH);
    String file = dataDirectoryName + "/" + PATH;
    var in = new ByteReader(bytes);
    if (bytes.length < PREFIX_SIZE || in.readInt64() != MAGIC) {
      throw new InputException(file + " is not a walsim control file");
    }
    int version = in.readInt32();
    if (version < OLDEST_VERSION || version > VERSION) {
      throw new InputException(
          file
              + " has format version "
              + version
              + ", and this walsim reads versions "
              + OLDEST_VERSION
              + " to "
              + VERSION);
    }
    in = ChecksummedFile.verifyChecksum(bytes, file).skip(PREFIX_SIZE);
    var control =
        new ControlFile(
            in.readInt64(),
            in.readInt32(),
            in.readInt64(),
            Checkpoint.read(in, PostgresVersion.NATIVE),
            in.readInt64(),
            new RequiredParameters(in.readInt32(), in.readInt32(), in.readInt32()));
    // Before version 3, a promotion did not record the start of its timeline.
    return version < 3 && !control.isStandby() ? control.withMinRecoveryLsn(Lsn.NONE) : control;
  }

  public boolean isStandby() {
    return timeline == STANDBY;
  }

  public ControlFile withTimeline(int next) {
    return new ControlFile(
        systemId, next, checkpointLsn, checkpoint, minRecoveryLsn, requiredParameters);
  }

  public ControlFile withCheckpoint(long lsn, Checkpoint next) {
    return new ControlFile(systemId, timeline, lsn, next, minRecoveryLsn, requiredParameters);
  }

  public ControlFile withMinRecoveryLsn(long lsn) {
    return new ControlFile(systemId, timeline, checkpointLsn, checkpoint, lsn, requiredParameters);
  }

  public ControlFile withRequiredParameters(RequiredParameters next) {
    return new ControlFile(systemId, timeline, checkpointLsn, checkpoint, minRecoveryLsn, next);
  }

  public void write(Disk disk) {
    var out =
        new ByteWriter()
            .writeInt64(MAGIC)
            .writeInt32(VERSION)
            .writeInt64(systemId)
            .writeInt32(timeline)
            .writeInt64(checkpointLsn);
    checkpoint.write(out).writeInt64(minRecoveryLsn);
    out.writeInt32(requiredParameters.connections())
        .writeInt32(requiredParameters.preparedTransactions())
        .writeInt32(requiredParameters.locksPerTransaction());
    ChecksummedFile.write(disk, PATH, out);
  }

  /** Whether recovery begins at a shutdown checkpoint, after which a standby holds no locks. */
  public boolean startsAtShutdown() {
    return checkpoint.redoLsn() == checkpointLsn;
  }
}
