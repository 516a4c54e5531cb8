package walsim.wal.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import walsim.wal.ByteReader;
import walsim.wal.ByteWriter;
import walsim.wal.ForkNumber;
import walsim.wal.PostgresVersion;
import walsim.wal.RecordBuilder;
import walsim.wal.RecordType;
import walsim.wal.RelFileLocator;
import walsim.wal.WalRecord;

/** Records of the XLOG, CLOG, Storage and Database resource managers. */
public final class XlogRecords {
  static final int WAL_LEVEL_MINIMAL = 0;

  private XlogRecords() {}

  /** PostgreSQL's timestamps count microseconds from the year 2000. */
  public static Instant toInstant(long timestamp) {
    return Instant.ofEpochSecond(946_684_800).plus(timestamp, ChronoUnit.MICROS);
  }

  public static long toTimestamp(Instant instant) {
    return ChronoUnit.MICROS.between(toInstant(0), instant);
  }

  static long readSlruPageNumber(ByteReader in, PostgresVersion version) {
    return version.recordLayouts().slruPageNumberSize() == Long.BYTES
        ? in.readInt64()
        : in.readInt32();
  }

  /** The first record of a timeline that a promotion began. */
  public record EndOfRecovery(long time, int timeline, int previousTimeline) {
    public static EndOfRecovery of(WalRecord record) {
      ByteReader in = record.main();
      return new EndOfRecovery(in.readInt64(), in.readInt32(), in.readInt32());
    }

    public RecordBuilder toRecord() {
      return new RecordBuilder(
          RecordType.END_OF_RECOVERY,
          new ByteWriter().writeInt64(time).writeInt32(timeline).writeInt32(previousTimeline));
    }
  }

  /** No OID at or above {@code limit} has been assigned. */
  public record NextOid(int limit) {
    public static NextOid of(WalRecord record) {
      return new NextOid(record.main().readInt32());
    }

    public RecordBuilder toRecord() {
      return new RecordBuilder(RecordType.NEXT_OID, new ByteWriter().writeInt32(limit));
    }
  }

  /** The base backup that began at {@code startLsn} is complete. */
  public record BackupEnd(long startLsn) {
    public static BackupEnd of(WalRecord record) {
      return new BackupEnd(record.main().readInt64());
    }

    public RecordBuilder toRecord() {
      return new RecordBuilder(RecordType.BACKUP_END, new ByteWriter().writeInt64(startLsn));
    }
  }

  /** A named recovery target (xl_restore_point). */
  public record RestorePoint(long time, String name) {
    /** The size of the name field, including its terminating zero (MAXFNAMELEN). */
    public static final int NAME_SIZE = 64;

    public static RestorePoint of(WalRecord record) {
      ByteReader in = record.main();
      return new RestorePoint(in.readInt64(), in.readString());
    }

    /** The name must be shorter than {@link #NAME_SIZE} bytes. */
    public RecordBuilder toRecord() {
      byte[] field = Arrays.copyOf(name.getBytes(UTF_8), NAME_SIZE);
      return new RecordBuilder(
          RecordType.RESTORE_POINT, new ByteWriter().writeInt64(time).writeBytes(field));
    }
  }

  /** The primary's settings that constrain its standbys (xl_parameter_change). */
  public record ParameterChange(
      int maxConnections,
      int maxWorkers,
      int maxWalSenders,
      int maxPrepared,
      int maxLocks,
      int walLevel,
      boolean logsHints,
      boolean tracksCommitTime) {
    public static ParameterChange of(WalRecord record) {
      ByteReader in = record.main();
      return new ParameterChange(
          in.readInt32(),
          in.readInt32(),
          in.readInt32(),
          in.readInt32(),
          in.readInt32(),
          in.readInt32(),
          in.readBoolean(),
          in.readBoolean());
    }

    public boolean isWalLevelMinimal() {
      return walLevel == WAL_LEVEL_MINIMAL;
    }

    public RecordBuilder toRecord() {
      var out =
          new ByteWriter()
              .writeInt32(maxConnections)
              .writeInt32(maxWorkers)
              .writeInt32(maxWalSenders);
      out.writeInt32(maxPrepared).writeInt32(maxLocks).writeInt32(walLevel);
      out.writeBoolean(logsHints).writeBoolean(tracksCommitTime).writeZeros(2);
      return new RecordBuilder(RecordType.PARAMETER_CHANGE, out);
    }
  }

  /** Initializes a commit log page. */
  public record ClogZeroPage(int page) {
    public static ClogZeroPage of(WalRecord record) {
      return new ClogZeroPage(record.main().readInt32());
    }

    public RecordBuilder toRecord() {
      return new RecordBuilder(RecordType.CLOG_ZERO_PAGE, new ByteWriter().writeInt32(page));
    }
  }

  /** Removes the commit log pages before {@code page}. */
  public record ClogTruncate(int page, int oldestXid) {
    public static ClogTruncate of(WalRecord record) {
      ByteReader in = record.main();
      return new ClogTruncate((int) readSlruPageNumber(in, record.version()), in.readInt32());
    }
  }

  /** Creates an empty file for a fork (xl_smgr_create). */
  public record StorageCreate(RelFileLocator locator, ForkNumber fork) {
    public static StorageCreate of(WalRecord record) {
      ByteReader in = record.main();
      return new StorageCreate(RelFileLocator.read(in), ForkNumber.of(in.readInt32()));
    }

    public RecordBuilder toRecord() {
      return new RecordBuilder(
          RecordType.STORAGE_CREATE, locator.write(new ByteWriter()).writeInt32(fork.number()));
    }
  }

  /** Truncates a relation to {@code blocks} heap pages, in the forks that {@code flags} selects. */
  public record StorageTruncate(int blocks, RelFileLocator locator, int flags) {
    public static final int MAIN = 1;
    public static final int VISIBILITY_MAP = 2;
    public static final int ALL_FORKS = 7;

    public static StorageTruncate of(WalRecord record) {
      ByteReader in = record.main();
      return new StorageTruncate(in.readInt32(), RelFileLocator.read(in), in.readInt32());
    }

    public RecordBuilder toRecord() {
      return new RecordBuilder(
          RecordType.STORAGE_TRUNCATE,
          locator.write(new ByteWriter().writeInt32(blocks)).writeInt32(flags));
    }
  }

  /**
   * Creates a database directory in one tablespace as a copy of the source database's directory.
   */
  public record DatabaseCopy(
      int database, int tablespace, int sourceDatabase, int sourceTablespace) {
    public static DatabaseCopy of(WalRecord record) {
      ByteReader in = record.main();
      return new DatabaseCopy(in.readInt32(), in.readInt32(), in.readInt32(), in.readInt32());
    }
  }

  /** Removes the directories of {@code database} in {@code tablespaces}. */
  public record DatabaseDrop(int database, int[] tablespaces) {
    public static DatabaseDrop of(WalRecord record) {
      ByteReader in = record.main();
      return new DatabaseDrop(in.readInt32(), in.readInt32Array(in.readInt32()));
    }
  }
}
