package walsim.wal.queue;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import net.openhft.chronicle.queue.impl.single.SingleChronicleQueue;
import net.openhft.chronicle.queue.impl.single.TableStoreWriteLock;
import net.openhft.chronicle.threads.Pauser;
import walsim.wal.FileIo;
import walsim.wal.HistoryFiles;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.TimelineHistory;
import walsim.wal.WalBatch;
import walsim.wal.WalSource;
import walsim.wal.WalStore;
import walsim.wal.WriteFailureGuard;

/** A WAL queue opened for writing, by the process that holds the lock on its directory. */
public final class QueueStore extends ReadOnlyQueueWal implements WalStore {
  /** Below Chronicle's block size, so that a file is mapped once. */
  private static final long FILE_SIZE = 48 << 20;

  private final AtomicInteger cycle;
  private final PreallocatingAppender appender;
  private final WriteFailureGuard writeGuard = new WriteFailureGuard();
  private final boolean fsync;
  private volatile TimelineHistory history;
  private long appendedLsn;

  private QueueStore(
      Path directory,
      SharedLongs positions,
      SingleChronicleQueue queue,
      AtomicInteger cycle,
      boolean fsync) {
    super(directory, positions, queue);
    this.cycle = cycle;
    this.fsync = fsync;
    this.history = super.history();
    // Any holder of Chronicle's write lock has exited, and Chronicle's lock timeout is 15 s.
    try (var lock = new TableStoreWriteLock(queue.metaStore(), Pauser::balanced, 0L)) {
      lock.forceUnlock();
    }
    queue.refreshDirectoryListing();
    // Each writer starts a new file, since the previous writer may have left an incomplete excerpt.
    cycle.set(Math.max(0, queue.lastCycle() + 1));
    appender = new PreallocatingAppender(queue);
  }

  /**
   * Creates a queue, or opens an existing one for writing.
   *
   * @param endLsn the verified end of the existing WAL, or {@link Lsn#NONE} for a new queue
   */
  public static QueueStore open(Path directory, long systemId, long endLsn, boolean fsync) {
    PreallocatingAppender.requireFreeSpace(directory);
    QueueHeaderValidator.validateHeaders(directory);
    // The previous writer may have crashed while it created a file, or between an append and its
    // fsync.
    QueueFiles.listFiles(directory).stream()
        .filter(file -> !QueueHeaderValidator.hasHeader(file))
        .forEach(FileIo::deleteTree);
    FileIo.listDirectory(directory).forEach(FileIo::syncPath);
    var positions = SharedLongs.openForWriting(directory.resolve(POSITIONS), POSITION_COUNT);
    positions.set(SYSTEM_ID, systemId);
    positions.set(FLUSHED, endLsn);
    positions.force();
    var cycle = new AtomicInteger();
    var store =
        new QueueStore(
            directory,
            positions,
            ChronicleQueueFactory.createBuilder(directory, cycle::get).build(),
            cycle,
            fsync);
    store.appendedLsn = endLsn;
    store.publishSent(endLsn);
    return store;
  }

  /**
   * Removes the WAL from {@code endLsn} on, replaces the timeline history, and opens the queue.
   * Readers that have it open see a replaced directory. A crash leaves the queue unusable.
   *
   * @param endLsn the end of a stored record, up to which {@code history} equals the stored one
   */
  public static QueueStore openTruncated(
      Path directory, long endLsn, TimelineHistory history, boolean fsync) {
    var keptBatches = new ArrayList<WalBatch>();
    long systemId;
    int lastCycle;
    try (ReadOnlyQueueWal wal = ReadOnlyQueueWal.open(directory);
        var lastFile = new QueueSource(wal, endLsn - 1);
        WalSource source = wal.read(lastFile.firstFileLsn())) {
      systemId = wal.systemId();
      lastCycle = lastFile.firstCycle();
      for (WalBatch batch = source.poll();
          batch != null && batch.startLsn() < endLsn;
          batch = source.poll()) {
        keptBatches.add(batch.sliceUntil(endLsn, wal.layout()).copy());
      }
    }
    FileIo.deleteTree(directory.resolve(POSITIONS));
    FileIo.listDirectory(directory).stream()
        .filter(file -> HistoryFiles.parseTimelineId(file) != 0)
        .forEach(FileIo::deleteTree);
    QueueFiles.listFiles(directory).stream()
        .filter(file -> ChronicleQueueFactory.parseCycle(file) >= lastCycle)
        .forEach(FileIo::deleteTree);
    HistoryFiles.save(history, directory);
    QueueStore store = open(directory, systemId, Lsn.NONE, fsync);
    keptBatches.forEach(store::append);
    store.force();
    return store;
  }

  @Override
  public void append(WalBatch batch) {
    if (batch.length() > ExcerptHeader.MAX_EXCERPT_SIZE - 2 * ExcerptHeader.SIZE) {
      throw new InputException(
          name()
              + " cannot hold the "
              + batch.length()
              + " bytes at "
              + Lsn.format(batch.startLsn())
              + " in one batch: the limit is 16 MB");
    }
    writeGuard.runWrite(() -> writeBatch(batch));
  }

  private void writeBatch(WalBatch batch) {
    if (appender.allocatedBytes() > FILE_SIZE) {
      force();
      appender.closeCurrentFile();
      cycle.incrementAndGet();
    }
    boolean beginsFile = appender.allocatedBytes() == 0;
    appender.append(
        ExcerptHeader.encodeHeader(systemId(), batch),
        batch.bytes(),
        batch.offset(),
        batch.length());
    if (beginsFile) {
      FileIo.syncPath(directory);
    }
    appendedLsn = batch.endLsn();
  }

  @Override
  public void force() {
    writeGuard.runWrite(() -> {
      if (fsync) {
        appender.force();
      }
      positions.set(FLUSHED, appendedLsn);
    });
  }

  @Override
  public void publishSent(long lsn) {
    assert lsn <= flushedLsn()
        : "sent LSN " + Lsn.format(lsn) + " exceeds flushed LSN " + Lsn.format(flushedLsn());
    positions.set(SENT, lsn);
  }

  @Override
  public void switchTimeline(TimelineHistory next) {
    appendedLsn = Math.min(appendedLsn, history.findForkLsn(next));
    positions.set(SENT, Math.min(sentLsn(), appendedLsn));
    force();
    positions.force();
    getIdentity().requireUnchanged();
    assert sentLsn() <= flushedLsn() : "sent LSN exceeds flushed LSN after the timeline switch";
    HistoryFiles.save(next, directory);
    history = next;
  }

  @Override
  public TimelineHistory history() {
    return history;
  }

  /**
   * Removes the files that contain only WAL before {@code lsn}, oldest first, and returns the new
   * start LSN. Any thread may call it.
   */
  public long removeBefore(long lsn) {
    try (var source = new QueueSource(this, lsn)) {
      getIdentity().requireUnchanged();
      QueueFiles.listFiles(directory).stream()
          .filter(old -> ChronicleQueueFactory.parseCycle(old) < source.firstCycle())
          .forEach(FileIo::deleteTree);
    }
    return readStartLsn();
  }

  @Override
  public void close() {
    appender.close();
    super.close();
  }
}
