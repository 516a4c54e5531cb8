package walsim.analysis.verify;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import walsim.analysis.replay.WalOpener;
import walsim.cluster.backup.BackupBounds;
import walsim.cluster.backup.BackupFinder;
import walsim.cluster.backup.BackupSelector;
import walsim.cluster.backup.StoredBackup;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.UnsupportedBackupException;
import walsim.wal.range.RecoveryTarget;
import walsim.wal.segment.SegmentFiles;

/** Verifies one backup, or each backup of one cluster in a repository. */
final class BackupVerifier {
  private final VerifyOptions options;
  private final IntFunction<ReadableWal> walsByTimeline;
  private final List<StoredBackup> backups;

  /** The bounds of each backup whose metadata was read, or empty if it is damaged. */
  private final Map<StoredBackup, Optional<BackupBounds>> knownBounds = new HashMap<>();

  private final List<String> skipped = new ArrayList<>();

  private BackupVerifier(VerifyOptions options) {
    this.options = options;
    this.walsByTimeline = WalOpener.locate(options.walPaths());
    this.backups = listBackups(options);
  }

  /** Throws {@link InputException} if there is no WAL or no backup. */
  static VerifyResult verify(VerifyOptions options) {
    return new BackupVerifier(options).verifyAll();
  }

  private static List<StoredBackup> listBackups(VerifyOptions options) {
    Path base = options.base();
    if (base != null) {
      List<StoredBackup> found = BackupFinder.listBackups(base);
      return found.isEmpty() ? List.of(BackupFinder.requireBackup(base)) : found;
    }
    Path wal = options.walPaths().getFirst();
    List<StoredBackup> found = listBackupsNear(wal);
    if (found.isEmpty()) {
      throw new InputException(
          wal
              + " has no completed backup of pg_basebackup, pgBackRest, Barman or WAL-G: give --base DIR");
    }
    return found;
  }

  private static List<StoredBackup> listBackupsNear(Path wal) {
    List<StoredBackup> enclosing = BackupFinder.listEnclosingRepository(wal);
    return enclosing.isEmpty() ? BackupFinder.listBackups(wal) : enclosing;
  }

  private VerifyResult verifyAll() {
    ReadableWal opened;
    try {
      opened = walsByTimeline.apply(options.timeline());
    } catch (InputException e) {
      if (e instanceof UnsupportedBackupException
          || options.timeline() != SegmentFiles.LATEST_TIMELINE) {
        throw e;
      }
      return createResult(
          backups.stream().map(backup -> new RestoreCheck(backup, options).failOnWal(e)).toList());
    }
    try (ReadableWal wal = opened) {
      if (!(wal instanceof SegmentFiles)) {
        throw new InputException(
            wal.name()
                + " is a walsim node's WAL, and verify checks backups of PostgreSQL: use walsim replay");
      }
      List<StoredBackup> selected = backups.size() == 1 ? backups : selectBackups(wal);
      long lastStartLsn =
          selected.size() <= 1
              ? Lsn.NONE
              : findBounds(selected.getLast(), wal).map(BackupBounds::startLsn).orElse(Lsn.NONE);
      var retention = new RetentionRule(() -> listAllBounds(wal), wal.layout(), lastStartLsn);
      return createResult(
          selected.stream().map(backup -> verifyBackup(backup, wal, retention)).toList());
    }
  }

  /** Returns the backups of the WAL's cluster that precede the target, oldest first. */
  private List<StoredBackup> selectBackups(ReadableWal wal) {
    long limitLsn =
        options.target() instanceof RecoveryTarget.EndOfWal
            ? Lsn.MAX
            : BackupSelector.findNewestEndLsn(backups, wal, options.target());
    var selected = new ArrayList<StoredBackup>();
    for (StoredBackup backup : backups) {
      BackupBounds bounds = findBounds(backup, wal).orElse(null);
      boolean hasFixedHistory =
          limitLsn != Lsn.MAX || options.timeline() != SegmentFiles.LATEST_TIMELINE;
      if (bounds != null && !bounds.matchesSystem(wal)) {
        skipped.add(backup.getName() + " is of another cluster than " + wal.name());
      } else if (bounds != null && hasFixedHistory && !bounds.isOnHistory(wal.history())) {
        skipped.add(
            backup.getName() + " is not on the history of timeline " + wal.history().timeline());
      } else if (bounds != null && bounds.endLsn() > limitLsn) {
        skipped.add(backup.getName() + " ends after " + options.target().describe());
      } else {
        selected.add(backup);
      }
    }
    selected.sort(
        Comparator.comparingLong(
            backup -> findBounds(backup, wal).map(BackupBounds::endLsn).orElse(Lsn.NONE)));
    return selected;
  }

  /** A repository keeps the backups of an abandoned timeline, and they restore on that timeline. */
  private BackupResult verifyBackup(StoredBackup backup, ReadableWal wal, RetentionRule retention) {
    var check = new RestoreCheck(backup, options);
    BackupBounds bounds = backups.size() == 1 ? null : findBounds(backup, wal).orElse(null);
    if (bounds == null || bounds.isOnHistory(wal.history())) {
      return check.run(wal, retention);
    }
    check.addWarning(
        "the backup is not on the history of the latest timeline "
            + wal.history().timeline()
            + ": restore it with recovery_target_timeline = "
            + bounds.timeline());
    ReadableWal opened;
    try {
      opened = walsByTimeline.apply(bounds.timeline());
    } catch (InputException e) {
      return check.failOnWal(e);
    }
    try (ReadableWal ownWal = opened) {
      return check.run(ownWal, retention);
    }
  }

  /** Damaged metadata is reported by the check of its backup. */
  private Optional<BackupBounds> findBounds(StoredBackup backup, ReadableWal wal) {
    return knownBounds.computeIfAbsent(
        backup,
        _ -> {
          try {
            return Optional.of(backup.readBounds(wal));
          } catch (InputException _) {
            return Optional.empty();
          }
        });
  }

  /**
   * A backup that is checked alone has its gaps explained by the others of the WAL's repository.
   */
  private List<BackupBounds> listAllBounds(ReadableWal wal) {
    List<StoredBackup> all = backups;
    if (backups.size() == 1) {
      try {
        all = listBackupsNear(options.walPaths().getFirst());
      } catch (InputException _) {
        return List.of();
      }
    }
    return all.stream()
        .flatMap(backup -> findBounds(backup, wal).stream())
        .filter(bounds -> bounds.matchesSystem(wal))
        .toList();
  }

  private VerifyResult createResult(List<BackupResult> results) {
    return VerifyResult.of(results, skipped);
  }
}
