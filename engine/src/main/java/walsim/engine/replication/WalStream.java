package walsim.engine.replication;

import org.jspecify.annotations.Nullable;
import walsim.wal.TimelineHistory;
import walsim.wal.WalBatch;

/**
 * A standby's connection to its upstream (libpqwalreceiver). The upstream need not be running. Only
 * the WAL receiver thread calls the methods, unless a comment says otherwise.
 *
 * <p>When a method reports that the connection is lost, streaming has ended. The receiver calls
 * {@link #start} again once {@link #getSentLsn} exceeds its flushed LSN.
 */
public interface WalStream extends AutoCloseable {
  /** The upstream's name in error messages. Any thread may call it. */
  String getUpstreamName();

  /** Whether the upstream is running and can be reached. Any thread may call it. */
  boolean isUpstreamAvailable();

  /** Whether the upstream has removed the WAL at {@code lsn}; false if the connection is lost. */
  boolean isRemoved(long lsn);

  /** Starts streaming at {@code startLsn}. Returns false if the connection is lost. */
  boolean start(long startLsn);

  /** The LSN up to which WAL is available. It does not advance while the connection is lost. */
  long getSentLsn();

  /**
   * Returns the next batch, or null if the connection is lost or the batch has been removed.
   *
   * @param sentLsn a result of {@link #getSentLsn} that is beyond the end of the previous batch
   */
  @Nullable WalBatch poll(long sentLsn);

  /** Returns the upstream's history, or null if the connection is lost. */
  @Nullable TimelineHistory getTimelineHistory();

  /**
   * Whether a connection attempt has found that the upstream's history lacks replayed WAL. If a
   * stream does not detect that, the receiver does at the first batch of the upstream's timeline.
   */
  default boolean hasIncompatibleHistory() {
    return false;
  }

  /**
   * Sends a reply. The upstream lists the standby from its first reply until {@link
   * #withdrawStatus}.
   *
   * @param slotName the slot to stream through, or empty; a new value begins a new connection
   */
  void sendStatus(String slotName, StandbyReply reply);

  /** Whether a reply between the write and the flush of WAL could release a commit. */
  default boolean needsWriteReplies() {
    return true;
  }

  /** The upstream's response to the slot name of the latest status. */
  SlotAdmission getAdmission();

  /** Ends the connection, as the upstream sees it. A later status begins a new one. */
  void withdrawStatus();

  @Override
  void close();
}
