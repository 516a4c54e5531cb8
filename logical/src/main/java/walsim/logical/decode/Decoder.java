package walsim.logical.decode;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import walsim.engine.Engine;
import walsim.engine.replication.LogicalSlot;
import walsim.engine.replication.ReplicationSlotManager;
import walsim.engine.runtime.InjectionPoint;
import walsim.engine.settings.Variant;
import walsim.logical.protocol.LogicalMessage;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.WalRecord;
import walsim.wal.record.HeapRecords;
import walsim.wal.record.Invalidation;
import walsim.wal.record.PrepareRecord;
import walsim.wal.record.StandbyRecords;
import walsim.wal.record.TransactionEndRecord;

/**
 * Decodes the WAL from a slot's restart point, and sends the transactions that end at or after a
 * start LSN. Only the thread that acquired the slot may use it.
 */
public final class Decoder implements AutoCloseable {
  /**
   * A candidate restart point.
   *
   * @param validFromLsn the LSN that the consumer must confirm before the slot may restart at
   *     {@code restart}
   */
  private record RestartCandidate(long validFromLsn, LogicalSlot.RestartPoint restart) {}

  /** The bytes of WAL decoded between two polls for the consumer's replies. */
  private static final long BATCH_BYTES = 256 << 10;

  private final Engine engine;
  private final ReplicationSlotManager.AcquiredSlot acquiredSlot;
  private final long startLsn;
  private final MessageSink out;
  private final WalRecordReader recordReader;
  private final HistoricCatalog catalog;
  private final RelationCache relations;
  private final ReorderBuffer reorderBuffer;
  private final TransactionOutput output;
  private final Deque<RestartCandidate> candidates = new ArrayDeque<>();
  private LogicalSlot slot;

  /**
   * Starts at the requested LSN or at the confirmed LSN of {@code initialSlot}, whichever is later.
   * The first request for two-phase decoding enables it on the slot from that start LSN.
   *
   * @param catalogGuard runs after each read of the catalog, and throws if rows were missing
   */
  public Decoder(
      Engine engine,
      ReadableWal wal,
      ReplicationSlotManager.AcquiredSlot acquiredSlot,
      LogicalSlot initialSlot,
      LogicalMessage.StartStream start,
      Runnable catalogGuard,
      MessageSink out) {
    this.engine = engine;
    this.acquiredSlot = acquiredSlot;
    this.slot = initialSlot;
    this.startLsn = Math.max(start.lsn(), slot.confirmedLsn());
    this.out = out;
    if (start.twoPhase() && !slot.isTwoPhase()) {
      slot = slot.withTwoPhaseAt(startLsn);
      acquiredSlot.save(slot);
    }
    this.recordReader = new WalRecordReader(wal, slot.restart().lsn());
    this.catalog = new HistoricCatalog(engine, slot.restart(), catalogGuard);
    this.relations = new RelationCache(slot.plugin(), start.publications());
    this.reorderBuffer = new ReorderBuffer(engine, slot, catalog);
    this.output = new TransactionOutput(engine, catalog, relations, slot.plugin(), out);
  }

  /** Returns the LSN before which every transaction end has been sent. */
  public long getSentLsn() {
    return Math.max(startLsn, recordReader.position());
  }

  public boolean isBehind(long endLsn) {
    return recordReader.position() < endLsn;
  }

  /**
   * Decodes about {@link #BATCH_BYTES} bytes of WAL, but no record that starts at or after {@code
   * endLsn}, and none once the consumer {@code isComplete}.
   */
  public void decodeBatch(long endLsn, BooleanSupplier isComplete) {
    for (long limit = Math.min(endLsn, recordReader.position() + BATCH_BYTES);
        recordReader.position() < limit && !isComplete.getAsBoolean(); ) {
      decodeRecord(recordReader.next());
    }
  }

  private void decodeRecord(WalRecord record) {
    switch (record.type()) {
      case HEAP_INSERT, HEAP_MULTI_INSERT, HEAP_UPDATE, HEAP_HOT_UPDATE, HEAP_DELETE ->
          HeapChangeDecoder.queueRowChanges(record, reorderBuffer);
      case HEAP_TRUNCATE -> {
        for (int relation : HeapRecords.Truncate.of(record).relations()) {
          reorderBuffer.addChange(record, ChangeQueue.Kind.TRUNCATE, relation, record.lsn());
        }
      }
      case INVALIDATIONS ->
          Invalidation.readAll(record)
              .forEach(message -> reorderBuffer.addInvalidation(record, message));
      case PREPARE -> decodePrepare(record);
      case COMMIT, COMMIT_PREPARED, ABORT, ABORT_PREPARED -> decodeTransactionEnd(record);
      case RUNNING_XACTS -> decodeRunningXacts(record);
      case CHECKPOINT_SHUTDOWN, END_OF_RECOVERY -> reorderBuffer.markRestartPoint(record.lsn());
      default -> {}
    }
  }

