package walsim.explore;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import walsim.scenario.file.Library;
import walsim.scenario.file.ScenarioFile;
import walsim.sim.Simulation;
import walsim.sim.runtime.CarrierThreadPool;

class QuorumSearchTest {
  private static final String NAME = "quorum/promotion-outside-quorum";
  private static final int SCHEDULE_COUNT = 60;

  @Test
  void searchFindsThePromotionOfAStandbyOutsideTheQuorum() {
    assertThat(findViolations(Library.readSource(NAME)))
        .singleElement()
        .asString()
        .contains("expected rows [[1]], but got rows [[0]]")
        .contains("the promotion of b lost the acknowledged commit of transaction")
        .endsWith("which only a had at its acknowledgement");
  }

  @Test
  void promotionOfAStandbyThatEveryQuorumContainsLosesNothing() {
    assertThat(findViolations(Library.readSource(NAME).replace("ANY 1", "ANY 2"))).isEmpty();
  }

  private static List<String> findViolations(String source) {
    try (var carriers = new CarrierThreadPool()) {
      Simulation simulation =
          SearchTestSupport.createRepeatableSimulation(ScenarioFile.parse(NAME, source), carriers);
      return IntStream.range(0, SCHEDULE_COUNT)
          .mapToObj(seed -> simulation.run(new PctStrategy(seed, 400)))
          .flatMap(transcript -> transcript.violations().stream())
          .map(violation -> violation.message())
          .distinct()
          .toList();
    }
  }
}
