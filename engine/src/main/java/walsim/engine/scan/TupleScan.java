package walsim.engine.scan;

import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;
import walsim.engine.buffer.Buffer;
import walsim.engine.buffer.BufferPool;
import walsim.engine.buffer.RelationFork;
import walsim.engine.page.HeapTuple;

/**
 * The visible tuples of a heap. Between fetches it holds no content lock, and a pin on the heap
 * page that it read last.
 */
public abstract sealed class TupleScan implements AutoCloseable permits TableScan, SequentialScan {
  private final BufferPool pool;
  private final RelationFork heap;
  private final Consumer<Buffer> onNewPage;
  private @Nullable Buffer pinnedBuffer;

  /** {@code onNewPage} receives each heap page pinned and unlocked, and may prune it or throw. */
  TupleScan(BufferPool pool, RelationFork heap, Consumer<Buffer> onNewPage) {
    this.pool = pool;
    this.heap = heap;
    this.onNewPage = onNewPage;
  }

  /**
   * Passes the next {@code limit} visible tuples and their TIDs to {@code visitor}, and returns
   * their number, which is lower only at the end of the scan. A tuple is valid only during the
   * call, for which its page is share-locked.
   */
  public abstract int fetch(int limit, ObjLongConsumer<HeapTuple> visitor);

  /** Moves the scan's pin to {@code block}, unless it is there already. */
  final Buffer pinHeapPage(int block) {
    Buffer buffer = pinnedBuffer;
    if (buffer == null || buffer.block() != block) {
      close();
      buffer = pool.pin(heap, block);
      pinnedBuffer = buffer;
      onNewPage.accept(buffer);
    }
    return buffer;
  }

  public final boolean holdsPin(Buffer buffer) {
    return pinnedBuffer == buffer;
  }

  /** Releases the pin. */
  @Override
  public final void close() {
    if (pinnedBuffer != null) {
      pinnedBuffer.unpin();
    }
    pinnedBuffer = null;
  }
}
