package walsim.engine.settings;

import java.util.Arrays;
import java.util.EnumSet;
import java.util.stream.Stream;
import walsim.engine.error.NameSuggester;
import walsim.wal.InputException;

/**
 * A bug or an alternative design from PostgreSQL's history. Each changes the protocol step in which
 * it occurred.
 */
public enum Variant {
  UNLINK_ONE_PAGE_AT_A_TIME(
      "unlink-one-page-at-a-time",
      "Redo of an unlink fixes the right sibling, the left and the target, one at a time."),
  PROMOTION_ASSUMES_LOCKS_HELD(
      "promotion-assumes-locks-held",
      "After a running-xacts record, promotion expects startup to hold every prepared lock."),
  PROMOTION_SPLICES_LOCK_QUEUE(
      "promotion-splices-lock-queue",
      "The hand-over of a prepared lock resets its list of holders and waiters."),
  PROMOTION_RELEASES_BEFORE_GRANT(
      "promotion-releases-before-grant",
      "Startup releases a prepared lock before the dummy process gets it."),
  IMPORT_XMIN_SHARED_LOCK(
      "import-xmin-shared-lock",
      "No hand-off; a snapshot import holds the proc array lock shared."),
  IMPORT_XMIN_EXCLUSIVE_LOCK(
      "import-xmin-exclusive-lock",
      "No hand-off; a snapshot import holds the proc array lock exclusively. Correct."),
  MISSING_SNAPSHOT_IS_UNDEFINED(
      "missing-snapshot-is-undefined",
      "The import of a snapshot that no longer exists fails with 42704, as in PostgreSQL 17. Correct."),
  FINISHED_SCAN_KEEPS_PIN(
      "finished-scan-keeps-pin",
      "An index scan keeps its last heap page pinned until it is closed, as in PostgreSQL 19. Correct."),
  INVALIDATED_SLOT_STREAMS(
      "invalidated-slot-streams",
      "A standby can stream through an invalidated physical slot, as before PostgreSQL 18. Correct."),
  CONFLICT_MISSES_IMPORTER(
      "conflict-misses-importer",
      "Replay lists the conflicting snapshots only once, as PostgreSQL 15 does."),
  INVALIDATIONS_NOT_DISTRIBUTED(
      "invalidations-not-distributed",
      "At a catalog change, open transactions get the new snapshot and no invalidations."),
  PUBLICATION_STRONG_LOCK(
      "publication-strong-lock",
      "No distribution; ALTER PUBLICATION takes a lock that blocks writers."),
  INVALIDATIONS_REDISTRIBUTED(
      "invalidations-redistributed",
      "A transaction redistributes the invalidations that it received, at its own commit."),
  INVALIDATIONS_SKIP_PREPARED(
      "invalidations-skip-prepared",
      "A prepared transaction gets no invalidations even if it is yet to be sent, as in PostgreSQL 15."),
  NEW_SLOT_MISSES_CATALOG_CHANGE(
      "new-slot-misses-catalog-change",
      "A new slot ignores the catalog changes before its restart point, as in PostgreSQL 15."),
  DECODER_MISSES_PREPARED_ROLLBACK(
      "decoder-misses-prepared-rollback",
      "Decoding of a subtransaction needs catalog rows that were rolled back, as in PostgreSQL 15."),
  ALTER_PUBLICATION_SHARES_LOCK(
      "alter-publication-shares-lock",
      "Several transactions can alter one publication at once, as in PostgreSQL 14. Correct."),
  TABLE_LIST_TAKES_LOCKS(
      "table-list-takes-locks",
      "A publisher locks each table that it lists for a subscriber, as in PostgreSQL 16. Correct."),
  TRUNCATE_DURING_COPY_DEADLOCK(
      "truncate-during-copy-deadlock",
      "An apply worker waits for a sync worker's lock to skip a TRUNCATE, as in PostgreSQL 15."),
  TWO_PHASE_SPOOL_FILE(
      "two-phase-spool-file",
      "A prepare that arrives during initial sync is spooled, unacknowledged, until its commit."),
  TWO_PHASE_SPOOL_EARLY_ACK(
      "two-phase-spool-early-ack",
      "A prepare that arrives during initial sync is spooled, and acknowledged at once."),
  TWO_PHASE_WITHOUT_START_LSN(
      "two-phase-without-start-lsn",
      "The slot has no two_phase_at, so a skipped prepare is not sent with its commit."),
  PROMOTION_EMPTIES_KNOWN_XIDS_EARLY(
      "promotion-empties-known-xids-early",
      "Promotion empties KnownAssignedXids while snapshots still come from it."),
  STARTUP_DEADLOCK_UNDETECTED(
      "startup-deadlock-undetected",
      "Replay that waits for a lock asks no holder to check for a deadlock."),
  SUBXACT_LOCK_RELEASED_EARLY(
      "subxact-lock-released-early",
      "A running-xacts record releases each lock whose xid it does not list as top-level."),
  PREPARED_SUBXIDS_FORGOTTEN(
      "prepared-subxids-forgotten",
      "A start at a shutdown checkpoint omits the subtransactions of prepared transactions."),
  STANDBY_EXPORT_DROPS_XIDS(
      "standby-export-drops-xids",
      "A standby exports an overflowed snapshot without its running xids."),
  RUNNING_XACTS_DUPLICATE_XID(
      "running-xacts-duplicate-xid",
      "A standby loads an xid twice if a running-xacts record repeats it."),
  KNOWN_XIDS_NOT_RESET(
      "known-xids-not-reset",
      "A pending standby loads a complete record on top of the xids that it has."),
  RUNNING_XACTS_SORTED_NUMERICALLY(
      "running-xacts-sorted-numerically",
      "A standby sorts running xids as numbers, across a wraparound."),
  SPLIT_EXPOSES_UNWRITTEN_SIBLING(
      "split-exposes-unwritten-sibling",
      "Redo of a split restores and releases its page images before it builds the right half."),
  PAGE_REUSE_WITHOUT_CONFLICT(
      "page-reuse-without-conflict",
      "The reuse of a deleted B-tree page raises no recovery conflict."),
  SNAPSHOT_WAIT_DEADLOCK_UNDETECTED(
      "snapshot-wait-deadlock-undetected",
      "Replay waits indefinitely for a snapshot whose query waits for replay, as in PostgreSQL 15."),
  PREPARED_DROP_WITHOUT_LOCK(
      "prepared-drop-without-lock",
      "A prepared commit drops files whose lock the standby never took, as in PostgreSQL 15."),
  REWIND_MISSES_CHANGED_PAGE(
      "rewind-misses-changed-page",
      "A rewind collects changed pages from the target's last checkpoint, not the last common one."),
  SLOT_SNAPSHOT_BEFORE_COMMIT_LOG(
      "slot-snapshot-before-commit-log",
      "A new slot's snapshot counts a commit whose record it has read, before the commit log has it."),
  TRUNCATE_BEFORE_MIN_RECOVERY_POINT(
      "truncate-before-min-recovery-point",
      "Redo truncates a file without first advancing the minimum recovery point."),
  RUNNING_XACTS_GAP_UNTRACKED(
      "running-xacts-gap-untracked",
      "A standby omits the xids between its first running-xacts record and its checkpoint's next xid."),
  STANDBY_SNAPSHOT_XMAX_LAGS(
      "standby-snapshot-xmax-lags",
      "A starting standby takes its latest completed xid only from WAL records, as PostgreSQL does.");

