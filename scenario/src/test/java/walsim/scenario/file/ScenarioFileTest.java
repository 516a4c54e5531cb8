package walsim.scenario.file;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import walsim.engine.runtime.InjectionPoint;
import walsim.engine.settings.Variant;
import walsim.scenario.Action;
import walsim.scenario.Expectation;
import walsim.scenario.Expectation.Fails;
import walsim.scenario.Expectation.HasRows;
import walsim.scenario.Expectation.Succeeds;
import walsim.scenario.Expectation.Waits;
import walsim.scenario.Scenario;
import walsim.scenario.Scenario.NodeSpec;
import walsim.scenario.Step;

/** Tests the {@link Scenario} that a valid file parses to. */
class ScenarioFileTest {
  /** A scenario that uses the top-level keys and the step options. */
  static final String FULL_SCENARIO =
      """
      version: 1
      description: >
        Two lines
        of it.
      variants: [import-xmin-shared-lock]
      metrics: [proc-array-exclusive, scan-origin-deleted]
      walsim-only: it holds startup
      settings: {hot_standby_feedback: on, synchronous_standby_names: "*"}
      nodes:
        - {name: far, upstream: near}
        - {name: near, upstream: main, settings: {hot_standby_feedback: off}}
        - name: main
      sessions: {w: main, r: near}
      steps:
        - w: |
            begin isolation level repeatable read; -- so that it can export
            select pg_export_snapshot();
          save: snap
        - hold: near/startup at redo-unlink-begins
          skip: 2
        - race:
            - - r: set transaction snapshot :'snap'
                expect: {one-of: [waits, {error: 42704}], at-most: {proc-array-exclusive: 0}}
              - await: r
            - [w: commit, sleep: 20ms, release: near/startup]
        - w: delete from t where id = $i
          repeat: 2
        - follow: {far: main}
      """;

  /** Returns a scenario whose {@code steps} begin at line 3. */
  static String withSteps(String steps) {
    return "sessions: {writer: primary, reader: standby}\nsteps:\n" + steps;
  }

  private static List<Step> parseSteps(String steps) {
    return ScenarioFile.parse("s.yaml", withSteps(steps)).steps();
  }

  private static Expectation parseExpectation(String expect) {
    return parseSteps("- reader: select * from t\n  expect: " + expect).get(0).expectation();
  }

  @Test
  void topLevelKeysAreRead() {
    Scenario scenario = ScenarioFile.parse("full", FULL_SCENARIO);
    assertThat(scenario.description()).isEqualTo("Two lines of it.");
    assertThat(scenario.variants()).containsExactly(Variant.IMPORT_XMIN_SHARED_LOCK);
    assertThat(scenario.metrics()).containsExactly("proc-array-exclusive", "scan-origin-deleted");
    assertThat(scenario.walsimOnlyReason()).isEqualTo("it holds startup");
    assertThat(scenario.sessions()).containsExactly(Map.entry("w", "main"), Map.entry("r", "near"));
  }

  @Test
  void nodesComeAfterTheirUpstreamsWithTheirOwnSettingsLast() {
    String on = "hot_standby_feedback=on";
    String names = "synchronous_standby_names=*";
    assertThat(ScenarioFile.parse("full", FULL_SCENARIO).nodes())
        .containsExactly(
            new NodeSpec("main", null, List.of(on, names)),
            new NodeSpec("near", "main", List.of(on, names, "hot_standby_feedback=off")),
            new NodeSpec("far", "near", List.of(on, names)));
  }

  @Test
  void defaultNodesAreAPrimaryAndItsStandby() {
    String steps = "steps: [crash: primary]\n";
    assertThat(ScenarioFile.parse("a", steps).nodes())
        .containsExactly(
            new NodeSpec("primary", null, List.of()), new NodeSpec("standby", "primary", List.of()))
        .isEqualTo(
            ScenarioFile.parse("b", steps + "nodes:\n  primary:\n  standby: {upstream: primary}")
                .nodes());
  }

