package walsim.primary.xact;

import walsim.engine.Backend;
import walsim.engine.Durability;
import walsim.engine.Engine;
import walsim.engine.WriteAccess;
import walsim.engine.buffer.Buffer;
import walsim.engine.runtime.InjectionPoint;
import walsim.engine.settings.SynchronousCommitLevel;
import walsim.engine.xact.Proc;
import walsim.primary.heap.Pruner;
import walsim.primary.log.CheckpointDelay;
import walsim.primary.log.WalSender;
import walsim.primary.log.WalWriter;
import walsim.wal.Lsn;
import walsim.wal.RecordBuilder;
import walsim.wal.RelFileLocator;
import walsim.wal.record.PrepareRecord;
import walsim.wal.record.ReplicationOrigin;
import walsim.wal.record.TransactionEndRecord;

/** Assigns xids and logs transaction outcomes for the sessions of a primary. */
public final class CommitManager implements WriteAccess {
  private final Engine engine;
  private final WalWriter wal;
  private final WalSender sender;
  private final XidOidAllocator idAllocator;
  private final CheckpointDelay checkpointDelay;
  private final Pruner pruner;

  public CommitManager(
      Engine engine,
      WalWriter wal,
      WalSender sender,
      XidOidAllocator idAllocator,
      CheckpointDelay checkpointDelay,
      Pruner pruner) {
    this.engine = engine;
    this.wal = wal;
    this.sender = sender;
    this.idAllocator = idAllocator;
    this.checkpointDelay = checkpointDelay;
    this.pruner = pruner;
  }

  @Override
  public int assignXid(Proc proc) {
    return idAllocator.assignXid(proc);
  }

  @Override
  public void insertRecord(RecordBuilder record) {
    wal.insert(record);
  }

  /**
   * An ordinary abort needs no flush, since a crash has the same result. A commit that drops files
   * is flushed even if it is asynchronous, because the deletion cannot be undone. A transaction
   * that wrote no other WAL does not wait for a standby.
   */
  @Override
  public Durability recordOutcome(
      TransactionEndRecord endRecord, Backend backend, boolean mayAwaitStandbys) {
    boolean asynchronous = backend.commitLevel() == SynchronousCommitLevel.OFF;
    boolean flush =
        endRecord.prepared()
            || (endRecord.commit() && (!asynchronous || !endRecord.droppedFiles().isEmpty()));
    long endLsn;
    try (var _ = checkpointDelay.beginDelay()) {
      endLsn = wal.insert(endRecord.toRecord()).endLsn();
      if (flush) {
        wal.flush(endLsn);
      }
      if (endRecord.commit() && !endRecord.prepared()) {
        engine.runtime().reachInjectionPoint(InjectionPoint.COMMIT_BEFORE_CLOG_UPDATE);
      }
      engine.commitLog().recordOutcome(endRecord);
      engine.origins().advanceProgress(endRecord.origin());
    }
    return flush && mayAwaitStandbys
        ? sender.awaitConfirmation(endLsn, endRecord.commit(), backend)
        : Durability.NONE;
  }

  /** Logs a PREPARE durably, and runs {@code register} before any checkpoint can pass it. */
  Durability recordPrepare(PrepareRecord prepare, Runnable register, Backend backend) {
    long endLsn;
    try (var _ = checkpointDelay.beginDelay()) {
      endLsn = wal.insert(prepare.toRecord()).endLsn();
      wal.flush(endLsn);
      engine.preparedTransactions().add(prepare, endLsn);
      engine.origins().advanceProgress(prepare.origin());
      register.run();
    }
    return sender.awaitConfirmation(endLsn, false, backend);
  }

  /** Resets the progress of origin {@code id} to {@link Lsn#NONE}, for a new subscription. */
  public void resetOrigin(int id) {
    var setRecord = new ReplicationOrigin.SetRecord(Lsn.NONE, id, true);
    try (var _ = checkpointDelay.beginDelay()) {
      wal.insert(setRecord.toRecord());
      engine.origins().setProgress(setRecord);
    }
  }

  @Override
  public void pruneIfUseful(RelFileLocator locator, int fillFactor, Buffer buffer) {
    pruner.prunePageIfLowOnSpace(locator, fillFactor, buffer);
  }
}
