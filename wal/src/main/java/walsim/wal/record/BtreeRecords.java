package walsim.wal.record;

import walsim.wal.ByteReader;
import walsim.wal.ByteWriter;
import walsim.wal.RecordBuilder;
import walsim.wal.RecordType;
import walsim.wal.RelFileLocator;
import walsim.wal.WalRecord;
import walsim.wal.Xids;

/** The main data of Btree records, and the ids of their blocks. */
public final class BtreeRecords {
  private BtreeRecords() {}

  /**
   * xl_btree_insert. Block data: the tuple, preceded by a posting list position if the insert
   * splits one.
   */
  public record Insert(int offset) {
    public static final int PAGE = 0;
    public static final int CHILD = 1;
    public static final int META = 2;

    public static Insert of(WalRecord record) {
      return new Insert(record.main().readUint16());
    }

    public RecordBuilder toRecord(boolean leaf) {
      return new RecordBuilder(
          leaf ? RecordType.BTREE_INSERT_LEAF : RecordType.BTREE_INSERT_UPPER,
          new ByteWriter().writeUint16(offset));
    }
  }

  /**
   * xl_btree_split. The left block's data is the new tuple, if redo needs it there, and the new
   * high key. The right block's data is all of its tuples, in reverse order.
   */
  public record Split(int level, int firstRightOffset, int newOffset, int postingPosition) {
    public static final int LEFT = 0;
    public static final int RIGHT = 1;
    public static final int OLD_RIGHT = 2;
    public static final int CHILD = 3;

    public static Split of(WalRecord record) {
      ByteReader in = record.main();
      return new Split(in.readInt32(), in.readUint16(), in.readUint16(), in.readUint16());
    }

    public RecordBuilder toRecord(boolean newOnLeft) {
      var out =
          new ByteWriter()
              .writeInt32(level)
              .writeUint16(firstRightOffset)
              .writeUint16(newOffset)
              .writeUint16(postingPosition);
      return new RecordBuilder(
          newOnLeft ? RecordType.BTREE_SPLIT_LEFT : RecordType.BTREE_SPLIT_RIGHT, out);
    }
  }

  /** xl_btree_dedup. Block data: the first offset and the tuple count of each merged interval. */
  public record Dedup(int intervalCount) {
    public static Dedup of(WalRecord record) {
      return new Dedup(record.main().readUint16());
    }
  }

  /**
   * xl_btree_delete, or xl_btree_vacuum, which has no conflict horizon. Block data: the offsets to
   * delete, the offsets of the posting lists to update, and for each list a count and the positions
   * to remove.
   */
  public record DeleteItems(int horizon, int deletedCount, int updatedCount) {
    public static DeleteItems of(WalRecord record) {
      ByteReader in = record.main();
      return new DeleteItems(
          record.type() == RecordType.BTREE_DELETE ? in.readInt32() : Xids.NONE,
          in.readUint16(),
          in.readUint16());
    }

    public RecordBuilder toVacuumRecord() {
      return new RecordBuilder(
          RecordType.BTREE_VACUUM,
          new ByteWriter().writeUint16(deletedCount).writeUint16(updatedCount));
    }
  }

  /** First phase of page deletion. {@code topParent} is -1 if only the leaf is deleted. */
  public record HalfDead(int parentOffset, int leaf, int left, int right, int topParent) {
    public static final int LEAF = 0;
    public static final int PARENT = 1;

    public static HalfDead of(WalRecord record) {
      ByteReader in = record.main();
      return new HalfDead(
          in.readUint16(), in.skip(2).readInt32(), in.readInt32(), in.readInt32(), in.readInt32());
    }

    public RecordBuilder toRecord() {
      return new RecordBuilder(
          RecordType.BTREE_HALF_DEAD,
          new ByteWriter()
              .writeUint16(parentOffset)
              .writeZeros(2)
              .writeInt32(leaf)
              .writeInt32(left)
              .writeInt32(right)
              .writeInt32(topParent));
    }
  }

  /**
   * Second phase of page deletion. The last three fields describe the half-dead leaf below the
   * target.
   */
  public record Unlink(
      int left,
      int right,
      int level,
      long safeXid,
      int leafLeft,
      int leafRight,
      int leafTopParent) {
    public static final int TARGET = 0;
    public static final int LEFT = 1;
    public static final int RIGHT = 2;
    public static final int LEAF = 3;
    public static final int META = 4;

    public static Unlink of(WalRecord record) {
      ByteReader in = record.main();
      return new Unlink(
          in.readInt32(),
          in.readInt32(),
          in.readInt32(),
          in.skip(4).readInt64(),
          in.readInt32(),
          in.readInt32(),
          in.readInt32());
    }

    public RecordBuilder toRecord() {
      var out =
          new ByteWriter()
              .writeInt32(left)
              .writeInt32(right)
              .writeInt32(level)
              .writeZeros(4)
              .writeInt64(safeXid);
      return new RecordBuilder(
          RecordType.BTREE_UNLINK,
          out.writeInt32(leafLeft).writeInt32(leafRight).writeInt32(leafTopParent));
    }
  }

  /** xl_btree_newroot. The root block's data is its tuples, in reverse order. */
  public record NewRoot(int root, int level) {
    public static final int ROOT = 0;
    public static final int CHILD = 1;
    public static final int META = 2;

    public static NewRoot of(WalRecord record) {
      ByteReader in = record.main();
      return new NewRoot(in.readInt32(), in.readInt32());
    }

    public RecordBuilder toRecord() {
      return new RecordBuilder(
          RecordType.BTREE_NEW_ROOT, new ByteWriter().writeInt32(root).writeInt32(level));
    }
  }

  /** A deleted page is about to be recycled. {@code horizon} is a full xid. */
  public record ReusePage(RelFileLocator locator, int block, long horizon) {
    public static ReusePage of(WalRecord record) {
      ByteReader in = record.main();
      return new ReusePage(RelFileLocator.read(in), in.readInt32(), in.readInt64());
    }

    public RecordBuilder toRecord() {
      return new RecordBuilder(
          RecordType.BTREE_REUSE_PAGE,
          locator.write(new ByteWriter()).writeInt32(block).writeInt64(horizon));
    }
  }

  /** The block data of a metapage. */
  public record Metadata(
      int version,
      int root,
      int level,
      int fastRoot,
      int fastLevel,
      int deletedPages,
      boolean allEqualImage) {
    public static Metadata read(ByteReader in) {
      return new Metadata(
          in.readInt32(),
          in.readInt32(),
          in.readInt32(),
          in.readInt32(),
          in.readInt32(),
          in.readInt32(),
          in.readBoolean());
    }

    public byte[] encode() {
      var out =
          new ByteWriter()
              .writeInt32(version)
              .writeInt32(root)
              .writeInt32(level)
              .writeInt32(fastRoot)
              .writeInt32(fastLevel);
      return out.writeInt32(deletedPages).writeBoolean(allEqualImage).writeZeros(3).toArray();
    }
  }
}
