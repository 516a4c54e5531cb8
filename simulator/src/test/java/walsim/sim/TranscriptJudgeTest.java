package walsim.sim;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import walsim.check.Violations.Violation;
import walsim.generate.GeneratedScenario;
import walsim.generate.GeneratorTarget;
import walsim.scenario.Outcome;
import walsim.scenario.Scenario;
import walsim.scenario.Transcript;
import walsim.scenario.file.Library;
import walsim.scenario.file.ScenarioFile;
import walsim.scenario.judge.TranscriptCheckResult;
import walsim.scenario.judge.TranscriptJudge;

/**
 * Runs the checks of a transcript on simulated runs. Most tests replace the outcome of the last
 * step by one that a faulty server would give.
 */
class TranscriptJudgeTest {
  private static final String SCAN = "scan-returns-snapshot";
  private static final String DURABILITY = "acknowledged-outcome-survives";
  private static final String LOCK = "lock-never-free";
  private static final String SLOT = "slot-yields-published-changes";
  private static final String SUBSCRIBER = "subscriber-matches-publisher";

  private static final String SCENARIO_PREFIX =
      """
      nodes: {primary: {settings: {%s}}, standby: {upstream: primary}, subscriber: {}}
      sessions: {a: primary, b: primary, c: primary, r: standby, s: subscriber}
      steps:
        - a: create table t (id int primary key, value int); insert into t values (1, 0), (2, 0)
        - a: create table u (id int primary key, value int); create publication p for table t
        - catch-up: standby
      """;

  /** {@code steps} are separated by " / ", and are YAML mappings without their braces. */
  private static Transcript runSteps(String settings, String steps) {
    var text = new StringBuilder(SCENARIO_PREFIX.formatted(settings));
    for (String step : steps.split("\\s+/\\s+", -1)) {
      text.append("  - {").append(step).append("}\n");
    }
    Transcript transcript = Simulation.run(ScenarioFile.parse("judged", text.toString()), 0);
    assertThat(transcript.violations()).isEmpty();
    assertThat(TranscriptJudge.judge(transcript).violations()).isEmpty();
    return transcript;
  }

  /** Parses rows such as "1 0, 2 0". */
  private static Outcome parseRows(String rows) {
    List<List<String>> parsed =
        rows.isEmpty()
            ? List.of()
            : Arrays.stream(rows.split(", ", -1))
                .map(
                    row -> Arrays.stream(row.split(" ", -1)).map(v -> v.replace('_', ' ')).toList())
                .toList();
    return new Outcome(List.of(new Outcome.Result("SELECT", List.of("column"), parsed)), null);
  }

  private static List<Violation> judgeWithLastOutcome(Transcript transcript, Outcome outcome) {
    var entries = new ArrayList<>(transcript.entries());
    entries.add(new Transcript.Ended(((Transcript.Ended) entries.removeLast()).step(), outcome));
    return TranscriptJudge.judge(new Transcript(transcript.scenario(), entries, List.of()))
        .violations();
  }

