package walsim.analysis.names;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import walsim.cluster.catalog.ClusterCatalog;
import walsim.wal.RelFileLocator;
import walsim.wal.WalRecord;
import walsim.wal.record.BtreeRecords;
import walsim.wal.record.HeapRecords;
import walsim.wal.record.Invalidation;
import walsim.wal.record.PrepareRecord;
import walsim.wal.record.StandbyRecords;
import walsim.wal.record.TransactionEndRecord;
import walsim.wal.record.XlogRecords;

/**
 * Builds a {@link NameHistory} during a replay. It looks an object up when a record refers to it
 * and the catalog has changed. DDL writes a file and takes a lock before the catalog has the
 * relation, so a failed lookup is repeated until the end of the transaction, and applies backwards.
 */
public final class NameRecorder {
  /** The bytes of a NEW_CID record before its file: the top-level xid and three command ids. */
  private static final int NEW_CID_FILE_OFFSET = 16;

  private static final int MAX_RECENT_RETRIES = 4;

  /** A lookup that has not succeeded yet. */
  private record Retry<T>(NameVersions<T> versions, Supplier<@Nullable T> finder) {
    void run() {
      T name = versions.isResolved() ? null : finder.get();
      if (name != null) {
        versions.resolve(name);
      }
    }
  }

  private final CatalogNameLookup lookup;
  private final NameHistory history = new NameHistory();
  private final Map<Integer, List<Retry<?>>> retriesByXid = new HashMap<>();
  private final List<Retry<?>> retriesAfterEnd = new ArrayList<>();
  private long retryGeneration;
  private @Nullable ClusterCatalog lastCatalog;
  private long catalogGeneration;
  private long lsn;
  private int xid;

  public NameRecorder(CatalogNameLookup lookup) {
    this.lookup = lookup;
  }

  /** Takes each record before its redo. */
  public void observeRecord(WalRecord record) {
    lsn = record.lsn();
    xid = record.xid();
    if (!retriesAfterEnd.isEmpty()) {
      runFinalRetries();
    }
    if (!retriesByXid.isEmpty() && retryGeneration != getCatalogGeneration()) {
      runRecentRetries();
    }
    for (int id = 0; id < record.getBlockIdLimit(); id++) {
      if (record.hasBlock(id)) {
        addFile(record.getBlock(id).locator());
      }
    }
    if (record.getBlockIdLimit() == 0) {
      observeNonPageRecord(record);
    }
  }

  /** Repeats the failed lookups. Call it at consistency, before which pages may be torn. */
  public void retryLookups() {
    retriesByXid.values().forEach(retries -> retries.forEach(Retry::run));
  }

  /** Must be called while the cluster is open. */
  public NameHistory finishHistory() {
    retryLookups();
    runFinalRetries();
    retriesByXid.clear();
    return history;
  }

  private void observeNonPageRecord(WalRecord record) {
    switch (record.type()) {
      case COMMIT, ABORT, COMMIT_PREPARED, ABORT_PREPARED ->
          observeTransactionEnd(TransactionEndRecord.of(record));
      case PREPARE -> {
        PrepareRecord prepare = PrepareRecord.of(record);
        prepare.dropOnCommit().forEach(this::addFile);
        prepare.dropOnAbort().forEach(this::addFile);
        addInvalidations(prepare.invalidations());
      }
      case STANDBY_LOCK -> {
        for (StandbyRecords.LoggedLock lock : StandbyRecords.LoggedLock.readAll(record)) {
          xid = lock.xid();
          addRelation(lock.database(), lock.relation());
        }
      }
      case HEAP_TRUNCATE -> {
        HeapRecords.Truncate truncate = HeapRecords.Truncate.of(record);
        for (int oid : truncate.relations()) {
          addRelation(truncate.database(), oid);
        }
      }
      case STORAGE_CREATE -> addFile(XlogRecords.StorageCreate.of(record).locator());
      case STORAGE_TRUNCATE -> addFile(XlogRecords.StorageTruncate.of(record).locator());
      case BTREE_REUSE_PAGE -> addFile(BtreeRecords.ReusePage.of(record).locator());
      case HEAP_NEW_CID -> addFile(RelFileLocator.read(record.main().skip(NEW_CID_FILE_OFFSET)));
      case DATABASE_COPY -> {
        XlogRecords.DatabaseCopy copy = XlogRecords.DatabaseCopy.of(record);
        addDatabase(copy.sourceDatabase());
        addDatabase(copy.database());
      }
      case DATABASE_CREATE_WAL_LOG, DATABASE_DROP, RELMAP_UPDATE ->
          addDatabase(record.main().readInt32());
      case INVALIDATIONS -> addInvalidations(Invalidation.readAll(record));
      default -> {}
    }
  }

