package walsim.wal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A flyweight over one decoded record, confined to one thread. The view and its {@link BlockRef}s
 * are valid only until the next {@link #decode}.
 */
public final class WalRecord {
  private static final int LOCATOR_CACHE = 64;

  /** Indexed by block id. It grows on demand, because few records have more than four blocks. */
  private BlockRef[] blocks = {};

  private final @Nullable RelFileLocator[] locators = new RelFileLocator[LOCATOR_CACHE];
  private final PostgresVersion version;
  private final @Nullable RecordKind[] kinds;
  private byte[] bytes = {};
  private RecordKind kind = RecordKind.of(PostgresVersion.NATIVE, 0, 0);
  private int offset;
  private long lsn;
  private long endLsn;
  private long blockIds;
  private int mainOffset;
  private int mainLength;
  private int topXid;
  private int origin;

  public WalRecord() {
    this(PostgresVersion.NATIVE);
  }

  public WalRecord(PostgresVersion version) {
    this.version = version;
    this.kinds = RecordKind.getCache(version);
  }

  /**
   * Decodes the record at {@code source[start]} (DecodeXLogRecord).
   *
   * @throws MalformedWalException if a sub-header is invalid or extends past the record
   */
  public WalRecord decode(byte[] source, int start, long startLsn, long end) {
    bytes = source;
    offset = start;
    lsn = startLsn;
    endLsn = end;
    int rmgr = Bytes.getUint8(source, start + RecordHeader.RMGR);
    RecordKind cachedKind = kinds[RecordKind.computeIndex(rmgr, getInfo())];
    kind = cachedKind != null ? cachedKind : RecordKind.of(version, rmgr, getInfo());
    int limit = start + length();
    int position = readSubHeaders(start + RecordHeader.SIZE, limit);
    for (long ids = blockIds; ids != 0; ids &= ids - 1) {
      BlockRef block = blocks[Long.numberOfTrailingZeros(ids)];
      block.imageOffset = position;
      block.dataOffset = position + block.imageLength;
      position = block.dataOffset + block.dataLength;
    }
    mainOffset = position;
    if (mainLength < 0 || limit - position != mainLength) {
      throw new MalformedWalException("the sub-header lengths do not sum to the record length");
    }
    if (kind.rmgr() == Rmgr.XLOG && version.sharesPageMagic()) {
      checkFixedMainLength();
    }
    return this;
  }

  /** Rejects a record whose size indicates a later version with the same page magic. */
  private void checkFixedMainLength() {
    int expectedLength =
        switch (type()) {
          case CHECKPOINT_SHUTDOWN, CHECKPOINT_ONLINE -> version.checkpointLayout().size();
          case NEXT_OID, CHECKPOINT_REDO -> Integer.BYTES;
          default -> mainLength;
        };
    if (mainLength != expectedLength) {
      throw version.createForeignRecordError(
          "%s has %d bytes of main data instead of %d".formatted(kind, mainLength, expectedLength));
    }
  }

  private int readSubHeaders(int start, int limit) {
    blockIds = 0;
    mainLength = 0;
    topXid = Xids.NONE;
    origin = 0;
    int position = start;
    int payload = 0;
    BlockRef previous = null;
    while (limit - position > payload) {
      int id = Bytes.getUint8(bytes, position++);
      if (id <= RecordHeader.MAX_BLOCK_ID && blockIds >>> id == 0) {
        BlockRef block = id < blocks.length ? blocks[id] : addBlocksUpTo(id);
        position = readBlockHeader(block, previous, position, limit);
        payload += block.imageLength + block.dataLength;
        blockIds |= 1L << id;
        previous = block;
      } else if (id == RecordHeader.ID_SHORT_MAIN) {
        requireHeaderBytes(position, 1, limit);
        mainLength = Bytes.getUint8(bytes, position);
        return position + 1;
      } else if (id == RecordHeader.ID_LONG_MAIN) {
        requireHeaderBytes(position, 4, limit);
        mainLength = Bytes.getInt32(bytes, position);
        return position + 4;
      } else if (id == RecordHeader.ID_ORIGIN) {
        requireHeaderBytes(position, 2, limit);
        origin = Bytes.getUint16(bytes, position);
        position += 2;
      } else if (id == RecordHeader.ID_TOP_XID) {
        requireHeaderBytes(position, 4, limit);
        topXid = Bytes.getInt32(bytes, position);
        position += 4;
      } else {
        throw new MalformedWalException("block id " + id + " is invalid or out of order");
      }
    }
    return position;
  }

  private BlockRef addBlocksUpTo(int lastId) {
    int firstId = blocks.length;
    blocks = Arrays.copyOf(blocks, lastId + 1);
    for (int id = firstId; id <= lastId; id++) {
      blocks[id] = new BlockRef(this, id);
    }
    return blocks[lastId];
  }

  private static void requireHeaderBytes(int position, int count, int limit) {
    if (count > limit - position) {
      throw new MalformedWalException("a sub-header extends past the end of the record");
    }
  }

  private int readBlockHeader(BlockRef block, @Nullable BlockRef previous, int start, int limit) {
    requireHeaderBytes(start, 3, limit);
    block.flags = Bytes.getUint8(bytes, start);
    block.dataLength = Bytes.getUint16(bytes, start + 1);
    block.imageLength = 0;
    int position = block.hasImage() ? readImageHeader(block, start + 3, limit) : start + 3;
    if ((block.flags & RecordHeader.BLOCK_SAME_RELATION) == 0) {
      requireHeaderBytes(position, 12 + 4, limit);
      block.locator = readLocator(position);
      position += 12;
    } else if (previous != null) {
      requireHeaderBytes(position, 4, limit);
      block.locator = previous.locator;
    } else {
      throw new MalformedWalException("the first block reference has no relation");
    }
    block.blockNumber = Bytes.getInt32(bytes, position);
    return position + 4;
  }

  private int readImageHeader(BlockRef block, int position, int limit) {
    // A block number follows, so a valid record has 7 bytes here even without a hole length.
    requireHeaderBytes(position, 7, limit);
    block.imageLength = Bytes.getUint16(bytes, position);
    block.holeOffset = Bytes.getUint16(bytes, position + 2);
    block.imageFlags =
        RecordHeader.normalizeImageFlags(Bytes.getUint8(bytes, position + 4), version);
    boolean compressed = (block.imageFlags & RecordHeader.IMAGE_COMPRESSED) != 0;
    boolean hasLength = compressed && (block.imageFlags & RecordHeader.IMAGE_HOLE) != 0;
    block.holeLength =
        hasLength
            ? Bytes.getUint16(bytes, position + 5)
            : compressed ? 0 : WalLayout.PAGE_SIZE - block.imageLength;
    if (block.holeLength < 0 || block.holeOffset + block.holeLength > WalLayout.PAGE_SIZE) {
      throw new MalformedWalException("the hole of a full-page image exceeds the page");
    }
    return position + (hasLength ? 7 : 5);
  }

  /** Returns a cached locator where possible, which avoids allocations and field comparisons. */
  private RelFileLocator readLocator(int position) {
    int tablespace = Bytes.getInt32(bytes, position);
    int database = Bytes.getInt32(bytes, position + 4);
    int relation = Bytes.getInt32(bytes, position + 8);
    RelFileLocator locator = locators[relation & (LOCATOR_CACHE - 1)];
    if (locator == null || !locator.hasOids(tablespace, database, relation)) {
      locator = new RelFileLocator(tablespace, database, relation);
      locators[relation & (LOCATOR_CACHE - 1)] = locator;
    }
    return locator;
  }

  public PostgresVersion version() {
    return version;
  }

  public long lsn() {
    return lsn;
  }

  /** The aligned end LSN, which redo stores in each modified page. */
  public long endLsn() {
    return endLsn;
  }

  public long previousLsn() {
    return RecordHeader.getPreviousLsn(bytes, offset);
  }

  public int length() {
    return RecordHeader.getLength(bytes, offset);
  }

  public int xid() {
    return Bytes.getInt32(bytes, offset + RecordHeader.XID);
  }

  /**
   * The top-level xid, which a subtransaction's first record carries for logical decoding;
   * otherwise {@link Xids#NONE}.
   */
  public int topXid() {
    return topXid;
  }

  /** The id of the replication origin whose change this record applies, or 0. */
  public int origin() {
    return origin;
  }

  public RecordKind kind() {
    return kind;
  }

  public RecordType type() {
    return kind.type();
  }

  /** The info byte's top bit: Heap's "init page" and Transaction's "has xinfo". */
  public boolean hasInfoFlag() {
    return (getInfo() & RecordHeader.INFO_FLAG) != 0;
  }

  public ByteReader main() {
    return new ByteReader(bytes, mainOffset, mainLength);
  }

  /** One more than the highest block id in use. */
  public int getBlockIdLimit() {
    return Long.SIZE - Long.numberOfLeadingZeros(blockIds);
  }

  public boolean hasBlock(int id) {
    return (blockIds >>> id & 1) != 0;
  }

  public BlockRef getBlock(int id) {
    if (!hasBlock(id)) {
      throw new MalformedWalException("the record has no block reference " + id);
    }
    return blocks[id];
  }

  /** The file of the last block, or null. PostgreSQL's records have blocks of only one relation. */
  public @Nullable RelFileLocator findLocator() {
    return blockIds == 0 ? null : blocks[getBlockIdLimit() - 1].locator;
  }

  /** Returns the block references in id order, in a new list. */
  public List<BlockRef> listBlocks() {
    var present = new ArrayList<BlockRef>(getBlockIdLimit());
    for (long ids = blockIds; ids != 0; ids &= ids - 1) {
      present.add(blocks[Long.numberOfTrailingZeros(ids)]);
    }
    return present;
  }

  /** The total size in bytes of the record's full-page images. */
  public int getTotalImageLength() {
    int total = 0;
    for (long ids = blockIds; ids != 0; ids &= ids - 1) {
      total += blocks[Long.numberOfTrailingZeros(ids)].imageLength;
    }
    return total;
  }

  /** The array that contains the record, starting at {@link #offset}. */
  public byte[] bytes() {
    return bytes;
  }

  public int offset() {
    return offset;
  }

  private int getInfo() {
    return Bytes.getUint8(bytes, offset + RecordHeader.INFO);
  }
}
