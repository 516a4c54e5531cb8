package walsim.cluster.backup;

import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import walsim.wal.FileIo;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.RecordType;
import walsim.wal.WalRecord;
import walsim.wal.Xids;
import walsim.wal.range.RecoveryTarget;
import walsim.wal.range.WalStart;
import walsim.wal.record.Checkpoint;
import walsim.wal.record.TransactionEndRecord;
import walsim.wal.record.XlogRecords;
import walsim.wal.time.TimeValue;

/** Selects the backup of a repository from which recovery reaches a target. */
public final class BackupSelector {
  /**
   * The selected base.
   *
   * @param location the path that names it alone
   * @param explanation which backup was selected and why; null if the user named one backup
   */
  public record Selection(Path location, @Nullable String explanation) {}

  private record Candidate(StoredBackup backup, BackupBounds bounds) {}

  private final ReadableWal wal;
  private final int backupCount;

  /** The backups of the WAL's cluster on the followed history, newest first. */
  private final List<Candidate> candidates = new ArrayList<>();

  private final List<InputException> metadataErrors = new ArrayList<>();

  private BackupSelector(List<StoredBackup> backups, ReadableWal wal) {
    this.wal = wal;
    this.backupCount = backups.size();
    for (StoredBackup backup : backups) {
      try {
        BackupBounds bounds = backup.readBounds(wal);
        if (bounds.matchesSystem(wal) && bounds.isOnHistory(wal.history())) {
          candidates.add(new Candidate(backup, bounds));
        }
      } catch (InputException e) {
        metadataErrors.add(e);
      }
    }
    candidates.sort(
        Comparator.comparingLong((Candidate candidate) -> candidate.bounds.endLsn()).reversed());
  }

  /**
   * Selects the newest backup that is consistent before {@code target}.
   *
   * @param base a repository; any other path is returned as it is
   */
  public static Selection selectNewest(Path base, ReadableWal wal, RecoveryTarget target) {
    List<StoredBackup> backups = listRepository(base);
    if (backups.isEmpty()) {
      return new Selection(base, null);
    }
    var selector = new BackupSelector(backups, wal);
    return selector.explain(
        selector.requireNewestBefore(target), "the newest before " + target.describe());
  }

  /**
   * Selects the backup for a command that reports the WAL from {@code start} to {@code target}: the
   * newest that is consistent before {@code start}, or else the oldest without a gap after it.
   */
  public static Selection selectForRange(
      Path base, ReadableWal wal, WalStart start, RecoveryTarget target) {
    List<StoredBackup> backups = listRepository(base);
    if (backups.isEmpty()) {
      return new Selection(base, null);
    }
    var selector = new BackupSelector(backups, wal);
    RecoveryTarget beforeStart =
        switch (start) {
          case WalStart.AtLsn(long lsn) -> new RecoveryTarget.AtLsn(lsn);
          case WalStart.AtTime(TimeValue time) ->
              new RecoveryTarget.AtTime(new TimeValue(time.timestamp() - 1, time.zone()));
        };
    Optional<Candidate> newest = selector.findNewestBefore(beforeStart);
    return newest.isPresent()
        ? selector.explain(newest.get(), "the newest before the start of the range")
        : selector.explain(
            selector.findOldestWithoutGap(selector.requireNewestBefore(target)),
            "the oldest with unbroken WAL up to " + target.describe());
  }

  /** Returns the consistent point of the newest of {@code backups} that precedes {@code target}. */
  public static long findNewestEndLsn(
      List<StoredBackup> backups, ReadableWal wal, RecoveryTarget target) {
    return new BackupSelector(backups, wal).requireNewestBefore(target).bounds.endLsn();
  }

  private static List<StoredBackup> listRepository(Path base) {
    FileIo.requireAccessible(base);
    return BackupFinder.findBackup(base).isPresent() ? List.of() : BackupFinder.listBackups(base);
  }

  private Selection explain(Candidate selected, String reason) {
    return new Selection(
        selected.backup.location(),
        "using backup "
            + selected.backup.getName()
            + " ("
            + selected.backup.describeFormat()
            + ", consistent at "
            + Lsn.format(selected.bounds.endLsn())
            + "), "
            + reason
            + (metadataErrors.isEmpty()
                ? ""
                : "; skipped a backup because " + metadataErrors.getFirst().getMessage()));
  }

  private Candidate findOldestWithoutGap(Candidate newest) {
    Candidate oldest = newest;
    for (Candidate older : candidates.subList(candidates.indexOf(newest), candidates.size())) {
      if (wal.findGapLsn(older.bounds.startLsn()) > newest.bounds.startLsn()) {
        oldest = older;
      }
    }
    return oldest;
  }

