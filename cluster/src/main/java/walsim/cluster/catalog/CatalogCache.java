package walsim.cluster.catalog;

import java.util.Set;
import org.jspecify.annotations.Nullable;
import walsim.engine.Engine;
import walsim.engine.xact.CommitLog;
import walsim.standby.Recovery;
import walsim.wal.RelFileLocator;
import walsim.wal.WalRecord;
import walsim.wal.record.TransactionEndRecord;

/**
 * The catalog at the current position of a recovery. Each getter returns the same instance until a
 * record invalidates it, or until it has cached too much. Startup thread only.
 */
public final class CatalogCache {
  /** A cached relation takes about 2 kB, with what its readers derive from it. */
  private static final int HEAP_BYTES_PER_CACHED_FILE = 16 << 10;

  private final long maxCachedFileCount =
      Runtime.getRuntime().maxMemory() / HEAP_BYTES_PER_CACHED_FILE;
  private final Recovery recovery;
  private final CatalogFiles files;
  private @Nullable ClusterCatalog committed;
  private @Nullable ClusterCatalog uncommitted;

  /** Whether {@link #uncommitted} depends on a transaction that can still abort. */
  private boolean hasSeenRunningXid;

  /** {@code incompleteIndexes} may lack entries, so their tables are scanned where that matters. */
  public CatalogCache(Engine engine, Recovery recovery, Set<RelFileLocator> incompleteIndexes) {
    this.recovery = recovery;
    this.files = new CatalogFiles(engine, recovery::isConsistent, incompleteIndexes);
  }

  /** Returns the catalog that a query would see. */
  public ClusterCatalog getCommittedCatalog() {
    if (committed == null || committed.getCachedFileCount() > maxCachedFileCount) {
      var snapshot = recovery.takeSnapshot();
      committed = new ClusterCatalog(files, snapshot, snapshot);
    }
    return committed;
  }

  /**
   * Returns the catalog with the changes of all running transactions. A transaction that writes to
   * a relation has a lock that excludes the DDL of all others, so this is that relation as its
   * writer sees it, even though WAL does not link a subtransaction to its parent.
   */
  public ClusterCatalog getWriterCatalog() {
    if (uncommitted == null || uncommitted.getCachedFileCount() > maxCachedFileCount) {
      hasSeenRunningXid = false;
      uncommitted =
          new ClusterCatalog(
              files, recovery.takeSnapshot(), recovery.takeSnapshot(this::isRecentAndNotAborted));
    }
    return uncommitted;
  }

  /** Before consistency, the commit log may have commits that replay has not reached. */
  private boolean isRecentAndNotAborted(int xid) {
    if (!recovery.mayBeRunning(xid)) {
      return false;
    }
    CommitLog.Status status = files.engine().commitLog().getStatus(xid);
    hasSeenRunningXid |= status == CommitLog.Status.UNFINISHED;
    return status != CommitLog.Status.ABORTED;
  }

  /** Takes each record after its redo. */
  public void observeRecord(WalRecord record) {
    int blockIdLimit = record.getBlockIdLimit();
    if (blockIdLimit == 0) {
      observeNonPageRecord(record);
    } else if (files.wasRead(record.getBlock(blockIdLimit - 1).locator())) {
      uncommitted = null;
      // Until consistency, an image replaces a page of the base, which may have been newer.
      if (!recovery.isConsistent()) {
        committed = null;
      }
    }
  }

  private void observeNonPageRecord(WalRecord record) {
    switch (record.type()) {
      case COMMIT, COMMIT_PREPARED -> {
        if (record.hasInfoFlag() && !TransactionEndRecord.of(record).invalidations().isEmpty()) {
          invalidate();
        }
      }
      case ABORT, ABORT_PREPARED, RUNNING_XACTS, CHECKPOINT_SHUTDOWN, END_OF_RECOVERY -> {
        if (hasSeenRunningXid) {
          uncommitted = null;
        }
      }
      case RELMAP_UPDATE, DATABASE_COPY, DATABASE_DROP -> {
        files.invalidateRelationMaps();
        invalidate();
      }
      default -> {}
    }
  }

  private void invalidate() {
    committed = null;
    uncommitted = null;
  }
}
