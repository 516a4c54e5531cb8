package walsim.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import walsim.support.ChildProcess;
import walsim.support.JsonDocument;
import walsim.support.WalsimLauncher;

/** {@code walsim dump} of real WAL, with pg_waldump as the oracle. */
@NeedsPostgres
class PostgresWalDumpTest {
  private static final Pattern STATISTICS_ROW =
      Pattern.compile("(?m)^(\\w+/\\S+) +(\\d+) \\(.*?\\) +(\\d+) \\(.*?\\) +(\\d+) ");

  @ParameterizedTest
  @EnumSource
  void printsTheLinesThatPgWaldumpPrints(PostgresWorkload load) {
    SegmentDirectory wal = load.getRecording().wal();

    assertThat(wal.readWaldumpLines()).hasSizeGreaterThan(10_000);
    assertThat(WaldumpComparison.listDifferences(wal, wal.directory())).isEmpty();
  }

  @Test
  void comparisonOfLinesFindsOneWrongXid() {
    PostgresRecording recording = PostgresWorkload.DELETE_AND_VACUUM.getRecording();
    SegmentDirectory wrong =
        InjectedFault.findLastSurviving(recording.wal(), recording.getStandbyRelations())
            .injectInto(recording.wal(), "wrong-line");

    assertThat(WaldumpComparison.listDifferences(recording.wal(), wrong.directory())).hasSize(1);
  }

  @Test
  void countsAndSizesArePgWaldumps() {
    SegmentDirectory wal = PostgresWorkload.LOGICAL_WITH_HINTS.getRecording().wal();
    List<String> recording =
        STATISTICS_ROW
            .matcher(ChildProcess.run(wal.buildWaldumpCommand("--stats=record")).out())
            .results()
            .map(row -> String.join(" ", row.group(1), row.group(2), row.group(3), row.group(4)))
            .toList();

    JsonDocument stats = WalsimLauncher.runForJson("dump", wal.directory(), "--stats");

    var actual = new ArrayList<String>();
    for (String kind : stats.getObject("records").fields().keySet()) {
      actual.add(
          String.join(
              " ",
              kind,
              stats.getObject("records").getString(kind),
              stats.getObject("recordBytes").getString(kind),
              Long.toString(stats.getObject("imageBytes").getLong(kind))));
    }
    assertThat(actual).isNotEmpty().containsExactlyInAnyOrderElementsOf(recording);
  }
}
