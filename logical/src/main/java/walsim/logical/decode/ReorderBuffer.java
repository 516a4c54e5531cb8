package walsim.logical.decode;

import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import walsim.engine.Engine;
import walsim.engine.replication.LogicalSlot;
import walsim.engine.runtime.InjectionPoint;
import walsim.engine.settings.Setting;
import walsim.engine.settings.Settings;
import walsim.engine.settings.Variant;
import walsim.wal.ByteReader;
import walsim.wal.Lsn;
import walsim.wal.WalRecord;
import walsim.wal.Xids;
import walsim.wal.record.Invalidation;

/**
 * Groups interleaved changes by top-level transaction. When the changes exceed
 * logical_decoding_work_mem, those of the largest transaction are spilled to disk.
 */
final class ReorderBuffer {
  private final Engine engine;
  private final String slotName;
  private final HistoricCatalog catalog;
  private final long memoryLimit;

  /** The transactions in progress by xid, in the order of their first changes. */
  private final Map<Integer, ReorderBufferTransaction> transactionsByXid = new LinkedHashMap<>();

  private final Map<Integer, ReorderBufferTransaction> bySubxid = new HashMap<>();
  private LogicalSlot.RestartPoint latestRestart;
  private long bytesInMemory;

  /** The transaction of the last change, which usually also owns the next change. */
  private @Nullable ReorderBufferTransaction lastTransaction;

  ReorderBuffer(Engine engine, LogicalSlot slot, HistoricCatalog catalog) {
    this.engine = engine;
    this.slotName = slot.name();
    this.catalog = catalog;
    this.memoryLimit = engine.settings().get(Setting.LOGICAL_DECODING_WORK_MEM);
    this.latestRestart = slot.restart();
  }

  void addChange(WalRecord record, ChangeQueue.Kind kind, int relation, long key) {
    queueChange(getCachedOwner(record), kind, record.xid(), relation, key);
  }

  /** Queues a change to a row of heap {@code file}. A tuple that the record lacks is empty. */
  void addRowChange(
      WalRecord record, ChangeQueue.Kind kind, int file, ByteReader oldTuple, ByteReader newTuple) {
    ReorderBufferTransaction owner = getCachedOwner(record);
    accountForEntry(
        owner, owner.changes.add(kind, record.xid(), file, record.lsn(), oldTuple, newTuple));
  }

  /**
   * Queues an invalidation that a transaction logged, and retains it until that transaction ends.
   */
  void addInvalidation(WalRecord record, Invalidation message) {
    ReorderBufferTransaction owner = getCachedOwner(record);
    owner.invalidations.add(message);
    owner.hasCatalogChanges = true;
    queueChange(owner, ChangeQueue.Kind.INVALIDATION, record.xid(), message.relation(), 0);
  }

  private ReorderBufferTransaction getCachedOwner(WalRecord record) {
    if (lastTransaction == null || lastTransaction.xid != record.xid()) {
      lastTransaction = resolveOwner(record);
    }
    return lastTransaction;
  }

  private ReorderBufferTransaction resolveOwner(WalRecord record) {
    if (record.topXid() != Xids.NONE) {
      ReorderBufferTransaction top = getOrCreateTransaction(record.topXid(), record.lsn());
      top.subxids.add(record.xid());
      bySubxid.put(record.xid(), top);
      return top;
    }
    ReorderBufferTransaction top = bySubxid.isEmpty() ? null : bySubxid.get(record.xid());
    return top != null ? top : getOrCreateTransaction(record.xid(), record.lsn());
  }

  private ReorderBufferTransaction getOrCreateTransaction(int xid, long lsn) {
    return transactionsByXid.computeIfAbsent(
        xid,
        key ->
            new ReorderBufferTransaction(
                key,
                new ChangeQueue(engine.disk(), slotName, key),
                lsn,
                catalog.takeSnapshot(),
                latestRestart));
  }

  private void queueChange(
      ReorderBufferTransaction owner, ChangeQueue.Kind kind, int xid, int relation, long key) {
    accountForEntry(owner, owner.changes.add(kind, xid, relation, key));
  }

  private void accountForEntry(ReorderBufferTransaction owner, int entrySize) {
    assert !owner.sent
        : "change queued after the prepare of transaction " + Xids.format(owner.xid) + " was sent";
    bytesInMemory += entrySize;
    if (bytesInMemory > memoryLimit) {
      engine.runtime().reachInjectionPoint(InjectionPoint.DECODER_SPILLS);
      ChangeQueue largest =
          Collections.max(
                  transactionsByXid.values(),
                  Comparator.comparingInt(each -> each.changes.getBytesInMemory()))
              .changes;
      bytesInMemory -= largest.spill();
    }
  }