  private void observeTransactionEnd(TransactionEndRecord end) {
    xid = end.xid();
    end.droppedFiles().forEach(this::addFile);
    addInvalidations(end.invalidations());
    if (!retriesByXid.isEmpty()) {
      runRetries(end.xid());
      for (int subxid : end.subxids()) {
        runRetries(subxid);
      }
    }
  }

  private void runRetries(int endedXid) {
    List<Retry<?>> retries = retriesByXid.remove(endedXid);
    if (retries != null) {
      retries.forEach(Retry::run);
      retriesAfterEnd.addAll(retries);
    }
  }

  /** The catalog of a new database can be read only after the commit. */
  private void runFinalRetries() {
    for (Retry<?> retry : retriesAfterEnd) {
      retry.run();
      retry.versions.abandonReference();
    }
    retriesAfterEnd.clear();
  }

  /** Finds a relation that its transaction drops again, such as the transient one of a rewrite. */
  private void runRecentRetries() {
    List<Retry<?>> retries = retriesByXid.get(xid);
    if (retries != null) {
      retryGeneration = catalogGeneration;
      List<Retry<?>> recent =
          retries.subList(Math.max(0, retries.size() - MAX_RECENT_RETRIES), retries.size());
      recent.forEach(Retry::run);
      recent.removeIf(retry -> retry.versions.isResolved());
    }
  }

  private void addInvalidations(List<Invalidation> messages) {
    for (Invalidation message : messages) {
      if (message.hasRelation()) {
        addRelation(message.database(), message.relation());
      }
    }
  }

  private void addFile(RelFileLocator locator) {
    NameVersions<RelationName> versions = history.files.get(locator);
    if (versions == null || versions.catalogGeneration != getCatalogGeneration()) {
      addDatabase(locator.database());
      addReference(history.files, locator, () -> lookup.findFileName(locator));
    }
  }

  private void addRelation(int databaseOid, int oid) {
    addDatabase(databaseOid);
    addReference(
        history.relations,
        new NameHistory.RelationId(databaseOid, oid),
        () -> lookup.findRelationName(databaseOid, oid));
  }

  private void addDatabase(int oid) {
    if (oid != 0) {
      addReference(history.databases, oid, () -> lookup.findDatabaseName(oid));
    }
  }

  private <K, T> void addReference(
      Map<K, NameVersions<T>> objects, K key, Supplier<@Nullable T> finder) {
    NameVersions<T> versions = objects.computeIfAbsent(key, _ -> new NameVersions<>());
    long generation = getCatalogGeneration();
    if (versions.catalogGeneration == generation) {
      return;
    }
    versions.catalogGeneration = generation;
    boolean hasRetry = !versions.isResolved();
    versions.addReference(lsn);
    var retry = new Retry<>(versions, finder);
    retry.run();
    if (!versions.isResolved() && !hasRetry) {
      retriesByXid.computeIfAbsent(xid, _ -> new ArrayList<>()).add(retry);
    }
  }

  @SuppressWarnings("ReferenceEquality") // The cache returns one instance until an invalidation.
  private long getCatalogGeneration() {
    ClusterCatalog catalog = lookup.writerCatalog().get();
    if (catalog != lastCatalog) {
      lastCatalog = catalog;
      catalogGeneration++;
    }
    return catalogGeneration;
  }
}
