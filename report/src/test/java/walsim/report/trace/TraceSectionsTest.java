package walsim.report.trace;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import walsim.explore.trace.TraceRecorder;
import walsim.explore.trace.TracedRun;
import walsim.report.Headline;
import walsim.report.HtmlPage;
import walsim.report.ReportSection;
import walsim.scenario.Scenario;
import walsim.scenario.TranscriptText;
import walsim.scenario.file.Library;
import walsim.scenario.file.ScenarioFile;
import walsim.sim.Simulation;
import walsim.sim.runtime.SchedulingStrategy;

class TraceSectionsTest {
  @Test
  void stepsOutsideRacesShowTheRecordThatReleasesALock() {
    Scenario scenario =
        ScenarioFile.parse(
            "orphaned-lock",
            """
            sessions: {writer: primary, reader: standby}
            steps:
              - writer: create table t (id bigint); begin; lock table t
              - catch-up: standby
              - {reader: select count(*) from t, expect: waits}
              - crash: primary
              - start: primary
              - {await: reader, expect: {rows: [[1]]}}
            """);

    List<ReportSection> sections =
        TraceSections.traceScenario(scenario, 0, SchedulingStrategy.DEFAULT, 500);

    assertThat(HtmlPage.render("", Headline.PASSED, "", sections))
        .containsSubsequence(
            "replays Standby/LOCK",
            "acquires AccessExclusiveLock on table t",
            "replays XLOG/CHECKPOINT_SHUTDOWN",
            "releases AccessExclusiveLock on table t",
            "Violation of expectation");
  }

  @Test
  void tracingDoesNotChangeAnyBuiltInScenarioAndEachTraceRenders() {
    assertThat(Library.names().stream().flatMap(name -> Library.find(name).stream()))
        .isNotEmpty()
        .allSatisfy(scenario -> {
          TracedRun run =
              TraceRecorder.recordRun(
                  scenario, 0, SchedulingStrategy.DEFAULT, TraceRecorder.Scope.WHOLE_RUN);

          assertThat(TranscriptText.of(run.transcript()))
              .isEqualTo(TranscriptText.of(Simulation.run(scenario, 0)));
          assertThat(HtmlPage.render("", Headline.PASSED, "", TraceSections.of(run, 30)))
              .contains("type=\"radio\"");
        });
  }
}
