package walsim.engine.page;

import walsim.wal.ByteReader;
import walsim.wal.ByteWriter;
import walsim.wal.Bytes;
import walsim.wal.Xids;

/**
 * The only tuple of a sequence's page (FormData_pg_sequence_data).
 *
 * @param logCount the number of values after {@code lastValue} that WAL already covers
 * @param isCalled whether {@code lastValue} was returned, or is the next value
 */
public record SequenceTuple(long lastValue, long logCount, boolean isCalled) {
  private static final int SPECIAL_SIZE = 8;
  private static final int MAGIC = 0x1717;
  private static final int COLUMN_COUNT = 3;
  private static final int DATA_SIZE = 2 * Long.BYTES + 1;
  private static final int FROZEN_XID = 2;

  /** Makes {@code page} the empty page of a sequence. */
  static void initPage(Page page) {
    page.init(SPECIAL_SIZE);
    Bytes.putInt32(page.bytes(), page.special(), MAGIC);
  }

  public static boolean isSequencePage(Page page) {
    return page.special() == Page.SIZE - SPECIAL_SIZE
        && Bytes.getInt32(page.bytes(), page.special()) == MAGIC;
  }

  /** Reads the tuple. The caller holds the content lock of {@code page}. */
  public static SequenceTuple read(Page page) {
    var in = new ByteReader(page.bytes(), HeapTuple.of(page, 1).getDataPosition(), DATA_SIZE);
    return new SequenceTuple(in.readInt64(), in.readInt64(), in.readBoolean());
  }

  /** Overwrites the tuple's columns, without WAL. The caller holds the exclusive content lock. */
  public void write(Page page) {
    int position = HeapTuple.of(page, 1).getDataPosition();
    Bytes.putInt64(page.bytes(), position, lastValue);
    Bytes.putInt64(page.bytes(), position + Long.BYTES, logCount);
    page.bytes()[position + 2 * Long.BYTES] = (byte) (isCalled ? 1 : 0);
  }

  /** Returns the whole tuple, frozen, as a record carries it. */
  public byte[] encode() {
    var out = new ByteWriter().writeZeros(HeapTuple.LOGGED_HEADER);
    HeapTuple.writeLoggedHeader(COLUMN_COUNT, null, false, out);
    out.writeInt64(lastValue).writeInt64(logCount).writeBoolean(isCalled);
    var tuple = new HeapTuple(out.toArray(), 0);
    tuple.setXmin(FROZEN_XID);
    tuple.setXmax(Xids.NONE);
    tuple.setNextVersionTid(Tid.MIN);
    tuple.setInfomasks(HeapTuple.XMIN_FROZEN | HeapTuple.XMAX_INVALID, tuple.infomask2());
    return tuple.bytes();
  }
}
