package walsim.wal.record;

import java.util.List;
import walsim.wal.ByteReader;
import walsim.wal.PostgresVersion;
import walsim.wal.WalRecord;

/** The main data of MultiXact records. */
public final class MultiXactRecords {
  private MultiXactRecords() {}

  /** Reads an offset into the members, which is aligned to its own size. */
  static long readOffset(ByteReader in, PostgresVersion version) {
    return switch (version.recordLayouts().multiXact()) {
      case OFFSETS_32 -> Integer.toUnsignedLong(in.readInt32());
      case OFFSETS_64 -> in.align(Long.BYTES).readInt64();
    };
  }

  /** Initializes a page of the offsets SLRU or the members SLRU. */
  public record ZeroPage(long page) {
    public static ZeroPage of(WalRecord record) {
      return new ZeroPage(XlogRecords.readSlruPageNumber(record.main(), record.version()));
    }
  }

  /** One transaction of a multixact, with its MultiXactStatus. */
  public record Member(int xid, int status) {}

  /** A new multixact, whose members begin at {@code offset}. */
  public record Create(int id, long offset, List<Member> members) {
    public static Create of(WalRecord record) {
      ByteReader in = record.main();
      return new Create(
          in.readInt32(),
          readOffset(in, record.version()),
          in.readList(
              in.readInt32(), member -> new Member(member.readInt32(), member.readInt32())));
    }
  }

  /** xl_multixact_truncate, which removes old multixacts. */
  public sealed interface Truncate {
    static Truncate of(WalRecord record) {
      ByteReader in = record.main().skip(Integer.BYTES);
      return switch (record.version().recordLayouts().multiXact()) {
        case OFFSETS_32 ->
            new TruncateRange(in.readInt32(), in.readInt32(), in.readInt32(), in.readInt32());
        case OFFSETS_64 -> new TruncateBefore(in.readInt32(), in.readInt64());
      };
    }
  }

  /** Removes two half-open ranges, which may wrap around. */
  public record TruncateRange(int startId, int endId, int startOffset, int endOffset)
      implements Truncate {}

  /** Removes all multixacts before {@code oldestId}. */
  public record TruncateBefore(int oldestId, long oldestOffset) implements Truncate {}
}
