package walsim.standby;

import walsim.engine.settings.RequiredParameters;
import walsim.wal.BlockRef;
import walsim.wal.WalBatch;
import walsim.wal.WalRecord;
import walsim.wal.record.Checkpoint;

/** Callbacks for recovery events. They run on the startup thread. */
public interface RecoveryListener {
  /** A replayed page differs from the image that wal_consistency_checking logged. */
  void onInconsistentPage(String message);

  /** A checkpoint record was replayed, and every page that WAL has referenced so far exists. */
  default void onCheckpointReplayed(long lsn, long endLsn, Checkpoint checkpoint) {}

  /** A parameter change record was replayed. {@code limits} are the primary's new settings. */
  default void onLimitsChanged(RequiredParameters limits) {}

  /** A running-xacts record was replayed. All xids before its oldest running xid have ended. */
  default void onRunningXactsReplayed() {}

  /** Recovery reached consistency at {@code lsn}. */
  default void onConsistencyReached(long lsn) {}

  /** A page that had {@code previousLsn} before the current record was restored from its image. */
  default void onImageRestored(BlockRef block, long previousLsn) {}

  /** A batch is about to be replayed. */
  default void onBatchStart(WalBatch batch) {}

  /** A batch was replayed, and its end is the replayed LSN. */
  default void onBatchEnd() {}

  /** A record is about to be replayed. */
  default void onRecordStart(WalRecord record) {}

  /** A record was replayed. */
  default void onRecordEnd(WalRecord record) {}

  /** Replay is about to wait for more WAL. */
  default void onIdle() {}

  /** A Btree record, or one that removes pages, is about to be replayed. */
  default void onPageChange(WalRecord record) {}
}
