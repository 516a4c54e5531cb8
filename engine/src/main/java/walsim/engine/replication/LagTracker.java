package walsim.engine.replication;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import walsim.wal.Lsn;

/**
 * Measures the time from the sending of WAL until a standby reports one of its positions past that
 * WAL. It has one measurement in progress at a time.
 */
final class LagTracker {
  /** As in PostgreSQL, the lag of an idle standby becomes unknown after its status interval. */
  private static final long EXPIRY_NANOS = TimeUnit.SECONDS.toNanos(10);

  private long sampleLsn = Lsn.NONE;
  private long sampleNanos;
  private long lagNanos = -1;

  void update(long sentLsn, long reportedLsn, long nowNanos) {
    if (sampleLsn != Lsn.NONE && reportedLsn >= sampleLsn) {
      lagNanos = nowNanos - sampleNanos;
      sampleLsn = Lsn.NONE;
    }
    if (sampleLsn == Lsn.NONE && reportedLsn < sentLsn) {
      sampleLsn = sentLsn;
      sampleNanos = nowNanos;
    }
  }

  /** Returns null if unknown. The lag grows while a standby does not reach the sampled LSN. */
  @Nullable Duration getLag(long nowNanos) {
    if (sampleLsn != Lsn.NONE) {
      return Duration.ofNanos(Math.max(lagNanos, nowNanos - sampleNanos));
    }
    boolean isKnown = lagNanos >= 0 && nowNanos - sampleNanos - lagNanos < EXPIRY_NANOS;
    return isKnown ? Duration.ofNanos(lagNanos) : null;
  }
}
