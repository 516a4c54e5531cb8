package walsim.wal;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.zip.CRC32C;

/** Little-endian fields in byte arrays, as PostgreSQL lays them out on x86 and Arm. */
public final class Bytes {
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private Bytes() {}

  public static int getUint8(byte[] bytes, int offset) {
    return bytes[offset] & 0xFF;
  }

  /**
   * Reads single bytes: a VarHandle is no faster for 16 bits, and is slow before JIT compilation.
   */
  public static int getUint16(byte[] bytes, int offset) {
    return bytes[offset] & 0xFF | (bytes[offset + 1] & 0xFF) << 8;
  }

  public static int getInt32(byte[] bytes, int offset) {
    return (int) INTS.get(bytes, offset);
  }

  public static long getInt64(byte[] bytes, int offset) {
    return (long) LONGS.get(bytes, offset);
  }

  public static void putInt16(byte[] bytes, int offset, int value) {
    bytes[offset] = (byte) value;
    bytes[offset + 1] = (byte) (value >> 8);
  }

  public static void putInt32(byte[] bytes, int offset, int value) {
    INTS.set(bytes, offset, value);
  }

  public static void putInt64(byte[] bytes, int offset, long value) {
    LONGS.set(bytes, offset, value);
  }

  /** Rounds up to a multiple of eight (MAXALIGN). */
  public static int alignLength(int length) {
    return (length + 7) & ~7;
  }

  /** The CRC-32C of a range. */
  public static int computeCrc(byte[] bytes, int offset, int length) {
    var crc = new CRC32C();
    crc.update(bytes, offset, length);
    return (int) crc.getValue();
  }
}
