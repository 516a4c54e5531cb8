package walsim.analysis.changes;

import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import walsim.analysis.WalExtent;
import walsim.analysis.replay.RecordedCluster;
import walsim.analysis.replay.ReplayObserver;
import walsim.engine.error.SqlException;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.RecordProcessingException;
import walsim.wal.RecordType;
import walsim.wal.WalEnd;
import walsim.wal.Xids;
import walsim.wal.range.RecoveryTarget;

/** Reads the committed transactions of a range of WAL, and redoes only what their tables need. */
public final class ChangeReader {
  private final ReadableWal wal;
  private final Request request;
  private final Listener listener;
  private long lastCommitLsn = Lsn.NONE;

  /**
   * What to read. {@link ChangeSelection} describes the names and the zone.
   *
   * @param fromLsn the first commit LSN; {@link Lsn#NONE} for where the base becomes consistent
   * @param xid the only top-level transaction to read, or {@link Xids#NONE} for all
   */
  public record Request(
      Path base,
      long fromLsn,
      RecoveryTarget target,
      @Nullable String database,
      List<String> tables,
      int xid,
      ZoneId zone) {}

  /** Receives the transactions in commit order, each once. */
  public interface Listener {
    void onTransaction(DecodedTransaction transaction);

    /** A followed WAL has no more records for now. */
    default void onIdle() {}
  }

  /**
   * What was read.
   *
   * @param skippedCommitCount the number of commits before {@code consistentLsn}, which the base
   *     has
   */
  public record Result(WalExtent wal, long consistentLsn, long skippedCommitCount) {}

  private ChangeReader(ReadableWal wal, Request request, Listener listener) {
    this.wal = wal;
    this.request = request;
    this.listener = listener;
  }

  public static Result read(ReadableWal wal, Request request, Listener listener) {
    var reader = new ChangeReader(wal, request, listener);
    // The second replay skips no table, and resumes after the last transaction of the first.
    Result result = reader.replay(true);
    return result != null ? result : Objects.requireNonNull(reader.replay(false));
  }

  /** Returns null if it has skipped pages that it needs. */
  private @Nullable Result replay(boolean skipsUnselectedTables) {
    var selection =
        new ChangeSelection(request.database(), request.tables(), this::isSelected, request.zone());
    try (RecordedCluster cluster = RecordedCluster.open(wal, request.base());
        var collector = new ChangeCollector(cluster, selection, this::passTransaction)) {
      requireStartInBase(cluster.start().lsn());
      TableMatcher matcher = collector.tables().matcher();
      cluster.restrictRedo(
          table -> !skipsUnselectedTables || matcher.matchesRelation(table), false);
      collector.enableEarlyChangeSearch();
      cluster.addObserver(collector);
      cluster.addObserver(
          new ReplayObserver() {
            @Override
            public void onConsistencyReached(long lsn) {
              requireNoSkippedCommits(collector.skippedCommitCount(), lsn);
            }

            @Override
            public void onIdle() {
              listener.onIdle();
            }
          });
      WalEnd end = replayUntilInterruption(cluster);
      if (end == null) {
        return null;
      }
      matcher.requireMatches(cluster.catalog());
      requireStartReached(end);
      requireXid(end);
      return new Result(
          WalExtent.of(wal, end), cluster.consistentLsn(), collector.skippedCommitCount());
    }
  }

  private @Nullable WalEnd replayUntilInterruption(RecordedCluster cluster) {
    try {
      return cluster.replay(request.target());
    } catch (RecordProcessingException e) {
      if (e.getCause() instanceof SqlException error) {
        throw new InputException(
            "a table of " + request.base() + " cannot be read: " + error.getMessage(), error);
      }
      if (!(e.getCause() instanceof ReplayInterruption interruption)) {
        throw e;
      }
      return switch (interruption.reason()) {
        case FINISHED -> WalEnd.atTarget(lastCommitLsn);
        case STALE_PAGES -> null;
      };
    }
  }

  private boolean isSelected(TransactionOutcome outcome) {
    return outcome.lsn() >= request.fromLsn()
        && outcome.lsn() > lastCommitLsn
        && (request.xid() == Xids.NONE || outcome.xid() == request.xid());
  }

  private void passTransaction(DecodedTransaction transaction) {
    listener.onTransaction(transaction);
    lastCommitLsn = transaction.outcome().lsn();
    if (request.xid() != Xids.NONE) {
      throw new ReplayInterruption(ReplayInterruption.Reason.FINISHED);
    }
  }

  /** Refuses a range that has, or may have, a commit before the base's start. */
  private void requireStartInBase(long baseLsn) {
    long fromLsn = request.fromLsn();
    if (fromLsn == Lsn.NONE || fromLsn >= baseLsn) {
      return;
    }
    long[] stopLsn = {Lsn.NONE};
    if (fromLsn >= wal.readStartLsn()) {
      wal.scan(
          fromLsn,
          record -> {
            stopLsn[0] = record.lsn();
            return record.lsn() < baseLsn
                && record.type() != RecordType.COMMIT
                && record.type() != RecordType.COMMIT_PREPARED;
          });
    }
    if (stopLsn[0] < baseLsn) {
      throw new InputException(
          "--from is at "
              + Lsn.format(fromLsn)
              + ", before "
              + request.base()
              + " starts at "
              + Lsn.format(baseLsn)
              + "; use an older base, or omit --from to start at this one");
    }
  }

  private void requireNoSkippedCommits(long skippedCommitCount, long consistentLsn) {
    if (skippedCommitCount > 0 && (request.fromLsn() != Lsn.NONE || request.xid() != Xids.NONE)) {
      throw new InputException(
          (request.xid() == Xids.NONE
                  ? "transactions from " + Lsn.format(request.fromLsn()) + " on commit"
                  : "transaction " + Xids.format(request.xid()) + " commits")
              + " before "
              + request.base()
              + " is consistent at "
              + Lsn.format(consistentLsn)
              + "; use an older base");
    }
  }

  private void requireStartReached(WalEnd end) {
    if (wal.layout().getRecordStartLsn(end.lsn()) < request.fromLsn()
        && end.reason() != WalEnd.Reason.INTERRUPTED) {
      throw new InputException(
          "replay of "
              + wal.name()
              + " ends at "
              + Lsn.format(end.lsn())
              + ", before --from at "
              + Lsn.format(request.fromLsn())
              + "; add the missing WAL, or give an earlier --from or a later target");
    }
  }

  private void requireXid(WalEnd end) {
    if (request.xid() != Xids.NONE && lastCommitLsn == Lsn.NONE) {
      throw new InputException(
          "transaction "
              + Xids.format(request.xid())
              + " does not commit between "
              + (request.fromLsn() == Lsn.NONE ? "the base" : Lsn.format(request.fromLsn()))
              + " and "
              + Lsn.format(end.lsn())
              + "; give a top-level xid that --summary lists");
    }
  }
}
