package walsim.primary.log;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.zip.CRC32C;
import walsim.engine.EndOfRecoveryInfo;
import walsim.engine.Engine;
import walsim.engine.buffer.Buffer;
import walsim.engine.page.Page;
import walsim.engine.page.PageEdits;
import walsim.engine.runtime.LWLock;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.SharedLong;
import walsim.engine.settings.Setting;
import walsim.wal.BlockRef;
import walsim.wal.ByteWriter;
import walsim.wal.ForkNumber;
import walsim.wal.Lsn;
import walsim.wal.PostgresVersion;
import walsim.wal.RecordBuilder;
import walsim.wal.RecordCounts;
import walsim.wal.RecordHeader;
import walsim.wal.RecordType;
import walsim.wal.RelFileLocator;
import walsim.wal.Rmgr;
import walsim.wal.WalBatch;
import walsim.wal.WalLayout;
import walsim.wal.WalRecord;
import walsim.wal.WalStore;
import walsim.wal.Xids;

/**
 * Inserts records into a buffer, and flushes the buffer as one batch. A flush includes the records
 * that other threads have inserted, which implements group commit. LWLock order: content locks,
 * wal-write, wal-insert.
 */
public final class WalWriter {
  private static final int FLUSH_THRESHOLD_BYTES = 1 << 20;

  /**
   * Records that do not trigger another checkpoint or standby snapshot. The only logical message
   * that a primary writes is the marker of an overflowed lock list.
   */
  private static final Set<RecordType> UNIMPORTANT_TYPES =
      EnumSet.of(
          RecordType.STANDBY_LOCK,
          RecordType.RUNNING_XACTS,
          RecordType.CHECKPOINT_ONLINE,
          RecordType.LOGICAL_MESSAGE);

  private final WalStore store;
  private final WalLayout layout;
  private final int timeline;
  private final boolean checksConsistency;
  private final LongConsumer onFlush;
  private final RecordCounts counts = new RecordCounts(PostgresVersion.NATIVE);
  private final SharedLong insertLsn;
  private final SharedLong flushLsn;

  private final LWLock insertLock;
  private final WalRecord decodedRecord = new WalRecord();
  private final CRC32C crc = new CRC32C();
  private ByteWriter pendingBuffer = new ByteWriter();
  private long lastRecordLsn;
  private long importantLsn;
  private long backgroundFlushLsn;

  /** A page whose LSN is at most this needs a full-page image, since a crash may leave it torn. */
  private volatile long redoLsn;

  private final LWLock flushLock;
  private ByteWriter spareBuffer = new ByteWriter();

  private volatile Runnable beforeFlush = () -> {};

  /**
   * Creates a writer that continues after {@code end}.
   *
   * @param onFlush receives each new flush position, in ascending order, under the wal-write LWLock
   */
  public WalWriter(Engine engine, WalStore store, EndOfRecoveryInfo end, LongConsumer onFlush) {
    NodeRuntime runtime = engine.runtime();
    this.store = store;
    this.layout = store.layout();
    this.timeline = store.history().timeline();
    this.checksConsistency = engine.settings().isOn(Setting.WAL_CONSISTENCY_CHECKING);
    this.onFlush = onFlush;
    this.insertLock = runtime.createLWLock("wal-insert");
    this.flushLock = runtime.createLWLock("wal-write");
    this.insertLsn = runtime.createSharedLong(end.endLsn());
    this.flushLsn = runtime.createSharedLong(end.endLsn());
    this.lastRecordLsn = end.lastRecordLsn();
    this.redoLsn = end.endLsn();
  }

  /** Sets an action that runs after a batch is closed, and before any of the batch is stored. */
  public void setBeforeFlushAction(Runnable action) {
    beforeFlush = action;
  }

  /** The start and end LSN of a record. */
  public record LsnRange(long startLsn, long endLsn) {}

  /** Inserts a record that changes no page. */
  public LsnRange insert(RecordBuilder record) {
    return insert(record, List.of());
  }

  /** Begins a record that changes pages of one relation. */
  public PageChange beginPageChange(RecordBuilder record, RelFileLocator locator) {
    return new PageChange(this, record, locator);
  }

