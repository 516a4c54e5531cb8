package walsim.standby;

import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import walsim.engine.Engine;
import walsim.engine.buffer.Buffer;
import walsim.engine.buffer.BufferPool;
import walsim.engine.buffer.RelationFork;
import walsim.engine.page.Page;
import walsim.engine.runtime.WorkerGroup;
import walsim.wal.BlockRef;
import walsim.wal.ForkNumber;
import walsim.wal.ReadableWal;
import walsim.wal.RecordCursor;
import walsim.wal.WalRecord;

/**
 * Defers the edits of pages that are probably not in the CPU cache. Worker threads apply them
 * later, grouped by page, so that one cache fill serves many edits. Valid only when no queries run.
 *
 * <p>Edits accumulate in one window while the previous window is applied. Each page's edits stay in
 * order: a page maps to one queue per window, and while it has a pending edit, all its edits are
 * deferred. Page state is tracked by hash slot, so a collision may defer an edit unnecessarily.
 *
 * <p>Once the buffer pool evicts pages, the edits of evicted pages are deferred too. The startup
 * thread then applies each window itself, so that one read and one write serve many edits.
 */
final class DeferredEdits {
  private static final int QUEUE_COUNT = 128;
  private static final int WINDOW_BYTES = 32 << 20;

  /** Each window of a full pool costs a read and a write of each of its pages, so it is larger. */
  private static final int FULL_POOL_WINDOW_FACTOR = 4;

  private static final int SLOT_COUNT = 1 << 16;

  /** A page is assumed to be in the CPU cache if one of this many latest edits modified it. */
  private static final int RECENT_EDIT_COUNT = 128;

  /**
   * A read of the catalog or a drop flushes the deferred edits, and more are likely to follow. So
   * deferral resumes only this many edits after a flush.
   */
  private static final int EDITS_BEFORE_RESUME = 1000;

  /** The minimum window size in bytes that justifies starting worker threads. */
  private static final int MIN_PARALLEL_BYTES = 1 << 20;

  private final BufferPool pool;
  private final ReadableWal wal;
  private final int workerCount;
  private final long windowBytes;
  private final WalRecord view;
  private final WorkerGroup workers;

  /**
   * For each slot: the edit counter at its last edit, shifted left by 1, with bit 0 set if that
   * edit was deferred.
   */
  private final long[] slotStates = new long[SLOT_COUNT];

  /** Slots of pages that were never initialised, whose edits redo must report and skip. */
  private final BitSet uninitializedSlots = new BitSet();

  private final Deque<byte[]> spareChunks = new ArrayDeque<>();
  private EditQueue[] filling;
  private EditQueue[] applying;
  private long editCount;
  private long submittedEditCount;
  private long appliedEditCount;
  private long editCountAtFlush;
  private long filledBytes;
  private boolean reversesQueues;

  DeferredEdits(Engine engine, ReadableWal wal, int workerCount) {
    this.workers = new WorkerGroup(engine.runtime());
    this.pool = engine.bufferPool();
    this.wal = wal;
    this.workerCount = workerCount;
    this.windowBytes = Math.min(WINDOW_BYTES, pool.capacity() * Page.SIZE / 16);
    this.view = new WalRecord(wal.version());
    this.filling = createWindow();
    this.applying = createWindow();
  }

  private EditQueue[] createWindow() {
    var queues = new EditQueue[QUEUE_COUNT];
    for (int i = 0; i < QUEUE_COUNT; i++) {
      queues[i] = new EditQueue(pool, spareChunks);
    }
    return queues;
  }

  private static int computeSlot(BlockRef block) {
    return (block.locator().relation() * 0x9E3779B1 + block.blockNumber()) & (SLOT_COUNT - 1);
  }

