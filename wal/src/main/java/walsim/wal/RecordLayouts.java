package walsim.wal;

/**
 * The layouts of the records that differ between versions, apart from checkpoints.
 *
 * @param statisticsItemSize the bytes of one dropped statistics entry in a commit, abort or prepare
 *     record; 0 if the version logs none
 * @param slruPageNumberSize the bytes of a page number in CLOG and MultiXact records
 */
public record RecordLayouts(
    ImageFlags imageFlags,
    CleanupFormat cleanup,
    MultiXactFormat multiXact,
    int statisticsItemSize,
    int slruPageNumberSize) {

  /** The order of the flags 0x02 and 0x04 in the header of a page image. */
  public enum ImageFlags {
    PGLZ_THEN_APPLY,
    APPLY_THEN_PGLZ
  }

  /** The layout of Heap2's prune, vacuum and freeze records. */
  public enum CleanupFormat {
    /** Three layouts. A freeze record has a cutoff xid, and the new header fields of each tuple. */
    SEPARATE,
    /** Three layouts. A freeze record has a conflict horizon, and plans that tuples share. */
    SEPARATE_WITH_PLANS,
    /** One layout, with a reason in byte 0 and the flags in byte 1. */
    COMBINED,
    /** One layout, with 16 bits of flags that include the visibility map bits to set. */
    COMBINED_WITH_MAP
  }

  /** The width of an offset into the multixact members, which also decides TRUNCATE_ID's fields. */
  public enum MultiXactFormat {
    OFFSETS_32,
    OFFSETS_64
  }
}
