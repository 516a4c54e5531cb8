package walsim.engine.type;

import static walsim.engine.type.DateTimes.MICROS_PER_HOUR;
import static walsim.engine.type.DateTimes.MICROS_PER_MINUTE;
import static walsim.engine.type.DateTimes.MICROS_PER_SECOND;

import java.time.LocalDate;
import walsim.wal.ByteTextBuilder;

/** Prints the parts of dates, times and intervals in the ISO style. */
final class DateTimeText {
  private static final int FRACTION_DIGITS = 6;

  private DateTimeText() {}

  static void appendInfinity(long sign, ByteTextBuilder out) {
    out.append(sign < 0 ? "-infinity" : "infinity");
  }

  /** Appends a date without its era, and returns whether that is BC. */
  static boolean appendDate(long date, ByteTextBuilder out) {
    LocalDate local = DateTimes.toLocalDate(date);
    int year = local.getYear();
    out.appendPadded(year > 0 ? year : 1 - year, 4, '0');
    appendField('-', local.getMonthValue(), out);
    appendField('-', local.getDayOfMonth(), out);
    return year <= 0;
  }

  /** Appends the magnitude of {@code micros} as hours, minutes and seconds. */
  static void appendTime(long micros, ByteTextBuilder out) {
    // The hours fit in an unsigned int.
    out.appendPadded((int) Math.abs(micros / MICROS_PER_HOUR), 2, '0');
    long rest = Math.abs(micros % MICROS_PER_HOUR);
    appendField(':', (int) (rest / MICROS_PER_MINUTE), out);
    appendField(':', (int) (rest % MICROS_PER_MINUTE / MICROS_PER_SECOND), out);
    int fraction = (int) (rest % MICROS_PER_SECOND);
    if (fraction != 0) {
      int width = FRACTION_DIGITS;
      for (; fraction % 10 == 0; fraction /= 10) {
        width--;
      }
      out.append('.').appendPadded(fraction, width, '0');
    }
  }

  static void appendOffset(int secondsEast, ByteTextBuilder out) {
    int seconds = Math.abs(secondsEast);
    appendField(secondsEast < 0 ? '-' : '+', seconds / 3600, out);
    if (seconds % 3600 != 0) {
      appendField(':', seconds / 60 % 60, out);
    }
    if (seconds % 60 != 0) {
      appendField(':', seconds % 60, out);
    }
  }

  private static void appendField(char separator, int twoDigits, ByteTextBuilder out) {
    int offset = out.extendLength(3);
    byte[] bytes = out.array();
    bytes[offset] = (byte) separator;
    bytes[offset + 1] = (byte) ('0' + twoDigits / 10);
    bytes[offset + 2] = (byte) ('0' + twoDigits % 10);
  }
}
