package walsim.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.jr.ob.JSON;
import walsim.check.Violations.Violation;
import walsim.scenario.Outcome.Failure;
import walsim.scenario.Outcome.Result;
import walsim.scenario.file.ScenarioFile;
import walsim.server.output.Json;

/** Tests a transcript's text and JSON. Expected tables are psql's output for the same rows. */
class TranscriptTest {
  private static final Failure CONFLICT = new Failure("40001", "canceling", "Too long.", false);

  private final List<Transcript.Entry> entries = new ArrayList<>();
  private final List<Violation> violations = new ArrayList<>();
  private Scenario scenario;
  private List<Step> steps;

  private void loadScenario(String text) {
    scenario =
        ScenarioFile.parse(
            "demo", "description: A run.\nsessions: {w: primary, r: standby}\nsteps:\n" + text);
    steps = scenario.streamAllSteps().toList();
  }

  private void recordBegin(int step) {
    entries.add(new Transcript.Began(steps.get(step)));
  }

  private void recordBlocked(int step) {
    entries.add(new Transcript.Blocked(steps.get(step), "for a lock"));
  }

  private void recordEnd(int step, Failure failure, Result... results) {
    entries.add(new Transcript.Ended(steps.get(step), new Outcome(List.of(results), failure)));
  }

  private void recordSuccess(int step, String tag) {
    recordBegin(step);
    recordEnd(step, null, Result.of(tag));
  }

  private Transcript createTranscript() {
    return new Transcript(scenario, entries, violations);
  }

  private void assertTranscriptBody(String expectedBody) {
    assertThat(TranscriptText.of(createTranscript()))
        .isEqualTo("-- demo: A run.\n" + expectedBody + "ok: demo\n");
  }

  private static List<String> formatTable(List<String> columns, List<List<String>> rows) {
    return ResultTable.formatLines(new Result("", columns, rows));
  }

  @Test
  void tablesAreAlignedAsInPsql() {
    assertThat(
            formatTable(
                List.of("id", "value"), List.of(List.of("1", "-12345678"), List.of("100", "5"))))
        .containsExactly(
            " id  |   value",
            "-----+-----------",
            "   1 | -12345678",
            " 100 |         5",
            "(2 rows)",
            "");
    assertThat(formatTable(List.of("gid"), List.of(List.of("7"), List.of("longer"))))
        .containsExactly("  gid", "--------", " 7", " longer", "(2 rows)", "");
    assertThat(formatTable(List.of("count", "sum"), List.of(List.of("0", ""))))
        .containsExactly(" count | sum", "-------+-----", "     0 |", "(1 row)", "");
    assertThat(formatTable(List.of("id"), List.of()))
        .containsExactly(" id", "----", "(0 rows)", "");
  }

  @Test
  void longResultOmitsMiddleRows() {
    var rows = IntStream.rangeClosed(1, 20).mapToObj(id -> List.of(Integer.toString(id))).toList();
    assertThat(String.join(",", formatTable(List.of("id"), rows)))
        .isEqualTo(" id,----,  1,  2,  3,  4, ... 12 more, 17, 18, 19, 20,(20 rows),");
  }

  @Test
  void eachStatementIsFollowedByItsResultUpToTheFirstError() {
    loadScenario("- r: \"begin; select *\\nfrom t; commit\"");
    recordBegin(0);
    recordEnd(0, CONFLICT, Result.of("BEGIN"));
    assertTranscriptBody(
        """
        r@standby=> begin;
        BEGIN
        r@standby=> select *
        r@standby-> from t;
        ERROR:  40001: canceling
        DETAIL:  Too long.
        """);
  }

  @Test
  void resultOfBlockedStepIsPrintedAtItsAwait() {
    loadScenario("- {r: begin; lock t, expect: waits}\n- promote: standby\n- await: r");
    recordBegin(0);
    recordBlocked(0);
    recordSuccess(1, "timeline 2");
    recordBegin(2);
    recordEnd(0, null, Result.of("BEGIN"), Result.of("LOCK TABLE"));
    assertTranscriptBody(
        """
        r@standby=> begin; lock t;
        ... waits for a lock
        -- promote: standby
        --   timeline 2
        -- await: r
        ... r@standby finishes: begin; lock t
        BEGIN
        LOCK TABLE
        """);
  }

  @Test
  void repeatIsFoldedButItsErrorIsNot() {
    loadScenario("- {w: delete from t where id = $i, repeat: 11}");
    IntStream.range(0, 10).forEach(step -> recordSuccess(step, "DELETE 1"));
    recordBegin(10);
    recordEnd(10, new Failure("57P01", "terminating", "", true));
    assertTranscriptBody(
        """
        w@primary=> delete from t where id = 1;
        DELETE 1
        -- 8 more iterations, and then:
        w@primary=> delete from t where id = 10;
        DELETE 1
        w@primary=> delete from t where id = 11;
        FATAL:  57P01: terminating
        """);
  }

  @Test
  void identicalStepsWithoutRepeatAreNotFolded() {
    loadScenario("- w: checkpoint\n".repeat(5));
    IntStream.range(0, 5).forEach(step -> recordSuccess(step, "CHECKPOINT"));
    assertTranscriptBody("w@primary=> checkpoint;\nCHECKPOINT\n".repeat(5));
  }

  @Test
  void raceEventsAreIndentedInExecutionOrder() {
    loadScenario("- race: [[w: vacuum], [r: begin]]\n- sleep: 1s");
    recordBegin(0);
    recordBegin(1);
    recordSuccess(2, "BEGIN");
    recordEnd(1, null, Result.of("VACUUM"));
    recordEnd(0, null);
    recordBegin(3);
    assertTranscriptBody(
        """
        -- race: 2 step lists run concurrently
          | w@primary=> vacuum;
          | r@standby=> begin;
          | BEGIN
          | ... w@primary finishes: vacuum
          | VACUUM
        -- end of race
        -- sleep: 1s
        """);
  }

  @Test
  void violationIsTheLastLineAndControlCharactersAreEscaped() {
    loadScenario("- w: \"prepare transaction '\\e[2J'\"");
    recordBegin(0);
    violations.add(new Violation("expectation", "got\n\033[2J"));
    assertThat(TranscriptText.of(createTranscript()))
        .doesNotContain("\033")
        .endsWith("'\\u001b[2J';\nFAILED: demo: expectation: got \\u001b[2J\n");
  }

  @Test
  void jsonAttachesAwaitedOutcomeToTheBlockedStep() throws IOException {
    loadScenario("- {r: begin; select id from t; end, expect: waits}\n- await: r");
    recordBegin(0);
    recordBlocked(0);
    recordBegin(1);
    recordEnd(
        0, CONFLICT, Result.of("BEGIN"), new Result("", List.of("id"), List.of(List.of("1"))));
    violations.add(new Violation("expectation", "no"));
    assertThat(JSON.std.mapFrom(Json.format(TranscriptResult.of(createTranscript()))))
        .isEqualTo(
            JSON.std.mapFrom(
                """
                {"name": "demo", "ok": false,
                 "violations": [{"check": "expectation", "message": "no"}],
                 "steps": [
                   {"line": 4, "step": "r: begin; select id from t; end", "waited": "for a lock",
                    "results": [{"tag": "BEGIN"}, {"columns": ["id"], "rows": [["1"]]}],
                    "error": {"state": "40001", "message": "canceling", "detail": "Too long.",
                              "fatal": false}},
                   {"line": 5, "step": "await: r"}]}
                """));
  }
}
