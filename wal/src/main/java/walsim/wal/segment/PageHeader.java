package walsim.wal.segment;

import java.nio.ByteBuffer;
import walsim.wal.PostgresVersion;
import walsim.wal.WalLayout;

/**
 * The header of a WAL page.
 *
 * @param remaining the remaining bytes of the continued record (xlp_rem_len)
 */
record PageHeader(int magic, int info, int timeline, long address, int remaining) {

  static final int CONTINUATION = 1;
  static final int LONG = 2;

  /** The extra fields in the first page of a segment (XLogLongPageHeaderData). */
  record LongHeaderFields(long systemId, int segmentSize, int pageSize) {
    static LongHeaderFields read(ByteBuffer pages, int offset) {
      int start = offset + WalLayout.SHORT_HEADER;
      return new LongHeaderFields(
          pages.getLong(start), pages.getInt(start + 8), pages.getInt(start + 12));
    }

    void write(ByteBuffer out) {
      out.putLong(systemId).putInt(segmentSize).putInt(pageSize);
    }
  }

  static PageHeader read(ByteBuffer pages, int offset) {
    return new PageHeader(
        pages.getChar(offset),
        pages.getChar(offset + 2),
        pages.getInt(offset + 4),
        pages.getLong(offset + 8),
        pages.getInt(offset + 16));
  }

  void write(ByteBuffer out) {
    out.putChar((char) magic)
        .putChar((char) info)
        .putInt(timeline)
        .putLong(address)
        .putInt(remaining)
        .putInt(0);
  }

  /** Whether the header has the magic number of {@code version} and no unknown flags. */
  boolean isWellFormed(PostgresVersion version) {
    return magic == version.pageMagic() && info < version.overwriteContinuationFlag() << 1;
  }

  boolean isZero() {
    return (magic | info | timeline | address | remaining) == 0;
  }

  boolean hasFlag(int flag) {
    return (info & flag) != 0;
  }

  /**
   * Whether {@code number} is in the range of page magics of all PostgreSQL versions. No
   * compression format starts with such a value.
   */
  static boolean isMagic(int number) {
    return number >= 0xD000 && number < 0xD200;
  }
}
