package walsim.wal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.OutputStream;
import java.time.LocalDateTime;
import java.util.Arrays;

/** A text builder that stores UTF-8 bytes, so that output needs no encoding step. */
public final class ByteTextBuilder {
  /** The length in bytes at which a writer passes its text to its output stream. */
  public static final int FLUSH_SIZE = 64 << 10;

  private static final long MICROS_PER_SECOND = 1_000_000;
  private static final int MAX_LENGTH = Integer.MAX_VALUE - 8;
  private static final byte[] HEX_DIGITS = "0123456789abcdef".getBytes(UTF_8);
  private static final long[] POWERS_OF_TEN = new long[19];

  static {
    POWERS_OF_TEN[0] = 1;
    for (int exponent = 1; exponent < POWERS_OF_TEN.length; exponent++) {
      POWERS_OF_TEN[exponent] = 10 * POWERS_OF_TEN[exponent - 1];
    }
  }

  private byte[] bytes = new byte[1 << 10];
  private int length;

  /**
   * Caches the formatted second, because calendar conversion is slow and many commits share a
   * second.
   */
  private long lastSecond = Long.MIN_VALUE;

  private String lastDateAndTime = "";

  /** {@code ascii} must be ASCII, which the deprecated {@code getBytes} copies without encoding. */
  @SuppressWarnings("deprecation")
  public ByteTextBuilder append(String ascii) {
    int offset = extendLength(ascii.length());
    ascii.getBytes(0, ascii.length(), bytes, offset);
    return this;
  }

  public ByteTextBuilder appendIf(boolean condition, String ascii) {
    return condition ? append(ascii) : this;
  }

  /** {@code ascii} must be below 0x80. */
  public ByteTextBuilder append(char ascii) {
    return appendByte(ascii);
  }

  /** Appends the low eight bits of {@code value}. */
  public ByteTextBuilder appendByte(int value) {
    int offset = extendLength(1);
    bytes[offset] = (byte) value;
    return this;
  }

  /** Appends bytes that are UTF-8 already. {@code source} may be {@link #array}. */
  public ByteTextBuilder appendBytes(byte[] source, int from, int count) {
    int offset = extendLength(count);
    System.arraycopy(source, from, bytes, offset, count);
    return this;
  }

  /** Appends text that may contain any character. */
  public ByteTextBuilder appendUtf8(String text) {
    byte[] encoded = text.getBytes(UTF_8);
    return appendBytes(encoded, 0, encoded.length);
  }

  /** Appends a signed number in decimal. */
  public ByteTextBuilder appendLong(long value) {
    if (value == Long.MIN_VALUE) {
      return append(Long.toString(value));
    }
    return value < 0 ? append('-').appendDigits(-value, 1, ' ') : appendDigits(value, 1, ' ');
  }

  /** Appends two lower-case hex digits for each byte. */
  public ByteTextBuilder appendHexBytes(byte[] source, int from, int count) {
    int offset = extendLength(Math.multiplyExact(2, count));
    for (int index = from; index < from + count; index++) {
      bytes[offset++] = HEX_DIGITS[source[index] >> 4 & 0xF];
      bytes[offset++] = HEX_DIGITS[source[index] & 0xF];
    }
    return this;
  }

  public ByteTextBuilder appendField(String label, int unsigned) {
    return append(label).appendPadded(unsigned, 1, ' ');
  }

  /**
   * Appends {@code label} and each number after a space, or nothing if {@code numbers} is empty.
   */
  public ByteTextBuilder appendList(String label, int[] numbers) {
    appendIf(numbers.length > 0, label);
    for (int number : numbers) {
      appendField(" ", number);
    }
    return this;
  }

  public ByteTextBuilder appendPadded(int unsigned, int width, char padding) {
    return appendDigits(Integer.toUnsignedLong(unsigned), width, padding);
  }

  private ByteTextBuilder appendDigits(long value, int width, char padding) {
    int digits = countDigits(value);
    int start = extendLength(Math.max(width, digits));
    int offset = length;
    for (; digits > 0; digits--, value /= 10) {
      bytes[--offset] = (byte) ('0' + value % 10);
    }
    while (offset > start) {
      bytes[--offset] = (byte) padding;
    }
    return this;
  }