  /**
   * Defers the redo of {@code block} and returns true, or ensures that the block has no pending
   * edit and returns false.
   */
  boolean tryDefer(WalRecord record, BlockRef block, RelationFork fork, boolean logsHintBits) {
    if (fork.forkNumber() != ForkNumber.MAIN) {
      return false;
    }
    int slot = computeSlot(block);
    long last = slotStates[slot] >> 1;
    boolean pending = (slotStates[slot] & 1) != 0 && last > appliedEditCount;
    editCount++;
    if (pending
        || (editCount - last > RECENT_EDIT_COUNT
            && editCount - editCountAtFlush > EDITS_BEFORE_RESUME
            && !block.hasImage())) {
      Buffer buffer = fork.getCachedBuffer(block.blockNumber());
      boolean wasLoaded = buffer != null || fork.wasEvicted(block.blockNumber());
      if (wasLoaded && block.appliesImage() == block.hasImage() && !uninitializedSlots.get(slot)) {
        slotStates[slot] = editCount << 1 | 1;
        Buffer stableBuffer = pool.hasEvictedPage() ? null : buffer;
        filledBytes += filling[slot % QUEUE_COUNT].add(record, block, stableBuffer, logsHintBits);
        if (filledBytes >= windowBytes) {
          handleFilledWindow();
        }
        return true;
      }
      if (pending && !wasLoaded) {
        return false;
      }
      if (pending) {
        flushEdits();
      }
    }
    slotStates[slot] = editCount << 1;
    return false;
  }

  void markUninitialized(BlockRef block) {
    uninitializedSlots.set(computeSlot(block));
  }

  private void handleFilledWindow() {
    if (!pool.hasEvictedPage()) {
      submitWindow(workerCount);
    } else if (filledBytes >= FULL_POOL_WINDOW_FACTOR * windowBytes) {
      applyFillingWindow();
    }
  }

  /** Applies all deferred edits before it returns. */
  void flushEdits() {
    if (filledBytes >= MIN_PARALLEL_BYTES && !pool.hasEvictedPage()) {
      submitWindow(workerCount + 1);
      applyPartition(applying, workerCount, workerCount + 1, view);
    }
    joinWorkers();
    applyFillingWindow();
    editCountAtFlush = editCount;
  }

  /** Applies the edits on this thread. No worker may be running. */
  private void applyFillingWindow() {
    if (filledBytes > 0) {
      // The pages of the previous window's last queues are the ones that are still in the pool.
      reversesQueues = !reversesQueues;
      applyPartition(filling, 0, 1, view);
      clearWindow(filling);
    }
    filledBytes = 0;
    submittedEditCount = editCount;
    appliedEditCount = editCount;
  }

  /** Swaps the windows and starts the workers, each with one partition of the filled window. */
  private void submitWindow(int partitionCount) {
    joinWorkers();
    EditQueue[] full = filling;
    filling = applying;
    applying = full;
    filledBytes = 0;
    appliedEditCount = submittedEditCount;
    submittedEditCount = editCount;
    for (int workerIndex = 0; workerIndex < workerCount; workerIndex++) {
      int partition = workerIndex;
      workers.spawnWorker(
          "redo-" + partition,
          () -> applyPartition(full, partition, partitionCount, new WalRecord(wal.version())));
    }
  }

  private void applyPartition(
      EditQueue[] window, int partition, int partitionCount, WalRecord record) {
    try {
      for (int queue = partition; queue < QUEUE_COUNT; queue += partitionCount) {
        window[reversesQueues ? QUEUE_COUNT - 1 - queue : queue].applyAll(record);
      }
    } catch (RuntimeException e) {
      throw RecordCursor.translateFailure(wal, record, "replayed", e);
    }
  }

  private static void clearWindow(EditQueue[] window) {
    for (EditQueue queue : window) {
      queue.clear();
    }
  }

  private void joinWorkers() {
    if (workers.isEmpty()) {
      return;
    }
    try {
      workers.joinWorkers();
    } finally {
      clearWindow(applying);
    }
  }
}
