package walsim.explore;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import walsim.engine.settings.Variant;
import walsim.explore.trace.TraceFormatter;

/** Checks the trace of each faulty variant, with the searches of {@link VariantSymptomTest}. */
final class TraceAssertions {
  private TraceAssertions() {}

  static void assertTraceShowsCauseAndHarm(Variant variant, Counterexample counterexample) {
    List<String> lines = counterexample.traceLines();

    assertThat(lines)
        .hasSizeLessThanOrEqualTo(TraceFormatter.MAX_LINES)
        .endsWith("the check " + counterexample.violation().check() + " FAILS")
        .filteredOn(line -> line.contains("PREEMPTED") || line.contains("timer fires early"))
        .hasSize(counterexample.schedule().countPreemptions());
    assertThat(String.join("\n", lines)).containsSubsequence(getStory(variant).split(" > ", -1));
  }

  /** Returns parts of the trace in their order, from the cause to the harm. */
  private static String getStory(Variant variant) {
    return switch (variant) {
      case UNLINK_ONE_PAGE_AT_A_TIME ->
          "Btree/UNLINK_PAGE > locks block 4 > reads block > could not find left sibling";
      case PROMOTION_ASSUMES_LOCKS_HELD ->
          "acquires AccessExclusiveLock on table a > [standby-pending] > promote > was not held";
      case PROMOTION_SPLICES_LOCK_QUEUE -> "blocked by startup > promote > from the queue";
      case PROMOTION_RELEASES_BEFORE_GRANT ->
          "promote > releases AccessExclusiveLock > grants AccessShareLock > gets rows";
      case IMPORT_XMIN_SHARED_LOCK ->
          "reads the xmin of importer > locks block 0 of t > sets the xmin of importer > [[2, 20]]";
      case IMPORT_XMIN_EXCLUSIVE_LOCK,
          MISSING_SNAPSHOT_IS_UNDEFINED,
          FINISHED_SCAN_KEEPS_PIN,
          INVALIDATED_SLOT_STREAMS,
          TABLE_LIST_TAKES_LOCKS,
          ALTER_PUBLICATION_SHARES_LOCK ->
          throw new IllegalArgumentException(variant + " is correct");
      case CONFLICT_MISSES_IMPORTER ->
          "Heap2/PRUNE > sets the xmin of importer > locks block 0 of t > reads block 0 of t > [[1]]";
      case INVALIDATIONS_NOT_DISTRIBUTED -> "ADD TABLE d > d3 > [decoder-distributes] > gets rows";
      case PUBLICATION_STRONG_LOCK ->
          "acquires ShareRowExclusiveLock > blocked by admin > deadlock detected";
      case INVALIDATIONS_REDISTRIBUTED ->
          "s2 runs begin > s1 runs commit > [decoder-distributes] > invalid memory alloc";
      case INVALIDATIONS_SKIP_PREPARED ->
          "prepare transaction > add table d > [decoder-skips-prepare] > gets rows";
      case NEW_SLOT_MISSES_CATALOG_CHANGE -> "add table t > commit > (1, 10) > gets rows";
      case DECODER_MISSES_PREPARED_ROLLBACK ->
          "savepoint > rollback prepared > could not map filenode";
      case TRUNCATE_DURING_COPY_DEADLOCK -> "truncate t > commit > AccessExclusiveLock";
      case TWO_PHASE_SPOOL_FILE -> "prepare transaction > [apply-spools-prepare] > writer waits";
      case TWO_PHASE_SPOOL_EARLY_ACK ->
          "[apply-spools-prepare] > restart: subscriber > no relation map entry";
      case TWO_PHASE_WITHOUT_START_LSN ->
          "[decoder-skips-prepare] > commit prepared > does not exist";
      case PROMOTION_EMPTIES_KNOWN_XIDS_EARLY ->
          "no xid in KnownAssignedXids > PREEMPTED > commit prepared > gets rows [[1]]";
      case STARTUP_DEADLOCK_UNDETECTED -> "blocked by startup > timer fires > blocked by reader";
      case SUBXACT_LOCK_RELEASED_EARLY ->
          "PREEMPTED > Standby/LOCK > RUNNING_XACTS > releases AccessExclusiveLock on table t"
              + " > reader > acquires AccessShareLock on table t";
      case PREPARED_SUBXIDS_FORGOTTEN ->
          "savepoint s > CHECKPOINT_SHUTDOWN > has xid 1001 in KnownAssignedXids > reader";
      case STANDBY_EXPORT_DROPS_XIDS ->
          "savepoint s > pg_export_snapshot > [import-xmin-installed] > commit > [[67]]";
      case RUNNING_XACTS_DUPLICATE_XID ->
          "[prepare-listed-twice] > lists xids 1001, 1001 > out-of-order";
      case KNOWN_XIDS_NOT_RESET -> "is overflowed > [standby-pending] > lists xid > out-of-order";
      case RUNNING_XACTS_SORTED_NUMERICALLY -> "lists xids 4294967295, 3 > out-of-order";
      case SPLIT_EXPOSES_UNWRITTEN_SIBLING ->
          "Btree/SPLIT > locks block 1 of t_pkey > reads block 1 of t_pkey > zero page";
      case PAGE_REUSE_WITHOUT_CONFLICT ->
          "fetch 1 > Btree/REUSE_PAGE > locks block 49 of t_pkey > fetch all > block 49 of t_pkey";
      case SNAPSHOT_WAIT_DEADLOCK_UNDETECTED ->
          "acquires AccessExclusiveLock on table a > Heap2/PRUNE > waits > blocked by startup";
      case PREPARED_DROP_WITHOUT_LOCK ->
          "restart: standby > acquires AccessShareLock > COMMIT_PREPARED > dropped while a query has it pinned";
      case REWIND_MISSES_CHANGED_PAGE -> "promote > locks block 0 of t > checkpoint > rewind";
      case SLOT_SNAPSHOT_BEFORE_COMMIT_LOG ->
          "[commit-before-clog-update] > PREEMPTED > [sync-slot-created] > [sync-copy-committed]";
      case TRUNCATE_BEFORE_MIN_RECOVERY_POINT ->
          "Storage/TRUNCATE > start: standby > consistent recovery state > gets rows [[0]]";
      case STANDBY_SNAPSHOT_XMAX_LAGS -> "insert into t > start: standby > RUNNING_XACTS > reader";
      case RUNNING_XACTS_GAP_UNTRACKED ->
          "[checkpoint-redo-lsn-chosen] > insert into t > RUNNING_XACTS > no xid in KnownAssignedXids > reader";
    };
  }
}
