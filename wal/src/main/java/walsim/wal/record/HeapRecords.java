package walsim.wal.record;

import walsim.wal.BlockRef;
import walsim.wal.ByteReader;
import walsim.wal.ByteWriter;
import walsim.wal.RecordBuilder;
import walsim.wal.RecordType;
import walsim.wal.WalRecord;

/**
 * The main data of Heap and Heap2 records. Block 0 is the heap page unless a type says otherwise.
 */
public final class HeapRecords {
  /** A flag of an insert, a delete, and an update's old page. */
  public static final int ALL_VISIBLE_CLEARED = 0x01;

  private static final int INSERT_FLAGS_OFFSET = 2;
  private static final int SET_XMAX_FLAGS_OFFSET = 7;

  private HeapRecords() {}

  /** Reads only the flags of an insert, a multi-insert, a delete, a lock or an update. */
  static int readFlags(WalRecord record) {
    int offset =
        switch (record.type()) {
          case HEAP_MULTI_INSERT -> 0;
          case HEAP_INSERT -> INSERT_FLAGS_OFFSET;
          default -> SET_XMAX_FLAGS_OFFSET;
        };
    return record.main().skip(offset).readUint8();
  }

  /** xl_heap_insert. Block data: the tuple, starting at t_infomask2. */
  public record Insert(int offset, int flags) {
    public static final int CONTAINS_NEW_TUPLE = 0x08;

    public static Insert of(WalRecord record) {
      ByteReader in = record.main();
      return new Insert(in.readUint16(), in.readUint8());
    }

    public RecordBuilder toRecord() {
      return new RecordBuilder(
          RecordType.HEAP_INSERT, new ByteWriter().writeUint16(offset).writeUint8(flags));
    }
  }

  /**
   * xl_heap_multi_insert. Block data: for each tuple, aligned to two bytes, its length and then the
   * format of {@link Insert}.
   */
  public record MultiInsert(int flags, int[] offsets) {
    public static final int LAST_IN_MULTI = 0x02;
    public static final int ALL_FROZEN_SET = 0x20;

    public static MultiInsert of(WalRecord record) {
      ByteReader in = record.main();
      int flags = in.readUint8();
      int count = in.skip(1).readUint16();
      if (!record.hasInfoFlag()) {
        return new MultiInsert(flags, in.readUint16Array(count));
      }
      int[] offsets = new int[count];
      for (int i = 0; i < count; i++) {
        offsets[i] = i + 1;
      }
      return new MultiInsert(flags, offsets);
    }

    /** A record that initializes its page omits the offsets, which count from 1. */
    public RecordBuilder toRecord(boolean initializesPage) {
      var out = new ByteWriter().writeUint8(flags).writeZeros(1).writeUint16(offsets.length);
      return new RecordBuilder(
              RecordType.HEAP_MULTI_INSERT, initializesPage ? out : out.writeUint16Array(offsets))
          .setInfoFlag(initializesPage);
    }
  }

  /**
   * The shared layout of xl_heap_delete, xl_heap_lock and xl_heap_lock_updated, which set a tuple's
   * xmax.
   */
  public record SetXmax(int xmax, int offset, int lockBits, int flags) {
    public static final int KEYS_UPDATED = 0x10;
    public static final int LOCK_CLEARED_ALL_FROZEN = 0x01;
    public static final int DELETE_CONTAINS_OLD_TUPLE = 0x02;
    public static final int DELETE_CONTAINS_OLD_KEY = 0x04;
    public static final int DELETE_IS_SPECULATIVE = 0x08;
    public static final int DELETE_IS_PARTITION_MOVE = 0x10;
    private static final int SIZE = 8;

    public static SetXmax of(WalRecord record) {
      ByteReader in = record.main();
      return new SetXmax(in.readInt32(), in.readUint16(), in.readUint8(), in.readUint8());
    }

    /** Returns the old key of a delete record, as a tuple in the format of {@link Insert}. */
    public static ByteReader readOldKey(WalRecord record) {
      return record.main().skip(SIZE);
    }

    public RecordBuilder toDeleteRecord(byte[] oldKey) {
      return new RecordBuilder(
          RecordType.HEAP_DELETE,
          new ByteWriter()
              .writeInt32(xmax)
              .writeUint16(offset)
              .writeUint8(lockBits)
              .writeUint8(flags)
              .writeBytes(oldKey));
    }
  }

