package walsim.wal;

import java.util.zip.CRC32C;

/** The layout of a record's fixed header (XLogRecord), and of the sub-headers after it. */
public final class RecordHeader {
  public static final int SIZE = 24;

  /** The maximum record length in bytes (XLogRecordMaxSize). */
  public static final int MAX_LENGTH = 1020 << 20;

  static final int XID = 4;
  static final int PREVIOUS = 8;
  static final int INFO = 16;
  static final int RMGR = 17;
  private static final int CRC = 20;

  /** The top bit of the info byte: Heap's "init page" and Transaction's "has xinfo". */
  static final int INFO_FLAG = 0x80;

  static final int INFO_CHECK_CONSISTENCY = 0x02;

  static final int MAX_BLOCK_ID = 32;
  static final int ID_TOP_XID = 252;
  static final int ID_ORIGIN = 253;
  static final int ID_LONG_MAIN = 254;
  static final int ID_SHORT_MAIN = 255;

  static final int BLOCK_FORK = 0x0F;
  static final int BLOCK_IMAGE = 0x10;
  static final int BLOCK_DATA = 0x20;
  static final int BLOCK_WILL_INIT = 0x40;
  static final int BLOCK_SAME_RELATION = 0x80;

  static final int IMAGE_HOLE = 0x01;
  static final int IMAGE_APPLY = 0x02;
  private static final int IMAGE_PGLZ = 0x04;
  static final int IMAGE_LZ4 = 0x08;
  static final int IMAGE_ZSTD = 0x10;
  static final int IMAGE_COMPRESSED = IMAGE_PGLZ | IMAGE_LZ4 | IMAGE_ZSTD;

  private RecordHeader() {}

  /**
   * Converts the {@code logged} flags of an image to the bit order of the {@code IMAGE_} constants.
   */
  static int normalizeImageFlags(int logged, PostgresVersion version) {
    return version.recordLayouts().imageFlags() == RecordLayouts.ImageFlags.APPLY_THEN_PGLZ
        ? logged
        : logged & IMAGE_HOLE | (logged & IMAGE_APPLY) << 1 | (logged & IMAGE_PGLZ) >> 1;
  }

  public static int getLength(byte[] bytes, int offset) {
    return Bytes.getInt32(bytes, offset);
  }

  public static long getPreviousLsn(byte[] bytes, int offset) {
    return Bytes.getInt64(bytes, offset + PREVIOUS);
  }

  public static boolean isSwitch(byte[] bytes, int offset) {
    return hasType(bytes, offset, RecordType.SWITCH);
  }

  /** Valid only for a {@code type} that has no flag bit and the same opcode in all versions. */
  public static boolean hasType(byte[] bytes, int offset, RecordType type) {
    return bytes[offset + RMGR] == type.rmgr().id()
        && (bytes[offset + INFO] & 0xF0) == type.opcode();
  }

  public static boolean isXlog(byte[] bytes, int offset) {
    return bytes[offset + RMGR] == Rmgr.XLOG.id();
  }

  /** Sets the LSN of the {@code previous} record and the CRC in an encoded record. */
  public static void setPreviousLsnAndCrc(byte[] bytes, int offset, long previous, CRC32C scratch) {
    Bytes.putInt64(bytes, offset + PREVIOUS, previous);
    Bytes.putInt32(bytes, offset + CRC, computeChecksum(bytes, offset, scratch));
  }

  public static boolean hasValidChecksum(byte[] bytes, int offset, CRC32C scratch) {
    return computeChecksum(bytes, offset, scratch) == Bytes.getInt32(bytes, offset + CRC);
  }

  private static int computeChecksum(byte[] bytes, int offset, CRC32C crc) {
    crc.reset();
    crc.update(bytes, offset + SIZE, getLength(bytes, offset) - SIZE);
    crc.update(bytes, offset, CRC);
    return (int) crc.getValue();
  }
}
