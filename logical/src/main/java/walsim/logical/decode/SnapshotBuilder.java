package walsim.logical.decode;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import walsim.engine.Engine;
import walsim.engine.Transaction;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.replication.LogicalSlot;
import walsim.engine.replication.ReplicationSlotManager;
import walsim.engine.runtime.InjectionPoint;
import walsim.engine.settings.Variant;
import walsim.engine.xact.Snapshot;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.RecordType;
import walsim.wal.WalRecord;
import walsim.wal.Xids;
import walsim.wal.record.StandbyRecords;
import walsim.wal.record.TransactionEndRecord;

/**
 * Finds the consistent point of a new slot from running-xacts records alone
 * (SnapBuildFindSnapshot). Such a record may list a transaction whose commit record precedes it, so
 * its xids cannot serve as a snapshot; the builder only waits for them to end.
 *
 * <ol>
 *   <li>Wait for the transactions of a first record. The commit of every later transaction has been
 *       read, so the catalog snapshot is known at the next record. That record is the restart
 *       point.
 *   <li>Wait for the transactions of that record. Every later transaction has been read from its
 *       first change, so the next record is the consistent point.
 * </ol>
 *
 * <p>A record that lists no transaction completes all remaining steps.
 */
public final class SnapshotBuilder {
  /** A slot, and the snapshot that sees exactly the commits before its consistent point. */
  public record Result(LogicalSlot slot, Snapshot snapshot) {}

  /** The operations for the creation of a slot that differ between a primary and a standby. */
  public interface WalAccess {
    /** Returns the end of the last record that was inserted or replayed. */
    long getStartLsn();

    /** Logs and flushes a running-xacts record, if the node can (LogStandbySnapshot). */
    void requestRunningXacts();

    /** Waits until the record that follows {@code lsn} can be read. */
    void awaitRecordAt(long lsn);

    /** Waits for the lock of {@code xid}, if the node's transactions have such locks. */
    void awaitTransactionEnd(int xid);
  }

  private final Engine engine;
  private final WalAccess walAccess;
  private final WalRecordReader recordReader;

  /** Maps each xid whose commit has been read to whether it changed the catalog. */
  private final Map<Integer, Boolean> changesCatalogByXid = new HashMap<>();

  private long recordLsn;

  private SnapshotBuilder(Engine engine, WalAccess walAccess, WalRecordReader recordReader) {
    this.engine = engine;
    this.walAccess = walAccess;
    this.recordReader = recordReader;
  }

  /**
   * Computes the slot, which the caller must save. The returned snapshot is valid until the current
   * statement of {@code transaction} ends.
   */
  public static Result buildSlot(
      Engine engine,
      WalAccess walAccess,
      ReadableWal wal,
      Transaction transaction,
      ReplicationSlotManager.AcquiredSlot acquiredSlot,
      SlotOptions options) {
    if (transaction.topXid() != Xids.NONE) {
      throw new SqlException(
          SqlState.ACTIVE_SQL_TRANSACTION,
          "cannot create logical replication slot in transaction that has performed writes");
    }
    acquiredSlot.checkSlotLimit();
    // This snapshot's xmin protects the rows that the slot may need until the slot's xmin is set.
    transaction.getSnapshot();
    try (var recordReader = new WalRecordReader(wal, walAccess.getStartLsn())) {
      Result result =
          new SnapshotBuilder(engine, walAccess, recordReader)
              .findConsistentPoint(acquiredSlot.name(), options);
      // A shutdown also ends the transactions that the slot has waited for.
      transaction.backend().checkInterrupts();
      return result;
    }
  }

  private Result findConsistentPoint(String name, SlotOptions options) {
    StandbyRecords.RunningXacts full = awaitTransactions(readRunningXacts());
    boolean ignoresCommits = engine.settings().has(Variant.NEW_SLOT_MISSES_CATALOG_CHANGE);
    var restart =
        new LogicalSlot.RestartPoint(
            recordLsn,
            full.oldestRunningXid(),
            changesCatalogByXid.keySet().stream()
                .filter(xid -> !ignoresCommits && changesCatalogByXid.getOrDefault(xid, false))
                .mapToInt(xid -> xid)
                .toArray());
    StandbyRecords.RunningXacts consistent = awaitTransactions(full);
    long consistentLsn = recordReader.position();
    return new Result(
        new LogicalSlot(
            name,
            restart,
            consistentLsn,
            options.twoPhase() ? consistentLsn : Lsn.NONE,
            null,
            options.plugin(),
            options.failover(),
            false),
        buildSnapshot(consistent));
  }

  /**
   * Waits for the transactions of {@code first}, and returns the first record that lists none of
   * them.
   */
  private StandbyRecords.RunningXacts awaitTransactions(StandbyRecords.RunningXacts first) {
    StandbyRecords.RunningXacts running = first;
    while (Xids.precedes(running.oldestRunningXid(), first.nextXid())) {
      engine.runtime().reachInjectionPoint(InjectionPoint.SLOT_AWAITS_TRANSACTIONS);
      for (int xid : running.xids()) {
        if (Xids.precedes(xid, first.nextXid())) {
          walAccess.awaitTransactionEnd(xid);
        }
      }
      running = readRunningXacts();
    }
    return running;
  }

  private StandbyRecords.RunningXacts readRunningXacts() {
    walAccess.requestRunningXacts();
    WalRecord record = readRecord();
    for (; record.type() != RecordType.RUNNING_XACTS; record = readRecord()) {
      if (record.type() == RecordType.COMMIT || record.type() == RecordType.COMMIT_PREPARED) {
        TransactionEndRecord commit = TransactionEndRecord.of(record);
        Boolean catalog = !commit.invalidations().isEmpty();
        changesCatalogByXid.put(commit.xid(), catalog);
        Arrays.stream(commit.subxids()).forEach(subxid -> changesCatalogByXid.put(subxid, catalog));
      }
    }
    recordLsn = record.lsn();
    StandbyRecords.RunningXacts running = StandbyRecords.RunningXacts.of(record);
    changesCatalogByXid.keySet().removeIf(xid -> Xids.precedes(xid, running.oldestRunningXid()));
    return running;
  }

  private WalRecord readRecord() {
    walAccess.awaitRecordAt(recordReader.position());
    return recordReader.next();
  }

  /**
   * Builds the initial snapshot. First waits for the commits whose records were read, because scans
   * consult the commit log, which is updated later.
   */
  private Snapshot buildSnapshot(StandbyRecords.RunningXacts running) {
    if (!engine.settings().has(Variant.SLOT_SNAPSHOT_BEFORE_COMMIT_LOG)) {
      Arrays.stream(running.xids())
          .filter(changesCatalogByXid::containsKey)
          .forEach(walAccess::awaitTransactionEnd);
    }
    int[] runningXids =
        IntStream.iterate(
                running.oldestRunningXid(), xid -> xid != running.nextXid(), Xids::getNext)
            .filter(xid -> !changesCatalogByXid.containsKey(xid))
            .toArray();
    return Snapshot.of(running.oldestRunningXid(), running.nextXid(), runningXids);
  }
}
