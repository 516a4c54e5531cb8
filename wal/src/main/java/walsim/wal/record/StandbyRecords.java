package walsim.wal.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.List;
import walsim.wal.ByteReader;
import walsim.wal.ByteWriter;
import walsim.wal.RecordBuilder;
import walsim.wal.RecordType;
import walsim.wal.WalRecord;

/** Records that exist only so that a standby can run queries. */
public final class StandbyRecords {
  private StandbyRecords() {}

  /** An AccessExclusiveLock on a relation, with the xid that acquired it (xl_standby_lock). */
  public record LoggedLock(int xid, int database, int relation) {
    public static List<LoggedLock> readAll(WalRecord record) {
      ByteReader in = record.main();
      return in.readList(
          in.readInt32(),
          lock -> new LoggedLock(lock.readInt32(), lock.readInt32(), lock.readInt32()));
    }

    public static RecordBuilder toRecord(List<LoggedLock> locks) {
      var out = new ByteWriter().writeInt32(locks.size());
      locks.forEach(
          lock -> out.writeInt32(lock.xid).writeInt32(lock.database).writeInt32(lock.relation));
      return new RecordBuilder(RecordType.STANDBY_LOCK, out);
    }
  }

  /**
   * The running xids of the primary, unsorted and possibly duplicated (xl_running_xacts).
   *
   * @param overflowed whether subtransactions are missing
   */
  public record RunningXacts(
      int[] xids,
      int[] subxids,
      boolean overflowed,
      int nextXid,
      int oldestRunningXid,
      int latestCompletedXid) {
    public static RunningXacts of(WalRecord record) {
      ByteReader in = record.main();
      int count = in.readInt32();
      int subcount = in.readInt32();
      boolean overflowed = in.readBoolean();
      int next = in.skip(3).readInt32();
      int oldestRunning = in.readInt32();
      int latestCompleted = in.readInt32();
      return new RunningXacts(
          in.readInt32Array(count),
          in.readInt32Array(subcount),
          overflowed,
          next,
          oldestRunning,
          latestCompleted);
    }

    public RecordBuilder toRecord() {
      var out =
          new ByteWriter()
              .writeInt32(xids.length)
              .writeInt32(subxids.length)
              .writeBoolean(overflowed)
              .writeZeros(3);
      out.writeInt32(nextXid)
          .writeInt32(oldestRunningXid)
          .writeInt32(latestCompletedXid)
          .writeInt32Array(xids)
          .writeInt32Array(subxids);
      return new RecordBuilder(RecordType.RUNNING_XACTS, out);
    }
  }

  /** Subtransactions of one top-level transaction, reported 64 at a time. */
  public record Assignment(int topXid, int[] subxids) {
    public static Assignment of(WalRecord record) {
      ByteReader in = record.main();
      return new Assignment(in.readInt32(), in.readInt32Array(in.readInt32()));
    }

    public RecordBuilder toRecord() {
      return new RecordBuilder(
          RecordType.ASSIGNMENT,
          new ByteWriter().writeInt32(topXid).writeInt32(subxids.length).writeInt32Array(subxids));
    }
  }

  /**
   * Marks that the next running-xacts record has no preceding lock list. PostgreSQL has no such
   * record, so it is encoded as a logical message.
   */
  public static final class LocksOverflowed {
    private static final byte[] PREFIX = "walsim.locks_overflowed\0".getBytes(UTF_8);

    /** xl_logical_message: database, transactional flag, prefix size and message size. */
    private static final byte[] MAIN =
        new ByteWriter()
            .writeInt32(0)
            .writeBoolean(false)
            .writeZeros(3)
            .writeInt64(PREFIX.length)
            .writeInt64(0)
            .writeBytes(PREFIX)
            .toArray();

    private LocksOverflowed() {}

    /** Whether the logical message {@code record} is this marker. */
    public static boolean matchesRecord(WalRecord record) {
      ByteReader in = record.main();
      return in.remaining() == MAIN.length && Arrays.equals(in.readBytes(MAIN.length), MAIN);
    }

    public static RecordBuilder toRecord() {
      return new RecordBuilder(RecordType.LOGICAL_MESSAGE, new ByteWriter().writeBytes(MAIN));
    }
  }
}
