package walsim.primary.btree;

import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.page.IndexTuple;
import walsim.engine.page.Tid;
import walsim.engine.scan.IndexDefinition;
import walsim.engine.scan.IndexEntryOrder;
import walsim.engine.tuple.ToastReader;
import walsim.engine.tuple.TupleDecoder;
import walsim.engine.type.Datum;
import walsim.engine.type.TypeLayout;
import walsim.wal.ByteWriter;

/** Encodes and decodes the leaf entries and the pivots of one index. For one thread. */
final class IndexTupleCodec {
  /** The largest entry of which three, with their heap TIDs, fit on a page (BTMaxItemSize). */
  static final int MAX_ENTRY_SIZE = 2704;

  private final IndexDefinition index;
  private final String tableName;
  private final ByteWriter out = new ByteWriter();

  IndexTupleCodec(IndexDefinition index, String tableName) {
    this.index = index;
    this.tableName = tableName;
  }

  /**
   * Encodes a leaf entry (index_form_tuple). No value is compressed.
   *
   * @throws SqlException with 54000 if the entry is larger than {@link #MAX_ENTRY_SIZE}
   */
  byte[] encodeEntry(@Nullable Datum[] key, long heapTid) {
    assert key.length == index.descriptor().getColumnCount()
        : "a key of " + index.name() + " has " + key.length + " values";
    byte[] entry = encodeColumns(key, key.length, heapTid);
    if (entry.length > MAX_ENTRY_SIZE) {
      throw createSizeError(entry.length, heapTid);
    }
    return entry;
  }

  private byte[] encodeColumns(@Nullable Datum[] values, int columnCount, long heapTid) {
    int nullColumns = 0;
    for (int column = 0; column < columnCount; column++) {
      nullColumns |= values[column] == null ? 1 << column : 0;
    }
    out.clear();
    out.writeZeros(IndexTuple.HEADER_SIZE);
    if (nullColumns != 0) {
      out.writeInt32(~nullColumns & -1 >>> (Integer.SIZE - columnCount)).align();
    }
    boolean hasVariableWidth = false;
    for (int column = 0; column < columnCount; column++) {
      Datum value = values[column];
      if (value != null) {
        TypeLayout layout = index.descriptor().getAttribute(column).type().layout();
        hasVariableWidth |= layout.length() < 0;
        layout.writeTupleValue(
            layout.length() == TypeLayout.CSTRING ? value.sliceCString() : value, 0, out);
      }
    }
    if (out.align().length() > IndexTuple.MAX_SIZE) {
      throw new SqlException(
          SqlState.PROGRAM_LIMIT_EXCEEDED,
          "index row requires %s bytes, maximum size is %s"
              .formatted(out.length(), IndexTuple.MAX_SIZE));
    }
    byte[] tuple = out.toArray();
    IndexTuple.writeEntryHeader(tuple, heapTid, nullColumns != 0, hasVariableWidth);
    return tuple;
  }

  private SqlException createSizeError(int size, long heapTid) {
    return new SqlException(
            SqlState.PROGRAM_LIMIT_EXCEEDED,
            "index row size %s exceeds btree version 4 maximum %s for index \"%s\""
                .formatted(size, MAX_ENTRY_SIZE, index.name()),
            "Index row references tuple %s in relation \"%s\"."
                .formatted(Tid.format(heapTid), tableName),
            false)
        .withHint(
            "Values larger than 1/3 of a buffer page cannot be indexed.\n"
                + "Consider a function index of an MD5 hash of the value, or use full text indexing.");
  }

  /** Returns the key columns that a leaf entry or a pivot has, as views of {@code tuple}. */
  @Nullable Datum[] decodeKey(byte[] tuple) {
    var decoder = new TupleDecoder(index.descriptor(), ToastReader.NONE);
    @Nullable Datum[] key = new Datum[index.selectTuple(decoder, IndexTuple.of(tuple))];
    for (int column = 0; column < key.length; column++) {
      key[column] = decoder.getValue(column);
    }
    return key;
  }

  /**
   * Encodes the high key that separates two adjacent leaf entries (_bt_truncate): the columns of
   * {@code firstRight} up to the first that differs, and the heap TID of {@code lastLeft} if none
   * does.
   */
  byte[] encodeHighKey(byte[] lastLeft, byte[] firstRight) {
    int keyCount = index.keys().size();
    int equalCount = new IndexEntryOrder(index).countEqualColumns(lastLeft, firstRight);
    int keptCount = Math.min(equalCount + 1, keyCount);
    byte[] kept =
        keptCount == index.descriptor().getColumnCount()
            ? firstRight
            : encodeColumns(decodeKey(firstRight), keptCount, IndexTuple.of(firstRight).heapTid());
    return IndexTuple.of(kept)
        .copyAsPivot(
            keptCount, equalCount == keyCount ? IndexTuple.of(lastLeft).heapTid() : Tid.NONE);
  }
}
