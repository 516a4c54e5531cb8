package walsim.primary;

import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;
import walsim.engine.Engine;
import walsim.engine.Transaction;
import walsim.engine.buffer.Buffer;
import walsim.engine.buffer.BufferPool;
import walsim.engine.buffer.RelationFork;
import walsim.engine.catalog.Table;
import walsim.engine.page.HeapTuple;
import walsim.engine.page.Page;
import walsim.engine.page.Tid;
import walsim.engine.scan.HotChain;
import walsim.engine.scan.SequentialScan;
import walsim.engine.scan.Visibility;
import walsim.engine.tuple.ToastReader;
import walsim.engine.tuple.TupleDecoder;
import walsim.engine.type.Datum;
import walsim.wal.ForkNumber;

/**
 * Reads the newest version of each row, whatever the transaction's snapshot. The caller's table
 * lock excludes other writers.
 */
final class LiveRows {
  private LiveRows() {}

  static boolean hasAny(Engine engine, Transaction transaction, Table table) {
    BufferPool pool = engine.bufferPool();
    RelationFork heap = pool.getFork(table.heapLocator(), ForkNumber.MAIN);
    try (var scan = new SequentialScan(pool, heap, transaction.createLatestVisibility(), _ -> {})) {
      return scan.fetch(1, (_, _) -> {}) > 0;
    }
  }

  /**
   * Passes each row's values, which are views of a locked page, and the TID of the root of its HOT
   * chain to {@code visitor} (heapam_index_build_range_scan).
   */
  static void forEach(
      Engine engine,
      Transaction transaction,
      Table table,
      ObjLongConsumer<@Nullable Datum[]> visitor) {
    BufferPool pool = engine.bufferPool();
    RelationFork heap = pool.getFork(table.heapLocator(), ForkNumber.MAIN);
    Visibility visibility = transaction.createLatestVisibility();
    var decoder = new TupleDecoder(table.descriptor(), ToastReader.NONE);
    for (int block = 0, blockCount = pool.getBlockCount(heap); block < blockCount; block++) {
      transaction.backend().checkInterrupts();
      Buffer buffer = pool.pinAndLockShared(heap, block);
      try {
        Page page = buffer.page();
        for (int root = 1, last = page.maxOffset(); root <= last; root++) {
          int offset = HotChain.findVisibleVersion(page, root, visibility);
          if (offset != HotChain.END) {
            HeapTuple tuple = HeapTuple.of(page, offset);
            decoder.setHeapTuple(
                tuple.bytes(), tuple.position(), tuple.getLength(Tid.of(block, offset)));
            visitor.accept(decoder.getValues(), Tid.of(block, root));
          }
        }
      } finally {
        buffer.unlockSharedAndUnpin();
      }
    }
  }
}
