package walsim.wal;

import static org.assertj.core.api.Assertions.assertThat;
import static walsim.wal.MemoryWal.assertInputError;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LsnTest {
  @ParameterizedTest
  @CsvSource({"0/0, 0", "0/16B3748, 0x16B3748", "0/FFFFFFFF, 0xFFFFFFFF", "1A/28, 0x1A00000028"})
  void parsesAndFormatsAsPostgresDoes(String text, long lsn) {
    assertThat(Lsn.format(lsn)).isEqualTo(text);
    assertThat(Lsn.parse(text)).isEqualTo(lsn);
  }

  @Property(seed = "1", tries = 200)
  void formatAndParseRoundTrip(@ForAll @LongRange(min = 0) long lsn) {
    assertThat(Lsn.parse(Lsn.format(lsn))).isEqualTo(lsn);
  }

  @Test
  void acceptsLowerCaseLeadingZerosAndWhitespace() {
    assertThat(Lsn.parse(" 0/016b3748\r\n")).isEqualTo(0x16B3748);
  }

  @Test
  void highestLsnComparesGreatest() {
    assertThat(Lsn.parse("FFFFFFFF/FFFFFFFF")).isEqualTo(Lsn.MAX);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "16B3748", "0/", "/1", "0/G", "-1/0", "0/123456789", "0/1/2"})
  void rejectsInvalidText(String text) {
    assertInputError(() -> Lsn.parse(text)).hasMessageContaining("\"" + text + "\" is not an LSN");
  }
}
