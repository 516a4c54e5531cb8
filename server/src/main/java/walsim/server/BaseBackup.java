package walsim.server;

import java.util.List;
import java.util.function.LongSupplier;
import walsim.engine.ControlFile;
import walsim.engine.catalog.Table;
import walsim.engine.runtime.Disk;
import walsim.engine.settings.Configuration;
import walsim.engine.xact.CommitLog;
import walsim.engine.xact.PreparedTransactions;
import walsim.engine.xact.ReplicationOrigins;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.PostgresVersion;
import walsim.wal.ReadableWal;
import walsim.wal.RelFileLocator;
import walsim.wal.TimelineHistory;
import walsim.wal.WalBatch;
import walsim.wal.WalSource;
import walsim.wal.WalStore;

/**
 * Copies a running upstream, as pg_basebackup does. The caller has requested a checkpoint.
 *
 * <ol>
 *   <li>The caller reads the control file.
 *   <li>The data files are copied. A copied page may be torn or newer than the checkpoint; the WAL
 *       has a full-page image of each such page.
 *   <li>The WAL is copied up to the current flushed LSN, at which the copy becomes consistent.
 *   <li>The control file is written, which makes the copy a valid data directory.
 * </ol>
 *
 * <p>Unlike pg_basebackup, this copies all retained WAL, so that the WAL of any node can be
 * replayed and exported without its upstream.
 */
public final class BaseBackup {
  /** Optional callbacks during a backup. Each may throw to abort it. */
  public interface Listener {
    Listener NONE = new Listener() {};

    /** Called after the end LSN of the backup has been read, and before the WAL is copied. */
    default void copyAdditionalFiles(Disk source, Disk target) {}

    /** Called once for each megabyte of WAL, and before the control file is written. */
    default void checkProgress() {}
  }

  /** The directory of all relation files. */
  public static final String RELATION_DIRECTORY =
      RelFileLocator.getDatabaseDirectory(
          RelFileLocator.DEFAULT_TABLESPACE, Table.DATABASE, PostgresVersion.NATIVE);

  private BaseBackup() {}

  /**
   * Copies {@code source} and {@code sourceWal} to {@code target} and the empty {@code targetWal}.
   *
   * @param flushedLsn returns the end of the durable part of {@code sourceWal}
   */
  public static void copy(
      ControlFile control,
      Disk source,
      ReadableWal sourceWal,
      LongSupplier flushedLsn,
      Disk target,
      WalStore targetWal,
      Listener listener) {
    copyDirectory(source, target, RELATION_DIRECTORY);
    copyOtherFiles(source, target);
    long endLsn = flushedLsn.getAsLong();
    listener.copyAdditionalFiles(source, target);
    targetWal.switchTimeline(getHistoryUpTo(sourceWal, endLsn));
    copyWal(sourceWal, Lsn.NONE, endLsn, targetWal, listener);
    writeControlFile(control, endLsn, target, listener);
  }

  /** Copies the files of {@code directory}, and returns their total size in bytes. */
  public static long copyDirectory(Disk source, Disk target, String directory) {
    long copiedBytes = 0;
    for (String name : source.list(directory)) {
      copiedBytes += source.copy(directory + "/" + name, 0, target, directory + "/" + name);
    }
    return copiedBytes;
  }

  /** Copies the commit log, prepared transactions, replication origins and stored settings. */
  public static void copyOtherFiles(Disk source, Disk target) {
    copyDirectory(source, target, CommitLog.DIRECTORY);
    for (String name : source.list(PreparedTransactions.DIRECTORY)) {
      String path = PreparedTransactions.DIRECTORY + "/" + name;
      byte[] contents = source.readAll(path);
      if (contents.length > 0) {
        target.replace(path, contents);
      }
    }
    // As with pg_basebackup, replication origins are copied and replication slots are not.
    for (String path : List.of(ReplicationOrigins.PATH, Configuration.FILE_NAME)) {
      if (source.size(path) >= 0) {
        target.replace(path, source.readAll(path));
      }
    }
  }

  /** Returns the history of the timeline on which the WAL up to {@code endLsn} ends. */
  public static TimelineHistory getHistoryUpTo(ReadableWal wal, long endLsn) {
    TimelineHistory history = wal.history();
    return history.truncateToTimeline(history.getTimelineAt(endLsn - 1));
  }

  /**
   * Appends and forces the WAL from {@code fromLsn}, or all for {@link Lsn#NONE}, to {@code
   * endLsn}.
   */
  public static void copyWal(
      ReadableWal sourceWal, long fromLsn, long endLsn, WalStore targetWal, Listener listener) {
    try (WalSource source = sourceWal.read(fromLsn)) {
      int timeline = targetWal.history().timeline();
      for (long copiedLsn = fromLsn; copiedLsn < endLsn; ) {
        WalBatch batch = source.poll();
        if (batch == null || batch.timeline() > timeline) {
          throw createSourceChangedError(sourceWal);
        }
        if (batch.endLsn() >> 20 != copiedLsn >> 20) {
          listener.checkProgress();
        }
        targetWal.append(batch);
        copiedLsn = batch.endLsn();
      }
      targetWal.force();
    }
  }

  /**
   * Makes the copy a standby that is consistent at {@code endLsn}, and returns its control file.
   */
  public static ControlFile writeControlFile(
      ControlFile control, long endLsn, Disk target, Listener listener) {
    listener.checkProgress();
    target.force();
    ControlFile standbyControl =
        control.withTimeline(ControlFile.STANDBY).withMinRecoveryLsn(endLsn);
    standbyControl.write(target);
    return standbyControl;
  }

  /**
   * A standby discards WAL when it is promoted at a recovery target, or follows an earlier fork.
   */
  public static InputException createSourceChangedError(ReadableWal sourceWal) {
    return new InputException(
        sourceWal.name() + " switched to another timeline while it was copied: try again");
  }
}