  private Candidate requireNewestBefore(RecoveryTarget target) {
    if (candidates.isEmpty() && !metadataErrors.isEmpty()) {
      throw metadataErrors.getFirst();
    }
    if (candidates.isEmpty()) {
      throw new InputException(
          "none of the "
              + backupCount
              + " backups in the repository is of the cluster of "
              + wal.name()
              + " and on the history of its timeline "
              + wal.history().timeline()
              + ": give another --timeline or --base");
    }
    Candidate oldest = candidates.getLast();
    return findNewestBefore(target)
        .orElseThrow(() ->
            new InputException(
                "no backup in the repository is consistent before "
                    + target.describe()
                    + ": the oldest, "
                    + oldest.backup.getName()
                    + ", is consistent at "
                    + Lsn.format(oldest.bounds.endLsn())
                    + ", so give a target after that"));
  }

  private Optional<Candidate> findNewestBefore(RecoveryTarget target) {
    long searchedFromLsn = Lsn.MAX;
    for (Candidate candidate : candidates) {
      BackupBounds bounds = candidate.bounds;
      boolean precedesTarget =
          switch (target) {
            case RecoveryTarget.EndOfWal _ -> true;
            // Only WAL shows where a restore point is, and the oldest backup precedes the most.
            case RecoveryTarget.AtRestorePoint _ -> candidate.equals(candidates.getLast());
            case RecoveryTarget.AtLsn(long lsn) -> bounds.endLsn() <= lsn;
            case RecoveryTarget.AtTime(TimeValue time) -> isBeforeTime(candidate, time.timestamp());
            case RecoveryTarget.BeforeXid(int xid) -> isBeforeXid(bounds, xid, searchedFromLsn);
          };
      if (precedesTarget) {
        return Optional.of(candidate);
      }
      searchedFromLsn = bounds.endLsn();
    }
    return Optional.empty();
  }

  /**
   * Judges by the WAL and not by the tool's stop time, which has whole seconds and may be from
   * another host's clock. A checkpoint's time has whole seconds too, so within its second, only an
   * earlier commit after the backup's start proves that no later one precedes the backup.
   */
  private boolean isBeforeTime(Candidate candidate, long timestamp) {
    BackupBounds bounds = candidate.bounds;
    if (!hasWal(bounds)) {
      return false;
    }
    var search =
        new Predicate<WalRecord>() {
          boolean startsBefore;
          boolean endsAfter;

          @Override
          public boolean test(WalRecord record) {
            boolean duringBackup = record.lsn() < bounds.endLsn();
            if (TransactionEndRecord.isCommitOrAbort(record)) {
              boolean later = TransactionEndRecord.readTimestamp(record) > timestamp;
              endsAfter |= later && duringBackup;
              startsBefore |= !later;
              return !later && duringBackup;
            }
            if (duringBackup
                && (record.type() == RecordType.CHECKPOINT_ONLINE
                    || record.type() == RecordType.CHECKPOINT_SHUTDOWN)) {
              // For the oldest backup, there is no other that would avoid the doubt.
              long second =
                  Checkpoint.of(record).epochSecond()
                      + (candidate.equals(candidates.getLast()) ? 0 : 1);
              startsBefore |= XlogRecords.toTimestamp(Instant.ofEpochSecond(second)) <= timestamp;
            }
            return duringBackup || !startsBefore;
          }
        };
    scanUpToGap(bounds.startLsn(), search);
    return search.startsBefore && !search.endsAfter;
  }

  /** Searches the WAL between the backup's end and {@code limitLsn} for the end of {@code xid}. */
  private boolean isBeforeXid(BackupBounds bounds, int xid, long limitLsn) {
    if (!hasWal(bounds)) {
      return false;
    }
    boolean[] precedes = {false};
    scanUpToGap(
        bounds.startLsn(),
        record -> {
          if (TransactionEndRecord.isCommitOrAbort(record)
              && TransactionEndRecord.of(record).xid() == xid) {
            precedes[0] = record.lsn() >= bounds.endLsn();
            return false;
          }
          if (record.lsn() >= bounds.endLsn()) {
            return record.lsn() < limitLsn && !precedes[0];
          }
          // A transaction that began after the backup's checkpoint cannot have ended before it.
          precedes[0] |=
              record.type() == RecordType.CHECKPOINT_ONLINE
                  && !Xids.precedes(xid, (int) Checkpoint.of(record).nextXid());
          return true;
        });
    return precedes[0];
  }

  private boolean hasWal(BackupBounds bounds) {
    return wal.findGapLsn(bounds.startLsn()) >= bounds.endLsn();
  }

  /** Stops without an error at a gap, which retention leaves after an older backup. */
  private void scanUpToGap(long lsn, Predicate<WalRecord> visitor) {
    try {
      wal.scan(lsn, visitor);
    } catch (InputException e) {
      if (wal.findGapLsn(lsn) == Lsn.MAX) {
        throw e;
      }
    }
  }
}
