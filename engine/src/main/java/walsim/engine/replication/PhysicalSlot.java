package walsim.engine.replication;

import org.jspecify.annotations.Nullable;
import walsim.wal.ByteReader;
import walsim.wal.ByteWriter;
import walsim.wal.Lsn;
import walsim.wal.Xids;

/**
 * A physical replication slot. It has its standby's latest flushed LSN as {@code restartLsn}, and
 * its latest feedback, also while the standby is disconnected.
 */
public record PhysicalSlot(
    String name,
    long restartLsn,
    int xmin,
    int catalogXmin,
    @Nullable InvalidationCause invalidation)
    implements ReplicationSlot {
  /** Begins the file, where that of a logical slot has its restart LSN. */
  static final long FILE_MARKER = -1;

  /** Reads the fields that follow {@link #FILE_MARKER}. */
  static PhysicalSlot read(String name, ByteReader in) {
    return new PhysicalSlot(
        name, in.readInt64(), in.readInt32(), in.readInt32(), InvalidationCause.read(in));
  }

  @Override
  public ByteWriter serialize() {
    var out = new ByteWriter().writeInt64(FILE_MARKER).writeInt64(restartLsn);
    return InvalidationCause.write(invalidation, out.writeInt32(xmin).writeInt32(catalogXmin));
  }

  @Override
  public PhysicalSlot withInvalidation(InvalidationCause cause) {
    return new PhysicalSlot(name, restartLsn, xmin, catalogXmin, cause);
  }

  public PhysicalSlot withRestartLsn(long lsn) {
    return new PhysicalSlot(name, lsn, xmin, catalogXmin, invalidation);
  }

  /** Applies a reply (PhysicalConfirmReceivedLocation, PhysicalReplicationSlotNewXmin). */
  PhysicalSlot withReply(StandbyReply reply) {
    StandbyReply.Feedback feedback = reply.feedback();
    return new PhysicalSlot(
        name,
        reply.flushedLsn() == Lsn.NONE ? restartLsn : reply.flushedLsn(),
        feedback == null ? xmin : advanceXmin(xmin, feedback.xmin()),
        feedback == null ? catalogXmin : advanceXmin(catalogXmin, feedback.catalogXmin()),
        invalidation);
  }

  /** Feedback can clear an xmin, but not move it back. */
  private static int advanceXmin(int current, int reported) {
    return reported == Xids.NONE ? Xids.NONE : Xids.getNewer(current, reported);
  }
}
