package walsim.wal.range;

import org.jspecify.annotations.Nullable;
import walsim.wal.ForwardingWal;
import walsim.wal.ReadableWal;
import walsim.wal.WalBatch;
import walsim.wal.WalEnd;
import walsim.wal.WalLayout;
import walsim.wal.WalSource;

/** A view of WAL whose reads end at a {@link RecoveryTarget}. */
final class TargetLimitedWal extends ForwardingWal {
  private final RecoveryTarget target;

  TargetLimitedWal(ReadableWal wal, RecoveryTarget target) {
    super(wal);
    this.target = target;
  }

  @Override
  protected WalSource decorate(WalSource source) {
    WalLayout layout = wal.layout();
    return new WalSource() {
      private boolean reached;

      @Override
      public @Nullable WalBatch poll() {
        WalBatch batch = reached ? null : source.poll();
        if (batch == null) {
          return null;
        }
        long stopLsn = target.findStopLsn(wal, batch);
        WalBatch prefix = batch.sliceUntil(stopLsn, layout);
        reached = layout.getRecordStartLsn(prefix.endLsn()) >= stopLsn;
        return reached && prefix.length() == 0 ? null : prefix;
      }

      @Override
      public WalEnd describeEnd(long endLsn) {
        return reached ? WalEnd.atTarget(endLsn) : source.describeEnd(endLsn);
      }

      @Override
      public void close() {
        source.close();
      }
    };
  }
}
