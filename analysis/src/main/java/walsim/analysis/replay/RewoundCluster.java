package walsim.analysis.replay;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import walsim.cluster.backup.Backup;
import walsim.engine.Engine;
import walsim.engine.buffer.Buffer;
import walsim.engine.buffer.BufferPool;
import walsim.engine.buffer.RelationFork;
import walsim.engine.page.HeapTuple;
import walsim.engine.page.Page;
import walsim.engine.page.PageEdits;
import walsim.engine.runtime.Disk;
import walsim.engine.runtime.live.OverlayDisk;
import walsim.engine.runtime.live.SingleThreadedRuntime;
import walsim.engine.settings.Setting;
import walsim.standby.RecoveryStart;
import walsim.wal.BlockRef;
import walsim.wal.ForkNumber;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.RecordType;
import walsim.wal.RelFileLocator;
import walsim.wal.Rmgr;
import walsim.wal.WalRecord;
import walsim.wal.Xids;
import walsim.wal.record.Checkpoint;
import walsim.wal.record.TransactionEndRecord;
import walsim.wal.record.XlogRecords;
import walsim.wal.segment.PgControl;

/**
 * The files of a stopped or crashed cluster, taken back to an earlier checkpoint with its own WAL,
 * so that they can serve as a base. The directory is only read.
 *
 * <p>A page that no record since the checkpoint changes is already as it was then. The first record
 * that changes any other page has its image, which differs from the page at the checkpoint by that
 * one record: a change that snapshots ignore until it commits, or the removal of dead rows. The
 * commit log forgets every later outcome, and later files are deleted.
 *
 * <p>An index page's first image may already lack entries of rows that were deleted after the
 * checkpoint, so an index that has lost any is not trusted to be complete. Of a file that was
 * dropped since the checkpoint, only the pages that have an image remain.
 */
public final class RewoundCluster implements AutoCloseable {
  private static final int BUFFER_COUNT = 1024;

  private final Path directory;
  private final Checkpoint checkpoint;
  private final RecoveryStart start;
  private final Disk disk;
  private final Engine engine;
  private final BufferPool pool;
  private final Map<RelFileLocator, BitSet> restoredBlocks = new HashMap<>();
  private final Set<RelFileLocator> createdFiles = new HashSet<>();

  private final Set<RelFileLocator> incompleteIndexes = new HashSet<>();

  private RewoundCluster(Backup files, ReadableWal wal, Checkpoint checkpoint) {
    PgControl control = files.readControlFile(wal.version());
    this.directory = files.location();
    this.checkpoint = checkpoint;
    this.start =
        new RecoveryStart(
            directory.toString(),
            checkpoint.redoLsn(),
            checkpoint,
            Lsn.NONE,
            Lsn.NONE,
            true,
            control.isHintBitLoggingNeeded());
    this.disk =
        new OverlayDisk(
            new BaseDisk(
                new BaseBackupInfo(files, start, control.hasChecksums(), control.parameters()),
                true));
    this.engine =
        Engine.create(
            new SingleThreadedRuntime(),
            ReplayOptions.createDefaultSettings()
                .with(Setting.SHARED_BUFFERS, Integer.toString(BUFFER_COUNT)),
            disk,
            wal.version());
    this.pool = engine.bufferPool();
  }

  /**
   * Reads {@code wal}, the cluster's own, from the redo location of {@code checkpoint} to its end.
   *
   * @throws InputException if full_page_writes was off
   */
  public static RewoundCluster create(Path directory, ReadableWal wal, Checkpoint checkpoint) {
    Backup files = Backup.openDirectory(directory);
    RewoundCluster cluster = null;
    try {
      files.requireUsable(wal.version());
      cluster = new RewoundCluster(files, wal, checkpoint);
      wal.scan(checkpoint.redoLsn(), cluster::undoRecord);
      cluster.engine.commitLog().flush(() -> {});
      cluster.pool.flush();
      return cluster;
    } catch (RuntimeException e) {
      (cluster == null ? files : cluster.disk).close();
      throw e;
    }
  }

  /** Starts a recovery at the checkpoint. {@code wal} may be of any timeline that includes it. */
  public RecordedCluster open(ReadableWal wal) {
    return RecordedCluster.openFiles(wal, disk, start, incompleteIndexes);
  }

