package walsim.explore;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import walsim.scenario.Scenario;
import walsim.scenario.file.ScenarioFile;
import walsim.sim.Simulation;
import walsim.sim.runtime.CarrierThreadPool;

/** A node command may run at any step of a client's statement. */
class ConcurrentNodeCommandTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "restart: primary",
        "crash: primary, start: primary",
        "restart: standby",
        "crash: standby, start: standby"
      })
  void restartDuringClientStatementsViolatesNoCheck(String operations) {
    Scenario scenario =
        ScenarioFile.parse(
            "test",
            """
            settings: {walsim.max_keys_per_page: 4}
            sessions: {owner: primary, writer: primary, reader: standby}
            steps:
              - owner: create table t (id bigint primary key, value bigint)
              - catch-up: standby
              - race:
                  - [%s]
                  - - writer: begin; lock table t; insert into t select g, 0 from generate_series(1, 6) g; commit
                      expect: &anything {one-of: [ok, {error: "08001"}, {error: "08006"}, {error: "57P03"}]}
                  - - reader: select * from t order by id desc
                      expect: *anything
              - catch-up: standby
              - owner: select * from t
            """
                .formatted(operations));
    try (var carriers = new CarrierThreadPool()) {
      Simulation simulation = SearchTestSupport.createRepeatableSimulation(scenario, carriers);
      for (int seed = 0; seed < 2000; seed++) {
        assertThat(simulation.run(new PctStrategy(seed, 400)).violations())
            .as("seed %d", seed)
            .isEmpty();
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"catch-up, connect", "stop, start"})
  void walSentDuringReconnectionReachesStandby(String setupCommand, String racingCommand) {
    Scenario scenario =
        ScenarioFile.parse(
            "test",
            """
            settings: {walsim.log_standby_snapshots: off}
            sessions: {writer: primary}
            steps:
              - writer: create table t (id bigint primary key, value bigint)
              - catch-up: standby
              - %s: standby
              - race:
                  - [%s: standby]
                  - [writer: "insert into t values (1, 1)"]
              - catch-up: standby
            """
                .formatted(setupCommand, racingCommand));

    Explorer.Result result = SearchTestSupport.runSearch(List.of(scenario), 1, 2);

    assertThat(SearchTestSupport.getViolationMessages(result)).isEmpty();
    assertThat(result.isExhausted()).isTrue();
  }
}
