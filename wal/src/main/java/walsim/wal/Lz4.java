package walsim.wal;

import net.jpountz.lz4.LZ4Exception;
import net.jpountz.lz4.LZ4Factory;

/** Decompresses LZ4 blocks. It is a separate class, so that only LZ4 input loads the library. */
public final class Lz4 {
  private Lz4() {}

  /**
   * Decompresses {@code in} to the start of {@code out}. Returns the byte count, at most {@code
   * limit}.
   */
  public static int decompress(ByteReader in, byte[] out, int limit) {
    try {
      return LZ4Factory.safeInstance()
          .safeDecompressor()
          .decompress(in.array(), in.position(), in.remaining(), out, 0, limit);
    } catch (LZ4Exception | IndexOutOfBoundsException _) {
      throw new MalformedWalException("the LZ4 block is invalid");
    }
  }
}
