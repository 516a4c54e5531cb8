package walsim.server.archive;

import java.io.UncheckedIOException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import walsim.engine.ControlFile;
import walsim.engine.Engine;
import walsim.engine.error.ServerMessage;
import walsim.engine.error.SqlState;
import walsim.engine.recovery.ArchiverStatistics;
import walsim.engine.recovery.WalArchive;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.OneShotEvent;
import walsim.engine.runtime.Suspension;
import walsim.engine.runtime.ThreadHandle;
import walsim.engine.settings.RecoverySettings;
import walsim.engine.settings.Setting;
import walsim.engine.settings.Settings;
import walsim.primary.Primary;
import walsim.primary.log.WalWriter;
import walsim.wal.HistoryFiles;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.TimelineFork;
import walsim.wal.TimelineHistory;
import walsim.wal.WalLayout;
import walsim.wal.WalStore;

/**
 * Archives timeline histories and complete segments, oldest first, on its own thread (pgarch.c). It
 * retries a file until the archive accepts it, and the node keeps that WAL meanwhile.
 */
public final class Archiver {
  private static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final Engine engine;
  private final NodeRuntime runtime;
  private final WalStore store;
  private final WalLayout layout;
  private final @Nullable WalArchive archive;
  private final boolean archivesInRecovery;
  private final boolean startedAsStandby;
  private final OneShotEvent stopRequested;

  // Not runtime references, because their accesses need not be scheduling points.
  private volatile @Nullable ThreadHandle thread;
  private volatile boolean isFailing;
  private volatile ArchiveProgress progress;
  private volatile ArchiverStatistics statistics;
  private volatile @Nullable WalWriter wal;

  /** The end of the WAL, and the time, when archive_timeout last began to run. */
  private long switchLsn;

  private long switchNanos;

  /**
   * archive_mode must not be off.
   *
   * @param archive null if no archive is set; as with an empty archive_command, the WAL is then
   *     kept
   */
  public Archiver(
      Engine engine,
      String dataDirectoryName,
      ControlFile control,
      WalStore store,
      @Nullable WalArchive archive) {
    this.engine = engine;
    this.runtime = engine.runtime();
    this.store = store;
    this.layout = store.layout();
    this.archive = archive;
    this.archivesInRecovery = RecoverySettings.archivesInRecovery(engine.settings());
    this.startedAsStandby = control.isStandby();
    this.stopRequested = new OneShotEvent(runtime);
    this.statistics = ArchiverStatistics.createEmpty(runtime.now());
    ArchiveProgress stored =
        ArchiveProgress.read(engine.disk(), dataDirectoryName)
            .orElseGet(() ->
                new ArchiveProgress(
                    1, control.isStandby() ? control.checkpoint().redoLsn() : Lsn.NONE, 1));
    // WAL can have been removed while archive_mode was off.
    long retainedLsn = layout.alignToSegment(Math.max(store.readStartLsn(), Primary.FIRST_LSN));
    TimelineHistory history = store.history();
    long endLsn = Math.max(stored.getEndLsnOn(history), retainedLsn);
    this.progress =
        new ArchiveProgress(history.getTimelineAt(endLsn - 1), endLsn, stored.historyTimeline());
  }

  /** Starts the thread if archive_mode is {@code always}. Startup thread only. */
  public void startInRecovery() {
    if (archivesInRecovery) {
      startThread();
    }
  }

  /** Starts the thread unless it is running. Startup thread only. */
  public void startOnPrimary(WalWriter writer) {
    wal = writer;
    if (thread == null) {
      startThread();
    }
    runtime.remoteActivityEvent().signal();
  }

  private void startThread() {
    if (archive == null) {
      engine
          .log()
          .write(
              ServerMessage.ofWarning(
                  SqlState.WARNING,
                  "archive_mode enabled, yet archiving is not configured: set walsim.archive_to"));
    } else {
      switchNanos = runtime.nanoTime();
      thread = runtime.spawnResumable("archiver", () -> runOnce(archive));
    }
  }

  /**
   * Ends the thread and the current segment, runs {@code shutdownCheckpoint}, and then tries each
   * remaining file once more. Startup thread only.
   */
  public void stop(Runnable shutdownCheckpoint) {
    ThreadHandle started = thread;
    if (started == null || archive == null) {
      shutdownCheckpoint.run();
      return;
    }
    stopRequested.set();
    runtime.remoteActivityEvent().signal();
    started.join();
    WalWriter writer = wal;
    if (writer != null) {
      writer.switchSegment();
    }
    shutdownCheckpoint.run();
    archivePendingFiles(archive);
  }

