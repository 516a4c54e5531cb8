package walsim.standby;

import java.util.concurrent.TimeUnit;
import walsim.engine.Engine;
import walsim.engine.runtime.OneShotEvent;
import walsim.engine.settings.Setting;
import walsim.wal.ReadableWal;
import walsim.wal.RecordType;
import walsim.wal.WalBatch;
import walsim.wal.WalRecord;
import walsim.wal.range.TransactionEndSearch;
import walsim.wal.record.TransactionEndRecord;
import walsim.wal.record.XlogRecords;

/**
 * Withholds each commit until recovery_min_apply_delay after its timestamp (recoveryApplyDelay).
 * There is no delay before the consistent point, or once promotion has been requested. Startup
 * thread only.
 */
final class ApplyDelay {
  private static final long NONE = Long.MIN_VALUE;

  private final Engine engine;
  private final ReadableWal wal;
  private final long consistentLsn;
  private final OneShotEvent promotionRequested;

  /** The timestamp of the commit at which {@link #limit} last ended a batch, or {@link #NONE}. */
  private long withheldTimestamp = NONE;

  ApplyDelay(Engine engine, ReadableWal wal, long consistentLsn, OneShotEvent promotionRequested) {
    this.engine = engine;
    this.wal = wal;
    this.consistentLsn = consistentLsn;
    this.promotionRequested = promotionRequested;
  }

  /** Returns the part of {@code batch} before its first commit that is not yet due. */
  WalBatch limit(WalBatch batch) {
    withheldTimestamp = NONE;
    return engine.settings().isOn(Setting.RECOVERY_MIN_APPLY_DELAY)
        ? batch.sliceUntil(TransactionEndSearch.findFirst(wal, batch, this::withhold), wal.layout())
        : batch;
  }

  private boolean withhold(WalRecord record) {
    boolean isCommit =
        record.type() == RecordType.COMMIT || record.type() == RecordType.COMMIT_PREPARED;
    long timestamp = TransactionEndRecord.readTimestamp(record);
    if (isCommit && record.lsn() >= consistentLsn && getRemainingNanos(timestamp) > 0) {
      withheldTimestamp = timestamp;
    }
    return withheldTimestamp != NONE;
  }

  /** Returns how long the next record must still wait, in nanoseconds; 0 if it is due. */
  long getRemainingNanos() {
    return withheldTimestamp == NONE ? 0 : getRemainingNanos(withheldTimestamp);
  }

  private long getRemainingNanos(long timestamp) {
    long delayNanos = engine.settings().get(Setting.RECOVERY_MIN_APPLY_DELAY);
    long ageMicros = XlogRecords.toTimestamp(engine.runtime().now()) - timestamp;
    return delayNanos == 0 || promotionRequested.isSet()
        ? 0
        : Math.max(0, delayNanos - TimeUnit.MICROSECONDS.toNanos(ageMicros));
  }
}
