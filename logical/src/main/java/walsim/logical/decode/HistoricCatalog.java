package walsim.logical.decode;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import walsim.engine.Engine;
import walsim.engine.catalog.CatalogSnapshot;
import walsim.engine.replication.LogicalSlot;
import walsim.engine.settings.Variant;
import walsim.wal.Lsn;
import walsim.wal.Xids;
import walsim.wal.record.TransactionEndRecord;

/**
 * Reads the catalog as of an earlier LSN. A historic snapshot is represented by the LSN of the last
 * catalog-changing commit that it sees.
 */
final class HistoricCatalog {
  /**
   * The TIDs of the catalog rows that the decoded transaction has inserted and deleted so far.
   *
   * @param added maps each TID to the inserting xid, because vacuum frees an aborted row's TID for
   *     reuse
   */
  record UncommittedCatalogRows(Map<Long, Integer> added, Set<Long> deleted) {
    UncommittedCatalogRows() {
      this(new HashMap<>(), new HashSet<>());
    }
  }

  private static final UncommittedCatalogRows NO_ROWS =
      new UncommittedCatalogRows(Map.of(), Set.of());

  private final Engine engine;

  /** Throws if the last scan may have missed rows. */
  private final Runnable guard;

  /** The commit LSN of each catalog-changing transaction whose xid is at least {@link #xmin}. */
  private final Map<Integer, Long> commitLsns = new HashMap<>();

  /** Every transaction before this xid finished before all historic snapshots that are in use. */
  private int xmin;

  /** The value that {@link #xmin} gets at the next snapshot, at the latest. */
  private int nextXmin;

  /** Whether a transaction has used a snapshot. */
  private boolean hasSnapshot;

  private long latestSnapshot = Lsn.NONE;
  private long cachedSnapshot;
  private @Nullable CatalogSnapshot cachedCatalog;

  HistoricCatalog(Engine engine, LogicalSlot.RestartPoint restart, Runnable guard) {
    this.engine = engine;
    this.guard = guard;
    this.xmin = restart.catalogXmin();
    this.nextXmin = xmin;
    for (int xid : restart.committed()) {
      commitLsns.put(xid, Lsn.NONE);
    }
  }

  /** Returns the historic snapshot at the current decoding position. */
  long takeSnapshot() {
    hasSnapshot = true;
    return latestSnapshot;
  }

  void addCommit(TransactionEndRecord commit, long lsn) {
    assert lsn > latestSnapshot
        : "catalog commit at " + Lsn.format(lsn) + " does not follow " + Lsn.format(latestSnapshot);
    advanceXmin();
    latestSnapshot = lsn;
    commitLsns.put(commit.xid(), lsn);
    for (int subxid : commit.subxids()) {
      commitLsns.put(subxid, lsn);
    }
  }

  /** Returns a restart point at {@code lsn}, which must be the current decoding position. */
  LogicalSlot.RestartPoint createRestartPoint(long lsn, int oldestRunningXid) {
    return new LogicalSlot.RestartPoint(
        lsn,
        oldestRunningXid,
        commitLsns.keySet().stream()
            .mapToInt(xid -> xid)
            .filter(xid -> !Xids.precedes(xid, oldestRunningXid))
            .toArray());
  }

  /**
   * Discards the commits that only snapshots older than {@code restart} need. No such snapshot may
   * be in use. In PostgreSQL, a snapshot keeps its xmin until the next catalog change replaces it,
   * which matters only if a commit was missed.
   */
  void discardCommitsBefore(LogicalSlot.RestartPoint restart) {
    nextXmin = restart.catalogXmin();
    if (!hasSnapshot || !engine.settings().has(Variant.NEW_SLOT_MISSES_CATALOG_CHANGE)) {
      advanceXmin();
    }
  }

  private void advanceXmin() {
    if (xmin != nextXmin) {
      xmin = nextXmin;
      commitLsns.keySet().removeIf(xid -> Xids.precedes(xid, xmin));
    }
  }

  /**
   * Reads the catalog under {@code snapshot} (HeapTupleSatisfiesHistoricMVCC).
   *
   * @param uncommittedRows replaces PostgreSQL's command ids; null if the transaction has not
   *     changed the catalog
   */
  CatalogSnapshot read(long snapshot, @Nullable UncommittedCatalogRows uncommittedRows) {
    if (uncommittedRows != null) {
      return scanCatalog(snapshot, uncommittedRows);
    }
    if (cachedCatalog == null || cachedSnapshot != snapshot) {
      cachedCatalog = scanCatalog(snapshot, NO_ROWS);
      cachedSnapshot = snapshot;
    }
    return cachedCatalog;
  }

  private CatalogSnapshot scanCatalog(long snapshot, UncommittedCatalogRows uncommittedRows) {
    try {
      return engine
          .catalog()
          .read((row, tid) ->
              (Objects.equals(uncommittedRows.added.get(tid), row.xmin())
                      || isVisible(row.xmin(), snapshot))
                  && !uncommittedRows.deleted.contains(tid)
                  && !isVisible(row.deleterXid(), snapshot));
    } finally {
      guard.run();
    }
  }

  private boolean isVisible(int xid, long snapshot) {
    return Xids.precedes(xid, xmin)
        ? engine.commitLog().isCommitted(xid)
        : commitLsns.getOrDefault(xid, Lsn.MAX) <= snapshot;
  }
}
