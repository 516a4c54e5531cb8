package walsim.logical.decode;

import walsim.engine.catalog.Catalog;
import walsim.engine.page.Tid;
import walsim.wal.BlockRef;
import walsim.wal.ByteReader;
import walsim.wal.RecordType;
import walsim.wal.WalRecord;
import walsim.wal.record.HeapRecords;

/** Queues the changes of heap records in a {@link ReorderBuffer} (heap_decode, heap2_decode). */
final class HeapChangeDecoder {
  private static final ByteReader NO_TUPLE = new ByteReader(new byte[0]);

  /** The size of xl_heap_header, which the length in xl_multi_insert_tuple does not include. */
  private static final int TUPLE_HEADER_SIZE = 5;

  private HeapChangeDecoder() {}

  /** {@code record} is an insert, a multi-insert, an update or a delete. */
  static void queueRowChanges(WalRecord record, ReorderBuffer buffer) {
    BlockRef block = record.getBlock(0);
    int file = block.locator().relation();
    if (file == Catalog.OID) {
      queueCatalogChange(record, block, buffer);
      return;
    }
    switch (record.type()) {
      case HEAP_INSERT ->
          buffer.addRowChange(record, ChangeQueue.Kind.INSERT, file, NO_TUPLE, block.data());
      case HEAP_UPDATE, HEAP_HOT_UPDATE ->
          buffer.addRowChange(
              record,
              ChangeQueue.Kind.UPDATE,
              file,
              HeapRecords.Update.readOldKey(record),
              block.data());
      case HEAP_DELETE ->
          buffer.addRowChange(
              record,
              ChangeQueue.Kind.DELETE,
              file,
              HeapRecords.SetXmax.readOldKey(record),
              NO_TUPLE);
      case HEAP_MULTI_INSERT -> {
        ByteReader tuples = block.data();
        for (int count = HeapRecords.MultiInsert.of(record).offsets().length; count > 0; count--) {
          int length = tuples.align(Short.BYTES).readUint16() + TUPLE_HEADER_SIZE;
          buffer.addRowChange(
              record, ChangeQueue.Kind.INSERT, file, NO_TUPLE, tuples.slice(length));
        }
      }
      default -> throw new IllegalArgumentException("not a row change: " + record.kind());
    }
  }

  /** The catalog is changed only by single inserts and deletes. */
  private static void queueCatalogChange(WalRecord record, BlockRef block, ReorderBuffer buffer) {
    boolean isInsert = record.type() == RecordType.HEAP_INSERT;
    assert isInsert || record.type() == RecordType.HEAP_DELETE
        : record.kind() + " modifies the catalog";
    int offset =
        isInsert ? HeapRecords.Insert.of(record).offset() : HeapRecords.SetXmax.of(record).offset();
    buffer.addChange(
        record,
        isInsert ? ChangeQueue.Kind.CATALOG_INSERT : ChangeQueue.Kind.CATALOG_DELETE,
        Catalog.OID,
        Tid.of(block.blockNumber(), offset));
  }
}