  private static void assertViolation(List<Violation> violations, String check, String text) {
    assertThat(violations).extracting(Violation::check).containsExactly(check);
    assertThat(violations.getFirst().message()).contains(text);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          r: table t | 1 0 | lacks row (2, 0)
          r: table t | 1 0, 2 0, 2 0 | has the unexpected row (2, 0)
          r: select * from t order by id desc | 1 0, 2 0 | out of order
          r: select sum(id) from t where value = 0 | 1 | lacks row (3)
          a: begin; delete from t where id = 1 / b: table t | 2 0 | lacks row (1, 0)
          a: begin; savepoint s; delete from t; rollback to s; commit / b: table t | `` | lacks rows
          a: update t set value = 5 / r: table t | 1 5, 2 0 | has the unexpected row
          a: delete from t where id = 1 / a: update t set value = 5 / r: table t | 1 0, 2 5 | unexpected
          a: delete from t / catch-up: standby / r: table t | 1 0, 2 0 | has the unexpected rows
          a: delete from t / sleep: 1s / r: table t / r: table t | 1 0, 2 0 | has the unexpected rows
          b: begin isolation level repeatable read; select 1 / a: delete from t / b: table t | `` | lacks
          b: begin; declare c cursor for select * from t / a: delete from t / b: fetch 1 from c | `` | lacks
          a: "begin; delete from t; insert into u values (7, 0); commit" / sleep: 1s \
          / r: begin isolation level repeatable read; table u / r: table t | 1 0, 2 0 | unexpected
          a: begin isolation level repeatable read; select pg_export_snapshot(), save: id / c: delete from t \
          / b: "begin isolation level repeatable read; set transaction snapshot :'id'" / b: table t | `` | lacks
          race: [[a: update t set value = value + 1], [b: update t set value = value + 2]] \
          / c: table t | 1 3, 2 2 | has the unexpected row (2, 2)
          """)
  void wrongRowsViolateSnapshotCheck(String steps, String rows, String text) {
    assertViolation(judgeWithLastOutcome(runSteps("", steps), parseRows(rows)), SCAN, text);
  }

  @Test
  void wrongRowCountViolatesSnapshotCheck() {
    var outcome = new Outcome(List.of(Outcome.Result.of("UPDATE 1")), null);

    assertViolation(
        judgeWithLastOutcome(runSteps("", "a: update t set value = 1"), outcome), SCAN, "UPDATE 1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''                                 | crash: primary / start: primary / b: table t
          ''                                 | catch-up: standby / promote: standby / r: table t
          synchronous_standby_names: standby | crash: primary / promote: standby / r: table t
          """)
  void lostCommitViolatesDurability(String settings, String steps) {
    Transcript transcript = runSteps(settings, "a: delete from t where id = 2 / " + steps);

    assertViolation(
        judgeWithLastOutcome(transcript, parseRows("1 0, 2 0")),
        DURABILITY,
        "has lost the acknowledged commit of the transaction that a began at line 7");
  }

  @Test
  void lostPrepareViolatesDurability() {
    Transcript transcript =
        runSteps(
            "", "a: begin; prepare transaction 'x' / restart: primary / b: commit prepared 'x'");
    var failure = new Outcome.Failure("42704", "does not exist", "", false);

    assertViolation(
        judgeWithLastOutcome(transcript, Outcome.ofFailure(failure)), DURABILITY, "prepare");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          synchronous_commit: off | a: delete from t / crash: primary / start: primary / b: table t | 1 0, 2 0
          `` | a: delete from t / crash: primary / promote: standby / r: table t | 1 0, 2 0
          `` | a: delete from t / catch-up: standby / crash: standby / start: standby / r: table t | 1 0, 2 0
          `` | race: [[a: delete from t where id = 1], [b: delete from t where id = 2]] / r: table t | 1 0
          `` | race: [[a: delete from t where id = 1], [b: delete from t where id = 2]] / r: table t | 2 0
          `` | race: [[a: update t set value = 1], [b: update t set value = 2]] / c: table t | 1 1, 2 1
          `` | race: [[a: update t set value = 1], [b: update t set value = 2]] / c: table t | 1 2, 2 2
          `` | b: begin isolation level repeatable read; select 1 / a: truncate t / b: table t | ``
          `` | b: select * from t order by value limit 1 | 2 0
          """)
  void outcomeThatSomeOrderExplainsIsAccepted(String settings, String steps, String rows) {
    assertThat(judgeWithLastOutcome(runSteps(settings, steps), parseRows(rows))).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "a: begin; lock table t in share mode | b | a: commit",
        "a: begin; lock table t / catch-up: standby | r | a: commit",
        "a: begin; truncate t; prepare transaction 'x' / crash: primary / start: primary | b | sleep: 0",
        "a: begin; truncate t; prepare transaction 'x' / catch-up: standby / promote: standby | r | sleep: 0"
      })
  void grantOfConflictingLockViolatesLockCheck(String holding, String session, String ending) {
    Transcript transcript =
        runSteps(
            "",
            "%s / %2$s: begin / %2$s: lock table t in row exclusive mode nowait, expect: {error: 55P03} / %3$s"
                .formatted(holding, session, ending));
    List<Transcript.Entry> entries =
        transcript.entries().stream()
            .map(entry ->
                entry instanceof Transcript.Ended ended && ended.outcome().failure() != null
                    ? new Transcript.Ended(
                        ended.step(), new Outcome(List.of(Outcome.Result.of("LOCK TABLE")), null))
                    : entry)
            .toList();

    assertViolation(
        TranscriptJudge.judge(new Transcript(transcript.scenario(), entries, List.of()))
            .violations(),
        LOCK,
        "acquired RowExclusiveLock on table \"t\"");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          insert t 4 0                                                | never yields the update of (1, 5)
          insert t 4 0, update t 1 5                                  | next published change is the update of (1, 5)
          update t 1 5, insert t 4 0, prepare x 0 0                   | never yields the COMMIT PREPARED
          update t 1 5, insert t 4 0, commit_prepared x 0 0           | without the PREPARE of 'x'
          update t 1 5, insert t 4 0, insert t 4 0                    | yields the insert of (4, 0)
          insert t 3 0, update t 1 5, insert t 4 0                    | yields the insert of (3, 0)
          update t 1 5, insert t 4 0, insert u 9 0                    | yields the insert of (9, 0) in "u"
          """)
  void wrongChangesViolateSlotCheck(String rows, String text) {
    Transcript transcript =
        runSteps(
            "",
            """
            a: "select pg_create_logical_replication_slot('test', 'pgoutput', false, true)"
            / a: "insert into t values (3, 0)" / changes: test / a: update t set value = 5 where id = 1
            / a: "insert into u values (9, 0); begin; insert into t values (4, 0); prepare transaction 'x'"
            / a: commit prepared 'x' / changes: test\
            """);

    assertViolation(judgeWithLastOutcome(transcript, parseRows(rows)), SLOT, text);
  }

