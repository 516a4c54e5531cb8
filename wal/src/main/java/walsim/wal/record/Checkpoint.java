package walsim.wal.record;

import java.time.Instant;
import walsim.wal.ByteReader;
import walsim.wal.ByteWriter;
import walsim.wal.Bytes;
import walsim.wal.CheckpointLayout;
import walsim.wal.PostgresVersion;
import walsim.wal.RecordBuilder;
import walsim.wal.RecordType;
import walsim.wal.WalRecord;

/**
 * The CheckPoint struct of a checkpoint record or a control file. The multixact and commit
 * timestamp fields are written with the values of a new cluster, and are not read.
 *
 * @param nextXid a full xid
 * @param oldestActiveXid the oldest running xid, or {@link walsim.wal.Xids#NONE} in a shutdown
 *     checkpoint
 */
public record Checkpoint(
    long redoLsn,
    int timeline,
    int previousTimeline,
    long nextXid,
    int nextOid,
    int oldestXid,
    long epochSecond,
    int oldestActiveXid) {
  private static final int TEMPLATE_DATABASE = 1;
  private static final int FIRST_MULTIXACT = 1;
  private static final int TIMELINE_OFFSET = 8;
  private static final int PREVIOUS_TIMELINE_OFFSET = 12;
  private static final int TIME_TO_OLDEST_ACTIVE_XID = 16;

  /** Keeps the time of a corrupted checkpoint within the range of a timestamp. */
  private static final long MAX_EPOCH_SECOND = 1L << 40;

  public static Checkpoint of(WalRecord record) {
    return read(record.main(), record.version());
  }

  public static Checkpoint read(ByteReader in, PostgresVersion version) {
    CheckpointLayout layout = version.checkpointLayout();
    int start = in.consumeBytes(layout.size());
    byte[] bytes = in.array();
    return new Checkpoint(
        Bytes.getInt64(bytes, start),
        Bytes.getInt32(bytes, start + TIMELINE_OFFSET),
        Bytes.getInt32(bytes, start + PREVIOUS_TIMELINE_OFFSET),
        Bytes.getInt64(bytes, start + layout.nextXidOffset()),
        Bytes.getInt32(bytes, start + layout.nextXidOffset() + Long.BYTES),
        Bytes.getInt32(bytes, start + layout.oldestXidOffset()),
        Bytes.getInt64(bytes, start + layout.timeOffset()),
        Bytes.getInt32(bytes, start + layout.timeOffset() + TIME_TO_OLDEST_ACTIVE_XID));
  }

  /** The start of the second in which it began, in microseconds since 2000. */
  public long getTimestamp() {
    return XlogRecords.toTimestamp(
        Instant.ofEpochSecond(Math.clamp(epochSecond, 0, MAX_EPOCH_SECOND)));
  }

  public ByteWriter write(ByteWriter out) {
    out.writeInt64(redoLsn)
        .writeInt32(timeline)
        .writeInt32(previousTimeline)
        .writeBoolean(true)
        .writeZeros(7);
    out.writeInt64(nextXid).writeInt32(nextOid).writeInt32(FIRST_MULTIXACT).writeInt32(0);
    out.writeInt32(oldestXid)
        .writeInt32(TEMPLATE_DATABASE)
        .writeInt32(FIRST_MULTIXACT)
        .writeInt32(TEMPLATE_DATABASE)
        .writeZeros(4);
    return out.writeInt64(epochSecond).writeZeros(8).writeInt32(oldestActiveXid).writeZeros(4);
  }

  public RecordBuilder toRecord(boolean shutdown) {
    return new RecordBuilder(
        shutdown ? RecordType.CHECKPOINT_SHUTDOWN : RecordType.CHECKPOINT_ONLINE,
        write(new ByteWriter()));
  }
}
