package walsim.wal.queue;

import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import walsim.wal.ByteReader;
import walsim.wal.ByteWriter;
import walsim.wal.Bytes;
import walsim.wal.WalBatch;

/**
 * The header of a Chronicle excerpt. Its CRC covers the preceding fields and the following batch.
 */
record ExcerptHeader(
    int version, int timeline, long systemId, long startLsn, long endLsn, int length) {
  static final int VERSION = 1;
  static final int SIZE = 40;

  /** The maximum size in bytes of a Chronicle excerpt. */
  static final int MAX_EXCERPT_SIZE = ChronicleQueueFactory.BLOCK_SIZE / 4;

  private static final int CRC = SIZE - 4;

  static byte[] encodeHeader(long systemId, WalBatch batch) {
    var out =
        new ByteWriter(SIZE).writeInt32(VERSION).writeInt32(batch.timeline()).writeInt64(systemId);
    out.writeInt64(batch.startLsn()).writeInt64(batch.endLsn()).writeInt32(batch.length());
    return out.writeInt32(
            computeChecksum(out.array(), batch.bytes(), batch.offset(), batch.length()))
        .array();
  }

  /** Parses the header of {@code excerpt}. Returns null if the length or the CRC is invalid. */
  static @Nullable ExcerptHeader parseHeader(byte[] excerpt, int length) {
    if (length < SIZE
        || computeChecksum(excerpt, excerpt, SIZE, length - SIZE) != Bytes.getInt32(excerpt, CRC)) {
      return null;
    }
    var in = new ByteReader(excerpt);
    var header =
        new ExcerptHeader(
            in.readInt32(),
            in.readInt32(),
            in.readInt64(),
            in.readInt64(),
            in.readInt64(),
            in.readInt32());
    return header.length == length - SIZE ? header : null;
  }

  private static int computeChecksum(byte[] headerBytes, byte[] batch, int offset, int length) {
    var crc = new CRC32C();
    crc.update(headerBytes, 0, CRC);
    crc.update(batch, offset, length);
    return (int) crc.getValue();
  }
}
