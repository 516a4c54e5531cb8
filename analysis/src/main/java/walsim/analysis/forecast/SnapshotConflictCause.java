package walsim.analysis.forecast;

import walsim.wal.RecordType;
import walsim.wal.WalRecord;
import walsim.wal.record.HeapPruneFreeze;
import walsim.wal.record.MapChange;
import walsim.wal.record.SnapshotConflict;

/** The operation on the primary that wrote a record with a snapshot conflict horizon. */
public enum SnapshotConflictCause {
  VACUUM,
  /** A query pruned a heap page that it accessed. */
  ON_ACCESS_PRUNING,
  /** Before version 17, vacuum and on-access pruning write the same record. */
  PRUNING_OR_VACUUM,
  FREEZE,
  /** The record only sets visibility map bits. */
  ALL_VISIBLE,
  /**
   * One record prunes, freezes or sets visibility map bits, at least two of them, under one
   * horizon.
   */
  COMBINED_CLEANUP,
  INDEX_TUPLE_DELETION,
  INDEX_PAGE_REUSE;

  /** {@code record} must have a horizon, as {@link SnapshotConflict#of} determines it. */
  static SnapshotConflictCause of(WalRecord record) {
    return switch (record.type()) {
      case HEAP_PRUNE, HEAP_VACUUM, HEAP_FREEZE -> classifyHeapCleanup(record);
      case HEAP_VISIBLE -> ALL_VISIBLE;
      case BTREE_DELETE, GIST_DELETE, HASH_VACUUM_PAGE, SPGIST_VACUUM_REDIRECT ->
          INDEX_TUPLE_DELETION;
      case BTREE_REUSE_PAGE, GIST_REUSE_PAGE -> INDEX_PAGE_REUSE;
      default -> throw new IllegalArgumentException(record.kind() + " has no conflict horizon");
    };
  }

  private static SnapshotConflictCause classifyHeapCleanup(WalRecord record) {
    boolean freezesTuples = HeapPruneFreeze.freezesTuples(record);
    boolean setsMapBits = MapChange.getSetBits(record) != 0;
    if (!HeapPruneFreeze.removesTuples(record) && freezesTuples != setsMapBits) {
      return freezesTuples ? FREEZE : ALL_VISIBLE;
    }
    if (freezesTuples || setsMapBits) {
      return COMBINED_CLEANUP;
    }
    if (record.type() != RecordType.HEAP_PRUNE) {
      return VACUUM;
    }
    return HeapPruneFreeze.hasLaterLayout(record) ? ON_ACCESS_PRUNING : PRUNING_OR_VACUUM;
  }
}
