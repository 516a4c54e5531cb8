package walsim.engine.replication;

import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.WalBatch;
import walsim.wal.WalSource;

/** Reads an upstream's WAL for a {@link WalStream}, and rejects a gap between two batches. */
public final class UpstreamWalReader implements AutoCloseable {
  private final ReadableWal wal;
  private final WalSource source;
  private long nextLsn;

  public UpstreamWalReader(ReadableWal wal, long startLsn) {
    this.wal = wal;
    this.source = wal.read(startLsn);
    this.nextLsn = startLsn;
  }

  /** Reads the next batch, which must exist because the upstream has sent {@code sentLsn}. */
  public WalBatch readBatch(long sentLsn) {
    WalBatch batch = source.poll();
    if (batch == null) {
      throw new InputException(
          wal.name()
              + " ends at "
              + Lsn.format(nextLsn)
              + ", but has sent up to "
              + Lsn.format(sentLsn));
    }
    if (batch.startLsn() != nextLsn) {
      throw new InputException(
          wal.name()
              + " has no record at "
              + Lsn.format(nextLsn)
              + ", so its WAL and this node's have diverged");
    }
    nextLsn = batch.endLsn();
    return batch;
  }

  /** The LSN at which the next batch begins. */
  public long nextLsn() {
    return nextLsn;
  }

  @Override
  public void close() {
    source.close();
  }
}