  private final String label;
  private final String summary;

  Variant(String label, String summary) {
    this.label = label;
    this.summary = summary;
  }

  public static Variant ofLabel(String name) {
    for (Variant variant : values()) {
      if (variant.label().equalsIgnoreCase(name.strip())) {
        return variant;
      }
    }
    throw new InputException(
        "there is no variant \""
            + name
            + "\""
            + NameSuggester.formatSuggestion(
                name, Arrays.stream(values()).map(Variant::label).toList()));
  }

  /** Whether {@code other} is a different variant that changes the same protocol step. */
  boolean conflictsWith(Variant other) {
    return other != this
        && Stream.of(
                EnumSet.of(IMPORT_XMIN_SHARED_LOCK, IMPORT_XMIN_EXCLUSIVE_LOCK),
                EnumSet.of(
                    INVALIDATIONS_NOT_DISTRIBUTED,
                    PUBLICATION_STRONG_LOCK,
                    INVALIDATIONS_REDISTRIBUTED),
                EnumSet.of(
                    TWO_PHASE_SPOOL_FILE, TWO_PHASE_SPOOL_EARLY_ACK, TWO_PHASE_WITHOUT_START_LSN))
            .anyMatch(step -> step.contains(this) && step.contains(other));
  }

  /** The name in scenario files, options and output. It must never change. */
  public String label() {
    return label;
  }

  public String summary() {
    return summary;
  }
}
