package walsim.wal.record;

import java.util.List;
import walsim.wal.ByteReader;
import walsim.wal.ByteWriter;
import walsim.wal.RecordBuilder;
import walsim.wal.RecordType;
import walsim.wal.RelFileLocator;
import walsim.wal.WalRecord;
import walsim.wal.Xids;

/**
 * A commit or abort, of a running or of a prepared transaction.
 *
 * @param droppedFiles the relations whose files this commit or abort deletes
 * @param heldExclusiveLocks whether a standby must look for recovery locks to release
 */
public record TransactionEndRecord(
    boolean commit,
    boolean prepared,
    int xid,
    long time,
    int[] subxids,
    List<RelFileLocator> droppedFiles,
    List<Invalidation> invalidations,
    boolean heldExclusiveLocks,
    ReplicationOrigin origin,
    TransactionEndDetails details) {
  private static final int[] NONE = {};
  private static final int HAS_DATABASE = 1;
  private static final int HAS_SUBXIDS = 1 << 1;
  private static final int HAS_FILES = 1 << 2;
  private static final int HAS_INVALIDATIONS = 1 << 3;
  private static final int HAS_PREPARED_XID = 1 << 4;
  private static final int HAS_ORIGIN = 1 << 5;
  private static final int HELD_EXCLUSIVE_LOCKS = 1 << 6;
  private static final int HAS_GID = 1 << 7;
  private static final int HAS_STATISTICS = 1 << 8;
  private static final int APPLY_FEEDBACK = 1 << 29;
  private static final int INIT_FILE = 1 << 30;
  private static final int FORCE_SYNC = 1 << 31;

  public TransactionEndRecord(
      boolean commit,
      boolean prepared,
      int xid,
      long time,
      int[] subxids,
      List<RelFileLocator> droppedFiles,
      List<Invalidation> invalidations,
      boolean heldExclusiveLocks) {
    this(
        commit,
        prepared,
        xid,
        time,
        subxids,
        droppedFiles,
        invalidations,
        heldExclusiveLocks,
        ReplicationOrigin.NONE,
        TransactionEndDetails.NONE);
  }

  public TransactionEndRecord withOrigin(ReplicationOrigin remote) {
    return new TransactionEndRecord(
        commit,
        prepared,
        xid,
        time,
        subxids,
        droppedFiles,
        invalidations,
        heldExclusiveLocks,
        remote,
        details);
  }

  public static boolean isCommitOrAbort(WalRecord record) {
    return switch (record.type()) {
      case COMMIT, ABORT, COMMIT_PREPARED, ABORT_PREPARED -> true;
      default -> false;
    };
  }

  public static long readTimestamp(WalRecord record) {
    return record.main().readInt64();
  }

  public static TransactionEndRecord of(WalRecord record) {
    RecordType type = record.type();
    ByteReader in = record.main();
    long time = in.readInt64();
    int xinfo = record.hasInfoFlag() ? in.readInt32() : 0;
    int database = (xinfo & HAS_DATABASE) != 0 ? in.readInt32() : 0;
    int tablespace = (xinfo & HAS_DATABASE) != 0 ? in.readInt32() : 0;
    int[] subxids = (xinfo & HAS_SUBXIDS) != 0 ? in.readInt32Array(in.readInt32()) : NONE;
    List<RelFileLocator> files =
        (xinfo & HAS_FILES) != 0 ? in.readList(in.readInt32(), RelFileLocator::read) : List.of();
    int[] statistics =
        (xinfo & HAS_STATISTICS) != 0
            ? TransactionEndDetails.readStatistics(in, in.readInt32(), record.version())
            : NONE;
    List<Invalidation> invalidations =
        (xinfo & HAS_INVALIDATIONS) != 0
            ? in.readList(in.readInt32(), Invalidation::read)
            : List.of();
    boolean prepared = (xinfo & HAS_PREPARED_XID) != 0;
    return new TransactionEndRecord(
        type == RecordType.COMMIT || type == RecordType.COMMIT_PREPARED,
        prepared,
        prepared ? in.readInt32() : record.xid(),
        time,
        subxids,
        files,
        invalidations,
        (xinfo & HELD_EXCLUSIVE_LOCKS) != 0,
        (xinfo & HAS_ORIGIN) != 0 ? readOrigin(record, in, xinfo) : ReplicationOrigin.NONE,
        (xinfo & (HAS_STATISTICS | APPLY_FEEDBACK | INIT_FILE | FORCE_SYNC)) == 0
            ? TransactionEndDetails.NONE
            : new TransactionEndDetails(
                statistics,
                NONE,
                (xinfo & INIT_FILE) != 0,
                database,
                tablespace,
                (xinfo & APPLY_FEEDBACK) != 0,
                (xinfo & FORCE_SYNC) != 0));
  }

  private static ReplicationOrigin readOrigin(WalRecord record, ByteReader in, int xinfo) {
    if ((xinfo & HAS_GID) != 0) {
      in.readString();
    }
    return new ReplicationOrigin(record.origin(), in.readInt64(), in.readInt64());
  }

  public RecordBuilder toRecord() {
    int xinfo =
        (subxids.length > 0 ? HAS_SUBXIDS : 0)
            | (droppedFiles.isEmpty() ? 0 : HAS_FILES)
            | (invalidations.isEmpty() ? 0 : HAS_DATABASE | HAS_INVALIDATIONS)
            | (prepared ? HAS_PREPARED_XID : 0)
            | (origin.id() != 0 ? HAS_ORIGIN : 0)
            | (heldExclusiveLocks ? HELD_EXCLUSIVE_LOCKS : 0);
    var out = new ByteWriter().writeInt64(time);
    if (xinfo != 0) {
      out.writeInt32(xinfo);
    }
    if (!invalidations.isEmpty()) {
      out.writeInt32(invalidations.get(0).database()).writeInt32(RelFileLocator.DEFAULT_TABLESPACE);
    }
    if (subxids.length > 0) {
      out.writeInt32(subxids.length).writeInt32Array(subxids);
    }
    if (!droppedFiles.isEmpty()) {
      out.writeInt32(droppedFiles.size());
      droppedFiles.forEach(file -> file.write(out));
    }
    if (!invalidations.isEmpty()) {
      out.writeInt32(invalidations.size());
      invalidations.forEach(message -> message.write(out));
    }
    if (prepared) {
      out.writeInt32(xid);
    }
    if (origin.id() != 0) {
      out.writeInt64(origin.lsn()).writeInt64(origin.time());
    }
    RecordBuilder record =
        prepared
            ? new RecordBuilder(
                commit ? RecordType.COMMIT_PREPARED : RecordType.ABORT_PREPARED, out)
            : new RecordBuilder(commit ? RecordType.COMMIT : RecordType.ABORT, out).setXid(xid);
    return record.setInfoFlag(xinfo != 0).setOrigin(origin.id());
  }

  public int getNewestXid() {
    return Xids.getNewest(xid, subxids);
  }
}
