package walsim.wal;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Assembles one record in PostgreSQL 15's format. Add blocks in order of id. */
public final class RecordBuilder {
  private static final byte[] EMPTY = {};

  private record Image(byte[] page, int holeOffset, int holeEnd, boolean apply) {
    int length() {
      return page.length - (holeEnd - holeOffset);
    }
  }

  private static final class Block {
    final int id;
    final RelFileLocator locator;
    final int number;
    final boolean willInit;
    ForkNumber fork = ForkNumber.MAIN;
    byte[] data;
    @Nullable Image image;

    Block(int id, RelFileLocator locator, int number, boolean willInit, byte[] data) {
      this.id = id;
      this.locator = locator;
      this.number = number;
      this.willInit = willInit;
      this.data = data;
    }
  }

  private final RecordType type;
  private final ByteWriter mainData;
  private final List<Block> blocks = new ArrayList<>(2);
  private int info;
  private int xid;
  private int topXid;
  private int origin;

  public RecordBuilder(RecordType type, ByteWriter main) {
    this.type = type;
    this.mainData = main;
    this.info = type.opcode();
  }

  public RecordBuilder setXid(int writerXid) {
    xid = writerXid;
    return this;
  }

  /** Sets the top-level xid of the writing subtransaction, for logical decoding. */
  public RecordBuilder setTopXid(int top) {
    topXid = top;
    return this;
  }

  public RecordBuilder setOrigin(int id) {
    origin = id;
    return this;
  }

  /** Sets the bit that {@link WalRecord#hasInfoFlag} reads. */
  public RecordBuilder setInfoFlag(boolean set) {
    info |= set ? RecordHeader.INFO_FLAG : 0;
    return this;
  }

  /** Registers a page of a relation's main fork (XLogRegisterBuffer). */
  public RecordBuilder addBlock(
      int id, RelFileLocator locator, int number, boolean willInit, byte[] data) {
    blocks.add(new Block(id, locator, number, willInit, data));
    return this;
  }

  /** Registers a page of a relation's visibility map. */
  public RecordBuilder addMapBlock(int id, RelFileLocator locator, int number) {
    addBlock(id, locator, number, false, EMPTY);
    blocks.getLast().fork = ForkNumber.VM;
    return this;
  }

  /**
   * Adds a full-page image, without its hole, to block {@code id}. If {@code apply} is set, the
   * image replaces the block data, except for new heap tuples, which logical decoding needs.
   */
  public void addImage(int id, byte[] page, int holeAt, int holeEnd, boolean apply) {
    boolean keepsData = type.rmgr() == Rmgr.HEAP || type == RecordType.HEAP_MULTI_INSERT;
    for (Block block : blocks) {
      if (block.id == id) {
        block.image =
            holeEnd > holeAt
                ? new Image(page, holeAt, holeEnd, apply)
                : new Image(page, 0, 0, apply);
        block.data = apply && !keepsData ? EMPTY : block.data;
      }
    }
  }

  /** Sets XLR_CHECK_CONSISTENCY, so that redo compares each resulting page with its image. */
  public void enableConsistencyCheck() {
    info |= RecordHeader.INFO_CHECK_CONSISTENCY;
  }

  /**
   * Encodes the record. {@link RecordHeader#setPreviousLsnAndCrc} must then set the previous LSN
   * and the CRC.
   */
  public byte[] encode() {
    var out =
        new ByteWriter(128)
            .writeInt32(0)
            .writeInt32(xid)
            .writeInt64(0)
            .writeUint8(info)
            .writeUint8(type.rmgr().id())
            .writeUint16(0)
            .writeInt32(0);
    RelFileLocator previous = null;
    for (Block block : blocks) {
      writeBlockHeader(out, block, block.locator.equals(previous));
      previous = block.locator;
    }
    if (origin != 0) {
      out.writeUint8(RecordHeader.ID_ORIGIN).writeUint16(origin);
    }
    if (topXid != Xids.NONE) {
      out.writeUint8(RecordHeader.ID_TOP_XID).writeInt32(topXid);
    }
    if (mainData.length() > 0xFF) {
      out.writeUint8(RecordHeader.ID_LONG_MAIN).writeInt32(mainData.length());
    } else if (mainData.length() > 0) {
      out.writeUint8(RecordHeader.ID_SHORT_MAIN).writeUint8(mainData.length());
    }
    for (Block block : blocks) {
      Image image = block.image;
      if (image != null) {
        out.writeBytes(image.page, 0, image.holeOffset)
            .writeBytes(image.page, image.holeEnd, image.page.length - image.holeEnd);
      }
      out.writeBytes(block.data);
    }
    byte[] record = out.writeBytes(mainData.array(), 0, mainData.length()).toArray();
    Bytes.putInt32(record, 0, record.length);
    return record;
  }

  private static void writeBlockHeader(ByteWriter out, Block block, boolean sameRelation) {
    Image image = block.image;
    int flags =
        block.fork.number()
            | (image != null ? RecordHeader.BLOCK_IMAGE : 0)
            | (block.data.length > 0 ? RecordHeader.BLOCK_DATA : 0)
            | (block.willInit ? RecordHeader.BLOCK_WILL_INIT : 0)
            | (sameRelation ? RecordHeader.BLOCK_SAME_RELATION : 0);
    out.writeUint8(block.id).writeUint8(flags).writeUint16(block.data.length);
    if (image != null) {
      out.writeUint16(image.length())
          .writeUint16(image.holeOffset)
          .writeUint8(
              (image.holeEnd > 0 ? RecordHeader.IMAGE_HOLE : 0)
                  | (image.apply ? RecordHeader.IMAGE_APPLY : 0));
    }
    if (!sameRelation) {
      block.locator.write(out);
    }
    out.writeInt32(block.number);
  }
}
