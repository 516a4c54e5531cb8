package walsim.analysis.changes;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;
import walsim.analysis.replay.RecordedCluster;
import walsim.analysis.replay.ReplayObserver;
import walsim.cluster.catalog.Relation;
import walsim.engine.Engine;
import walsim.engine.scan.Visibility;
import walsim.engine.xact.Snapshot;
import walsim.wal.ForkNumber;
import walsim.wal.Lsn;
import walsim.wal.RelFileLocator;
import walsim.wal.WalRecord;
import walsim.wal.Xids;
import walsim.wal.record.Checkpoint;
import walsim.wal.record.PrepareRecord;
import walsim.wal.record.StandbyRecords;
import walsim.wal.record.TransactionEndRecord;
import walsim.wal.record.XlogRecords;

/**
 * Observes a replay, and passes each selected transaction to a consumer just before its commit is
 * redone. Transactions that commit before recovery is consistent are part of the base: they are
 * only counted. The cluster must be replayed with {@link RecordedCluster#replay}, not in parallel.
 */
public final class ChangeCollector implements ReplayObserver, AutoCloseable {
  private final RecordedCluster cluster;
  private final ChangeSelection selection;
  private final Consumer<DecodedTransaction> consumer;
  private final PendingChangeLog<BufferedTable> buffer;
  private final TableMatcher matcher;
  private final DdlTracker ddlTracker;
  private final TableResolver tables;
  private final RemovalDetector removals;
  private final HeapRecordRouter heapRecords;
  private final Map<Integer, Prepared> preparedByXid = new LinkedHashMap<>();
  private @Nullable EarlyChangeSearch earlyChanges;
  private long skippedCommitCount;

  /** The record that is being redone, if it may delete files or make them visible. */
  private @Nullable TransactionEndRecord endWithFiles;

  private record Prepared(TransactionOutcome outcome, int[] xids) {}

  /** Call {@link RecordedCluster#addObserver} with it. */
  public ChangeCollector(
      RecordedCluster cluster, ChangeSelection selection, Consumer<DecodedTransaction> consumer) {
    this.cluster = cluster;
    this.selection = selection;
    this.consumer = consumer;
    this.buffer = new PendingChangeLog<>(new SpillStore(SpillStore.DEFAULT_RESIDENT_BLOCKS));
    this.matcher = new TableMatcher(selection);
    this.ddlTracker = new DdlTracker(cluster, matcher);
    this.tables = new TableResolver(cluster, matcher, ddlTracker, selection.zone());
    this.removals = new RemovalDetector(cluster, tables, buffer);
    this.heapRecords = new HeapRecordRouter(cluster, tables, ddlTracker, removals, buffer);
  }

  @Override
  public void onRecordStart(WalRecord record) {
    if (record.getBlockIdLimit() > 0) {
      return;
    }
    if (TransactionEndRecord.isCommitOrAbort(record)) {
      endTransaction(record);
    } else {
      observeOtherRecord(record);
    }
  }

  @Override
  public void onRecordEnd(WalRecord record) {
    if (HeapChangeDecoder.changesRows(record)) {
      heapRecords.routeRecord(record);
    } else if (endWithFiles != null) {
      tables.forgetEndedFiles(endWithFiles.droppedFiles());
      endWithFiles = null;
    }
  }

  private void observeOtherRecord(WalRecord record) {
    switch (record.type()) {
      case PREPARE -> {
        PrepareRecord prepare = PrepareRecord.of(record);
        var outcome = TransactionOutcome.ofPrepare(prepare, record.lsn());
        preparedByXid.put(
            prepare.xid(), new Prepared(outcome, sortXids(prepare.xid(), prepare.subxids())));
      }
      case STANDBY_LOCK -> {
        for (StandbyRecords.LoggedLock lock : StandbyRecords.LoggedLock.readAll(record)) {
          ddlTracker.addLock(lock, isConsistent());
        }
        tables.clearCache();
      }
      case RUNNING_XACTS -> {
        int oldestRunningXid = StandbyRecords.RunningXacts.of(record).oldestRunningXid();
        buffer.discardEntriesBefore(oldestRunningXid);
        ddlTracker.forgetXidsBefore(oldestRunningXid);
      }
      case STORAGE_CREATE -> {
        XlogRecords.StorageCreate create = XlogRecords.StorageCreate.of(record);
        if (create.fork() == ForkNumber.MAIN && isConsistent()) {
          removals.observeFileCreation(create.locator());
        }
      }
      case STORAGE_TRUNCATE -> {
        XlogRecords.StorageTruncate truncate = XlogRecords.StorageTruncate.of(record);
        if (truncate.blocks() == 0 && Xids.isNormal(record.xid()) && isConsistent()) {
          removals.observeTruncation(record.xid(), truncate.locator());
        }
      }
      case DATABASE_DROP -> {
        // ALTER DATABASE SET TABLESPACE deletes the old files without an xid.
        if (Xids.isNormal(record.xid()) && isConsistent()) {
          removals.observeDatabaseDrop(
              record.xid(),
              XlogRecords.DatabaseDrop.of(record).database(),
              createVisibility(_ -> false));
        }
      }
      case RELMAP_UPDATE -> heapRecords.forgetUnresolvedFiles(record.xid());
      default -> {}
    }
  }

