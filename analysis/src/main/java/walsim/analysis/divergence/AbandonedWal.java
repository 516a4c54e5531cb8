package walsim.analysis.divergence;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import walsim.analysis.WalTimeTracker;
import walsim.analysis.changes.TransactionOutcome;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.RecordType;
import walsim.wal.WalEnd;
import walsim.wal.WalRecord;
import walsim.wal.record.PrepareRecord;
import walsim.wal.record.TransactionEndRecord;
import walsim.wal.time.TimeValue;

/** The transactions that the old primary finished or prepared after the fork. */
final class AbandonedWal {
  /** The end of a transaction that was prepared before the fork. */
  record PreparedEnd(int xid, boolean isCommitted, long timestamp) {}

  private final long forkLsn;
  private final WalTimeTracker times;
  private final Map<Integer, TransactionOutcome> outcomesByXid = new LinkedHashMap<>();
  private final List<PreparedEnd> preparedEnds = new ArrayList<>();
  private long endLsn;
  private boolean endsWithShutdown;

  private AbandonedWal(long forkLsn, ZoneId zone) {
    this.forkLsn = forkLsn;
    this.times = new WalTimeTracker(zone);
  }

  /**
   * Reads {@code wal} to its end.
   *
   * @param checkpointLsn a record that {@code wal} is known to have, or {@link Lsn#MAX}
   */
  static AbandonedWal read(ReadableWal wal, long forkLsn, long checkpointLsn, ZoneId zone) {
    // A standby may be behind the fork, and a shutdown checkpoint may end at it.
    long knownLsn = Math.min(forkLsn, checkpointLsn);
    long lastSegment = wal.layout().getSegmentNumber(Math.min(knownLsn, wal.estimateEndLsn()) - 1);
    long startLsn = wal.layout().getSegmentStartLsn(lastSegment);
    if (!SharedWalSearch.hasSegments(wal, startLsn, knownLsn)) {
      startLsn = knownLsn;
    }
    if (!SharedWalSearch.hasSegments(wal, startLsn, startLsn)) {
      throw new InputException(
          wal.name()
              + " no longer has the WAL at the fork, "
              + Lsn.format(forkLsn)
              + ": give a directory with the old primary's archived segments and those of its pg_wal");
    }
    var abandoned = new AbandonedWal(forkLsn, zone);
    WalEnd end = wal.scan(startLsn, abandoned::observeRecord);
    abandoned.endLsn = end.lsn();
    return abandoned;
  }

  private boolean observeRecord(WalRecord record) {
    times.observeRecord(record);
    endsWithShutdown = record.type() == RecordType.CHECKPOINT_SHUTDOWN;
    if (record.lsn() >= forkLsn && record.type() == RecordType.PREPARE) {
      PrepareRecord prepare = PrepareRecord.of(record);
      outcomesByXid.put(prepare.xid(), TransactionOutcome.ofPrepare(prepare, record.lsn()));
    } else if (record.lsn() >= forkLsn && TransactionEndRecord.isCommitOrAbort(record)) {
      observeEnd(TransactionEndRecord.of(record), record.lsn());
    }
    return true;
  }

  private void observeEnd(TransactionEndRecord end, long lsn) {
    TransactionOutcome prepare = outcomesByXid.remove(end.xid());
    if (end.prepared() && prepare == null) {
      preparedEnds.add(new PreparedEnd(end.xid(), end.commit(), end.time()));
    }
    if (end.commit()) {
      String gid = prepare == null ? null : prepare.gid();
      outcomesByXid.put(end.xid(), new TransactionOutcome(end.xid(), true, gid, lsn, end.time()));
    }
  }

  /** The commits, and the prepares that nothing finished, in LSN order. */
  Collection<TransactionOutcome> outcomes() {
    return outcomesByXid.values();
  }

  List<PreparedEnd> preparedEnds() {
    return preparedEnds;
  }

  long endLsn() {
    return endLsn;
  }

  @Nullable TimeValue getEndTime() {
    return times.getLastTime();
  }

  boolean endsWithShutdown() {
    return endsWithShutdown;
  }
}