  /** 1233 / 4096 approximates log10(2). */
  private static int countDigits(long value) {
    int estimate = (Long.SIZE - Long.numberOfLeadingZeros(value | 1)) * 1233 >> 12;
    return (value | 1) >= POWERS_OF_TEN[estimate] ? estimate + 1 : estimate;
  }

  /**
   * Computes all eight hex digits in one long, one in each byte, and keeps at least {@code width}
   * of them.
   */
  public ByteTextBuilder appendHex(int value, int width) {
    int digits = Math.max(width, (Integer.SIZE + 3 - Integer.numberOfLeadingZeros(value)) / 4);
    long spread = Integer.toUnsignedLong(value);
    spread = (spread | spread << 16) & 0x0000FFFF0000FFFFL;
    spread = (spread | spread << 8) & 0x00FF00FF00FF00FFL;
    spread = (spread | spread << 4) & 0x0F0F0F0F0F0F0F0FL;
    long letters = (spread + 0x0606060606060606L) >> 4 & 0x0101010101010101L;
    long characters = spread + 0x3030303030303030L + letters * ('A' - '9' - 1);
    int offset = extendLength(Long.BYTES);
    Bytes.putInt64(
        bytes, offset, Long.reverseBytes(characters) >>> Byte.SIZE * (Long.BYTES - digits));
    length = offset + digits;
    return this;
  }

  public ByteTextBuilder appendLsn(String label, long lsn, int lowWidth) {
    return append(label)
        .appendHex((int) (lsn >>> 32), 1)
        .append("/")
        .appendHex((int) lsn, lowWidth);
  }

  public ByteTextBuilder appendFullXid(String label, long xid) {
    return appendField(label, (int) (xid >>> 32)).appendField(":", (int) xid);
  }

  public ByteTextBuilder appendRelation(String label, RelFileLocator locator) {
    return appendField(label, locator.tablespace())
        .appendField("/", locator.database())
        .appendField("/", locator.relation());
  }

  /** Appends a PostgreSQL timestamp in the form {@code 2027-01-04 21:00:00.000000 UTC}. */
  public ByteTextBuilder appendTimestamp(long timestamp) {
    if (Math.floorDiv(timestamp, MICROS_PER_SECOND) != lastSecond) {
      lastSecond = Math.floorDiv(timestamp, MICROS_PER_SECOND);
      var time = LocalDateTime.of(2000, 1, 1, 0, 0).plusSeconds(lastSecond);
      ByteTextBuilder text =
          new ByteTextBuilder()
              .append(time.toLocalDate() + " ")
              .appendPadded(time.getHour(), 2, '0');
      text.append(":")
          .appendPadded(time.getMinute(), 2, '0')
          .append(":")
          .appendPadded(time.getSecond(), 2, '0');
      lastDateAndTime = text + ".";
    }
    return append(lastDateAndTime)
        .appendPadded((int) Math.floorMod(timestamp, MICROS_PER_SECOND), 6, '0')
        .append(" UTC");
  }

  /**
   * Extends the length by {@code count}, and returns the previous length. May reallocate {@link
   * #array}. The caller fills the new bytes.
   */
  public int extendLength(int count) {
    if (count > bytes.length - length) {
      growCapacity((long) length + count);
    }
    length += count;
    return length - count;
  }

  private void growCapacity(long minimum) {
    if (minimum > MAX_LENGTH) {
      throw new InputException("a text of " + minimum + " bytes exceeds the limit of 2 GB");
    }
    bytes = Arrays.copyOf(bytes, (int) Math.min(MAX_LENGTH, minimum + (minimum >> 1)));
  }

  /**
   * The backing array, whose first {@link #length} bytes are the text. An append may replace it.
   */
  public byte[] array() {
    return bytes;
  }

  public int length() {
    return length;
  }

  public void truncate(int newLength) {
    length = newLength;
  }

  /** Writes the contents to {@code out}, and clears the builder. */
  public void drainTo(OutputStream out) {
    int count = length;
    length = 0;
    FileIo.run(() -> out.write(bytes, 0, count));
  }

  @Override
  public String toString() {
    return new String(bytes, 0, length, UTF_8);
  }
}
