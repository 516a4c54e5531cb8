package walsim.explore;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import walsim.scenario.file.ScenarioFile;

class InterruptedRewindTest {
  /** A simulated rewind runs on a thread of its source, so the crash kills it. */
  private static final String SCENARIO =
      """
      nodes: {old: {}, new: {upstream: old}}
      sessions: {before: old, after: new}
      steps:
        - before: create table t (id bigint primary key, value bigint); insert into t values (1, 10); checkpoint
        - catch-up: new
        - promote: new
        - before: update t set value = 11; create table lost (id bigint primary key, value bigint)
        - after: insert into t values (2, 20)
        - crash: old
        - race:
            - - rewind: {old: new}
                expect: any
            - - crash: new
        - start: new
        - rewind: {old: new}
        - catch-up: old
        - before: select * from t
          expect: {rows: [[1, 10], [2, 20]]}
      """;

  @Test
  void rewindThatIsKilledAtAnyStepCanBeRepeated() {
    Explorer.Result result =
        SearchTestSupport.runSearch(List.of(ScenarioFile.parse("interrupted", SCENARIO)), 1, 1);

    assertThat(SearchTestSupport.getViolationMessages(result)).isEmpty();
  }
}
