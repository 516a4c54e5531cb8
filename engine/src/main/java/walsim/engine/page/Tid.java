package walsim.engine.page;

import walsim.wal.Bytes;

/** A tuple identifier packed into a {@code long} that sorts by block, and then by offset. */
public final class Tid {
  public static final int SIZE = 6;

  /** Lower than every valid TID. It is the heap TID of a pivot after suffix truncation. */
  public static final long NONE = 0;

  public static final long MIN = of(0, 1);
  public static final long MAX = of(-1, 0xFFFF);

  private Tid() {}

  public static long of(int block, int offset) {
    return Integer.toUnsignedLong(block) << 16 | offset;
  }

  public static int block(long tid) {
    return (int) (tid >>> 16);
  }

  public static int offset(long tid) {
    return (int) tid & 0xFFFF;
  }

  /** Returns the text of a ctid, such as {@code (12,3)}. */
  public static String format(long tid) {
    return "(" + Integer.toUnsignedString(block(tid)) + "," + offset(tid) + ")";
  }

  static long read(byte[] bytes, int position) {
    return of(
        Integer.rotateLeft(Bytes.getInt32(bytes, position), 16),
        Bytes.getUint16(bytes, position + 4));
  }

  static void write(byte[] bytes, int position, long tid) {
    Bytes.putInt32(bytes, position, Integer.rotateLeft(block(tid), 16));
    Bytes.putInt16(bytes, position + 4, offset(tid));
  }
}