  @Test
  void stepsKeepTheirLinesAndRepeatsAreNumbered() {
    Scenario scenario = ScenarioFile.parse("full", FULL_SCENARIO);
    assertThat(scenario.streamAllSteps().map(step -> step.line() + " " + step.action()))
        .containsExactly(
            "15 w: begin isolation level repeatable read; select pg_export_snapshot()",
            "19 hold: near/startup at redo-unlink-begins",
            "21 race",
            "22 r: set transaction snapshot :'snap'",
            "24 await: r",
            "25 w: commit",
            "25 sleep: 20ms",
            "25 release: near/startup",
            "26 w: delete from t where id = 1",
            "26 w: delete from t where id = 2",
            "28 follow: {far: main}");
    assertThat(scenario.steps().get(0).savedValueName()).isEqualTo("snap");
    assertThat(scenario.streamAllSteps().map(Step::action))
        .contains(
            new Action.SetBreakpoint("near/startup", InjectionPoint.REDO_UNLINK_BEGINS, 2),
            new Action.Sleep(20_000_000, "20ms"));
  }

  @ParameterizedTest
  @EnumSource
  void everyNodeCommandIsParsed(Action.NodeCommand command) {
    assertThat(parseSteps("- " + command.label() + ": standby"))
        .containsExactly(
            new Step(3, new Action.Admin(command, "standby"), Expectation.SUCCESS, null));
  }

  @Test
  void errorCodesNeedNoQuotes() {
    assertThat(
            parseExpectation("{one-of: [error: 40001, error: 08006, error: 57P03, error: '00010']}")
                .oneOf())
        .containsExactly(
            new Fails("40001", ""),
            new Fails("08006", ""),
            new Fails("57P03", ""),
            new Fails("00010", ""));
  }

  @Test
  void expectedRowsAreConvertedToPostgresTextFormat() {
    assertThat(
            parseExpectation("{rows: [[null, ~, true, False, -1], ['null', 'true', t, no, p1]]}")
                .oneOf())
        .containsExactly(
            new HasRows(
                List.of(
                    Arrays.asList(null, null, "t", "f", "-1"),
                    List.of("null", "true", "t", "no", "p1"))));
  }

  @Test
  void metricLimitIsValidWithOrWithoutAnOutcome() {
    assertThat(parseExpectation("{at-most: {scan-origin-deleted: 1}}"))
        .isEqualTo(new Expectation(List.of(new Succeeds()), Map.of("scan-origin-deleted", 1L)));
    assertThat(
            parseExpectation(
                "{one-of: [ok, waits, rows: [], message: pin], at-most: {buffer-exclusive: 0}}"))
        .isEqualTo(
            new Expectation(
                List.of(new Succeeds(), new Waits(), new HasRows(List.of()), new Fails("", "pin")),
                Map.of("buffer-exclusive", 0L)));
  }

  @Test
  void awaitMayExpectThatTheStepIsStillBlocked() {
    assertThat(
            parseSteps(
                """
                - {promote: standby, expect: waits}
                - {await: standby, expect: waits}
                - await: standby
                """))
        .hasSize(3);
  }

  @Test
  void aliasExpandsToTheValueOfItsAnchor() {
    assertThat(parseSteps("- writer: &sql checkpoint\n- reader: *sql").get(1).action())
        .hasToString("reader: checkpoint");
  }

  @Test
  void byteOrderMarkAndCrlfAreAccepted(@TempDir Path directory) throws IOException {
    Path file =
        Files.writeString(
            directory.resolve("a b.yaml"), "\uFEFF" + FULL_SCENARIO.replace("\n", "\r\n"));
    assertThat(ScenarioFile.read(file))
        .isEqualTo(ScenarioFile.parse(file.toString(), FULL_SCENARIO));
  }

  @Test
  void examplesInTheManualLoad() throws IOException {
    String manual = Files.readString(Path.of("../docs/scenarios.md"));
    assertThat(Pattern.compile("```yaml(.*?)```", Pattern.DOTALL).matcher(manual).results())
        .isNotEmpty()
        .allSatisfy(
            block -> assertThat(ScenarioFile.parse("doc", block.group(1)).steps()).isNotEmpty());
  }
}
