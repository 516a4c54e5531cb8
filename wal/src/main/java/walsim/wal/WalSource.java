package walsim.wal;

import org.jspecify.annotations.Nullable;

/** Returns validated WAL in LSN order and without gaps. Confined to one thread. */
public interface WalSource extends AutoCloseable {
  /**
   * Returns the next batch, or null if none is available yet. Its bytes are valid until the next
   * call.
   *
   * @throws InputException if the WAL is corrupted or has a gap
   */
  @Nullable WalBatch poll();

  /** Returns why {@link #poll} returned null. {@code endLsn} is the end of the last batch. */
  default WalEnd describeEnd(long endLsn) {
    return new WalEnd(endLsn, WalEnd.Reason.END_OF_QUEUE, null);
  }

  @Override
  void close();
}