  private @Nullable Suspension runOnce(WalArchive destination) {
    if (stopRequested.isSet()) {
      return null;
    }
    Settings settings = engine.settings();
    long switchDeadline = switchSegmentIfDue(settings);
    archivePendingFiles(destination);
    return isFailing
        ? stopRequested.awaitThenResume(RETRY_NANOS, () -> runOnce(destination))
        : new Suspension(
            runtime.remoteActivityEvent(),
            () -> stopRequested.isSet() || hasWork() || !engine.settings().equals(settings),
            switchDeadline,
            () -> runOnce(destination));
  }

  /** Returns at the first failure. */
  private void archivePendingFiles(WalArchive destination) {
    isFailing = false;
    while (!isFailing && hasWork()) {
      isFailing = !archiveNextFile(destination);
    }
  }

  /** Implements archive_timeout (CheckArchiveTimeout), and returns the time of the next check. */
  private long switchSegmentIfDue(Settings settings) {
    long timeoutNanos = settings.get(Setting.ARCHIVE_TIMEOUT);
    if (timeoutNanos == 0) {
      return NodeRuntime.NO_DEADLINE;
    }
    if (runtime.nanoTime() >= switchNanos + timeoutNanos) {
      WalWriter writer = wal;
      if (writer != null && writer.importantLsn() > switchLsn) {
        switchLsn = writer.switchSegment();
      }
      switchNanos = runtime.nanoTime();
    }
    return switchNanos + timeoutNanos;
  }

  private boolean hasWork() {
    TimelineHistory history = store.history();
    return history.timeline() > progress.historyTimeline()
        || store.flushedLsn() >= layout.getSegmentStartLsn(getNextSegment(history) + 1);
  }

  /**
   * With archive_mode = on, the WAL before the node's own timeline was its upstream's to archive.
   */
  private long getNextSegment(TimelineHistory history) {
    long endLsn = progress.getEndLsnOn(history);
    return layout.getSegmentNumber(
        archivesInRecovery ? endLsn : Math.max(endLsn, history.getStartLsn()));
  }

  private boolean archiveNextFile(WalArchive destination) {
    TimelineHistory history = store.history();
    ArchiveProgress done = progress;
    if (history.timeline() > done.historyTimeline()) {
      int timeline =
          history.listForks().stream()
              .mapToInt(TimelineFork::timeline)
              .filter(candidate -> archivesInRecovery && candidate > done.historyTimeline())
              .findFirst()
              .orElse(history.timeline());
      return tryArchiving(
          HistoryFiles.formatFileName(timeline),
          () -> destination.storeHistory(history.truncateToTimeline(timeline)),
          new ArchiveProgress(done.timeline(), done.endLsn(), timeline));
    }
    long segment = getNextSegment(history);
    long endLsn = layout.getSegmentStartLsn(segment + 1);
    int timeline = history.getTimelineAt(endLsn - 1);
    return tryArchiving(
        layout.formatSegmentName(timeline, segment),
        () -> destination.storeSegment(store, timeline, segment),
        new ArchiveProgress(timeline, endLsn, done.historyTimeline()));
  }

  private boolean tryArchiving(String fileName, Runnable storeFile, ArchiveProgress next) {
    ArchiverStatistics before = statistics;
    try {
      storeFile.run();
    } catch (InputException | UncheckedIOException e) {
      engine
          .log()
          .write(
              ServerMessage.ofLog(
                  "archive command failed for \"" + fileName + "\"",
                  String.valueOf(e.getMessage())));
      statistics =
          new ArchiverStatistics(
              before.archived(), before.failed().add(fileName, runtime.now()), before.resetTime());
      return false;
    }
    next.write(engine.disk());
    progress = next;
    statistics =
        new ArchiverStatistics(
            before.archived().add(fileName, runtime.now()), before.failed(), before.resetTime());
    return true;
  }

  /** Whether a file is waiting, and its last attempt has not failed. Any thread may call it. */
  public boolean hasPendingFile() {
    return thread != null && !isFailing && hasWork();
  }

  /** The start of the WAL that the node must keep for its archive. Any thread may call it. */
  public long getOldestRequiredLsn() {
    // Before a promotion, archive_mode = on needs only the segment in which the WAL will fork.
    return layout.getSegmentStartLsn(
        archivesInRecovery || !startedAsStandby || engine.sessions().areWritesAllowed()
            ? getNextSegment(store.history())
            : layout.getSegmentNumber(store.flushedLsn()));
  }

  public ArchiverStatistics getStatistics() {
    return statistics;
  }
}
