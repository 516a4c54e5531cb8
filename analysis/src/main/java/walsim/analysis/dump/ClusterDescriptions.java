package walsim.analysis.dump;

import java.util.List;
import walsim.wal.ByteTextBuilder;
import walsim.wal.ForkNumber;
import walsim.wal.RecordType;
import walsim.wal.RelFileLocator;
import walsim.wal.WalRecord;
import walsim.wal.record.Checkpoint;
import walsim.wal.record.CheckpointDetails;
import walsim.wal.record.ReplicationOrigin;
import walsim.wal.record.XlogRecords;

/** Describes the checkpoint, parameter and storage records that have a redo routine. */
final class ClusterDescriptions {
  private static final List<String> WAL_LEVELS = List.of("minimal", "replica", "logical");

  private ClusterDescriptions() {}

  static void describeRecord(WalRecord record, ValueFormatter values, ByteTextBuilder out) {
    switch (record.type()) {
      case CHECKPOINT_SHUTDOWN, CHECKPOINT_ONLINE -> {
        describeCheckpoint(Checkpoint.of(record), CheckpointDetails.of(record), out);
        out.append(record.type() == RecordType.CHECKPOINT_ONLINE ? "; online" : "; shutdown");
      }
      case END_OF_RECOVERY -> {
        XlogRecords.EndOfRecovery end = XlogRecords.EndOfRecovery.of(record);
        out.appendField("tli ", end.timeline()).appendField("; prev tli ", end.previousTimeline());
        values.appendTime(out.append("; time "), end.time());
      }
      case NEXT_OID -> out.appendField("", XlogRecords.NextOid.of(record).limit());
      case BACKUP_END -> out.appendLsn("", XlogRecords.BackupEnd.of(record).startLsn(), 1);
      case PARAMETER_CHANGE -> describeParameterChange(XlogRecords.ParameterChange.of(record), out);
      case CLOG_ZERO_PAGE -> out.appendField("page ", XlogRecords.ClogZeroPage.of(record).page());
      case STORAGE_CREATE -> {
        XlogRecords.StorageCreate create = XlogRecords.StorageCreate.of(record);
        values.appendPath(out, create.locator(), create.fork(), record.version());
      }
      case STORAGE_TRUNCATE -> {
        XlogRecords.StorageTruncate truncate = XlogRecords.StorageTruncate.of(record);
        values
            .appendPath(out, truncate.locator(), ForkNumber.MAIN, record.version())
            .appendField(" to ", truncate.blocks());
        out.appendField(" blocks flags ", truncate.flags());
      }
      case DATABASE_COPY -> {
        XlogRecords.DatabaseCopy copy = XlogRecords.DatabaseCopy.of(record);
        values.appendDatabase(
            out.appendField("copy dir ", copy.sourceTablespace()), "/", copy.sourceDatabase());
        values.appendDatabase(out.appendField(" to ", copy.tablespace()), "/", copy.database());
      }
      case DATABASE_DROP -> {
        XlogRecords.DatabaseDrop drop = XlogRecords.DatabaseDrop.of(record);
        out.append("dir");
        for (int tablespace : drop.tablespaces()) {
          values.appendDatabase(out.appendField(" ", tablespace), "/", drop.database());
        }
      }
      case SEQUENCE_LOG -> values.appendFile(out, "rel ", RelFileLocator.read(record.main()));
      case ORIGIN_SET -> {
        ReplicationOrigin.SetRecord setting = ReplicationOrigin.SetRecord.of(record);
        out.appendField("set ", setting.id()).appendLsn("; lsn ", setting.lsn(), 1);
        out.appendField("; force: ", setting.force() ? 1 : 0);
      }
      default -> NonRedoDescriptions.describeRecord(record, values, out);
    }
  }

  private static void describeCheckpoint(
      Checkpoint checkpoint, CheckpointDetails details, ByteTextBuilder out) {
    out.appendLsn("redo ", checkpoint.redoLsn(), 1).appendField("; tli ", checkpoint.timeline());
    out.appendField("; prev tli ", checkpoint.previousTimeline())
        .append("; fpw " + details.fullPageWrites());
    if (details.walLevel() != null) {
      out.append("; wal_level " + getWalLevelName(details.walLevel()));
    }
    if (details.logicalDecoding() != null) {
      out.append("; logical decoding " + details.logicalDecoding());
    }
    out.appendFullXid("; xid ", checkpoint.nextXid()).appendField("; oid ", checkpoint.nextOid());
    out.appendField("; multi ", details.nextMultiXact());
    out.append("; offset " + Long.toUnsignedString(details.nextMultiXactOffset()));
    out.appendField("; oldest xid ", checkpoint.oldestXid())
        .appendField(" in DB ", details.oldestXidDatabase());
    out.appendField("; oldest multi ", details.oldestMultiXact());
    out.appendField(" in DB ", details.oldestMultiXactDatabase());
    out.appendField("; oldest/newest commit timestamp xid: ", details.oldestCommitTimeXid());
    out.appendField("/", details.newestCommitTimeXid());
    out.appendField("; oldest running xid ", checkpoint.oldestActiveXid());
  }

  private static void describeParameterChange(
      XlogRecords.ParameterChange change, ByteTextBuilder out) {
    out.appendField("max_connections=", change.maxConnections());
    out.appendField(" max_worker_processes=", change.maxWorkers());
    out.appendField(" max_wal_senders=", change.maxWalSenders());
    out.appendField(" max_prepared_xacts=", change.maxPrepared());
    out.appendField(" max_locks_per_xact=", change.maxLocks());
    out.append(" wal_level=").append(getWalLevelName(change.walLevel()));
    out.append(" wal_log_hints=").append(change.logsHints() ? "on" : "off");
    out.append(" track_commit_timestamp=").append(change.tracksCommitTime() ? "on" : "off");
  }

  static String getWalLevelName(int number) {
    return lookUpName(WAL_LEVELS, number, "?");
  }

  static String lookUpName(List<String> names, int number, String unknown) {
    return number >= 0 && number < names.size() ? names.get(number) : unknown;
  }
}