  private boolean undoRecord(WalRecord record) {
    for (int id = 0; id < record.getBlockIdLimit(); id++) {
      if (record.hasBlock(id) && !createdFiles.contains(record.getBlock(id).locator())) {
        restorePage(record, record.getBlock(id));
      }
    }
    if (TransactionEndRecord.isCommitOrAbort(record)) {
      engine.commitLog().clearOutcome(TransactionEndRecord.of(record));
    } else if (record.type() == RecordType.BTREE_VACUUM
        || record.type() == RecordType.BTREE_DELETE) {
      incompleteIndexes.add(record.getBlock(0).locator());
    } else if (record.type() == RecordType.STORAGE_CREATE) {
      XlogRecords.StorageCreate create = XlogRecords.StorageCreate.of(record);
      if (create.fork() == ForkNumber.MAIN && !restoredBlocks.containsKey(create.locator())) {
        createdFiles.add(create.locator());
        pool.dropRelation(create.locator());
      }
    }
    return true;
  }

  private void restorePage(WalRecord record, BlockRef block) {
    RelationFork fork = pool.getFork(block.locator(), block.fork());
    boolean isComplete = block.appliesImage() || block.willInit();
    if (block.fork() != ForkNumber.MAIN || (!isComplete && leavesLsnUnchanged(record))) {
      createMissingPage(fork, block.blockNumber());
      return;
    }
    BitSet restored = restoredBlocks.computeIfAbsent(block.locator(), _ -> new BitSet());
    if (block.blockNumber() >= 0 && restored.get(block.blockNumber())) {
      return;
    }
    if (!isComplete) {
      throw new InputException(
          "the pages of "
              + directory
              + " cannot be taken back to before the fork, since full_page_writes was off at "
              + Lsn.format(record.lsn())
              + ": give a backup from before the fork with --base");
    }
    Buffer buffer = pool.pinAndLockForOverwrite(fork, block.blockNumber());
    try {
      restored.set(block.blockNumber());
      writeEarliestPage(record, block, buffer.page());
      buffer.markDirty();
    } finally {
      buffer.unlockExclusiveAndUnpin();
    }
  }

  /** Setting a page all-visible needs no image unless hint bits are logged. */
  private static boolean leavesLsnUnchanged(WalRecord record) {
    return switch (record.type()) {
      case HEAP_VISIBLE, HEAP_PRUNE, HEAP_VACUUM, HEAP_FREEZE -> true;
      default -> false;
    };
  }

  /** Redo must find a page for a record without an image, even if its file was dropped since. */
  private void createMissingPage(RelationFork fork, int blockNumber) {
    Buffer buffer =
        fork.forkNumber() == ForkNumber.MAIN ? pool.pinIfPresent(fork, blockNumber) : null;
    boolean exists = buffer != null && !buffer.page().isNew();
    if (buffer != null) {
      buffer.unpin();
    }
    if (!exists) {
      buffer = pool.pinAndLockForOverwrite(fork, blockNumber);
      buffer.page().init(0);
      // No record applies to it, and it has no rows.
      buffer.page().setLsn(Lsn.MAX);
      buffer.markDirty();
      buffer.unlockExclusiveAndUnpin();
    }
  }

  private void writeEarliestPage(WalRecord record, BlockRef block, Page page) {
    Rmgr rmgr = record.kind().rmgr();
    if (block.appliesImage()) {
      block.restoreImage(page.bytes());
      boolean isNewXid =
          Xids.isNormal(record.xid()) && !Xids.precedes(record.xid(), (int) checkpoint.nextXid());
      if (isNewXid && (rmgr == Rmgr.HEAP || rmgr == Rmgr.HEAP2)) {
        hideChanges(page, record.xid());
      }
      return;
    }
    Arrays.fill(page.bytes(), (byte) 0);
    // The image of a page that was split leads to its new right sibling for half of its entries.
    if (rmgr == Rmgr.BTREE) {
      PageEdits.apply(record, block, page);
    }
  }

  /** Otherwise a view that includes running transactions would see the change too early. */
  private static void hideChanges(Page page, int xid) {
    for (int offset = 1; offset <= page.maxOffset(); offset++) {
      if (HeapTuple.existsAt(page, offset)) {
        HeapTuple.of(page, offset).markAborted(xid);
      }
    }
  }

  @Override
  public void close() {
    disk.close();
  }
}
