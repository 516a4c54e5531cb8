package walsim.explore;

import static org.assertj.core.api.Assertions.assertThat;
import static walsim.explore.SearchTestSupport.getViolationMessages;
import static walsim.explore.SearchTestSupport.loadRaceScenarios;
import static walsim.explore.SearchTestSupport.runSearch;
import static walsim.explore.SearchTestSupport.withVariants;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import walsim.check.Violations.Violation;
import walsim.engine.runtime.InjectionPoint;
import walsim.explore.trace.TraceFormatter;
import walsim.scenario.Scenario;
import walsim.scenario.file.Library;
import walsim.scenario.file.ScenarioFile;
import walsim.sim.Simulation;

/**
 * Each variant reproduces the symptom of its bug report, and the default behaviour has no
 * violation.
 */
class VariantDetectionTest {
  private static final String UNLINK = "unlink-page-backward-scan";
  private static final String ONE_AT_A_TIME = "unlink-one-page-at-a-time";

  /** The target is block 2, and its right sibling is block 4. */
  @Test
  void bothUnlinkRacesAreFoundAtTwoPreemptionsEach() {
    Explorer.Result result = runSearch(loadRaceScenarios(UNLINK, ONE_AT_A_TIME));

    assertThat(getViolationMessages(result))
        .containsExactlyInAnyOrder(
            "reader got ERROR XX000: could not find left sibling of block 2 in index \"t_pkey\"",
            "reader got ERROR XX000: could not find left sibling of block 4 in index \"t_pkey\"");
    assertThat(result.counterexamples())
        .allSatisfy(counterexample -> {
          assertThat(counterexample.schedule().countPreemptions()).isEqualTo(2);
          assertThat(counterexample.traceLines())
              .hasSizeLessThanOrEqualTo(TraceFormatter.MAX_LINES)
              .anyMatch(line -> line.contains("within Btree/UNLINK_PAGE, holding no LWLock"));
        });
  }

