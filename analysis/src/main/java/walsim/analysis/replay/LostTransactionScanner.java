package walsim.analysis.replay;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import walsim.engine.xact.XidList;
import walsim.server.output.LsnValue;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.WalRecord;
import walsim.wal.Xids;
import walsim.wal.record.PrepareRecord;
import walsim.wal.record.TransactionEndRecord;

/**
 * Counts the commits and prepares that a failover loses: those that the old primary wrote on its
 * own timeline after the failover LSN. Records of later timelines are not counted.
 */
final class LostTransactionScanner {
  private static final int MAX_LISTED = 1000;

  private final ReadableWal wal;
  private final int timeline;

  /** The LSN at which the followed history forks from {@code timeline}, or {@link Lsn#MAX}. */
  private final long forkLsn;

  private final XidList commitXids = new XidList();
  private final CurrentNames names;
  private final List<FailoverResult.LostPrepare> prepares = new ArrayList<>();
  private long commitCount;
  private long prepareCount;
  private long countedToLsn;

  /** The end of the latest shutdown checkpoint, or {@link Lsn#NONE}. */
  private long shutdownEndLsn;

  /**
   * @param shutdownEndLsn the end of the latest shutdown checkpoint before the failover, or none
   */
  LostTransactionScanner(
      ReadableWal wal, long failoverLsn, long shutdownEndLsn, CurrentNames names) {
    this.names = names;
    this.wal = wal;
    this.timeline = wal.history().getTimelineAt(failoverLsn - 1);
    this.forkLsn = wal.history().getEndLsn(timeline);
    this.countedToLsn = failoverLsn;
    this.shutdownEndLsn = shutdownEndLsn;
  }

  /** Reads the old primary's WAL from the failover LSN to its end. */
  FailoverResult.LossSummary scanWal() {
    boolean tailMissing = false;
    @Nullable String damage = null;
    try {
      if (countedToLsn < forkLsn) {
        wal.scan(countedToLsn, record -> record.lsn() < forkLsn && countRecord(record) < forkLsn);
      }
      tailMissing = forkLsn != Lsn.MAX && !scanAfterFork();
    } catch (InputException e) {
      damage = e.getMessage();
    }
    boolean isCountUnknown = commitCount == 0 && (tailMissing || damage != null);
    return new FailoverResult.LossSummary(
        timeline,
        isCountUnknown ? null : commitCount,
        Xids.toUnsignedList(commitXids.toArray()),
        prepareCount,
        prepares,
        new LsnValue(countedToLsn),
        tailMissing,
        damage);
  }

  /**
   * Returns whether the WAL contains the old primary's records after the fork. A segment that ends
   * at the fork may be the promoted standby's copy, unless the old primary shut down there.
   */
  private boolean scanAfterFork() {
    Optional<ReadableWal> ancestor = wal.openAncestor(timeline);
    if (ancestor.isEmpty()) {
      return false;
    }
    try (ReadableWal oldTimelineWal = ancestor.get()) {
      oldTimelineWal.scan(forkLsn, record -> countRecord(record) > Lsn.NONE);
    }
    return countedToLsn > forkLsn || shutdownEndLsn == forkLsn;
  }

  /** Returns the end LSN of {@code record}. */
  private long countRecord(WalRecord record) {
    countedToLsn = record.endLsn();
    switch (record.type()) {
      case COMMIT, COMMIT_PREPARED -> {
        if (commitCount++ < MAX_LISTED) {
          commitXids.add(TransactionEndRecord.of(record).xid());
        }
      }
      case PREPARE -> {
        if (prepareCount++ < MAX_LISTED) {
          PrepareRecord prepare = PrepareRecord.of(record);
          prepares.add(
              new FailoverResult.LostPrepare(
                  Integer.toUnsignedLong(prepare.xid()),
                  prepare.gid(),
                  Integer.toUnsignedLong(prepare.database()),
                  names.findDatabaseName(prepare.database())));
        }
      }
      case CHECKPOINT_SHUTDOWN -> shutdownEndLsn = record.endLsn();
      default -> {}
    }
    return countedToLsn;
  }
}
