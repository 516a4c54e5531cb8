package walsim.standby;

import java.time.ZoneOffset;
import walsim.engine.settings.RecoverySettings;
import walsim.engine.settings.Setting;
import walsim.engine.settings.Settings;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.RecordCursor;
import walsim.wal.WalBatch;
import walsim.wal.WalRecord;
import walsim.wal.Xids;
import walsim.wal.range.RecoveryTarget;
import walsim.wal.record.TransactionEndRecord;
import walsim.wal.record.XlogRecords;
import walsim.wal.time.TimeValue;

/**
 * Finds a standby's recovery target in the batches that it replays. {@link RecoveryTarget} finds
 * the record, and this class decides whether replay includes it. Startup thread only.
 */
final class TargetLocator {
  private final ReadableWal wal;
  private final boolean isSet;
  private final boolean isInclusive;

  /** The end of WAL if there is no target, or if the target is the consistent point. */
  private final RecoveryTarget target;

  /** The end of the last record to replay; {@link Lsn#MAX} until the target has been found. */
  private long stopLsn = Lsn.MAX;

  private String stopMessage = "recovery stopping after reaching consistency";

  TargetLocator(Settings settings, ReadableWal wal, long consistentLsn) {
    this.wal = wal;
    this.isSet = RecoverySettings.hasTarget(settings);
    this.isInclusive = settings.isOn(Setting.RECOVERY_TARGET_INCLUSIVE);
    this.target = readTarget(settings, isInclusive);
    if (settings.isOn(Setting.RECOVERY_TARGET)) {
      stopLsn = consistentLsn;
    }
  }

  private static RecoveryTarget readTarget(Settings settings, boolean isInclusive) {
    if (settings.isOn(Setting.RECOVERY_TARGET_LSN)) {
      return new RecoveryTarget.AtLsn(Lsn.parse(settings.getText(Setting.RECOVERY_TARGET_LSN)));
    }
    if (settings.isOn(Setting.RECOVERY_TARGET_NAME)) {
      return new RecoveryTarget.AtRestorePoint(settings.getText(Setting.RECOVERY_TARGET_NAME));
    }
    if (settings.isOn(Setting.RECOVERY_TARGET_XID)) {
      return new RecoveryTarget.BeforeXid(RecoverySettings.getTargetXid(settings));
    }
    if (settings.isOn(Setting.RECOVERY_TARGET_TIME)) {
      TimeValue time = RecoverySettings.getTargetTime(settings);
      return new RecoveryTarget.AtTime(
          isInclusive ? time : new TimeValue(time.timestamp() - 1, time.zone()));
    }
    return RecoveryTarget.END_OF_WAL;
  }

  boolean isSet() {
    return isSet;
  }

  /** The log message with which a recovery begins that is not in standby mode. */
  String describeStart() {
    return !isSet
        ? "starting archive recovery"
        : "starting point-in-time recovery to "
            + switch (target) {
              case RecoveryTarget.EndOfWal _ -> "earliest consistent point";
              case RecoveryTarget.AtLsn _ -> "WAL location (LSN) \"" + target.describe() + "\"";
              case RecoveryTarget.BeforeXid(int xid) -> "XID " + Xids.format(xid);
              case RecoveryTarget.AtTime _, RecoveryTarget.AtRestorePoint _ -> target.describe();
            };
  }

  /** Returns the part of {@code batch} to replay, which may be empty. */
  WalBatch limit(WalBatch batch) {
    if (isSet && stopLsn == Lsn.MAX) {
      WalBatch rest = batch.sliceFrom(target.findStopLsn(wal, batch), wal.layout());
      var cursor = new RecordCursor(wal);
      cursor.open(rest);
      WalRecord record = cursor.next();
      if (record != null) {
        boolean includesRecord =
            target instanceof RecoveryTarget.AtRestorePoint
                || (isInclusive && !(target instanceof RecoveryTarget.AtTime));
        stopLsn = includesRecord ? record.endLsn() : rest.startLsn();
        stopMessage = describeStop(record, includesRecord ? "after" : "before");
      }
    }
    return batch.sliceUntil(stopLsn, wal.layout());
  }

  private String describeStop(WalRecord record, String side) {
    if (target instanceof RecoveryTarget.AtLsn) {
      return "recovery stopping %s WAL location (LSN) \"%s\""
          .formatted(side, Lsn.format(record.lsn()));
    }
    if (target instanceof RecoveryTarget.AtRestorePoint) {
      return "recovery stopping at restore point %s, time %s"
          .formatted(target.describe(), toUtcTime(XlogRecords.RestorePoint.of(record).time()));
    }
    TransactionEndRecord end = TransactionEndRecord.of(record);
    return "recovery stopping %s %s of transaction %s, time %s"
        .formatted(
            side, end.commit() ? "commit" : "abort", Xids.format(end.xid()), toUtcTime(end.time()));
  }

  private static TimeValue toUtcTime(long timestamp) {
    return new TimeValue(timestamp, ZoneOffset.UTC);
  }

  long stopLsn() {
    return stopLsn;
  }

  /** The log message that says where recovery stopped. */
  String stopMessage() {
    return stopMessage;
  }
}