  /**
   * xl_heap_update. Block 0 receives the new tuple, and also contains the old tuple unless there is
   * a block 1. Block data: the prefix and suffix lengths that the flags specify, then the remainder
   * in the format of {@link Insert}.
   */
  public record Update(
      int oldXmax, int oldOffset, int oldLockBits, int flags, int newXmax, int newOffset) {
    public static final int NEW_PAGE = 0;
    public static final int OLD_PAGE = 1;
    public static final int NEW_MAP_PAGE = 2;
    public static final int OLD_MAP_PAGE = 3;
    public static final int NEW_ALL_VISIBLE_CLEARED = 0x02;
    public static final int CONTAINS_OLD_TUPLE = 0x04;
    public static final int CONTAINS_OLD_KEY = 0x08;
    public static final int CONTAINS_NEW_TUPLE = 0x10;
    public static final int PREFIX_FROM_OLD = 0x20;
    public static final int SUFFIX_FROM_OLD = 0x40;
    private static final int SIZE = 14;

    public static Update of(WalRecord record) {
      ByteReader in = record.main();
      return new Update(
          in.readInt32(),
          in.readUint16(),
          in.readUint8(),
          in.readUint8(),
          in.readInt32(),
          in.readUint16());
    }

    /** Whether either heap page was all-visible before the update. */
    public boolean clearsMap() {
      return (flags & (ALL_VISIBLE_CLEARED | NEW_ALL_VISIBLE_CLEARED)) != 0;
    }

    /** Returns the block of the old tuple, which may also be the block of the new tuple. */
    public static BlockRef getOldBlock(WalRecord record) {
      return record.getBlock(record.hasBlock(OLD_PAGE) ? OLD_PAGE : NEW_PAGE);
    }

    /** Returns the old key or tuple, in the format of {@link Insert}. It is empty if not logged. */
    public static ByteReader readOldKey(WalRecord record) {
      return record.main().skip(SIZE);
    }

    public RecordBuilder toRecord(boolean hot) {
      return toRecord(hot, new byte[0]);
    }

    public RecordBuilder toRecord(boolean hot, byte[] oldKey) {
      var out =
          new ByteWriter()
              .writeInt32(oldXmax)
              .writeUint16(oldOffset)
              .writeUint8(oldLockBits)
              .writeUint8(flags)
              .writeInt32(newXmax)
              .writeUint16(newOffset)
              .writeBytes(oldKey);
      return new RecordBuilder(hot ? RecordType.HEAP_HOT_UPDATE : RecordType.HEAP_UPDATE, out);
    }
  }

  /** xl_heap_truncate: the OIDs of the truncated tables, for logical decoding. Redo ignores it. */
  public record Truncate(int database, int flags, int[] relations) {
    public static final int CASCADE = 1;
    public static final int RESTART_SEQUENCES = 2;

    public static Truncate of(WalRecord record) {
      ByteReader in = record.main();
      int database = in.readInt32();
      int count = in.readInt32();
      return new Truncate(database, in.readUint8(), in.align(4).readInt32Array(count));
    }

    public RecordBuilder toRecord() {
      var out =
          new ByteWriter()
              .writeInt32(database)
              .writeInt32(relations.length)
              .writeUint8(flags)
              .writeZeros(3);
      return new RecordBuilder(RecordType.HEAP_TRUNCATE, out.writeInt32Array(relations));
    }
  }

  /** Confirms a speculative insert, or overwrites a tuple's data in place with the block data. */
  public record TupleOffset(int offset) {
    public static TupleOffset of(WalRecord record) {
      return new TupleOffset(record.main().readUint16());
    }
  }

  /**
   * xl_heap_prune. Block data: pairs of redirected offsets, then dead offsets, then unused offsets.
   */
  public record Prune(int horizon, int redirected, int dead) {
    public static Prune of(WalRecord record) {
      ByteReader in = record.main();
      return new Prune(in.readInt32(), in.readUint16(), in.readUint16());
    }

    public RecordBuilder toRecord() {
      return new RecordBuilder(
          RecordType.HEAP_PRUNE,
          new ByteWriter().writeInt32(horizon).writeUint16(redirected).writeUint16(dead));
    }
  }

  /** xl_heap_vacuum. Block data: the offsets of the dead line pointers that become unused. */
  public record Vacuum(int unused) {
    public static Vacuum of(WalRecord record) {
      return new Vacuum(record.main().readUint16());
    }

    public RecordBuilder toRecord() {
      return new RecordBuilder(RecordType.HEAP_VACUUM, new ByteWriter().writeUint16(unused));
    }
  }

  /**
   * xl_heap_freeze_page. Block data: the new header fields of each tuple. Redo decodes it through
   * {@link HeapPruneFreeze}.
   */
  public record Freeze(int cutoff, int tuples) {
    public static Freeze of(WalRecord record) {
      ByteReader in = record.main();
      return new Freeze(in.readInt32(), in.readUint16());
    }
  }

  /** Sets a heap page's bits in the visibility map. */
  public record Visible(int horizon, int bits) {
    public static final int MAP_PAGE = 0;
    public static final int HEAP_PAGE = 1;

    public static Visible of(WalRecord record) {
      ByteReader in = record.main();
      return new Visible(in.readInt32(), in.readUint8());
    }

    public RecordBuilder toRecord() {
      return new RecordBuilder(
          RecordType.HEAP_VISIBLE, new ByteWriter().writeInt32(horizon).writeUint8(bits));
    }
  }
}
