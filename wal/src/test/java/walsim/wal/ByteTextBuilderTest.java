package walsim.wal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Locale;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class ByteTextBuilderTest {
  @Property(seed = "1")
  void numberFormattingMatchesPrintf(
      @ForAll int value, @ForAll @IntRange(min = 1, max = 8) int width) {
    assertThat(
            new ByteTextBuilder()
                .appendHex(value, width)
                .append(" ")
                .appendPadded(value, width, ' '))
        .hasToString(
            String.format(
                Locale.ROOT,
                "%0" + width + "X %" + width + "d",
                value,
                Integer.toUnsignedLong(value)));
  }

  @Test
  void digitCountIsCorrectAtPowersOfTen() {
    for (long power = 1; power <= 1_000_000_000; power *= 10) {
      assertThat(
              new ByteTextBuilder().appendField("", (int) power - 1).appendField(" ", (int) power))
          .hasToString((power - 1) + " " + power);
    }
  }

  @Test
  void timestampsAreSignedOffsetsFromTheYear2000() {
    assertThat(
            new ByteTextBuilder()
                .appendTimestamp(-1)
                .append(", ")
                .appendTimestamp(0)
                .append(", ")
                .appendTimestamp(3_661_000_042L))
        .hasToString(
            "1999-12-31 23:59:59.999999 UTC, 2000-01-01 00:00:00.000000 UTC,"
                + " 2000-01-01 01:01:01.000042 UTC");
  }
}