  /**
   * Applies {@code record} to {@code pages}, in order of block id and with the redo routines, and
   * inserts it. On entry and exit each page is pinned and locked exclusively.
   */
  LsnRange insert(RecordBuilder record, List<Buffer> pages) {
    byte[] bytes = record.encode();
    LsnRange range;
    boolean full;
    int lsnPageCount;
    try (var _ = insertLock.acquireExclusive()) {
      decodedRecord.decode(bytes, 0, Lsn.NONE, Lsn.NONE);
      counts.add(decodedRecord.kind());
      lsnPageCount = countPagesWithLsn(pages);
      range =
          appendRecord(!pages.isEmpty() && applyToPages(record, pages) ? record.encode() : bytes);
      importantLsn = UNIMPORTANT_TYPES.contains(decodedRecord.type()) ? importantLsn : range.endLsn;
      backgroundFlushLsn = canDeferFlush(range) ? backgroundFlushLsn : range.endLsn;
      full = pendingBuffer.length() >= FLUSH_THRESHOLD_BYTES;
    }
    for (int i = 0; i < lsnPageCount; i++) {
      pages.get(i).page().setLsn(range.endLsn);
    }
    if (full) {
      flush(range.endLsn);
    }
    return range;
  }

  /**
   * An open transaction's record stays in the buffer until its page fills (XLogBackgroundFlush).
   */
  private boolean canDeferFlush(LsnRange range) {
    return decodedRecord.xid() != Xids.NONE
        && decodedRecord.kind().rmgr() != Rmgr.TRANSACTION
        && range.startLsn / WalLayout.PAGE_SIZE == range.endLsn / WalLayout.PAGE_SIZE;
  }

  /**
   * Returns how many leading pages get the record's LSN. The heap page of a VISIBLE record does
   * not, and so needs no image: without checksums, a torn write of one flag is harmless.
   */
  private int countPagesWithLsn(List<Buffer> pages) {
    return decodedRecord.type() == RecordType.HEAP_VISIBLE ? 1 : pages.size();
  }

  /**
   * Applies the record to {@code pages}, and returns whether it added a page image to the record.
   */
  private boolean applyToPages(RecordBuilder record, List<Buffer> pages) {
    boolean hasImage = checksConsistency;
    List<BlockRef> blocks = decodedRecord.listBlocks();
    for (int i = 0; i < blocks.size(); i++) {
      BlockRef block = blocks.get(i);
      Page page = pages.get(i).page();
      assert page.lsn() <= insertLsn.peek()
          : pages.get(i) + " has LSN " + Lsn.format(page.lsn()) + ", past the WAL insert position";
      boolean restore = i < countPagesWithLsn(pages) && !block.willInit() && page.lsn() <= redoLsn;
      PageEdits.apply(decodedRecord, block, page);
      pages.get(i).markDirty();
      if (restore || checksConsistency) {
        // A map page has its bits where other pages have their hole.
        int holeEnd = block.fork() == ForkNumber.VM ? 0 : page.upper();
        record.addImage(block.id(), page.bytes(), page.lower(), holeEnd, restore);
      }
      hasImage |= restore;
    }
    if (checksConsistency) {
      record.enableConsistencyCheck();
    }
    return hasImage;
  }

  private LsnRange appendRecord(byte[] record) {
    assert insertLock.isHeldExclusively() : "the wal-insert LWLock is not held exclusively";
    long start = layout.getRecordStartLsn(insertLsn.get());
    var range = new LsnRange(start, layout.getRecordEndLsn(start, record.length));
    assert lastRecordLsn < start
        : "record at "
            + Lsn.format(start)
            + " does not follow the previous record at "
            + Lsn.format(lastRecordLsn);
    RecordHeader.setPreviousLsnAndCrc(record, 0, lastRecordLsn, crc);
    pendingBuffer.writeBytes(record).align();
    lastRecordLsn = start;
    insertLsn.set(range.endLsn);
    return range;
  }

  /** Returns once WAL up to {@code lsn} is durable. */
  public void flush(long lsn) {
    if (flushLsn.get() < lsn && flushLock.lockOrWaitUntil(() -> flushLsn.get() >= lsn)) {
      writeBatchAndUnlock(lsn);
    }
    // The buffer pool relies on this for the WAL-before-data rule.
    assert lsn <= flushLsn.peek() && flushLsn.peek() <= insertLsn.peek()
        : "flush position "
            + Lsn.format(flushLsn.peek())
            + " is not between the requested "
            + Lsn.format(lsn)
            + " and the insert position";
  }

