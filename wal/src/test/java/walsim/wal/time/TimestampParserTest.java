package walsim.wal.time;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import walsim.wal.InputException;
import walsim.wal.record.XlogRecords;

class TimestampParserTest {
  private static final long SEED = Long.getLong("walsim.seed", 1);
  private static final int CASE_COUNT = Integer.getInteger("walsim.cases", 3000);

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2027-07-07T21:04:57Z",
        "2027-07-07t23:04:57+0200",
        "20270707T210457Z",
        "2027-07-07 23:04:57.000 CEST",
        "2027-07-07 22:04:57 CET",
        "2027-07-07 23:04:57,0+02",
        "2027-07-07 23:04:57 europe/paris",
        "2027-07-08 02:34:57+05:30",
        "2027-07-07 18:04:57 -03",
        "2027-07-07 18:04:57\u221203:00",
        "2027/7/7 2:04:57 PM PDT",
        "2027-07-07 21:04:56.9999996 UTC",
        " '2027-07-07\u00a021:04:57 GMT'\r\n",
        "Wed Jul 07 23:04:57 2027 CEST",
        "Wed Jul  7 21:04:57 UTC 2027",
        "Wed, 07 Jul 2027 21:04:57 +0000",
        "July 7, 2027 5:04:57 pm EDT"
      })
  void spellingsOfOneInstantAreEqual(String text) {
    assertThat(XlogRecords.toInstant(TimestampParser.parseTimestamp(text, null)))
        .isEqualTo("2027-07-07T21:04:57Z");
  }

  @ParameterizedTest
  @CsvSource({
    "2027-01-07 12:00, Europe/Paris, 2027-01-07T11:00:00Z",
    "2027-01-07 12:00 UTC, Europe/Paris, 2027-01-07T12:00:00Z",
    "2027-01-07 12:00 CST, Asia/Shanghai, 2027-01-07T04:00:00Z",
    "2027-01-07 12:00 CST, America/Chicago, 2027-01-07T18:00:00Z",
    "2027-01-07 12:00 PST, Asia/Manila, 2027-01-07T04:00:00Z",
    "2027-01-07 12:00 IST, Asia/Kolkata, 2027-01-07T06:30:00Z",
    "2027-01-07 12:00 AM, CEST, 2027-01-06T22:00:00Z",
    "2027-10-31 02:30 CET, Europe/Paris, 2027-10-31T01:30:00Z"
  })
  void defaultZoneCompletesTheTime(String text, String zone, Instant expected) {
    assertThat(TimestampParser.parseTimestamp(text, TimeZones.parseZone(zone)))
        .isEqualTo(XlogRecords.toTimestamp(expected));
  }

  @ParameterizedTest
  @CsvSource({
    "2027-01-07 12:00, has no offset",
    "2027-01-07, has no time of day",
    "01/02/2027 12:00 UTC, with the year first",
    "2027-01-07 12:00 CST, is ambiguous",
    "2027-01-07 12:00 IST, is ambiguous",
    "2027-01-07 12:00 UTC+1, one hour west",
    "2027-01-07 12:00 XYZ, is not a time zone",
    "2027-01-07 12:00+19, is not an offset",
    "2027-02-30 12:00Z, is not a valid time",
    "2027-01-07 13:00 PM UTC, from 1 to 12",
    "2027-03-28 02:30 Europe/Paris, daylight saving",
    "2027-10-31 02:30 Europe/Paris, daylight saving"
  })
  void ambiguousOrInvalidTimeIsRefusedWithItsCause(String text, String cause) {
    assertThatThrownBy(() -> TimestampParser.parseTimestamp(text, null))
        .isInstanceOf(InputException.class)
        .hasMessageContaining(cause);
  }

  @Test
  void printedTimesAreReadBackExactly() {
    var random = new Random(SEED);
    List<String> zones = ZoneId.getAvailableZoneIds().stream().sorted().toList();
    for (int i = 0; i < CASE_COUNT; i++) {
      var time =
          new TimeValue(
              random.nextLong(-2_000_000_000_000_000L, 4_000_000_000_000_000L),
              ZoneId.of(zones.get(random.nextInt(zones.size()))));

      assertThat(TimestampParser.parseTimestamp(time.toString(), null)).isEqualTo(time.timestamp());
      assertThat(TimestampParser.parseTimestamp(time.formatIso(), null))
          .isEqualTo(time.timestamp());
    }
  }

  @Test
  void mutatedTextThrowsOnlyInputException() {
    var random = new Random(SEED);
    List<String> seeds =
        List.of("2027-07-07 23:04:57.138+02:00", "Wed Jul 7 9:04:57 PM CST 2027", "99991231T2359Z");
    String alphabet = "0123456789-+:./, TZapm'\"\u0000\u0661\ud800";
    int refusedCount = 0;
    for (int i = 0; i < CASE_COUNT; i++) {
      var text = new StringBuilder(seeds.get(i % seeds.size()));
      for (int edits = random.nextInt(1, 4); edits > 0; edits--) {
        int index = random.nextInt(text.length());
        text.replace(
            index,
            index + random.nextInt(2),
            String.valueOf(alphabet.charAt(random.nextInt(alphabet.length()))));
      }
      try {
        TimestampParser.parseTimestamp(text.toString(), ZoneOffset.UTC);
      } catch (InputException _) {
        refusedCount++;
      }
    }
    assertThat(refusedCount).isStrictlyBetween(0, CASE_COUNT);
  }
}
