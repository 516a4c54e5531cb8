package walsim.explore;

import static org.assertj.core.api.Assertions.assertThat;
import static walsim.explore.SearchTestSupport.withVariants;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import walsim.check.Violations.Violation;
import walsim.scenario.Scenario;
import walsim.scenario.file.Library;
import walsim.scenario.file.ScenarioFile;
import walsim.sim.Simulation;

/** The checks that detect a fault although no client has seen its effect. */
class LatentFaultTest {
  @Test
  void earlyTruncationIsDetectedWithoutACrash() {
    String name = "truncate-before-min-recovery-point";
    String source = Library.readSource(name);
    Scenario scenario =
        ScenarioFile.parse(name, source.substring(0, source.indexOf("  - fill-disk")));

    assertThat(Simulation.run(withVariants(scenario, name), 0).violations())
        .singleElement()
        .satisfies(violation -> {
          assertThat(violation.check()).isEqualTo("min-recovery-point-covers-files");
          assertThat(violation.message()).startsWith("standby truncates base/5/");
        });
  }

  /** Each scenario is cut before the step that would let a query see the wrong snapshot. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          prepared-subxids-forgotten                        | prepared-subxids-forgotten         | - reader:            | unfinished-xid-is-running
          commit-invisible-on-new-standby                   | standby-snapshot-xmax-lags         | - reader:            | replayed-commit-is-visible
          page-reuse-without-conflict                       | page-reuse-without-conflict        | - reader: fetch all  | cleanup-respects-snapshots
          exported-snapshot-xmin/pinned-horizon-misses-both | import-xmin-shared-lock            | - importer: select * | cleanup-respects-snapshots
          promotion-empties-known-xids-early                | promotion-empties-known-xids-early | - hold:              | unfinished-xid-is-running
          """)
  void wrongSnapshotIsDetectedWithoutAQuery(
      String name, String variant, String firstOmittedStep, String check) {
    String source = Library.readSource(name);
    Scenario scenario =
        ScenarioFile.parse(
            name,
            source.substring(0, source.indexOf(firstOmittedStep))
                + (source.contains("- promote:") ? "- promote: standby\n  " : "")
                + "- converge: commit\n");

    assertThat(Simulation.run(scenario, 0).violations()).isEmpty();
    assertThat(Simulation.run(withVariants(scenario, variant), 0).violations())
        .extracting(Violation::check)
        .containsExactly(check);
  }

  @Test
  void wrongSnapshotOfASlotIsDetectedWithoutACopy() {
    Scenario scenario =
        ScenarioFile.parse(
            "slot",
            """
            nodes: {primary: {}}
            sessions: {first: primary, second: primary, committer: primary, creator: primary}
            expect: any
            steps:
              - first: create table t (n int); begin; insert into t values (1)
              - creator: select pg_create_logical_replication_slot('test', 'pgoutput')
              - second: begin; insert into t values (2)
              - first: commit
              - committer: begin; insert into t values (3)
              - hold: committer at commit-before-clog-update
              - committer: commit
              - second: commit
              - release: committer
              - converge: commit
            """);

    assertThat(Simulation.run(scenario, 0).violations()).isEmpty();
    assertThat(
            Simulation.run(withVariants(scenario, "slot-snapshot-before-commit-log"), 0)
                .violations())
        .extracting(Violation::check)
        .containsExactly("unfinished-xid-is-running");
  }
}
