package walsim.engine.runtime;

import java.util.Arrays;
import walsim.engine.error.NameSuggester;
import walsim.wal.InputException;

/** A named location in a protocol. A scenario can suspend a thread there. */
public enum InjectionPoint {
  SCAN_LEFT_LINK_READ("scan-left-link-read", "has read a left link and released its page"),
  SCAN_LOOKS_RIGHT(
      "scan-looks-right", "finds that this page does not link back, and releases it to move right"),
  SCAN_RETURNS_TO_ORIGIN(
      "scan-returns-to-origin", "finds no page that links back, and returns to its origin page"),
  SCAN_ORIGIN_DELETED("scan-origin-deleted", "finds its origin page deleted, and moves right"),
  BTREE_SPLIT_INCOMPLETE(
      "btree-split-incomplete", "has split a page, and not yet inserted the downlink"),
  BTREE_PAGE_HALF_DEAD(
      "btree-page-half-dead", "has made a page half-dead, and not yet unlinked it"),
  BTREE_SPLIT_LEFT_INCOMPLETE(
      "btree-split-left-incomplete", "finds a split that a crash interrupted, and completes it"),
  REDO_REUSES_PAGE("redo-reuses-page", "is about to replay the reuse of a deleted page"),
  REDO_UNLINK_BEGINS("redo-unlink-begins", "is about to unlink a page"),
  REDO_UNLINK_RIGHT_SIBLING_FIXED(
      "redo-unlink-right-sibling-fixed", "has pointed the right sibling past the target"),
  REDO_UNLINK_LEFT_SIBLING_FIXED(
      "redo-unlink-left-sibling-fixed", "has pointed the left sibling past the target"),
  SESSION_AWAITS_LOCK("session-awaits-lock", "joins a lock's queue"),
  SESSION_DEADLOCKED("session-deadlocked", "is the victim of a deadlock"),

  STARTUP_AWAITS_CONFLICT("startup-awaits-conflict", "waits for queries that conflict with replay"),
  STARTUP_AWAITS_PIN("startup-awaits-pin", "finds a page pinned that it must clean up"),
  STANDBY_PENDING("standby-pending", "starts from a running-xacts record that is incomplete"),
  STANDBY_OUTLIVES_OVERFLOW(
      "standby-outlives-overflow",
      "accepts queries, since every transaction that it may have missed has ended"),
  RECOVERY_LOCK_ORPHANED(
      "recovery-lock-orphaned", "releases a lock whose owner has ended without a record"),
  RECEIVER_WROTE_WAL("receiver-wrote-wal", "has reported WAL as written, and not yet flushed it"),
  CHECKPOINT_BEGINS("checkpoint-begins", "is about to take a checkpoint"),
  CHECKPOINT_REDO_LSN_CHOSEN(
      "checkpoint-redo-lsn-chosen", "has chosen the redo LSN, and not yet read the next xid"),
  CHECKPOINT_BEFORE_OLD_WAL_REMOVAL(
      "checkpoint-before-old-wal-removal",
      "has completed a checkpoint, and not yet removed old WAL"),
  STANDBY_SNAPSHOT_LOCKS_LOGGED(
      "standby-snapshot-locks-logged",
      "has logged the locks, and not yet the running transactions"),
  COMMIT_BEFORE_CLOG_UPDATE(
      "commit-before-clog-update",
      "has flushed its commit record, and not yet updated the commit log or the proc array"),
  PREPARE_LISTED_TWICE(
      "prepare-listed-twice", "has added the dummy process, and not yet left the proc array"),
  PREPARED_LOCKS_GRANTED(
      "prepared-locks-granted", "has granted a prepared transaction's locks to its dummy process"),
  PREPARED_LOCK_HELD_TWICE(
      "prepared-lock-held-twice", "grants a lock that another process holds too"),
  RECOVERY_LOCKS_RELEASED(
      "recovery-locks-released", "has released what startup held for a prepared transaction"),
  PROMOTION_RECOVERY_OVER(
      "promotion-recovery-over", "has allowed writes, and not yet cleared KnownAssignedXids"),
  HORIZON_PASSED_PROC("horizon-passed-proc", "has read one process's xmin for the horizon"),
  IMPORT_SOURCE_FOUND("import-source-found", "has looked up the exported snapshot"),
  IMPORT_XMIN_INSTALLED("import-xmin-installed", "has installed the imported xmin"),
  IMPORT_SOURCE_GONE("import-source-gone", "finds that the exporter has ended"),
  EXPORT_ENDS_LOCK_FREE(
      "export-ends-lock-free", "ends an exporting transaction without the proc array lock"),
  EXPORT_ENDS_UNDER_LOCK(
      "export-ends-under-lock", "ends an imported export under the proc array lock"),
  PUBLICATION_CHANGED("publication-changed", "has changed a publication, and not yet committed"),
  SLOT_AWAITS_TRANSACTIONS(
      "slot-awaits-transactions",
      "waits for running transactions, so that its new slot can be consistent"),
  DECODER_DISTRIBUTES("decoder-distributes", "distributes a catalog change to an open transaction"),
  DECODER_SPILLS("decoder-spills", "moves a transaction's changes to disk"),
  DECODER_SKIPS_PREPARE(
      "decoder-skips-prepare", "skips a PREPARE that precedes its stream's start LSN"),
  DECODER_SENDS_PREPARE_WITH_COMMIT(
      "decoder-sends-prepare-with-commit",
      "sends a transaction that was prepared before two_phase_at, with its commit"),
  SENDER_TAKES_REQUEST(
      "sender-takes-request", "has a subscriber's request, and has not acted on it yet"),
  SYNC_SLOT_CREATED("sync-slot-created", "has its slot, and has not yet committed its copy"),
  SYNC_COPY_COMMITTED(
      "sync-copy-committed", "has committed its copy, and is about to wait for the apply worker"),
  SYNC_CATCHES_UP("sync-catches-up", "applies what was committed since its copy"),
  SYNC_STOPS(
      "sync-stops",
      "has stored the LSN at which the apply worker continues, and is about to drop its slot"),
  APPLY_HANDS_OVER(
      "apply-hands-over", "stops, and is about to give a sync worker its catch-up LSN"),
  APPLY_ENABLES_TWO_PHASE(
      "apply-enables-two-phase", "finds every table ready, and turns two-phase on"),
  APPLY_SPOOLS_PREPARE("apply-spools-prepare", "puts a prepared transaction into a spool file"),
  APPLY_TRANSACTION_ENDED(
      "apply-transaction-ended",
      "has committed or prepared a remote transaction, and not yet confirmed it");

  private final String label;
  private final String description;

  InjectionPoint(String label, String description) {
    this.label = label;
    this.description = description;
  }

  public static InjectionPoint ofLabel(String name) {
    for (InjectionPoint point : values()) {
      if (point.label().equalsIgnoreCase(name.strip())) {
        return point;
      }
    }
    throw new InputException(
        "there is no point \""
            + name
            + "\""
            + NameSuggester.formatSuggestion(
                name, Arrays.stream(values()).map(InjectionPoint::label).toList()));
  }

  /** The name in scenario files, options and output. It must never change. */
  public String label() {
    return label;
  }

  /** What a thread at this point has just done, as the predicate of a sentence. */
  public String description() {
    return description;
  }
}
