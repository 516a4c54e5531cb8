package walsim.analysis.verify;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import walsim.wal.ForwardingWal;
import walsim.wal.InputException;
import walsim.wal.ReadableWal;
import walsim.wal.WalBatch;
import walsim.wal.WalEnd;
import walsim.wal.WalSource;

/**
 * The WAL that a restore can read: it ends at corrupted WAL instead of failing there, so that the
 * cluster can still be checked as of that point.
 */
final class RestorableWal extends ForwardingWal {
  private @Nullable InputException damage;

  RestorableWal(ReadableWal wal) {
    super(wal);
  }

  /** The error that ended a read; null if none did. */
  @Nullable InputException getDamage() {
    return damage;
  }

  /**
   * Returns where a real restore stops if reading stopped at {@code endLsn}. A restore_command
   * fails for the whole of a file that is truncated or cannot be decompressed.
   */
  long findRestorableEndLsn(long endLsn) {
    try {
      wal.requireIntactFileAt(endLsn - 1);
      return endLsn;
    } catch (InputException e) {
      damage = Objects.requireNonNullElse(damage, e);
      return layout().getSegmentStartLsn(layout().getSegmentNumber(endLsn - 1));
    }
  }

  @Override
  protected WalSource decorate(WalSource source) {
    return new WalSource() {
      private boolean failed;

      @Override
      public @Nullable WalBatch poll() {
        try {
          return failed ? null : source.poll();
        } catch (InputException e) {
          damage = e;
          failed = true;
          return null;
        }
      }

      @Override
      public WalEnd describeEnd(long endLsn) {
        return failed
            ? new WalEnd(endLsn, WalEnd.Reason.INVALID_RECORD, formatSegmentName(endLsn))
            : source.describeEnd(endLsn);
      }

      @Override
      public void close() {
        source.close();
      }
    };
  }

  String formatSegmentName(long lsn) {
    long segment = layout().getSegmentNumber(lsn);
    return layout()
        .formatSegmentName(
            history().getTimelineAt(layout().getSegmentStartLsn(segment + 1) - 1), segment);
  }
}
