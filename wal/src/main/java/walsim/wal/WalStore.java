package walsim.wal;

/**
 * A node's local WAL. One thread at a time may append and force; any thread may read and publish.
 */
public interface WalStore extends ReadableWal {
  void append(WalBatch batch);

  /** Makes everything appended so far durable. */
  void force();

  /** The end LSN of the durable WAL. */
  long flushedLsn();

  /** Allows standbys to read up to {@code lsn}, which must be the end of a durable batch. */
  void publishSent(long lsn);

  /** Durably switches to a higher timeline. Readers then skip the records past the fork. */
  void switchTimeline(TimelineHistory history);
}
