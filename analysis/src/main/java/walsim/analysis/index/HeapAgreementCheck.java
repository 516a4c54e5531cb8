package walsim.analysis.index;

import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import walsim.analysis.index.IndexProblem.Kind;
import walsim.engine.buffer.Buffer;
import walsim.engine.buffer.BufferPool;
import walsim.engine.buffer.RelationFork;
import walsim.engine.page.BtreePage;
import walsim.engine.page.LinePointer;
import walsim.engine.page.Page;
import walsim.engine.page.Tid;
import walsim.engine.scan.HotChain;
import walsim.engine.scan.IndexDefinition;
import walsim.engine.scan.Visibility;
import walsim.engine.tuple.ToastReader;
import walsim.engine.tuple.TupleDecoder;
import walsim.engine.tuple.TupleDescriptor;
import walsim.engine.type.CorruptDataException;
import walsim.engine.type.DataType;
import walsim.engine.type.Datum;
import walsim.wal.MalformedWalException;

/**
 * Checks that each visible row has an entry with its key in a B-tree (amcheck's heapallindexed). It
 * first receives all entries, and then reads the rows.
 */
final class HeapAgreementCheck {
  /** A leaf has about 400 entries, or three times as many in posting lists. */
  private static final int FILTER_WORDS_PER_PAGE = 384;

  private static final long MAX_FILTER_WORDS =
      Math.min(1 << 30, Runtime.getRuntime().maxMemory() / 8 / Long.BYTES);

  private final BufferPool pool;
  private final RelationFork heap;
  private final IndexDefinition index;
  private final TupleDecoder decoder;
  private final EntryFilter filter;

  /** The key columns whose bytes are those of a table column. */
  private final int[] copiedColumns;

  HeapAgreementCheck(
      BufferPool pool,
      RelationFork heap,
      TupleDescriptor tableColumns,
      IndexDefinition index,
      int indexBlockCount) {
    this.pool = pool;
    this.heap = heap;
    this.index = index;
    this.decoder = new TupleDecoder(tableColumns, ToastReader.NONE);
    this.filter =
        new EntryFilter(
            Math.clamp((long) indexBlockCount * FILTER_WORDS_PER_PAGE, 1, (int) MAX_FILTER_WORDS));
    this.copiedColumns =
        IntStream.range(0, index.keys().size()).filter(this::isCopiedColumn).toArray();
  }

  private boolean isCopiedColumn(int column) {
    int tableColumn = index.keys().get(column).tableColumn();
    DataType type = index.descriptor().getAttribute(column).type();
    return tableColumn != IndexDefinition.KeyColumn.EXPRESSION
        && decoder.descriptor().getAttribute(tableColumn).type().oid() == type.oid();
  }

  void addEntry(EntryKey key, long heapTid) {
    int hash = 0;
    for (int column : copiedColumns) {
      hash = combineHash(hash, key.getValue(column));
    }
    filter.add(heapTid, hash);
  }

  /** Whether the index had too many entries for {@link #checkRows} to be reliable. */
  boolean isOverloaded() {
    return filter.isOverloaded();
  }

  /** Throws {@link IndexCorruptionException} for the first visible row that has no entry. */
  void checkRows(Visibility visibility) {
    for (int block = 0, blockCount = pool.getBlockCount(heap); block < blockCount; block++) {
      Buffer buffer = pool.pinAndLockShared(heap, block);
      try {
        checkPage(block, buffer.page(), visibility);
      } catch (MalformedWalException | CorruptDataException | IndexOutOfBoundsException e) {
        throw new IndexCorruptionException(
            Kind.HEAP,
            BtreePage.META_BLOCK,
            "cannot be compared with block " + block + " of its table: " + e.getMessage());
      } finally {
        buffer.unlockSharedAndUnpin();
      }
    }
  }

  private void checkPage(int block, Page page, Visibility visibility) {
    for (int root = page.maxOffset(); root >= 1; root--) {
      int offset = HotChain.findVisibleVersion(page, root, visibility);
      if (offset != HotChain.END) {
        int pointer = page.getLinePointer(offset);
        decoder.setHeapTuple(
            page.bytes(), LinePointer.getPosition(pointer), LinePointer.getLength(pointer));
        if (!hasEntry(Tid.of(block, root))) {
          throw new IndexCorruptionException(
              Kind.MISSING_ENTRY,
              BtreePage.META_BLOCK,
              "has no entry with the key of the visible row " + Tid.format(Tid.of(block, offset)));
        }
      }
    }
  }

  /** Looks up the decoder's row. A key that is stored out of line is not fetched. */
  private boolean hasEntry(long rootTid) {
    int hash = 0;
    for (int column : copiedColumns) {
      int tableColumn = index.keys().get(column).tableColumn();
      if (decoder.findToastPointer(tableColumn) != null) {
        return filter.mayContain(rootTid);
      }
      hash = combineHash(hash, decoder.getValue(tableColumn));
    }
    return filter.mayContain(rootTid, hash);
  }

  private static int combineHash(int hash, @Nullable Datum value) {
    return 31 * hash + (value == null ? 1 : value.hashCode());
  }
}
