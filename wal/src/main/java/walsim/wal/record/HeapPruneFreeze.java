package walsim.wal.record;

import java.util.ArrayList;
import java.util.List;
import walsim.wal.ByteReader;
import walsim.wal.RecordLayouts.CleanupFormat;
import walsim.wal.RecordType;
import walsim.wal.RedoRule;
import walsim.wal.WalRecord;
import walsim.wal.Xids;

/**
 * The changes that a prune, vacuum or freeze record makes to a heap page. Since version 17 the
 * three share one layout, and each can contain every kind of change.
 *
 * @param redirected pairs of 16-bit offsets; {@code dead} and {@code unused} contain single 16-bit
 *     offsets
 * @param minPointerCount the minimum line pointer count after trailing unused pointers are removed
 */
public record HeapPruneFreeze(
    ByteReader redirected,
    ByteReader dead,
    ByteReader unused,
    boolean compacts,
    int minPointerCount,
    List<FrozenTuple> frozen) {

  private static final int CLEANUP_LOCK = 0x04;
  private static final int HAS_HORIZON = 0x08;
  private static final int HAS_PLANS = 0x10;
  private static final int HAS_REDIRECTED = 0x20;
  private static final int HAS_DEAD = 0x40;
  private static final int HAS_UNUSED = 0x80;
  private static final int SETS_ALL_VISIBLE = 0x100;
  private static final int SETS_ALL_FROZEN = 0x200;
  private static final int FLAGS_END = 2;
  private static final int PLAN_SIZE = 12;
  private static final ByteReader NONE = new ByteReader(new byte[0]);

  /** The header fields of one tuple after freezing. */
  public record FrozenTuple(int xmax, int offset, int infomask2, int infomask) {}

  /**
   * Returns the snapshot conflict horizon, or {@link Xids#NONE} if no snapshot can see the removed
   * tuples.
   */
  public static int readConflictHorizon(WalRecord record) {
    ByteReader in = record.main();
    if (isCombined(record)) {
      return (readFlags(record) & HAS_HORIZON) != 0 ? in.skip(FLAGS_END).readInt32() : Xids.NONE;
    }
    if (record.type() == RecordType.HEAP_VACUUM) {
      return Xids.NONE;
    }
    // A freeze record without plans stores the cutoff, which is the oldest xid that is not frozen.
    return record.type() == RecordType.HEAP_FREEZE && getFormat(record) == CleanupFormat.SEPARATE
        ? Xids.getPrevious(in.readInt32())
        : in.readInt32();
  }

  /** Whether redo must wait until no query has a pin on the page. */
  public static boolean needsCleanupLock(WalRecord record) {
    return isCombined(record)
        ? (readFlags(record) & CLEANUP_LOCK) != 0
        : record.type() == RecordType.HEAP_PRUNE;
  }

  /** Whether the record redirects or frees line pointers, or marks them dead. */
  public static boolean removesTuples(WalRecord record) {
    return isCombined(record)
        ? (readFlags(record) & (HAS_REDIRECTED | HAS_DEAD | HAS_UNUSED)) != 0
        : record.type() != RecordType.HEAP_FREEZE;
  }

  public static boolean freezesTuples(WalRecord record) {
    return isCombined(record)
        ? (readFlags(record) & HAS_PLANS) != 0
        : record.type() == RecordType.HEAP_FREEZE;
  }

  /** Whether {@code record} has a layout that the types in {@link HeapRecords} cannot decode. */
  public static boolean hasLaterLayout(WalRecord record) {
    return switch (record.type()) {
      case HEAP_PRUNE, HEAP_VACUUM -> isCombined(record);
      case HEAP_FREEZE -> getFormat(record) != CleanupFormat.SEPARATE;
      default -> false;
    };
  }

  /** The bits of {@link MapChange} that the record sets for its heap page. */
  static int getMapBits(WalRecord record) {
    int flags = readFlags(record);
    if ((flags & SETS_ALL_VISIBLE) == 0) {
      return 0;
    }
    return (flags & SETS_ALL_FROZEN) != 0 ? MapChange.BOTH_BITS : MapChange.ALL_VISIBLE;
  }

  private static CleanupFormat getFormat(WalRecord record) {
    return record.version().recordLayouts().cleanup();
  }

  private static boolean isCombined(WalRecord record) {
    return switch (getFormat(record)) {
      case SEPARATE, SEPARATE_WITH_PLANS -> false;
      case COMBINED, COMBINED_WITH_MAP -> true;
    };
  }

  private static int readFlags(WalRecord record) {
    return switch (getFormat(record)) {
      case SEPARATE, SEPARATE_WITH_PLANS -> 0;
      case COMBINED -> record.main().skip(1).readUint8();
      case COMBINED_WITH_MAP -> record.main().readUint16();
    };
  }

  /** Decodes a record whose heap block has no full-page image to apply. */
  public static HeapPruneFreeze of(WalRecord record) {
    ByteReader data = record.getBlock(0).data();
    if (isCombined(record)) {
      return decodeCombined(readFlags(record), data);
    }
    if (record.type() == RecordType.HEAP_PRUNE) {
      HeapRecords.Prune prune = HeapRecords.Prune.of(record);
      int kept =
          record.version().hasRule(RedoRule.PRUNE_TRUNCATES_LINE_POINTERS) ? 0 : Integer.MAX_VALUE;
      return new HeapPruneFreeze(
          data.slice(4 * prune.redirected()),
          data.slice(2 * prune.dead()),
          data,
          true,
          kept,
          List.of());
    }
    if (record.type() == RecordType.HEAP_VACUUM) {
      return new HeapPruneFreeze(NONE, NONE, data, false, 1, List.of());
    }
    int count = HeapRecords.Freeze.of(record).tuples();
    List<FrozenTuple> frozen =
        getFormat(record) == CleanupFormat.SEPARATE_WITH_PLANS
            ? expandFreezePlans(data.slice(count * PLAN_SIZE), data)
            : data.readList(count, HeapPruneFreeze::readFrozenTuple);
    return new HeapPruneFreeze(NONE, NONE, NONE, false, 0, frozen);
  }

  private static HeapPruneFreeze decodeCombined(int flags, ByteReader data) {
    int planCount = (flags & HAS_PLANS) != 0 ? data.readUint16() : 0;
    ByteReader plans = (flags & HAS_PLANS) != 0 ? data.skip(2).slice(planCount * PLAN_SIZE) : NONE;
    ByteReader redirected =
        (flags & HAS_REDIRECTED) != 0 ? data.slice(4 * data.readUint16()) : NONE;
    ByteReader dead = (flags & HAS_DEAD) != 0 ? data.slice(2 * data.readUint16()) : NONE;
    ByteReader unused = (flags & HAS_UNUSED) != 0 ? data.slice(2 * data.readUint16()) : NONE;
    boolean compacts = (flags & CLEANUP_LOCK) != 0;
    return new HeapPruneFreeze(
        redirected,
        dead,
        unused,
        compacts,
        compacts ? 0 : 1,
        planCount == 0 ? List.of() : expandFreezePlans(plans, data));
  }

  private static FrozenTuple readFrozenTuple(ByteReader in) {
    var tuple = new FrozenTuple(in.readInt32(), in.readUint16(), in.readUint16(), in.readUint16());
    in.skip(2);
    return tuple;
  }

  /**
   * Expands freeze plans. Each plan has the header fields for a count of consecutive {@code
   * offsets}.
   */
  private static List<FrozenTuple> expandFreezePlans(ByteReader plans, ByteReader offsets) {
    var frozen = new ArrayList<FrozenTuple>();
    while (plans.remaining() > 0) {
      int xmax = plans.readInt32();
      int infomask2 = plans.readUint16();
      int infomask = plans.readUint16();
      for (int remaining = plans.skip(2).readUint16(); remaining > 0; remaining--) {
        frozen.add(new FrozenTuple(xmax, offsets.readUint16(), infomask2, infomask));
      }
    }
    return frozen;
  }

  /** False if the record only freezes tuples, which leaves the page layout unchanged. */
  public boolean changesPointers() {
    return redirected.remaining() + dead.remaining() + unused.remaining() > 0;
  }
}
