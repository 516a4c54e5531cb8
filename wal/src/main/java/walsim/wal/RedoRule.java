package walsim.wal;

/**
 * A redo step that only some versions perform. {@link PostgresVersion} lists the rules of each
 * version.
 */
public enum RedoRule {
  /** Recovery fails without the directories {@code pg_stat} and {@code pg_stat_tmp}. */
  RESETS_STATISTICS_DIRECTORIES,
  /** The record at an online checkpoint's redo location must be CHECKPOINT_REDO. */
  REDO_POINT_HAS_RECORD,
  /** Pruning removes unused line pointers from the end of the array (PageRepairFragmentation). */
  PRUNE_TRUNCATES_LINE_POINTERS,
  /**
   * A heap record with a "cleared" flag and no visibility map block still clears the bits. Minor
   * releases before 17.11 and 18.5, and all of 14 to 16, never register that block.
   */
  CLEARS_UNREGISTERED_MAP_PAGE,
  /** Extending the visibility map writes empty pages with a header, and not zeros (vm_extend). */
  MAP_EXTENSION_INITIALIZES_PAGES,
  /** A B-tree VACUUM record zeroes the page's vacuum cycle id. A DELETE record never does. */
  BTREE_VACUUM_CLEARS_CYCLE_ID,
  /** Adding a tuple that is not frozen updates the heap page's prune xid. */
  INSERT_SETS_PRUNE_XID,
  /** An all-frozen multi-insert sets the visibility map bits itself, and clears the prune xid. */
  FROZEN_INSERT_SETS_MAP;

  @SuppressWarnings("EnumOrdinal") // The mask is never stored.
  int getMask() {
    return 1 << ordinal();
  }
}
