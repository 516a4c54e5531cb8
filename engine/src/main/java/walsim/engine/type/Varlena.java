package walsim.engine.type;

import walsim.wal.ByteReader;
import walsim.wal.Lz4;
import walsim.wal.MalformedWalException;
import walsim.wal.Pglz;

/** The headers of variable-length values (varatt.h), and their decompression. */
public final class Varlena {
  /** The size of the long header, from whose start the contents of a value are aligned. */
  public static final int HEADER_SIZE = 4;

  /** The most bytes that can follow a 1-byte header. */
  static final int MAX_SHORT_CONTENT_SIZE = 126;

  private static final int EXTERNAL_HEADER = 0x01;
  private static final int ON_DISK_TAG = 18;
  private static final int EXTERNAL_SIZE = 18;
  private static final int SHORT_FLAG = 0x01;
  private static final int COMPRESSED_FLAG = 0x02;

  private static final int METHOD_SHIFT = 30;
  private static final int PGLZ_METHOD = 0;
  private static final int LZ4_METHOD = 1;

  /** No LZ4 or pglz byte yields more output, so a corrupt size cannot cause a huge allocation. */
  private static final int MAX_COMPRESSION_RATIO = 255;

  private Varlena() {}

  /** Whether the varlena at {@code start} of {@code data} is a TOAST pointer. */
  public static boolean isExternal(Datum data, int start) {
    return data.getUint8(start) == EXTERNAL_HEADER;
  }

  /** The size with the header (VARSIZE_ANY). */
  static int getStoredSize(Datum data, int start) {
    int first = data.getUint8(start);
    if (first == EXTERNAL_HEADER) {
      int tag = data.getUint8(start + 1);
      if (tag != ON_DISK_TAG) {
        throw new CorruptDataException("the TOAST pointer tag " + tag + " is invalid");
      }
      return EXTERNAL_SIZE;
    }
    if ((first & SHORT_FLAG) != 0) {
      return first >>> 1;
    }
    int size = data.getInt32(start) >>> 2;
    if (size < HEADER_SIZE) {
      throw new CorruptDataException("the varlena size " + size + " is less than its header");
    }
    return size;
  }

  static int encodeHeader(int contentLength) {
    return (contentLength + HEADER_SIZE) << 2;
  }

  static int encodeShortHeader(int contentLength) {
    return (contentLength + 1) << 1 | SHORT_FLAG;
  }

  static Datum readInline(Datum data, int start, int end) {
    int first = data.getUint8(start);
    if (first == EXTERNAL_HEADER) {
      throw new CorruptDataException("a TOAST pointer is where only an inline value is valid");
    }
    if ((first & SHORT_FLAG) != 0) {
      return data.slice(start + 1, end - start - 1);
    }
    Datum contents = data.slice(start + HEADER_SIZE, end - start - HEADER_SIZE);
    return (first & COMPRESSED_FLAG) == 0 ? contents : decompress(contents);
  }

  /**
   * Decompresses a word with the raw size and the method, and then data (toast_decompress_datum).
   */
  public static Datum decompress(Datum compressed) {
    int method = compressed.getInt32(0) >>> METHOD_SHIFT;
    int rawSize = compressed.getInt32(0) & (1 << METHOD_SHIFT) - 1;
    if (method != PGLZ_METHOD && method != LZ4_METHOD) {
      throw new CorruptDataException("the compression method " + method + " is invalid");
    }
    Datum data = compressed.sliceFrom(Integer.BYTES);
    if (rawSize > (long) data.length() * MAX_COMPRESSION_RATIO) {
      throw createDecompressionError(method, data, rawSize);
    }
    byte[] raw = new byte[rawSize];
    var in = new ByteReader(data.bytes(), data.offset(), data.length());
    int size;
    try {
      size =
          method == LZ4_METHOD
              ? Lz4.decompress(in, raw, rawSize)
              : Pglz.decompress(in, raw, rawSize);
    } catch (MalformedWalException _) {
      size = -1;
    }
    if (size != rawSize) {
      throw createDecompressionError(method, data, rawSize);
    }
    return Datum.of(raw);
  }

  private static CorruptDataException createDecompressionError(
      int method, Datum data, int rawSize) {
    return new CorruptDataException(
        "compressed %s data is corrupt: %s bytes do not decompress to %s"
            .formatted(method == LZ4_METHOD ? "lz4" : "pglz", data.length(), rawSize));
  }
}
