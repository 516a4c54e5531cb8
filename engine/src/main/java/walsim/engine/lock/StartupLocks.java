package walsim.engine.lock;

import walsim.wal.record.PrepareRecord;

/**
 * The locks that the startup process holds for the primary's transactions at the end of recovery.
 */
public interface StartupLocks {
  LockOwner getLockOwner();

  /**
   * Whether recovery has replayed a running-xacts record, and so the lock record that precedes it.
   */
  boolean hasReplayedRunningXacts();

  /** Releases the locks that the startup process holds for a prepared transaction. */
  void releasePreparedLocks(PrepareRecord prepare);
}