  /** Stores all inserted records, unless WAL up to {@code lsn} is durable. Releases wal-write. */
  private void writeBatchAndUnlock(long lsn) {
    assert flushLock.isHeldExclusively() : "the wal-write LWLock is not held exclusively";
    try (LWLock.Guard _ = flushLock::unlockExclusive) {
      long start = flushLsn.get();
      if (start >= lsn) {
        return;
      }
      ByteWriter batch;
      long end;
      try (var _ = insertLock.acquireExclusive()) {
        batch = pendingBuffer;
        pendingBuffer = spareBuffer;
        end = insertLsn.get();
      }
      if (end < lsn) {
        throw new IllegalStateException(
            "a flush to " + Lsn.format(lsn) + " is past the end of WAL, " + Lsn.format(end));
      }
      storeBatch(batch, start, end);
    }
  }

  private void storeBatch(ByteWriter batch, long start, long end) {
    spareBuffer = batch;
    beforeFlush.run();
    store.append(new WalBatch(timeline, start, end, batch.array(), 0, batch.length()));
    store.force();
    batch.clear();
    flushLsn.set(end);
    onFlush.accept(end);
  }

  /**
   * Ends the current segment with a switch record, and flushes it (RequestXLogSwitch). Returns the
   * end of that record, or the insert position if it is at a segment boundary already.
   */
  public long switchSegment() {
    try (var _ = flushLock.acquireExclusive()) {
      ByteWriter batch;
      long recordEndLsn;
      try (var _ = insertLock.acquireExclusive()) {
        recordEndLsn = insertLsn.get();
        if (layout.getOffsetInSegment(recordEndLsn) == 0) {
          return recordEndLsn;
        }
        byte[] record = new RecordBuilder(RecordType.SWITCH, new ByteWriter()).encode();
        counts.add(decodedRecord.decode(record, 0, Lsn.NONE, Lsn.NONE).kind());
        recordEndLsn = appendRecord(record).endLsn;
        insertLsn.set(layout.alignToSegment(recordEndLsn));
        batch = pendingBuffer;
        pendingBuffer = spareBuffer;
      }
      storeBatch(batch, flushLsn.get(), layout.alignToSegment(recordEndLsn));
      return recordEndLsn;
    }
  }

  public void flushAll() {
    flush(insertLsn.get());
  }

  /** Fixes a checkpoint's redo position at the next record, and returns it. */
  public long beginCheckpoint() {
    try (var _ = insertLock.acquireExclusive()) {
      redoLsn = layout.getRecordStartLsn(insertLsn.get());
      return redoLsn;
    }
  }

  /** Whether recovery from the latest checkpoint would skip the record that ends at {@code lsn}. */
  public boolean precedesRedoPosition(long lsn) {
    try (var _ = insertLock.acquireShared()) {
      return lsn <= redoLsn;
    }
  }

  /**
   * Whether the segments that were completed since the latest checkpoint began amount to {@code
   * maxWalSize} bytes (XLogCheckpointNeeded). Takes no lock, and is no scheduling point.
   */
  public boolean isCheckpointNeeded(long maxWalSize) {
    return layout.getSegmentNumber(flushLsn.peek()) - layout.getSegmentNumber(redoLsn)
        >= Math.max(1, maxWalSize / layout.segmentSize());
  }

  public long insertedLsn() {
    return insertLsn.get();
  }

  /**
   * The end of the last record that is not in {@link #UNIMPORTANT_TYPES} (GetLastImportantRecPtr).
   */
  public long importantLsn() {
    try (var _ = insertLock.acquireShared()) {
      return importantLsn;
    }
  }

  /** The LSN up to which the background WAL writer flushes, even if no commit requests it. */
  public long backgroundFlushLsn() {
    try (var _ = insertLock.acquireShared()) {
      return backgroundFlushLsn;
    }
  }

  public long flushedLsn() {
    return flushLsn.get();
  }

  public int timeline() {
    return timeline;
  }

  public RecordCounts counts() {
    return counts;
  }
}
