package walsim.check;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import walsim.engine.catalog.Table;
import walsim.engine.page.Tid;
import walsim.engine.scan.Direction;
import walsim.engine.scan.KeyRange;
import walsim.engine.scan.Row;

/** Tests {@link ScanCheck} and {@link SumCheck}. */
class ScanCheckTest extends CheckFixture {
  private static final Map<Long, Long> EXPECTED = new TreeMap<>(Map.of(1L, 10L, 2L, 20L, 3L, 30L));

  private ScanResult createScanResult(String name, KeyRange range, Stream<Row> rows) {
    return new ScanResult(
        Table.ofKeyValue(name, 1, 1), range, Direction.FORWARD, takeSnapshot(), rows.toList());
  }

  /** Checks {@code rows}, given as id:value pairs such as {@code 1:10 2:20}. */
  private void checkRows(String rows) {
    Stream<Row> found =
        Stream.of(rows.split(" ", -1))
            .map(row -> row.split(":", -1))
            .map(row -> new Row(Long.parseLong(row[0]), Long.parseLong(row[1]), Tid.NONE));
    ScanCheck.checkRows(createScanResult("t", KeyRange.ALL, found), EXPECTED, violations);
  }

  @Test
  void exactRowsPass() {
    checkRows("1:10 2:20 3:30");
    assertThat(listFailedChecks()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          1:10 3:30           | (3, 30), expected (2, 20)
          1:10 2:20           | end of scan, expected (3, 30)
          1:10 1:10 2:20 3:30 | (1, 10), expected (2, 20)
          2:20 1:10 3:30      | (2, 20), expected (1, 10)
          1:10 2:21 3:30      | (2, 21), expected (2, 20)
          1:10 4:20 3:30      | (4, 20), expected (2, 20)
          1:10 2:20 3:30 4:40 | (4, 40), expected end of scan
          """)
  void missingDuplicateUnorderedStaleOrExtraRowIsReported(String rows, String message) {
    checkRows(rows);
    assertThat(listFailedChecks()).containsExactly("scan-returns-snapshot");
    assertThat(violations.list().get(0).message()).endsWith(message);
  }

  /** Checks a scan in which account 1 has {@code firstBalance} and every other account has 100. */
  private void checkSum(String name, KeyRange range, int accounts, long firstBalance) {
    SumCheck.checkSum(
        createScanResult(
            name,
            range,
            IntStream.rangeClosed(1, accounts)
                .mapToObj(id -> new Row(id, id == 1 ? firstBalance : 100, Tid.NONE))),
        violations);
  }

  @Test
  void partialTransferOrMissingAccountViolatesSum() {
    checkSum("accounts", KeyRange.ALL, 1000, 99);
    checkSum("accounts", KeyRange.ALL, 999, 100);
    assertThat(listFailedChecks()).containsExactly("transfers-keep-sum", "transfers-keep-sum");
  }

  @Test
  void sumIsCheckedOnlyForFullScansOfAccounts() {
    checkSum("accounts", KeyRange.ALL, 1000, 100);
    checkSum("accounts", KeyRange.ALL, 0, 100);
    checkSum("accounts", new KeyRange(1, 5), 5, 100);
    checkSum("t", KeyRange.ALL, 5, 100);
    assertThat(listFailedChecks()).isEmpty();
  }

  @Test
  void onlyTheFirstFiftyViolationsAreKept() {
    IntStream.range(0, 60).forEach(i -> violations.add("check-" + i, ""));
    assertThat(listFailedChecks()).hasSize(50).startsWith("check-0");
  }
}
