package walsim.wal;

/**
 * Decompresses PostgreSQL's pglz format (pglz_decompress). Each bit of a control byte, from the
 * lowest, marks one of the next eight items as a literal byte or a back reference.
 */
public final class Pglz {
  private static final int MIN_MATCH_LENGTH = 3;

  /**
   * This value in a back reference's 4-bit length field means that an extra length byte follows.
   */
  private static final int EXTENDED_LENGTH_MARKER = 15;

  private Pglz() {}

  /**
   * Decompresses {@code in} to the start of {@code out}. Returns the byte count, at most {@code
   * limit}.
   */
  public static int decompress(ByteReader in, byte[] out, int limit) {
    int outputLength = 0;
    while (in.remaining() > 0) {
      // Bit 8 is a sentinel that ends the loop after eight items.
      for (int controlBits = in.readUint8() | 1 << 8;
          controlBits > 1 && in.remaining() > 0;
          controlBits >>= 1) {
        if (outputLength == limit) {
          throw new MalformedWalException("the pglz output is longer than its limit");
        }
        if ((controlBits & 1) == 0) {
          out[outputLength++] = (byte) in.readUint8();
        } else {
          outputLength = copyBackReference(in, out, outputLength, limit);
        }
      }
    }
    return outputLength;
  }

  /** Copies a back reference byte by byte, since its source may overlap its destination. */
  private static int copyBackReference(ByteReader in, byte[] out, int outputLength, int limit) {
    int first = in.readUint8();
    int distance = (first & 0xF0) << 4 | in.readUint8();
    int length =
        MIN_MATCH_LENGTH
            + (first & EXTENDED_LENGTH_MARKER)
            + ((first & EXTENDED_LENGTH_MARKER) == EXTENDED_LENGTH_MARKER ? in.readUint8() : 0);
    if (distance == 0 || distance > outputLength) {
      throw new MalformedWalException(
          "a pglz back reference points before the start of the output");
    }
    int end = Math.min(limit, outputLength + length);
    for (int index = outputLength; index < end; index++) {
      out[index] = out[index - distance];
    }
    return end;
  }
}
