package walsim.analysis.divergence;

import org.jspecify.annotations.Nullable;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.PostgresVersion;
import walsim.wal.ReadableWal;
import walsim.wal.TimelineHistory;
import walsim.wal.WalBatch;
import walsim.wal.WalEnd;
import walsim.wal.WalLayout;
import walsim.wal.WalSource;
import walsim.wal.range.RecoveryTarget;

/**
 * The new primary's history, read from the old primary's WAL up to the fork, since the new one may
 * have recycled those segments. It closes neither.
 */
record SplicedWal(ReadableWal oldWal, ReadableWal newWal, long forkLsn) implements ReadableWal {
  @Override
  public WalSource read(long lsn) {
    if (lsn >= forkLsn) {
      return newWal.read(lsn);
    }
    return new WalSource() {
      private WalSource source = new RecoveryTarget.AtLsn(forkLsn).limit(oldWal).read(lsn);
      private boolean isBeforeFork = true;
      private long readLsn = lsn;

      @Override
      public @Nullable WalBatch poll() {
        WalBatch batch = source.poll();
        if (batch == null && isBeforeFork) {
          requireEndAtFork(readLsn);
          source.close();
          source = newWal.read(forkLsn);
          isBeforeFork = false;
          batch = source.poll();
        }
        readLsn = batch == null ? readLsn : batch.endLsn();
        return batch;
      }

      @Override
      public WalEnd describeEnd(long endLsn) {
        return source.describeEnd(endLsn);
      }

      @Override
      public void close() {
        source.close();
      }
    };
  }

  private void requireEndAtFork(long endLsn) {
    if (layout().getRecordStartLsn(endLsn) != layout().getRecordStartLsn(forkLsn)) {
      throw new InputException(
          oldWal.name() + " has no record that ends at the fork, " + Lsn.format(forkLsn));
    }
  }

  @Override
  public String name() {
    return newWal.name();
  }

  @Override
  public PostgresVersion version() {
    return newWal.version();
  }

  @Override
  public long estimateEndLsn() {
    return newWal.estimateEndLsn();
  }

  @Override
  public long systemId() {
    return newWal.systemId();
  }

  @Override
  public WalLayout layout() {
    return newWal.layout();
  }

  @Override
  public TimelineHistory history() {
    return newWal.history();
  }

  @Override
  public void close() {}
}
