package walsim.wal.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import walsim.wal.ByteReader;
import walsim.wal.ByteWriter;
import walsim.wal.Bytes;
import walsim.wal.MalformedWalException;
import walsim.wal.PostgresVersion;
import walsim.wal.RecordBuilder;
import walsim.wal.RecordType;
import walsim.wal.RelFileLocator;
import walsim.wal.WalRecord;

/**
 * A prepared transaction's state, as stored in its PREPARE record and its {@code pg_twophase} file.
 */
public record PrepareRecord(
    int xid,
    String gid,
    int database,
    long time,
    int[] subxids,
    List<RelFileLocator> dropOnCommit,
    List<RelFileLocator> dropOnAbort,
    List<Invalidation> invalidations,
    List<HeldLock> locks,
    ReplicationOrigin origin,
    TransactionEndDetails details) {
  private static final int MAGIC = 0x57F94534;
  private static final int TOTAL_LENGTH = 4;
  private static final int CRC_SIZE = 4;
  private static final int BOOTSTRAP_SUPERUSER = 10;
  private static final int ENTRY_END = 0;
  private static final int ENTRY_LOCK = 1;
  private static final int LOCK_SIZE = 20;
  private static final int DEFAULT_LOCK_METHOD = 1;

  /** One lock, with PostgreSQL's numeric lock tag fields and lock mode. */
  public record HeldLock(int type, int field1, int field2, int field3, int mode) {
    private static final int STRONGEST_MODE = 8;

    public HeldLock {
      if (mode < 1 || mode > STRONGEST_MODE) {
        throw new MalformedWalException("invalid lock mode " + mode);
      }
    }
  }

  public PrepareRecord(
      int xid,
      String gid,
      int database,
      long time,
      int[] subxids,
      List<RelFileLocator> dropOnCommit,
      List<RelFileLocator> dropOnAbort,
      List<Invalidation> invalidations,
      List<HeldLock> locks) {
    this(
        xid,
        gid,
        database,
        time,
        subxids,
        dropOnCommit,
        dropOnAbort,
        invalidations,
        locks,
        ReplicationOrigin.NONE,
        TransactionEndDetails.NONE);
  }

  public PrepareRecord withOrigin(ReplicationOrigin remote) {
    return new PrepareRecord(
        xid,
        gid,
        database,
        time,
        subxids,
        dropOnCommit,
        dropOnAbort,
        invalidations,
        locks,
        remote,
        details);
  }

  public static PrepareRecord of(WalRecord record) {
    return read(record.main(), record.origin(), record.version());
  }

  public static PrepareRecord ofFile(byte[] file, PostgresVersion version) {
    int length = file.length - CRC_SIZE;
    if (length < 0 || Bytes.computeCrc(file, 0, length) != Bytes.getInt32(file, length)) {
      throw new MalformedWalException("incorrect CRC");
    }
    return read(new ByteReader(file, 0, length), ReplicationOrigin.NONE.id(), version);
  }

  private static PrepareRecord read(ByteReader in, int originId, PostgresVersion version) {
    if (in.readInt32() != MAGIC) {
      throw new MalformedWalException("invalid two-phase magic number");
    }
    int xid = in.skip(4).readInt32();
    int database = in.readInt32();
    long time = in.readInt64();
    int subxidCount = in.skip(4).readInt32();
    int commitFiles = in.readInt32();
    int abortFiles = in.readInt32();
    boolean hasStatistics = version.recordLayouts().statisticsItemSize() > 0;
    int commitStatistics = hasStatistics ? in.readInt32() : 0;
    int abortStatistics = hasStatistics ? in.readInt32() : 0;
    int messages = in.readInt32();
    boolean initFile = in.readBoolean();
    int gidLength = in.skip(1).readUint16();
    var origin = new ReplicationOrigin(originId, in.readInt64(), in.readInt64());
    String gid = new String(in.readBytes(gidLength - 1), UTF_8);
    int[] subxids = in.skip(1).align(8).readInt32Array(subxidCount);
    List<RelFileLocator> dropOnCommit = in.align(8).readList(commitFiles, RelFileLocator::read);
    List<RelFileLocator> dropOnAbort = in.align(8).readList(abortFiles, RelFileLocator::read);
    int[] onCommit = TransactionEndDetails.readStatistics(in.align(8), commitStatistics, version);
    int[] onAbort = TransactionEndDetails.readStatistics(in.align(8), abortStatistics, version);
    TransactionEndDetails details =
        initFile || onCommit.length + onAbort.length > 0
            ? new TransactionEndDetails(onCommit, onAbort, initFile, database, 0, false, false)
            : TransactionEndDetails.NONE;
    List<Invalidation> invalidations = in.align(8).readList(messages, Invalidation::read);
    return new PrepareRecord(
        xid,
        gid,
        database,
        time,
        subxids,
        dropOnCommit,
        dropOnAbort,
        invalidations,
        readLocks(in),
        origin,
        details);
  }

  private static List<HeldLock> readLocks(ByteReader in) {
    var locks = new ArrayList<HeldLock>();
    while (true) {
      int length = in.align(8).readInt32();
      int entry = in.readUint8();
      in.skip(3);
      if (entry == ENTRY_END) {
        return locks;
      }
      if (entry == ENTRY_LOCK) {
        int[] fields = in.readInt32Array(3);
        locks.add(
            new HeldLock(
                in.skip(2).readUint8(), fields[0], fields[1], fields[2], in.skip(1).readInt32()));
      } else {
        in.skip(length);
      }
    }
  }

  public RecordBuilder toRecord() {
    return new RecordBuilder(RecordType.PREPARE, encodeState()).setXid(xid).setOrigin(origin.id());
  }

  public byte[] toFile() {
    ByteWriter out = encodeState();
    return out.writeInt32(Bytes.computeCrc(out.array(), 0, out.length())).toArray();
  }

  private ByteWriter encodeState() {
    byte[] name = gid.getBytes(UTF_8);
    var out =
        new ByteWriter()
            .writeInt32(MAGIC)
            .writeInt32(0)
            .writeInt32(xid)
            .writeInt32(database)
            .writeInt64(time)
            .writeInt32(BOOTSTRAP_SUPERUSER);
    out.writeInt32(subxids.length)
        .writeInt32(dropOnCommit.size())
        .writeInt32(dropOnAbort.size())
        .writeZeros(8);
    out.writeInt32(invalidations.size())
        .writeZeros(2)
        .writeUint16(name.length + 1)
        .writeInt64(origin.lsn())
        .writeInt64(origin.time());
    out.writeBytes(name).writeUint8(0).align().writeInt32Array(subxids).align();
    dropOnCommit.forEach(file -> file.write(out));
    out.align();
    dropOnAbort.forEach(file -> file.write(out));
    out.align();
    invalidations.forEach(message -> message.write(out));
    for (HeldLock lock : locks) {
      out.writeInt32(LOCK_SIZE)
          .writeUint8(ENTRY_LOCK)
          .writeZeros(3)
          .writeInt32(lock.field1)
          .writeInt32(lock.field2)
          .writeInt32(lock.field3);
      out.writeUint16(0)
          .writeUint8(lock.type)
          .writeUint8(DEFAULT_LOCK_METHOD)
          .writeInt32(lock.mode)
          .align();
    }
    out.writeInt32(0).writeUint8(ENTRY_END).writeZeros(3);
    Bytes.putInt32(out.array(), TOTAL_LENGTH, out.length() + CRC_SIZE);
    return out;
  }

  /** Creates the COMMIT_PREPARED or ABORT_PREPARED record of this transaction. */
  public TransactionEndRecord createEndRecord(boolean commit, long now) {
    return new TransactionEndRecord(
        commit,
        true,
        xid,
        now,
        subxids,
        commit ? dropOnCommit : dropOnAbort,
        commit ? invalidations : List.of(),
        true);
  }
}
