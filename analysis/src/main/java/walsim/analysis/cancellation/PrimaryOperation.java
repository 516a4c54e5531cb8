package walsim.analysis.cancellation;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Set;
import walsim.wal.WalRecord;
import walsim.wal.record.HeapPruneFreeze;

/** The statement or the maintenance on the primary that wrote a conflicting record. */
public enum PrimaryOperation {
  VACUUM("vacuum"),
  PRUNING("page pruning by a query"),
  PRUNING_OR_VACUUM("vacuum or page pruning"),
  /** Records of several of the operations that clean up a table fit. */
  CLEANUP("vacuum, page pruning or index cleanup"),
  INDEX_TUPLE_DELETION("deletion of dead index entries"),
  INDEX_PAGE_REUSE("reuse of a deleted index page"),
  HASH_BUCKET_CHANGE("split or cleanup of a hash bucket"),
  VACUUM_TRUNCATION("vacuum truncation"),
  LOCK_TABLE("LOCK TABLE"),
  TRUNCATE("TRUNCATE"),
  REINDEX("REINDEX"),
  /** Without the relation's kind, the two have the same records. */
  TRUNCATE_OR_REINDEX("TRUNCATE or REINDEX"),
  REWRITE("VACUUM FULL, CLUSTER, REFRESH or a rewriting ALTER TABLE"),
  DROP("DROP"),
  DDL("ALTER TABLE or other DDL"),
  /** The transaction wrote nothing before its abort, or before the end of the WAL. */
  UNFINISHED("LOCK TABLE, or DDL that did not finish"),
  DROP_DATABASE("DROP DATABASE or ALTER DATABASE SET TABLESPACE"),
  DROP_TABLESPACE("DROP TABLESPACE"),
  WAL_LEVEL_CHANGE("a wal_level below logical");

  private final String label;

  PrimaryOperation(String label) {
    this.label = label;
  }

  @JsonValue
  public String label() {
    return label;
  }

  /** Returns an operation that includes this one and {@code other}, which are equal or cleanups. */
  PrimaryOperation generalize(PrimaryOperation other) {
    if (this == other) {
      return this;
    }
    Set<PrimaryOperation> heapCleanups = Set.of(VACUUM, PRUNING, PRUNING_OR_VACUUM);
    return heapCleanups.contains(this) && heapCleanups.contains(other)
        ? PRUNING_OR_VACUUM
        : CLEANUP;
  }

  /** Classifies a record that has a snapshot conflict horizon or takes a cleanup lock. */
  static PrimaryOperation ofCleanup(WalRecord record) {
    return switch (record.type()) {
      // From version 17 on, vacuum and queries write different types of record.
      case HEAP_PRUNE -> HeapPruneFreeze.hasLaterLayout(record) ? PRUNING : PRUNING_OR_VACUUM;
      case HEAP_VACUUM, HEAP_FREEZE, HEAP_VISIBLE, BTREE_VACUUM, SPGIST_VACUUM_REDIRECT -> VACUUM;
      case BTREE_DELETE, GIST_DELETE, HASH_VACUUM_PAGE -> INDEX_TUPLE_DELETION;
      case BTREE_REUSE_PAGE, GIST_REUSE_PAGE -> INDEX_PAGE_REUSE;
      default -> HASH_BUCKET_CHANGE;
    };
  }
}
