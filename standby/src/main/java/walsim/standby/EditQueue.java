package walsim.standby;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.buffer.Buffer;
import walsim.engine.buffer.BufferPool;
import walsim.wal.BlockRef;
import walsim.wal.Bytes;
import walsim.wal.MalformedWalException;
import walsim.wal.WalRecord;

/**
 * A queue of deferred edits. Each is a copy of a record, the id of the block to apply, and
 * optionally the target buffer.
 */
final class EditQueue {
  private static final int CHUNK_SIZE = 16 << 10;
  private static final int END_LSN = 8;
  private static final int BLOCK_ID = 16;
  private static final int LOGS_HINT_BITS = 17;
  private static final int LAST_IN_CHUNK = 18;
  private static final int RECORD = 24;
  private static final byte[] NO_CHUNK = {};

  private final BufferPool pool;
  private final Deque<byte[]> spareChunks;
  private final List<byte[]> chunks = new ArrayList<>();

  /** Not a list, whose store check would read each buffer's header and miss the CPU cache. */
  private @Nullable Buffer[] buffers = new Buffer[16];

  private int editCount;
  private byte[] chunk = NO_CHUNK;
  private int lastEditOffset;
  private int length;

  /** All queues share the pool of spare chunks, which limits the use of newly allocated memory. */
  EditQueue(BufferPool pool, Deque<byte[]> spareChunks) {
    this.pool = pool;
    this.spareChunks = spareChunks;
  }

  /**
   * Appends an edit, and returns its size in bytes. If {@code buffer} is null, the page is loaded
   * when the edit is applied, which only the pool's own thread may do.
   */
  int add(WalRecord record, BlockRef block, @Nullable Buffer buffer, boolean logsHintBits) {
    int size = getEntrySize(record);
    if (size > chunk.length - length) {
      beginChunk(size);
    }
    Bytes.putInt64(chunk, length, record.lsn());
    Bytes.putInt64(chunk, length + END_LSN, record.endLsn());
    chunk[length + BLOCK_ID] = (byte) block.id();
    chunk[length + LOGS_HINT_BITS] = (byte) (logsHintBits ? 1 : 0);
    chunk[length + LAST_IN_CHUNK] = 0;
    System.arraycopy(record.bytes(), record.offset(), chunk, length + RECORD, record.length());
    lastEditOffset = length;
    length += size;
    if (editCount == buffers.length) {
      buffers = Arrays.copyOf(buffers, 2 * editCount);
    }
    buffers[editCount++] = buffer;
    return size;
  }

  private static int getEntrySize(WalRecord record) {
    return RECORD + Bytes.alignLength(record.length());
  }

  private void beginChunk(int size) {
    if (length > 0) {
      chunk[lastEditOffset + LAST_IN_CHUNK] = 1;
    }
    chunk =
        size > CHUNK_SIZE || spareChunks.isEmpty()
            ? new byte[Math.max(size, CHUNK_SIZE)]
            : spareChunks.pop();
    chunks.add(chunk);
    length = 0;
  }

  /**
   * Applies the edits in order, on one thread. After an exception, {@code view} holds the failing
   * record.
   */
  void applyAll(WalRecord view) {
    int offset = 0;
    int index = 0;
    for (int i = 0; i < editCount; i++) {
      byte[] bytes = chunks.get(index);
      applyEdit(view, bytes, offset, buffers[i]);
      int last = bytes[offset + LAST_IN_CHUNK];
      index += last;
      offset = last == 0 ? offset + getEntrySize(view) : 0;
    }
  }

  private void applyEdit(WalRecord view, byte[] bytes, int offset, @Nullable Buffer buffer) {
    view.decode(
        bytes,
        offset + RECORD,
        Bytes.getInt64(bytes, offset),
        Bytes.getInt64(bytes, offset + END_LSN));
    BlockRef block = view.getBlock(bytes[offset + BLOCK_ID]);
    boolean logsHintBits = bytes[offset + LOGS_HINT_BITS] != 0;
    Buffer target = buffer != null ? buffer : loadPage(block);
    if (block.appliesImage()) {
      BlockRedo.restoreImage(view, block, target);
    } else if (!block.willInit() && target.page().isNew()) {
      throw new MalformedWalException("the page is uninitialized after an earlier full-page image");
    } else {
      BlockRedo.applyEdit(view, block, target, logsHintBits);
    }
  }

  /** Returns the page's buffer without a pin. It is valid until the pool loads another page. */
  private Buffer loadPage(BlockRef block) {
    Buffer buffer = pool.pin(pool.getFork(block.locator(), block.fork()), block.blockNumber());
    buffer.unpin();
    return buffer;
  }

  void clear() {
    for (int i = 0; i < chunks.size(); i++) {
      if (chunks.get(i).length == CHUNK_SIZE) {
        spareChunks.push(chunks.get(i));
      }
    }
    chunks.clear();
    editCount = 0;
    chunk = NO_CHUNK;
    length = 0;
  }
}