  @Test
  void missingRowViolatesSubscriberCheck() {
    Transcript transcript =
        runSteps(
            "",
            """
            s: "create table t (id int primary key, value int)"
            / s: create subscription sub connection 'primary' publication p
            / a: "insert into t values (3, 0)" / converge: commit / s: table t\
            """);

    assertViolation(
        judgeWithLastOutcome(transcript, parseRows("1 0, 2 0")), SUBSCRIBER, "lacks row (3, 0)");
  }

  @Test
  void tableWithUnknownContentsIsCountedAsUnjudged() {
    Transcript transcript =
        runSteps("", "a: update t set value = pg_backend_pid() / a: table t / a: table u");
    TranscriptCheckResult checkResult = TranscriptJudge.judge(transcript);

    assertThat(checkResult.unjudgedCounts()).isEqualTo(Map.of(SCAN, 1));
    assertThat(checkResult.judgedCounts()).containsEntry(SCAN, 1);
  }

  @Test
  void undistributedInvalidationsViolateSlotCheck() {
    List<String> variant = List.of("walsim.variant=invalidations-not-distributed");

    assertThat(Library.find("publication-invalidation"))
        .map(scenario -> Simulation.run(scenario.withSettings(variant), 0))
        .flatMap(transcript -> TranscriptJudge.judge(transcript).violations())
        .extracting(Violation::check)
        .contains(SLOT);
  }

  /** A run in which the simulator's own checks find a fault may violate these too. */
  @Test
  void generatedRacesRaiseNoFalseAlarm() {
    long firstSeed = Long.getLong("walsim.seed", 0);
    int judgedCount = 0;
    for (long seed = firstSeed; seed < firstSeed + Integer.getInteger("walsim.cases", 12); seed++) {
      Scenario scenario =
          GeneratedScenario.of(seed, new GeneratorTarget(19, true, true)).toScenario();
      var random = new SplittableRandom(seed);
      Transcript transcript =
          Simulation.runPreemptively(
              scenario,
              seed,
              (enabled, running, _) ->
                  running >= 0 && random.nextInt(32) > 0
                      ? running
                      : random.nextInt(enabled.runnableCount()));
      TranscriptCheckResult checkResult = TranscriptJudge.judge(transcript);
      if (transcript.ok()) {
        assertThat(checkResult.violations()).as("seed %d", seed).isEmpty();
      }
      judgedCount += checkResult.judgedCounts().getOrDefault(SCAN, 0);
    }
    assertThat(judgedCount).isPositive();
  }
}
