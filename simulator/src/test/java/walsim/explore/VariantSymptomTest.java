package walsim.explore;

import static org.assertj.core.api.Assertions.assertThat;
import static walsim.explore.SearchTestSupport.getViolationMessages;
import static walsim.explore.SearchTestSupport.runSearch;
import static walsim.explore.SearchTestSupport.withVariants;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import walsim.engine.settings.Variant;
import walsim.scenario.Scenario;
import walsim.scenario.file.Library;

/** Turns on every variant in a built-in scenario. A new variant needs a case here to compile. */
class VariantSymptomTest {
  /**
   * What the search finds in the built-in {@code scenario} with a variant.
   *
   * @param check the check that fails first; empty if the variant is a correct design
   */
  private record Symptom(String scenario, int preemptionCount, String check, String message) {}

  private static final String ERROR = "no-unexpected-error";
  private static final String ROW_REMOVED = "visible-row-not-removed";
  private static final String SLOT_CHANGES = "slot-yields-published-changes";
  private static final String XID_RUNNING = "unfinished-xid-is-running";
  private static final String OUT_OF_ORDER = "out-of-order XID insertion in KnownAssignedXids";
  private static final String BLOCKED = "on table a, blocked by startup";

  private static Symptom getSymptom(Variant variant) {
    String name = variant.label();
    return switch (variant) {
      case UNLINK_ONE_PAGE_AT_A_TIME ->
          new Symptom(
              "unlink-page-backward-scan/pinned-on-target",
              0,
              ERROR,
              "could not find left sibling of block 2");
      case PROMOTION_ASSUMES_LOCKS_HELD ->
          new Symptom(
              "prepared-locks-at-promotion/locks-overflowed",
              0,
              ERROR,
              "was not held by startup process");
      case PROMOTION_SPLICES_LOCK_QUEUE ->
          new Symptom(
              "prepared-locks-at-promotion/readers-queued",
              0,
              "no-waiter-forgotten",
              "which has no conflicting holder or earlier waiter");
      case PROMOTION_RELEASES_BEFORE_GRANT ->
          new Symptom(
              "prepared-locks-at-promotion/readers-queued",
              0,
              "lock-never-free",
              "acquired a lock on table");
      case IMPORT_XMIN_SHARED_LOCK ->
          new Symptom(
              "exported-snapshot-xmin/race", 1, ROW_REMOVED, "vacuum has removed row (1, 10)");
      case IMPORT_XMIN_EXCLUSIVE_LOCK ->
          new Symptom("exported-snapshot-xmin/pinned-horizon-misses-both", 0, "", "");
      case MISSING_SNAPSHOT_IS_UNDEFINED ->
          new Symptom("exported-snapshot-xmin/import-after-end", 0, "", "");
      case ALTER_PUBLICATION_SHARES_LOCK ->
          new Symptom("concurrent-publication-changes", 0, "", "");
      case FINISHED_SCAN_KEEPS_PIN, INVALIDATED_SLOT_STREAMS, TABLE_LIST_TAKES_LOCKS ->
          new Symptom(name, 0, "", "");
      case CONFLICT_MISSES_IMPORTER ->
          new Symptom(name + "/race", 2, ROW_REMOVED, "vacuum has removed row (1, 10)");
      case INVALIDATIONS_NOT_DISTRIBUTED ->
          new Symptom(
              "publication-invalidation/report",
              0,
              SLOT_CHANGES,
              "never yields the insert of (d3) in \"d\"");
      case PUBLICATION_STRONG_LOCK ->
          new Symptom(
              "publication-lock-deadlock/pinned",
              0,
              "deadlock-has-documented-locks",
              "admin needs ShareRowExclusiveLock");
      case INVALIDATIONS_REDISTRIBUTED ->
          new Symptom("invalidation-growth", 0, ERROR, "invalid memory alloc request size");
      case INVALIDATIONS_SKIP_PREPARED ->
          new Symptom(name + "/slot", 0, SLOT_CHANGES, "never yields the insert of (3, 30)");
      case NEW_SLOT_MISSES_CATALOG_CHANGE ->
          new Symptom(name, 0, SLOT_CHANGES, "never yields the insert of (1, 10)");
      case DECODER_MISSES_PREPARED_ROLLBACK ->
          new Symptom(name, 0, ERROR, "could not map filenode");
      case TRUNCATE_DURING_COPY_DEADLOCK ->
          new Symptom(name, 0, "step-finishes", "waiting for a standby's acknowledgement");
      case TWO_PHASE_SPOOL_FILE ->
          new Symptom(
              "two-phase-decoding/pinned-synchronous",
              0,
              "step-finishes",
              "waiting for a standby's acknowledgement");
      case TWO_PHASE_SPOOL_EARLY_ACK ->
          new Symptom("two-phase-decoding/pinned-restart", 0, ERROR, "no relation map entry");
      case TWO_PHASE_WITHOUT_START_LSN ->
          new Symptom(
              "two-phase-decoding/pinned-across-sync",
              0,
              "expectation",
              "prepared transaction with identifier");
      case PROMOTION_EMPTIES_KNOWN_XIDS_EARLY ->
          new Symptom(name, 1, "expectation", "but got rows [[1]]");
      case STARTUP_DEADLOCK_UNDETECTED -> new Symptom(name, 1, "step-finishes", BLOCKED);
      case SUBXACT_LOCK_RELEASED_EARLY ->
          new Symptom(name, 1, "lock-never-free", "reader acquired a lock on table \"t\"");
      case PREPARED_SUBXIDS_FORGOTTEN ->
          new Symptom(name, 0, XID_RUNNING, "treats transaction 1002 as finished");
      case STANDBY_EXPORT_DROPS_XIDS -> new Symptom(name, 0, "expectation", "but got rows [[67]]");
      case RUNNING_XACTS_DUPLICATE_XID -> new Symptom(name, 1, ERROR, OUT_OF_ORDER);
      case KNOWN_XIDS_NOT_RESET, RUNNING_XACTS_SORTED_NUMERICALLY ->
          new Symptom(name, 0, ERROR, OUT_OF_ORDER);
      case SPLIT_EXPOSES_UNWRITTEN_SIBLING ->
          new Symptom(name, 1, ERROR, "unexpected zero page at block 2");
      case PAGE_REUSE_WITHOUT_CONFLICT ->
          new Symptom(name, 0, "scan-returns-snapshot", "returned end of scan, expected (191, 0)");
      case SNAPSHOT_WAIT_DEADLOCK_UNDETECTED -> new Symptom(name, 0, "step-finishes", BLOCKED);
      case PREPARED_DROP_WITHOUT_LOCK ->
          new Symptom(name, 0, ERROR, "is dropped while a query has it pinned");
      case REWIND_MISSES_CHANGED_PAGE ->
          new Symptom(name + "/race", 0, "pages-match-primary", "on old differs from the primary");
      case SLOT_SNAPSHOT_BEFORE_COMMIT_LOG ->
          new Symptom(name, 1, "subscriber-matches-publisher", "lacks row (3, 30)");
      case TRUNCATE_BEFORE_MIN_RECOVERY_POINT ->
          new Symptom(name, 0, ROW_REMOVED, "has removed row (1) of \"t\"");
      case STANDBY_SNAPSHOT_XMAX_LAGS ->
          new Symptom("commit-invisible-on-new-standby", 0, "expectation", "but got rows []");
      case RUNNING_XACTS_GAP_UNTRACKED ->
          new Symptom(name, 1, XID_RUNNING, "treats transaction 1001 as finished");
    };
  }

  @ParameterizedTest
  @EnumSource
  void scenarioHasTheSymptomOnlyWithTheVariant(Variant variant) {
    Symptom expected = getSymptom(variant);
    Scenario scenario = Library.find(expected.scenario).getFirst();

    Explorer.Result result = runSearch(List.of(withVariants(scenario, variant.label())));

    assertThat(scenario.variants()).contains(variant);
    if (expected.check.isEmpty()) {
      assertThat(getViolationMessages(result)).isEmpty();
      return;
    }
    Counterexample first = result.counterexamples().getFirst();
    assertThat(first.violation().check()).isEqualTo(expected.check);
    assertThat(first.violation().message()).contains(expected.message);
    assertThat(first.schedule().countPreemptions()).isEqualTo(expected.preemptionCount);
    TraceAssertions.assertTraceShowsCauseAndHarm(variant, first);
    assertThat(ScheduleReplayResult.of(scenario, 0, first.schedule()).counterexample()).isEmpty();
  }
}
