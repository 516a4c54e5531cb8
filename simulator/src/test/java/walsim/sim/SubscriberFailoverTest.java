package walsim.sim;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import walsim.check.Violations;
import walsim.engine.runtime.live.SingleThreadedRuntime;
import walsim.engine.settings.Settings;
import walsim.scenario.Transcript;
import walsim.scenario.TranscriptText;
import walsim.scenario.file.ScenarioFile;

/** Tests which subscriptions {@code converge} continues, and {@link FailoverSlotCheck}. */
class SubscriberFailoverTest {
  private static final String SCENARIO =
      """
      nodes:
        primary: {settings: {synchronized_standby_slots: "%s"}}
        standby: {upstream: primary, settings: {primary_slot_name: physical, hot_standby_feedback: on}}
        subscriber:
      sessions: {writer: primary, successor: standby, admin: subscriber}
      steps:
        - writer: create table t (id int primary key); create publication pb for table t
        - writer: select pg_create_physical_replication_slot('physical', true)
        - start: standby
        - admin: create table t (id int primary key)
        - admin: create subscription sub connection 'primary' publication pb with (failover)
        - catch-up: subscriber
        - catch-up: standby
        - successor: select %s
        - disconnect: standby
        - writer: insert into t values (1)
        - sleep: 1s
        - promote: standby
        - successor: insert into t values (2)
        - admin: alter subscription sub connection '%s'
        - converge: commit
        - admin: select subenabled from pg_subscription
          expect: {rows: [[%s]]}
        - admin: select min(id) from t
          expect: {rows: %s}
      """;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          physical | pg_sync_replication_slots() | standby | true  | [[2]]
          physical | pg_sync_replication_slots() | primary | true  | [[1]]
          physical | 'null as no_copy'           | standby | false | [[null]]
          ''       | pg_sync_replication_slots() | standby | false | [[1]]
          """)
  void convergeContinuesASubscriptionUnlessItsStandbyWasNotReady(
      String standbySlots, String syncCall, String publisher, boolean isEnabled, String rows) {
    String yaml = SCENARIO.formatted(standbySlots, syncCall, publisher, isEnabled, rows);

    Transcript transcript = Simulation.run(ScenarioFile.parse("failover", yaml), 0);

    assertThat(transcript.violations()).as(TranscriptText.of(transcript)).isEmpty();
  }

  @Test
  void transactionPastTheFlushOfOneListedStandbyIsAViolation() {
    var check = new FailoverSlotCheck();
    Settings settings = Settings.DEFAULTS.with(List.of("synchronized_standby_slots=a,b"));
    var violations = new Violations(new SingleThreadedRuntime());
    check.recordPosition("a", 0x300);
    check.recordPosition("b", 0x200);

    check.checkTransaction("sub", 0x200, settings, violations);
    assertThat(violations.list()).isEmpty();
    check.checkTransaction("sub", 0x208, settings, violations);

    assertThat(violations.list())
        .singleElement()
        .satisfies(
            violation -> assertThat(violation.message()).contains("\"b\" has flushed only 0/200"));
  }
}
