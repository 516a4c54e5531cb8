package walsim.analysis.dump;

import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import walsim.analysis.names.NameHistory;
import walsim.analysis.names.TableVolumes;
import walsim.server.output.LsnValue;
import walsim.wal.RecordType;
import walsim.wal.Rmgr;
import walsim.wal.WalRecord;
import walsim.wal.Xids;
import walsim.wal.record.PrepareRecord;
import walsim.wal.record.StandbyRecords;
import walsim.wal.record.TransactionEndRecord;
import walsim.wal.time.TimeValue;

/**
 * Groups records by top-level transaction. It holds only the running transactions and the largest
 * finished ones. A subtransaction is merged into its parent when a record links the two.
 */
final class TransactionGrouper implements RecordGrouper {
  /** A running transaction, or a subtransaction that has not been linked to its parent. */
  private static final class Transaction {
    final WalVolume volume = new WalVolume();
    final TableVolumes tables = new TableVolumes();
    String outcome = "unfinished";
    @Nullable LsnValue endLsn;
    @Nullable TimeValue time;
  }

  private final NameHistory names;
  private final ZoneId zone;
  private final Map<Integer, Transaction> running = new LinkedHashMap<>();

  /** The parents that assignment records and, at wal_level = logical, record headers name. */
  private final Map<Integer, Integer> topXidsBySubxid = new LinkedHashMap<>();

  private final LargestGroups<RecordGroup.TransactionDetails> largest;
  private final WalVolume remainder = new WalVolume();

  TransactionGrouper(NameHistory names, ZoneId zone, int limit) {
    this.names = names;
    this.zone = zone;
    this.largest = new LargestGroups<>(Grouping.TRANSACTION, limit);
  }

  @Override
  public void observeRecord(WalRecord record, boolean isSelected) {
    if (record.topXid() != Xids.NONE) {
      linkSubtransaction(record.topXid(), record.xid());
    }
    if (TransactionEndRecord.isCommitOrAbort(record)) {
      observeTransactionEnd(record, isSelected);
      return;
    }
    if (isSelected) {
      addRecord(record.xid(), record);
    }
    if (record.kind().rmgr() == Rmgr.TRANSACTION) {
      observeLinkingRecord(record);
    }
  }

  private void observeLinkingRecord(WalRecord record) {
    if (record.type() == RecordType.ASSIGNMENT) {
      StandbyRecords.Assignment assignment = StandbyRecords.Assignment.of(record);
      for (int subxid : assignment.subxids()) {
        linkSubtransaction(assignment.topXid(), subxid);
      }
    } else if (record.type() == RecordType.PREPARE) {
      PrepareRecord prepare = PrepareRecord.of(record);
      setOutcome(prepare.xid(), prepare.subxids(), "prepared", record.lsn(), prepare.time());
    }
  }

  private void observeTransactionEnd(WalRecord record, boolean isSelected) {
    TransactionEndRecord end = TransactionEndRecord.of(record);
    if (isSelected) {
      addRecord(end.xid(), record);
    }
    // The rollback of a subtransaction with a known parent does not end a group.
    Integer topXid = topXidsBySubxid.remove(end.xid());
    if (topXid != null) {
      mergeSubtransactions(topXid, end.subxids());
      return;
    }
    String outcome = end.commit() ? "committed" : "aborted";
    setOutcome(end.xid(), end.subxids(), outcome, record.lsn(), end.time());
    finishTransaction(end.xid(), getTransaction(end.xid()));
    running.remove(end.xid());
  }

  private void addRecord(int xid, WalRecord record) {
    if (xid == Xids.NONE) {
      remainder.addRecord(record);
      return;
    }
    Transaction transaction =
        getTransaction(topXidsBySubxid.isEmpty() ? xid : topXidsBySubxid.getOrDefault(xid, xid));
    transaction.volume.addRecord(record);
    transaction.tables.addRecord(record);
  }

  private Transaction getTransaction(int xid) {
    return running.computeIfAbsent(xid, _ -> new Transaction());
  }

  private void linkSubtransaction(int topXid, int subxid) {
    mergeSubtransactions(topXid, new int[] {subxid});
    topXidsBySubxid.put(subxid, topXid);
  }

  private void mergeSubtransactions(int topXid, int[] subxids) {
    for (int subxid : subxids) {
      topXidsBySubxid.remove(subxid);
      Transaction child = running.remove(subxid);
      if (child != null) {
        Transaction parent = getTransaction(topXid);
        parent.volume.add(child.volume);
        parent.tables.addAll(child.tables);
      }
    }
  }

  private void setOutcome(int xid, int[] subxids, String outcome, long lsn, long timestamp) {
    mergeSubtransactions(xid, subxids);
    Transaction transaction = getTransaction(xid);
    transaction.outcome = outcome;
    transaction.endLsn = new LsnValue(lsn);
    transaction.time = new TimeValue(timestamp, zone);
  }

  private void finishTransaction(int xid, Transaction transaction) {
    largest.addGroup(
        transaction.volume,
        () ->
            new RecordGroup.TransactionDetails(
                Integer.toUnsignedLong(xid),
                transaction.outcome,
                transaction.endLsn,
                transaction.time,
                transaction.tables.findLargestTable(names)));
  }

  @Override
  public DumpStatistics.Groups finishGroups() {
    running.forEach(this::finishTransaction);
    return largest.createResult(
        details -> Long.toString(details.xid()),
        details -> details,
        remainder.toGroup("(no transaction)", null));
  }
}
