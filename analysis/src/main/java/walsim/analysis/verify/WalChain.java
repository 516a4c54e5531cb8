package walsim.analysis.verify;

import org.jspecify.annotations.Nullable;
import walsim.analysis.verify.BackupResult.Limit;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.WalEnd;
import walsim.wal.range.RecoveryTarget;
import walsim.wal.segment.SegmentFiles;

/** The unbroken WAL after the start of one backup, and the reason for its end. */
final class WalChain {
  private final long startLsn;
  private final RecoveryTarget target;
  private final RetentionRule retention;
  private final SegmentFiles.@Nullable ContiguousRange segments;
  private final RestorableWal wal;
  private final ReadableWal limitedWal;
  private final boolean isArchive;

  WalChain(ReadableWal wholeWal, long startLsn, RecoveryTarget target, RetentionRule retention) {
    this.startLsn = startLsn;
    this.target = target;
    this.retention = retention;
    this.segments =
        wholeWal instanceof SegmentFiles files
            ? files.findContiguousRange(startLsn).orElse(null)
            : null;
    this.isArchive = wholeWal instanceof SegmentFiles files && files.isArchive();
    this.wal = new RestorableWal(segments == null ? wholeWal : segments.wal());
    this.limitedWal = target.limit(wal);
  }

  /** Returns WAL that ends without an error at the target, at a gap, or at damage. */
  ReadableWal getWal() {
    return limitedWal;
  }

  long estimateSize() {
    return Math.max(0, wal.estimateEndLsn() - startLsn);
  }

  /** See {@link RestorableWal#findRestorableEndLsn}. */
  long findRestorableEndLsn(long replayedLsn) {
    return wal.getDamage() == null ? replayedLsn : wal.findRestorableEndLsn(replayedLsn);
  }

  /**
   * Adds what is wrong with the end of a replay to {@code findings}.
   *
   * @param end null if recovery failed
   */
  Limit judgeEnd(
      @Nullable WalEnd end, long replayedLsn, long consistentLsn, FindingCollector findings) {
    boolean atTarget = end != null && end.reason() == WalEnd.Reason.TARGET;
    if (atTarget) {
      wal.findRestorableEndLsn(replayedLsn);
    }
    if (addDamage(findings)) {
      return Limit.DAMAGED_WAL;
    }
    if (atTarget) {
      return Limit.TARGET;
    }
    if (segments != null
        && segments.nextLsn() != Lsn.NONE
        && (end != null || consistentLsn == Lsn.NONE)) {
      return judgeGap(segments, consistentLsn, findings);
    }
    if (segments != null && segments.partialFile() != null) {
      findings.addWarning(
          segments.partialFile()
              + " has later WAL, which a restore_command does not fetch: to recover it, remove"
              + " .partial from the name of a copy");
    }
    return end == null ? Limit.END_OF_WAL : judgeLastSegment(end, findings);
  }

  /** Adds the error that ended a read of the WAL, and returns whether there was one. */
  boolean addDamage(FindingCollector findings) {
    InputException damage = wal.getDamage();
    if (damage != null) {
      findings.addProblem(Problem.Kind.WAL, damage);
    }
    return damage != null;
  }

  private Limit judgeGap(
      SegmentFiles.ContiguousRange range, long consistentLsn, FindingCollector findings) {
    if (consistentLsn != Lsn.NONE
        && retention.explainsGap(range.endLsn(), range.nextLsn(), consistentLsn)) {
      if (target instanceof RecoveryTarget.EndOfWal
          || retention.hasNewerBackupBeforeTarget(range.nextLsn())) {
        return Limit.RETENTION;
      }
    }
    String first = wal.formatSegmentName(range.endLsn());
    String last = wal.formatSegmentName(range.nextLsn() - 1);
    findings.addProblem(
        Problem.Kind.WAL,
        null,
        wal.name()
            + (first.equals(last)
                ? " lacks segment " + first
                : " lacks the segments " + first + " to " + last)
            + (range.partialFile() == null ? "" : " (" + range.partialFile() + " is partial)")
            + (consistentLsn == Lsn.NONE
                ? ", without which the backup is not consistent"
                : ", so recovery would end there although later WAL exists")
            + ": restore that WAL from another copy, or take a new backup");
    return Limit.DAMAGED_WAL;
  }

  /** A server archives a segment only when it is full or ends with a switch record. */
  private Limit judgeLastSegment(WalEnd end, FindingCollector findings) {
    if (isArchive && end.reason() == WalEnd.Reason.INVALID_RECORD) {
      findings.addProblem(
          Problem.Kind.WAL,
          null,
          wal.name()
              + " ends "
              + end.describe()
              + ", which recovery would take for the end of WAL: restore the segment from another copy");
      return Limit.DAMAGED_WAL;
    }
    if (isArchive && end.reason() != WalEnd.Reason.NO_NEXT_SEGMENT) {
      findings.addWarning(
          wal.name()
              + " ends "
              + end.describe()
              + ", which is normal only if that file was copied from pg_wal");
    }
    try {
      target.requireReached(wal, end);
    } catch (InputException e) {
      findings.addProblem(Problem.Kind.WAL, e);
    }
    return Limit.END_OF_WAL;
  }
}
