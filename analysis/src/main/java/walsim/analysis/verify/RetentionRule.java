package walsim.analysis.verify;

import java.util.List;
import java.util.function.Supplier;
import walsim.cluster.backup.BackupBounds;
import walsim.wal.WalLayout;

/**
 * Recognizes the gaps that expiry leaves. pgBackRest, Barman and WAL-G keep only the WAL that makes
 * an old backup consistent, so such a gap runs from the end of one backup to the start of another.
 */
final class RetentionRule {
  private final Supplier<List<BackupBounds>> boundsSource;
  private final WalLayout layout;
  private final long lastUsableStartLsn;

  /**
   * @param boundsSource returns the bounds of the repository's backups; called only for a gap
   * @param lastUsableStartLsn the start of the newest checked backup that precedes the target
   */
  RetentionRule(
      Supplier<List<BackupBounds>> boundsSource, WalLayout layout, long lastUsableStartLsn) {
    this.boundsSource = boundsSource;
    this.layout = layout;
    this.lastUsableStartLsn = lastUsableStartLsn;
  }

  /** The gap is from {@code gapLsn} up to {@code nextLsn}, which are both segment boundaries. */
  boolean explainsGap(long gapLsn, long nextLsn, long consistentLsn) {
    long lastSegment = layout.getSegmentNumber(gapLsn - 1);
    boolean followsBackup = layout.getSegmentNumber(consistentLsn - 1) == lastSegment;
    boolean precedesBackup = false;
    for (BackupBounds bounds : boundsSource.get()) {
      followsBackup |= layout.getSegmentNumber(bounds.endLsn() - 1) == lastSegment;
      precedesBackup |=
          layout.getSegmentNumber(bounds.startLsn()) == layout.getSegmentNumber(nextLsn);
    }
    return followsBackup && precedesBackup;
  }

  /** Whether a backup after the gap is checked against the target, in place of this one. */
  boolean hasNewerBackupBeforeTarget(long nextLsn) {
    return lastUsableStartLsn >= nextLsn;
  }
}