  private void endTransaction(WalRecord record) {
    TransactionEndRecord end = TransactionEndRecord.of(record);
    int[] xids = sortXids(end.xid(), end.subxids());
    if (end.commit()) {
      var outcome =
          new TransactionOutcome(
              end.xid(),
              true,
              end.prepared() ? findGid(end.xid()) : null,
              record.lsn(),
              end.time());
      if (selection.transactions().test(outcome)) {
        if (isConsistent()) {
          emitTransaction(outcome, xids);
        } else {
          skippedCommitCount++;
        }
      }
    }
    for (int xid : xids) {
      buffer.discardEntries(xid);
      ddlTracker.forgetXid(xid);
      removals.forgetXid(xid);
      heapRecords.forgetUnresolvedFiles(xid);
    }
    if (end.prepared()) {
      preparedByXid.remove(end.xid());
    }
    if (!end.droppedFiles().isEmpty() || !end.invalidations().isEmpty()) {
      endWithFiles = end;
    }
  }

  private @Nullable String findGid(int xid) {
    Prepared prepared = preparedByXid.get(xid);
    if (prepared != null) {
      return prepared.outcome.gid();
    }
    for (PrepareRecord prepare : cluster.engine().preparedTransactions().list()) {
      if (prepare.xid() == xid) {
        return prepare.gid();
      }
    }
    return null;
  }

  /**
   * After replay: passes on the selected transactions that the replayed WAL has prepared, and has
   * neither committed nor rolled back.
   */
  public void emitPreparedTransactions() {
    for (Prepared prepared : preparedByXid.values()) {
      if (selection.transactions().test(prepared.outcome)) {
        emitTransaction(prepared.outcome, prepared.xids);
      }
    }
  }

  /** Only for a real base, all of whose pages are exact from consistency on. */
  void enableEarlyChangeSearch() {
    earlyChanges = new EarlyChangeSearch(cluster, tables);
  }

  private void emitTransaction(TransactionOutcome outcome, int[] xids) {
    var transaction = new DecodedTransaction(this, outcome, xids, findIncompleteReason(xids));
    Checkpoint checkpoint = cluster.start().checkpoint();
    if (checkpoint != null
        && Xids.toFullXid(outcome.xid(), cluster.recovery().nextXid()) < checkpoint.nextXid()
        && (earlyChanges == null || !earlyChanges.provesComplete(transaction))) {
      String reason =
          "it began before the base's checkpoint at " + Lsn.format(checkpoint.redoLsn());
      transaction = new DecodedTransaction(this, outcome, xids, reason);
    }
    consumer.accept(transaction);
  }

  private @Nullable String findIncompleteReason(int[] xids) {
    if (ddlTracker.hasDdlBeforeConsistency(xids)) {
      return "it ran DDL while the base backup was taken";
    }
    for (RelFileLocator file : heapRecords.listUnresolvedFiles(xids)) {
      // This also reads the table, so that stale pages are found before any output.
      if (tables.findCommittedTable(file) == null
          && cluster.catalog().findRelation(file).isEmpty()) {
        Relation relation = cluster.getWriterCatalog().findRelation(file).orElse(null);
        if (relation == null || matcher.isSelectedTable(cluster.getWriterCatalog(), relation)) {
          return "it wrote to the file " + file + ", which no table had";
        }
      }
    }
    return null;
  }

  private static int[] sortXids(int topXid, int[] subxids) {
    int[] xids = Arrays.copyOf(subxids, subxids.length + 1);
    xids[subxids.length] = topXid;
    Arrays.sort(xids);
    return xids;
  }

  private boolean isConsistent() {
    return cluster.recovery().isConsistent();
  }

  RemovedRows createRemovedRows(TableRemoval removal, IntPredicate isOwnXid) {
    return new RemovedRows(removal, cluster.engine().bufferPool(), createVisibility(isOwnXid));
  }

  /** For a table under an AccessExclusiveLock, whose other writers have all ended. */
  private Visibility createVisibility(IntPredicate isOwnXid) {
    Engine engine = cluster.engine();
    int nextXid = (int) cluster.recovery().nextXid();
    return new Visibility(
        Snapshot.of(nextXid, nextXid),
        isOwnXid,
        engine.commitLog(),
        engine.subtransactions(),
        engine.multiXacts());
  }

  /** The number of selected transactions that committed before recovery was consistent. */
  public long skippedCommitCount() {
    return skippedCommitCount;
  }

  RecordedCluster cluster() {
    return cluster;
  }

  PendingChangeLog<BufferedTable> buffer() {
    return buffer;
  }

  TableResolver tables() {
    return tables;
  }

  DdlTracker ddlTracker() {
    return ddlTracker;
  }

  @Override
  public void close() {
    buffer.close();
  }
}