  /** Returns null if {@code xid} is a subtransaction or has no queued change. */
  @Nullable ReorderBufferTransaction findTransaction(int xid) {
    return transactionsByXid.get(xid);
  }

  /** Frees the changes of {@code transaction}, which stays in the buffer if it is prepared. */
  void markSent(ReorderBufferTransaction transaction) {
    bytesInMemory -= transaction.changes.discard();
    transaction.sent = true;
    assert bytesInMemory >= 0 : "bytesInMemory is " + bytesInMemory;
  }

  void remove(ReorderBufferTransaction transaction) {
    assert transactionsByXid.get(transaction.xid) == transaction
        : "transaction " + Xids.format(transaction.xid) + " is not in the reorder buffer";
    markSent(transaction);
    transactionsByXid.remove(transaction.xid);
    for (int subxid : transaction.subxids.toArray()) {
      bySubxid.remove(subxid);
    }
    lastTransaction = null;
    assert !transactionsByXid.isEmpty() || (bytesInMemory == 0 && bySubxid.isEmpty())
        : "empty reorder buffer accounts for "
            + bytesInMemory
            + " bytes and "
            + bySubxid.size()
            + " subtransactions";
  }

  /**
   * Queues the new snapshot and {@code messages} of a catalog-changing commit in each transaction
   * in progress (SnapBuildDistributeSnapshotAndInval). The snapshot alone is insufficient: the
   * earlier changes of those transactions are decoded later, and reload the cache from the old
   * catalog.
   */
  void distributeInvalidations(InvalidationArray messages) {
    Settings settings = engine.settings();
    boolean snapshotOnly =
        settings.has(Variant.INVALIDATIONS_NOT_DISTRIBUTED)
            || settings.has(Variant.PUBLICATION_STRONG_LOCK);
    boolean skipsPrepared = settings.has(Variant.INVALIDATIONS_SKIP_PREPARED);
    for (ReorderBufferTransaction other : transactionsByXid.values()) {
      // A transaction whose prepare was skipped is decoded at its commit, like an unprepared one.
      if (skipsPrepared ? other.prepareInfo == null : !other.sent) {
        engine.runtime().reachInjectionPoint(InjectionPoint.DECODER_DISTRIBUTES);
        queueChange(other, ChangeQueue.Kind.SNAPSHOT, other.xid, 0, catalog.takeSnapshot());
        if (!snapshotOnly) {
          addDistributedInvalidations(other, messages);
        }
      }
    }
  }

  private void addDistributedInvalidations(
      ReorderBufferTransaction recipient, InvalidationArray messages) {
    for (Invalidation message : messages.getDistinctMessages()) {
      queueChange(recipient, ChangeQueue.Kind.INVALIDATION, recipient.xid, message.relation(), 0);
    }
    if (engine.settings().has(Variant.INVALIDATIONS_REDISTRIBUTED)) {
      recipient.invalidations.addAll(messages);
    } else {
      recipient.distributedInvalidations.addAll(messages.getDistinctMessages());
    }
  }

  /**
   * Processes the running-xacts record at {@code lsn}: removes the transactions that a crash ended
   * without a record, and returns the latest restart point from which all others can be decoded
   * again.
   */
  LogicalSlot.RestartPoint processRunningXacts(long lsn, int oldestRunningXid) {
    transactionsByXid.values().stream()
        .filter(transaction -> Xids.precedes(transaction.xid, oldestRunningXid))
        .toList()
        .forEach(this::remove);
    setRestartPoint(lsn, oldestRunningXid);
    LogicalSlot.RestartPoint oldest =
        transactionsByXid.isEmpty()
            ? latestRestart
            : transactionsByXid.values().iterator().next().restart;
    assert oldest.lsn() <= lsn
        : "restart LSN " + Lsn.format(oldest.lsn()) + " is past the record at " + Lsn.format(lsn);
    catalog.discardCommitsBefore(oldest);
    return oldest;
  }

  /**
   * Makes {@code lsn} the restart point of the transactions that begin after it
   * (SnapBuildSerializationPoint). The catalog xmin stays that of the last running-xacts record.
   */
  void markRestartPoint(long lsn) {
    setRestartPoint(lsn, latestRestart.catalogXmin());
  }

  /**
   * PostgreSQL stores the running transactions that have changed the catalog with each restart
   * point but a slot's first. The variant gets that effect by skipping such points.
   */
  private void setRestartPoint(long lsn, int catalogXmin) {
    if (!engine.settings().has(Variant.NEW_SLOT_MISSES_CATALOG_CHANGE)
        || transactionsByXid.values().stream().noneMatch(each -> each.hasCatalogChanges)) {
      latestRestart = catalog.createRestartPoint(lsn, catalogXmin);
    }
  }

  void clear() {
    List.copyOf(transactionsByXid.values()).forEach(this::remove);
  }
}
