package walsim.wal.record;

import walsim.wal.ByteReader;
import walsim.wal.RecordLayouts.CleanupFormat;
import walsim.wal.RecordType;
import walsim.wal.RelFileLocator;
import walsim.wal.WalRecord;
import walsim.wal.Xids;

/**
 * The precondition for replaying a record on a hot standby: no snapshot in {@code database} has an
 * xmin at or before {@code horizon}. Database 0 means every database.
 */
public record SnapshotConflict(int horizon, int database) {
  private static final int PRUNE_IS_CATALOG = 0x02;
  private static final int VISIBLE_IS_CATALOG = 0x04;
  private static final SnapshotConflict NONE = new SnapshotConflict(Xids.NONE, 0);

  /** The horizon is {@link Xids#NONE} for most records. {@code nextXid} is a full xid. */
  public static SnapshotConflict of(WalRecord record, long nextXid) {
    return switch (record.type()) {
      case HEAP_PRUNE, HEAP_VACUUM, HEAP_FREEZE ->
          createForBlock(record, HeapPruneFreeze.readConflictHorizon(record));
      case HEAP_VISIBLE, BTREE_DELETE, GIST_DELETE, HASH_VACUUM_PAGE ->
          createForBlock(record, record.main().readInt32());
      case SPGIST_VACUUM_REDIRECT -> createForBlock(record, record.main().skip(4).readInt32());
      case BTREE_REUSE_PAGE, GIST_REUSE_PAGE -> {
        // A scan that began before the page was deleted may still hold a link to it.
        BtreeRecords.ReusePage reuse = BtreeRecords.ReusePage.of(record);
        // The epoch is unknown until a checkpoint record has been read.
        long next =
            nextXid >>> 32 == 0 && reuse.horizon() >>> 32 != 0
                ? Xids.toFullXid((int) nextXid, reuse.horizon())
                : nextXid;
        yield Long.compareUnsigned(next - reuse.horizon(), Integer.MAX_VALUE) < 0
            ? new SnapshotConflict((int) reuse.horizon(), reuse.locator().database())
            : NONE;
      }
      default -> NONE;
    };
  }

  /** Returns the relation file of a record that has a horizon. */
  public static RelFileLocator readLocator(WalRecord record) {
    return record.hasBlock(0)
        ? record.getBlock(0).locator()
        : BtreeRecords.ReusePage.of(record).locator();
  }

  /**
   * Whether a record that has a horizon also invalidates the standby's logical slots with a
   * catalog_xmin up to it (isCatalogRel). A primary of version 16 or later sets that flag for
   * catalogs, if its wal_level is logical.
   */
  public static boolean invalidatesLogicalSlots(WalRecord record) {
    CleanupFormat format = record.version().recordLayouts().cleanup();
    return switch (format) {
      case SEPARATE -> false;
      case SEPARATE_WITH_PLANS, COMBINED, COMBINED_WITH_MAP -> readCatalogFlag(record, format);
    };
  }

  private static boolean readCatalogFlag(WalRecord record, CleanupFormat format) {
    ByteReader in = record.main();
    return switch (record.type()) {
      case HEAP_PRUNE, HEAP_VACUUM, HEAP_FREEZE ->
          format == CleanupFormat.SEPARATE_WITH_PLANS
              ? in.skip(record.type() == RecordType.HEAP_PRUNE ? 8 : 6).readBoolean()
              : (in.skip(format == CleanupFormat.COMBINED ? 1 : 0).readUint8() & PRUNE_IS_CATALOG)
                  != 0;
      case HEAP_VISIBLE -> (in.skip(4).readUint8() & VISIBLE_IS_CATALOG) != 0;
      case GIST_DELETE, HASH_VACUUM_PAGE -> in.skip(6).readBoolean();
      case BTREE_DELETE, SPGIST_VACUUM_REDIRECT -> in.skip(8).readBoolean();
      case BTREE_REUSE_PAGE, GIST_REUSE_PAGE -> in.skip(24).readBoolean();
      default -> false;
    };
  }

  /**
   * Whether sessions in {@code sessionDatabase} can conflict, regardless of the tables that they
   * read.
   */
  public boolean appliesToDatabase(int sessionDatabase) {
    return horizon != Xids.NONE && (database == sessionDatabase || database == 0);
  }

  /** Whether a snapshot with {@code xmin} conflicts with the record. */
  public boolean conflictsWithXmin(int xmin) {
    return xmin != Xids.NONE && !Xids.precedes(horizon, xmin);
  }

  private static SnapshotConflict createForBlock(WalRecord record, int horizon) {
    return new SnapshotConflict(horizon, record.getBlock(0).locator().database());
  }
}
