package walsim.analysis.dump;

import java.util.List;
import walsim.server.output.TerminalEscaper;
import walsim.wal.ByteReader;
import walsim.wal.ByteTextBuilder;
import walsim.wal.ForkNumber;
import walsim.wal.PostgresVersion;
import walsim.wal.RelFileLocator;
import walsim.wal.Rmgr;
import walsim.wal.WalRecord;
import walsim.wal.record.Invalidation;
import walsim.wal.record.PrepareRecord;
import walsim.wal.record.ReplicationOrigin;
import walsim.wal.record.StandbyRecords;
import walsim.wal.record.TransactionEndDetails;
import walsim.wal.record.TransactionEndRecord;

/** Describes Transaction and Standby records. */
final class TransactionDescriptions {
  private final PostgresVersion version;
  private final ValueFormatter values;
  private final ByteTextBuilder out;

  private TransactionDescriptions(
      PostgresVersion version, ValueFormatter values, ByteTextBuilder out) {
    this.version = version;
    this.values = values;
    this.out = out;
  }

  static void describeRecord(WalRecord record, ValueFormatter values, ByteTextBuilder out) {
    new TransactionDescriptions(record.version(), values, out).appendDescription(record);
  }

  private void appendDescription(WalRecord record) {
    switch (record.type()) {
      case COMMIT, ABORT, COMMIT_PREPARED, ABORT_PREPARED ->
          describeTransactionEnd(TransactionEndRecord.of(record));
      case PREPARE -> describePrepare(PrepareRecord.of(record));
      case ASSIGNMENT -> {
        StandbyRecords.Assignment assignment = StandbyRecords.Assignment.of(record);
        out.appendField("xtop ", assignment.topXid())
            .appendList(": subxacts:", assignment.subxids());
      }
      case STANDBY_LOCK -> {
        for (StandbyRecords.LoggedLock lock : StandbyRecords.LoggedLock.readAll(record)) {
          values.appendDatabase(out.appendField("xid ", lock.xid()), " db ", lock.database());
          values.appendRelation(out, " rel ", lock.database(), lock.relation()).append(" ");
        }
      }
      case RUNNING_XACTS -> describeRunningXacts(StandbyRecords.RunningXacts.of(record));
      default -> describeInvalidationRecord(record);
    }
  }

  private void describeTransactionEnd(TransactionEndRecord transactionEnd) {
    TransactionEndDetails details = transactionEnd.details();
    if (transactionEnd.prepared()) {
      out.appendField("", transactionEnd.xid()).append(": ");
    }
    values.appendTime(out, transactionEnd.time());
    appendFiles("; rels:", transactionEnd.droppedFiles());
    out.appendList("; subxacts:", transactionEnd.subxids());
    appendDroppedStatistics("; dropped stats:", details.statistics());
    appendInvalidations(transactionEnd.invalidations(), details);
    out.appendIf(details.requestsApplyFeedback(), "; apply_feedback")
        .appendIf(details.forcesSync(), "; sync");
    appendOrigin(transactionEnd.origin());
  }

  private void describePrepare(PrepareRecord prepare) {
    out.append("gid ").appendUtf8(TerminalEscaper.escapeText(prepare.gid())).append(": ");
    values.appendTime(out, prepare.time());
    appendFiles("; rels(commit):", prepare.dropOnCommit());
    appendFiles("; rels(abort):", prepare.dropOnAbort());
    appendDroppedStatistics("; commit dropped stats:", prepare.details().statistics());
    appendDroppedStatistics("; abort dropped stats:", prepare.details().abortStatistics());
    out.appendList("; subxacts:", prepare.subxids());
    appendInvalidations(prepare.invalidations(), prepare.details());
    appendOrigin(prepare.origin());
  }

  private void appendOrigin(ReplicationOrigin origin) {
    if (origin.id() != ReplicationOrigin.NONE.id()) {
      out.appendField("; origin: node ", origin.id()).appendLsn(", lsn ", origin.lsn(), 1);
      values.appendTime(out.append(", at "), origin.time());
    }
  }

  private void describeRunningXacts(StandbyRecords.RunningXacts running) {
    out.appendField("nextXid ", running.nextXid());
    out.appendField(" latestCompletedXid ", running.latestCompletedXid());
    out.appendField(" oldestRunningXid ", running.oldestRunningXid());
    out.appendList("; " + running.xids().length + " xacts:", running.xids());
    out.appendIf(running.overflowed(), "; subxid ovf");
  }

  /**
   * Describes invalidation messages outside a commit record. A Standby record may also invalidate
   * the relcache init file.
   */
  private void describeInvalidationRecord(WalRecord record) {
    ByteReader in = record.main();
    if (record.kind().rmgr() == Rmgr.STANDBY) {
      int database = in.readInt32();
      int tablespace = in.readInt32();
      if (in.readBoolean()) {
        appendInitFileInvalidation(database, tablespace);
      }
    }
    appendInvalidationMessages(in.readList(in.align(4).readInt32(), Invalidation::read));
  }

  private void appendFiles(String label, List<RelFileLocator> files) {
    out.appendIf(!files.isEmpty(), label);
    for (RelFileLocator file : files) {
      values.appendPath(out.append(" "), file, ForkNumber.MAIN, version);
    }
  }

  private void appendDroppedStatistics(String label, int[] fields) {
    out.appendIf(fields.length > 0, label);
    for (int i = 0; i < fields.length; i++) {
      out.appendField(i % TransactionEndDetails.STATISTICS_FIELDS == 0 ? " " : "/", fields[i]);
    }
  }

  private void appendInvalidations(List<Invalidation> messages, TransactionEndDetails details) {
    if (!messages.isEmpty() && details.invalidatesInitFile()) {
      appendInitFileInvalidation(details.database(), details.tablespace());
    }
    appendInvalidationMessages(messages);
  }

  private void appendInitFileInvalidation(int database, int tablespace) {
    values
        .appendDatabase(out, "; relcache init file inval dbid ", database)
        .appendField(" tsid ", tablespace);
  }

  private void appendRelation(String label, Invalidation message) {
    values.appendRelation(out, label, message.database(), message.relation());
  }

  private void appendInvalidationMessages(List<Invalidation> messages) {
    out.appendIf(!messages.isEmpty(), "; inval msgs:");
    for (Invalidation message : messages) {
      switch (message.kind()) {
        case Invalidation.CATALOG -> appendRelation(" catalog ", message);
        case Invalidation.RELATION_CACHE -> appendRelation(" relcache ", message);
        case Invalidation.STORAGE -> out.append(" smgr");
        case Invalidation.RELATION_MAP ->
            values.appendDatabase(out, " relmap db ", message.database());
        case Invalidation.SNAPSHOT -> appendRelation(" snapshot ", message);
        case Invalidation.RELATION_SYNC -> appendRelation(" relsync ", message);
        default ->
            out.append((message.kind() < 0 ? " unrecognized id " : " catcache ") + message.kind());
      }
    }
  }
}
