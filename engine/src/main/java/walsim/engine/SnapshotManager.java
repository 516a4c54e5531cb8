package walsim.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;
import walsim.engine.buffer.Buffer;
import walsim.engine.buffer.BufferPool;
import walsim.engine.catalog.CatalogSnapshot;
import walsim.engine.catalog.Index;
import walsim.engine.catalog.Table;
import walsim.engine.scan.BtreeReader;
import walsim.engine.scan.CommandIds;
import walsim.engine.scan.Direction;
import walsim.engine.scan.IndexRange;
import walsim.engine.scan.SequentialScan;
import walsim.engine.scan.TableScan;
import walsim.engine.scan.TupleScan;
import walsim.engine.scan.Visibility;
import walsim.engine.settings.Variant;
import walsim.engine.xact.Snapshot;
import walsim.engine.xact.SnapshotFile;
import walsim.wal.ForkNumber;
import walsim.wal.RelFileLocator;
import walsim.wal.Xids;

/** A transaction's snapshots and open scans, and the xmin that it publishes for them. */
final class SnapshotManager {
  /** A catalog with fewer rows is read again for each lookup. */
  private static final int MIN_CACHED_CATALOG_ROWS = 64;

  private final Engine engine;
  private final Backend backend;
  private final IntPredicate isOwnXid;
  private final List<Cursor> cursors = new ArrayList<>();
  private final CommandIds commandIds = new CommandIds();

  /** At repeatable read, the transaction snapshot; null until a statement needs it. */
  private @Nullable Snapshot transactionSnapshot;

  /** The oldest xmin of the exported snapshots, or {@link Xids#NONE}. */
  private int exportedXmin;

  /** The oldest xmin of the results of {@link #takeRetainedSnapshot}, or {@link Xids#NONE}. */
  private int retainedXmin;

  private boolean firstSnapshotSet;

  private boolean isCatalogLarge;

  /** The catalog with this transaction's changes, as of {@link #cachedCatalogVersion}. */
  private @Nullable CatalogSnapshot cachedCatalog;

  private long cachedCatalogVersion;

  SnapshotManager(Engine engine, Backend backend, IntPredicate isOwnXid) {
    this.engine = engine;
    this.backend = backend;
    this.isOwnXid = isOwnXid;
  }

  void takeTransactionSnapshot() {
    if (transactionSnapshot == null) {
      transactionSnapshot = engine.procArray().takeSnapshot(backend.proc());
    }
  }

  void markFirstSnapshotSet() {
    firstSnapshotSet = true;
  }

  /** Whether any statement has had a snapshot. */
  boolean isFirstSnapshotSet() {
    return firstSnapshotSet || transactionSnapshot != null;
  }

  /** The current statement's snapshot. */
  Snapshot getSnapshot() {
    markFirstSnapshotSet();
    return transactionSnapshot != null
        ? transactionSnapshot
        : engine.procArray().takeSnapshot(backend.proc());
  }

  Snapshot takeRetainedSnapshot() {
    Snapshot snapshot = engine.procArray().takeSnapshot(backend.proc());
    retainedXmin = Xids.getOlder(retainedXmin, snapshot.xmin());
    return snapshot;
  }

  String exportSnapshot(Snapshot snapshot) {
    exportedXmin = Xids.getOlder(exportedXmin, snapshot.xmin());
    var exporter =
        new SnapshotFile.Exporter(
            backend.pid(),
            backend.getOwnTransactionNumber() + 1,
            Table.DATABASE,
            transactionSnapshot != null,
            backend.settings().isReadOnly());
    return engine.snapshotExports().exportSnapshot(backend.proc(), exporter, snapshot);
  }

  boolean hasExported() {
    return exportedXmin != Xids.NONE;
  }

  void importSnapshot(String id) {
    transactionSnapshot = engine.snapshotExports().importSnapshot(backend.proc(), id);
  }

  CommandIds commandIds() {
    return commandIds;
  }

  /**
   * Whether {@code index} has all versions that {@code snapshot} sees. A transaction snapshot may
   * be older than an index that this transaction has built.
   */
  boolean canUseIndex(Index index, Snapshot snapshot) {
    int builder = index.builderXid();
    return builder == Xids.NONE
        || (isOwnXid.test(builder)
            ? transactionSnapshot == null
            : !snapshot.isRunning(builder, engine.subtransactions()));
  }

