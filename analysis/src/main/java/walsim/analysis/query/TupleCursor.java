package walsim.analysis.query;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Queue;
import org.jspecify.annotations.Nullable;
import walsim.engine.Engine;
import walsim.engine.Transaction;
import walsim.engine.buffer.BufferPool;
import walsim.engine.buffer.RelationFork;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.page.HeapTuple;
import walsim.engine.page.Tid;
import walsim.engine.scan.BtreeReader;
import walsim.engine.scan.Direction;
import walsim.engine.scan.HeapScan;
import walsim.engine.scan.IndexDefinition;
import walsim.engine.scan.IndexRange;
import walsim.engine.scan.IndexScan;
import walsim.engine.scan.TableScan;
import walsim.engine.scan.Visibility;
import walsim.sql.query.AccessPath;
import walsim.wal.ForkNumber;
import walsim.wal.RelFileLocator;

/** The visible tuples on an access path. It copies them, so that its caller holds no page lock. */
final class TupleCursor implements AutoCloseable {
  private static final int INDEX_BATCH_SIZE = 64;

  /** A tuple that has an array to itself, and its position in the heap. */
  record CopiedTuple(HeapTuple tuple, long tid) {}

  private final Engine engine;
  private final BufferPool pool;
  private final RelationFork heap;
  private final Visibility snapshot;
  private final @Nullable Transaction transaction;
  private final Queue<CopiedTuple> batch = new ArrayDeque<>();

  /** The pages that a scan in physical order reads. */
  private final BitSet blocks = new BitSet();

  private int nextBlock;
  private @Nullable TableScan orderedScan;

  /** {@code transaction}, if there is one, can interrupt the scan between pages. */
  TupleCursor(
      Engine engine,
      RelFileLocator locator,
      Visibility snapshot,
      @Nullable Transaction transaction,
      AccessPath path) {
    this.engine = engine;
    this.pool = engine.bufferPool();
    this.heap = pool.getFork(locator, ForkNumber.MAIN);
    this.snapshot = snapshot;
    this.transaction = transaction;
    switch (path) {
      case AccessPath.SequentialScan _ -> blocks.set(0, pool.getBlockCount(heap));
      case AccessPath.BitmapScan scan ->
          scan.ranges().forEach(range -> addBlocks(scan.index(), range));
      case AccessPath.OrderedScan(IndexDefinition index, IndexRange range, Direction direction) ->
          orderedScan =
              new TableScan(
                  pool, heap, openIndex(index), range, direction, snapshot, _ -> checkInterrupts());
    }
    if (transaction != null && orderedScan != null) {
      transaction.registerScan(orderedScan);
    }
  }

  private void checkInterrupts() {
    if (transaction != null) {
      transaction.backend().checkInterrupts();
    }
  }

  private BtreeReader openIndex(IndexDefinition index) {
    return new BtreeReader(engine.runtime(), pool, index.locator(), index.name());
  }

  private void addBlocks(IndexDefinition index, IndexRange range) {
    var scan = new IndexScan(openIndex(index), range, Direction.FORWARD);
    for (long tid = scan.nextTid(); tid != IndexScan.END; tid = scan.nextTid()) {
      // A concurrent replay extends the table before it adds the index entry.
      if (Integer.compareUnsigned(Tid.block(tid), pool.getBlockCount(heap)) >= 0) {
        throw new SqlException(
            SqlState.INDEX_CORRUPTED,
            "index \"" + index.name() + "\" points to " + Tid.format(tid) + ", beyond its table");
      }
      blocks.set(Tid.block(tid));
    }
  }

  /** Returns null at the end. */
  @Nullable CopiedTuple nextTuple() {
    if (batch.isEmpty() && orderedScan != null) {
      orderedScan.fetch(INDEX_BATCH_SIZE, this::copyTuple);
    }
    while (batch.isEmpty() && blocks.nextSetBit(nextBlock) >= 0) {
      int block = blocks.nextSetBit(nextBlock);
      nextBlock = block + 1;
      checkInterrupts();
      HeapScan.forEachOnPage(pool, heap, block, snapshot, this::copyTuple);
    }
    return batch.poll();
  }

  private void copyTuple(HeapTuple tuple, long tid) {
    byte[] bytes =
        Arrays.copyOfRange(
            tuple.bytes(), tuple.position(), tuple.position() + tuple.getLength(tid));
    batch.add(new CopiedTuple(new HeapTuple(bytes, 0), tid));
  }

  @Override
  public void close() {
    if (orderedScan != null) {
      orderedScan.close();
    }
  }
}