  /**
   * On a slot without two-phase decoding, a prepared transaction stays in the reorder buffer until
   * it is finished.
   */
  private void decodePrepare(WalRecord record) {
    ReorderBufferTransaction transaction = reorderBuffer.findTransaction(record.xid());
    if (transaction == null || !slot.isTwoPhase()) {
      return;
    }
    var prepareInfo =
        new ReorderBufferTransaction.PrepareInfo(
            PrepareRecord.of(record), record.lsn(), record.endLsn());
    transaction.prepareInfo = prepareInfo;
    if (record.lsn() >= startLsn) {
      output.sendPrepared(transaction, prepareInfo);
      reorderBuffer.markSent(transaction);
    } else {
      engine.runtime().reachInjectionPoint(InjectionPoint.DECODER_SKIPS_PREPARE);
    }
  }

  private void decodeTransactionEnd(WalRecord record) {
    TransactionEndRecord end = TransactionEndRecord.of(record);
    ReorderBufferTransaction transaction = reorderBuffer.findTransaction(end.xid());
    if (transaction != null) {
      if (record.lsn() >= startLsn) {
        sendTransactionEnd(transaction, end, record);
      }
      if (transaction.prepareInfo != null) {
        relations.invalidateAll(transaction.invalidations.getDistinctMessages());
      }
      reorderBuffer.remove(transaction);
    }
    if (end.commit()) {
      applyCatalogChanges(transaction, end, record.lsn());
    }
  }

  /**
   * Distributes the invalidations of a commit, including those of subtransactions that were rolled
   * back.
   */
  private void applyCatalogChanges(
      @Nullable ReorderBufferTransaction transaction, TransactionEndRecord commit, long lsn) {
    // Only the commit record shows the catalog changes that precede the restart point.
    if ((commit.invalidations().isEmpty()
            || engine.settings().has(Variant.NEW_SLOT_MISSES_CATALOG_CHANGE))
        && (transaction == null || !transaction.hasCatalogChanges)) {
      return;
    }
    InvalidationArray messages =
        transaction == null ? new InvalidationArray() : transaction.invalidations;
    messages.addMissing(commit.invalidations());
    relations.invalidateAll(messages.getDistinctMessages());
    catalog.addCommit(commit, lsn);
    reorderBuffer.distributeInvalidations(messages);
  }

  private void sendTransactionEnd(
      ReorderBufferTransaction transaction, TransactionEndRecord end, WalRecord record) {
    ReorderBufferTransaction.PrepareInfo prepareInfo = transaction.prepareInfo;
    if (prepareInfo == null) {
      if (end.commit()) {
        output.sendCommitted(transaction, end, record.lsn(), record.endLsn());
      }
      return;
    }
    PrepareRecord prepare = prepareInfo.prepare();
    if (!end.commit()) {
      out.accept(
          new LogicalMessage.RollbackPrepared(
              prepareInfo.endLsn(),
              record.endLsn(),
              prepare.time(),
              end.time(),
              end.xid(),
              prepare.gid()),
          record.endLsn(),
          end.xid());
      return;
    }
    // An earlier stream sent each skipped prepare, unless two-phase was not yet enabled at its LSN.
    if (prepareInfo.lsn() < slot.twoPhaseAt()
        && !engine.settings().has(Variant.TWO_PHASE_WITHOUT_START_LSN)) {
      engine.runtime().reachInjectionPoint(InjectionPoint.DECODER_SENDS_PREPARE_WITH_COMMIT);
      output.sendPrepared(transaction, prepareInfo);
    }
    out.accept(
        new LogicalMessage.Prepared(
            LogicalMessage.TwoPhaseStep.COMMIT_PREPARED,
            record.lsn(),
            record.endLsn(),
            end.time(),
            end.xid(),
            prepare.gid()),
        record.endLsn(),
        end.xid());
  }

  /**
   * Adds a restart candidate. Only two are kept: the oldest, which is confirmed first, and the
   * newest.
   */
  private void decodeRunningXacts(WalRecord record) {
    int oldest = StandbyRecords.RunningXacts.of(record).oldestRunningXid();
    if (candidates.size() == 2) {
      candidates.removeLast();
    }
    LogicalSlot.RestartPoint restart = reorderBuffer.processRunningXacts(record.lsn(), oldest);
    candidates.add(new RestartCandidate(record.lsn(), restart));
    // The restart point advances immediately if this record's LSN is already confirmed, so the
    // saved slot does not include the current read (LogicalIncreaseRestartDecodingForSlot).
    if (record.lsn() <= slot.confirmedLsn() && restart.lsn() > slot.restart().lsn()) {
      confirm(slot.confirmedLsn());
    }
  }

  /**
   * Records that the consumer has every transaction that ends before {@code lsn}, and advances the
   * restart point if possible.
   */
  public void confirm(long lsn) {
    long confirmed = Math.max(lsn, slot.confirmedLsn());
    LogicalSlot.RestartPoint old = slot.restart();
    LogicalSlot.RestartPoint restart = old;
    while (!candidates.isEmpty() && candidates.getFirst().validFromLsn <= confirmed) {
      restart = candidates.removeFirst().restart;
    }
    assert restart.lsn() >= old.lsn()
        : "restart LSN moves back from "
            + Lsn.format(old.lsn())
            + " to "
            + Lsn.format(restart.lsn());
    slot = slot.withProgress(restart, confirmed);
    if (restart.lsn() > old.lsn()) {
      acquiredSlot.save(slot);
    } else {
      acquiredSlot.updateInMemory(slot);
    }
  }

  @Override
  public void close() {
    reorderBuffer.clear();
    recordReader.close();
  }
}