  @Test
  void unlinkRaceDoesNotOccurWithTwoLeaves() {
    String twoLeaves =
        Library.readSource(UNLINK + "/race")
            .replace("(1, 9)", "(4, 9)")
            .replace(", [3], [2], [1]]", "]")
            .replace("[[6]]", "[[3]]");

    Explorer.Result result =
        runSearch(
            List.of(withVariants(ScenarioFile.parse("two-leaves", twoLeaves), ONE_AT_A_TIME)));

    assertExhaustedWithoutViolation(result, "redo-unlink-right-sibling-fixed scan-left-link-read");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "promotion-empties-known-xids-early",
        "startup-deadlock-undetected",
        "subxact-lock-released-early",
        "running-xacts-duplicate-xid",
        "split-exposes-unwritten-sibling"
      })
  void raceOfAHistoricalBugIsExhaustedWithoutViolation(String name) {
    Explorer.Result fixed = runSearch(Library.find(name));

    assertThat(getViolationMessages(fixed)).isEmpty();
    assertThat(fixed.isExhausted()).isTrue();
  }

  @Test
  void splitWithoutFullPageImageHasNoViolation() {
    String name = "split-exposes-unwritten-sibling";
    String noImage = Library.readSource(name).replace("  - writer: checkpoint\n", "");

    assertThat(
            getViolationMessages(
                runSearch(List.of(withVariants(ScenarioFile.parse("no-image", noImage), name)))))
        .isEmpty();
  }

  @Test
  void assumeLocksHeldVariantFailsOnlyOnLockOverflow() {
    assertThat(loadRaceScenarios("prepared-locks-at-promotion", "promotion-assumes-locks-held"))
        .hasSize(5)
        .filteredOn(scenario -> !Simulation.run(scenario, 0).ok())
        .extracting(Scenario::name)
        .containsExactly("prepared-locks-at-promotion/locks-overflowed");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          unlink-page-backward-scan   | scan-looks-right scan-returns-to-origin scan-origin-deleted
          prepared-locks-at-promotion | prepared-lock-held-twice session-awaits-lock
          exported-snapshot-xmin      | import-source-gone export-ends-lock-free export-ends-under-lock
              conflict-misses-importer    | import-xmin-installed export-ends-under-lock
          """)
  void defaultReachesRacePointsWithoutViolation(String group, String points) {
    assertExhaustedWithoutViolation(runSearch(loadRaceScenarios(group)), points);
  }

  @Test
  void exclusiveImportHasNoViolationAndMoreLockAcquisitions() {
    Explorer.Result exclusive =
        runSearch(loadRaceScenarios("exported-snapshot-xmin/race", "import-xmin-exclusive-lock"));
    Explorer.Result handOff = runSearch(loadRaceScenarios("exported-snapshot-xmin/race"));

    assertExhaustedWithoutViolation(
        runSearch(loadRaceScenarios("exported-snapshot-xmin", "import-xmin-exclusive-lock")),
        "import-xmin-installed import-source-gone");
    assertExhaustedWithoutViolation(
        runSearch(loadRaceScenarios("conflict-misses-importer", "import-xmin-exclusive-lock")),
        "import-xmin-installed");
    assertThat(getMeanAcquisitionCount(exclusive)).isGreaterThan(getMeanAcquisitionCount(handOff));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          unlink-page-backward-scan/pinned-on-target        | unlink-one-page-at-a-time       | left sibling of block 2
          unlink-page-backward-scan/pinned-on-right-sibling | unlink-one-page-at-a-time       | left sibling of block 4
          prepared-locks-at-promotion/pinned-hand-over      | promotion-splices-lock-queue    | which has no conflicting holder or earlier waiter
          prepared-locks-at-promotion/pinned-hand-over      | promotion-releases-before-grant | acquired a lock on table
          exported-snapshot-xmin/pinned-horizon-misses-both | import-xmin-shared-lock         | vacuum has removed row (1, 10)
              conflict-misses-importer/pinned                   | conflict-misses-importer        | vacuum has removed row (1, 10)
          """)
  void breakpointScenarioReproducesRaceInOneRun(String name, String variant, String symptom) {
    Scenario pinned = Library.find(name).get(0);

    assertThat(Simulation.run(pinned, 0).violations()).isEmpty();
    assertThat(Simulation.run(withVariants(pinned, variant), 0).violations())
        .singleElement()
        .extracting(Violation::message)
        .asString()
        .contains(symptom);
  }

  @Test
  void subscriberAheadOfThePromotedStandbyIsFoundWithoutSynchronizedStandbySlots() {
    Scenario scenario = Library.find("failover-slots/race").get(0);

    Violation first =
        runSearch(List.of(scenario.withSettings(List.of("synchronized_standby_slots="))))
            .counterexamples()
            .get(0)
            .violation();

    assertThat(first.check()).isEqualTo("subscriber-matches-publisher");
    assertThat(first.message()).contains("has row (1) in \"t\", which its publisher lacks");
  }

  @Test
  void strongLockVariantHasNoViolation() {
    assertExhaustedWithoutViolation(
        runSearch(loadRaceScenarios("publication-invalidation", "publication-strong-lock")),
        "session-awaits-lock");
  }

  @Test
  void undistributedInvalidationsPassWithoutOpenTransaction() {
    Scenario scenario = Library.find("publication-invalidation/no-open-transaction").get(0);

    assertThat(
            Simulation.run(withVariants(scenario, "invalidations-not-distributed"), 0).violations())
        .isEmpty();
  }

  private static double getMeanAcquisitionCount(Explorer.Result result) {
    return result.coverage().get(0).metrics().get(0).getAverage();
  }

  private static void assertExhaustedWithoutViolation(Explorer.Result result, String points) {
    assertThat(getViolationMessages(result)).isEmpty();
    assertThat(result.isExhausted()).isTrue();
    assertThat(
            result.coverage().stream()
                .flatMap(coverage -> coverage.pointCounts().keySet().stream())
                .map(InjectionPoint::label))
        .contains(points.split(" ", -1));
  }
}
