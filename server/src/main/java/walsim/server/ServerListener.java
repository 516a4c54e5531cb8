package walsim.server;

import walsim.engine.EndOfRecoveryInfo;
import walsim.engine.error.SqlException;
import walsim.engine.runtime.Disk;
import walsim.primary.Primary;
import walsim.standby.RecoveryListener;
import walsim.wal.record.Checkpoint;

/**
 * Attaches optional components to a {@link Server}, such as a workload and its checks. Every method
 * has a default, and runs on the startup thread unless its comment names another thread.
 */
public interface ServerListener extends RecoveryListener {
  /** The listener of a server that has no attached component. */
  ServerListener NONE = new ServerListener() {};

  /** Keeps files of the listener up to date with the upstream's copies, ahead of the WAL. */
  interface FileReplicator {
    /**
     * Copies what the upstream has written so far, on the WAL receiver thread. Returns false if the
     * copy may be incomplete; the standby then receives no newer WAL until a call returns true.
     */
    boolean replicateFiles();
  }

  /**
   * Called before a live standby runs, on the thread that opens its data directory.
   *
   * @param upstreamDisk the upstream's files; closing it only releases the open file descriptors
   * @param resumeLsn the LSN at which streaming resumes; local WAL after it has been discarded
   */
  default FileReplicator openFileReplicator(Disk upstreamDisk, long resumeLsn) {
    return () -> true;
  }

  /** Called once, before the first record is replayed. */
  default void recoveryStarting() {}

  /**
   * Whether a client can resume paused replay. If so, an open standby pauses before it exits
   * because of insufficient parameter settings. Otherwise it exits at once.
   */
  default boolean canResumeReplay() {
    return false;
  }

  /** Without a listener that records the mismatch it is fatal, as in PostgreSQL. */
  @Override
  default void onInconsistentPage(String message) {
    throw new IllegalStateException(message);
  }

  /** No more WAL will be replayed, so each transaction that is still in progress has aborted. */
  default void replayEnded() {}

  /** Called before the first write, so no xid that occurs in lost WAL has been reused yet. */
  default void recoveryEnded(EndOfRecoveryInfo endOfRecovery, int timeline) {}

  /** Sessions can write, and the background workers of {@code primary} are running. */
  default void primaryStarted(Primary primary) {}

  /** Called on the thread of a logical replication worker, which retries after {@code error}. */
  default void workerFailed(String workerName, String subscription, SqlException error) {}

  /** Called on the thread that has completed a checkpoint or a restartpoint at {@code redoLsn}. */
  default void checkpointCompleted(long redoLsn) {}

  /**
   * Called on the supervisor thread of a live node after WAL retention has run.
   *
   * @param retainedLsn the start of the retained WAL
   * @param checkpoint the latest checkpoint in the control file
   */
  default void walRemoved(long retainedLsn, Checkpoint checkpoint) {}

  /** The server is about to request its own shutdown, because it has reached its target. */
  default void shutdownInitiated() {}

  /** The server is shutting down. The listener's sessions must have ended on return. */
  default void stopSessions() {}
}