  Cursor openIndexCursor(
      Table table,
      Index index,
      IndexRange range,
      Direction direction,
      Snapshot snapshot,
      int depth) {
    BufferPool pool = engine.bufferPool();
    RelFileLocator heap = table.heapLocator();
    var reader = new BtreeReader(engine.runtime(), pool, index.locator(), index.name());
    var scan =
        new TableScan(
            pool,
            pool.getFork(heap, ForkNumber.MAIN),
            reader,
            range,
            direction,
            createCommandVisibility(snapshot),
            buffer -> prepareHeapPage(table, heap, buffer));
    if (engine.settings().has(Variant.FINISHED_SCAN_KEEPS_PIN)) {
      scan.keepPinAtEnd();
    }
    return addCursor(scan, snapshot, table, depth);
  }

  Cursor openSequentialCursor(Table table, Snapshot snapshot, int depth) {
    BufferPool pool = engine.bufferPool();
    RelFileLocator heap = table.heapLocator();
    var scan =
        new SequentialScan(
            pool,
            pool.getFork(heap, ForkNumber.MAIN),
            createCommandVisibility(snapshot),
            buffer -> prepareHeapPage(table, heap, buffer));
    return addCursor(scan, snapshot, table, depth);
  }

  private Visibility createCommandVisibility(Snapshot snapshot) {
    Visibility visibility = createVisibility(snapshot);
    visibility.excludeCurrentCommand(commandIds);
    return visibility;
  }

  /** Checks for interrupts and, on a primary, prunes a page that a scan has just pinned. */
  private void prepareHeapPage(Table table, RelFileLocator heap, Buffer buffer) {
    backend.checkInterrupts();
    WriteAccess writeAccess = engine.sessions().writeAccess();
    if (writeAccess != null) {
      writeAccess.pruneIfUseful(heap, table.fillFactor(), buffer);
    }
  }

  private Cursor addCursor(TupleScan scan, Snapshot snapshot, Table table, int depth) {
    var cursor = new Cursor(scan, snapshot, table, depth, this::removeCursor);
    cursors.add(cursor);
    backend.scans.add(scan);
    return cursor;
  }

  boolean hasOpenScan(Table table) {
    return cursors.stream().anyMatch(cursor -> cursor.table().oid() == table.oid());
  }

  private void removeCursor(Cursor cursor) {
    cursors.remove(cursor);
    backend.scans.remove(cursor.scan());
  }

  /** Returns the catalog for a transaction that has changed it, and so cannot share a snapshot. */
  CatalogSnapshot getChangedCatalog() {
    if (!isCatalogLarge) {
      CatalogSnapshot catalog = readCatalog();
      isCatalogLarge = catalog.getRowCount() >= MIN_CACHED_CATALOG_ROWS;
      return catalog;
    }
    long version = engine.catalog().getVersion();
    if (cachedCatalog == null || cachedCatalogVersion != version) {
      cachedCatalog = readCatalog();
      cachedCatalogVersion = version;
    }
    return cachedCatalog;
  }

  /** Must follow each change to the catalog by this transaction, and each undoing of one. */
  void invalidateChangedCatalog() {
    cachedCatalog = null;
  }

  /** Reads the catalog with a new snapshot, regardless of the isolation level. */
  CatalogSnapshot readCatalog() {
    int xmin = backend.proc().xmin();
    Visibility visibility = createVisibility(engine.procArray().takeSnapshot(backend.proc()));
    CatalogSnapshot entries = engine.catalog().read((row, _) -> visibility.test(row));
    backend.proc().advanceXmin(xmin);
    return entries;
  }

  Visibility createVisibility(Snapshot snapshot) {
    return new Visibility(
        snapshot, isOwnXid, engine.commitLog(), engine.subtransactions(), engine.multiXacts());
  }

  /** Closes the cursors that were opened with at least {@code depth} levels. */
  void closeCursorsFrom(int depth) {
    for (int i = cursors.size() - 1; i >= 0; i--) {
      if (cursors.get(i).depth >= depth) {
        cursors.get(i).close();
      }
    }
  }

  /** Reassigns the cursors of released savepoints to the level at {@code depth}. */
  void reassignCursors(int depth) {
    cursors.forEach(cursor -> cursor.depth = Math.min(cursor.depth, depth));
  }

  /** Starts the next command, and releases the snapshots that only the finished statement used. */
  void endStatement() {
    commandIds.incrementId();
    int xmin =
        Xids.getOlder(
            Xids.getOlder(exportedXmin, retainedXmin),
            transactionSnapshot != null ? transactionSnapshot.xmin() : Xids.NONE);
    for (Cursor cursor : cursors) {
      xmin = Xids.getOlder(xmin, cursor.snapshot().xmin());
    }
    backend.proc().advanceXmin(xmin);
  }

  /** Releases every snapshot, and the scans that have no cursor. */
  void endTransaction() {
    backend.scans.forEach(TupleScan::close);
    backend.scans.clear();
    if (hasExported()) {
      engine.snapshotExports().endExports(backend.proc());
    } else {
      backend.proc().advanceXmin(Xids.NONE);
    }
  }
}
