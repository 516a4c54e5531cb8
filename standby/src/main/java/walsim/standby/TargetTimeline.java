package walsim.standby;

import org.jspecify.annotations.Nullable;
import walsim.engine.Engine;
import walsim.engine.recovery.WalArchive;
import walsim.engine.settings.RecoverySettings;
import walsim.wal.HistoryFiles;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.TimelineHistory;
import walsim.wal.WalBatch;
import walsim.wal.WalStore;

/**
 * The timeline that a standby recovers along (recoveryTargetTLI). The startup thread changes it,
 * and the WAL receiver also reads it.
 */
public final class TargetTimeline {
  private final Engine engine;
  private final WalStore store;
  private final @Nullable WalArchive archive;
  private final boolean followsLatest;

  /** The history that was read from the archive, or the local one if it is not to be extended. */
  private volatile @Nullable TimelineHistory selected;

  /** The newest timeline in the archive that recovery cannot switch to. */
  private int rejectedTimeline;

  TargetTimeline(Engine engine, WalStore store, @Nullable WalArchive archive) {
    this.engine = engine;
    this.store = store;
    this.archive = archive;
    this.followsLatest = RecoverySettings.followsLatestTimeline(engine.settings());
  }

  /**
   * Selects the timeline before replay begins, and discards the local WAL that is not on it.
   *
   * @throws InputException unless it has all WAL up to {@code consistentLsn}
   */
  void select(long consistentLsn) {
    if (followsLatest && archive == null) {
      return;
    }
    TimelineHistory local = store.history();
    int timeline =
        followsLatest
            ? findNewestTimeline(local.timeline())
            : RecoverySettings.getTargetTimeline(engine.settings(), local.timeline());
    TimelineHistory history = timeline == local.timeline() ? local : readHistory(timeline, local);
    long forkLsn = local.findForkLsn(history);
    if (timeline < local.timeline() || forkLsn < consistentLsn) {
      throw new InputException(
          "requested timeline %d is not a child of this server's history: they fork at %s, and this server has reached %s on timeline %d; set recovery_target_timeline, or restore an earlier backup"
              .formatted(
                  timeline,
                  Lsn.format(forkLsn),
                  Lsn.format(Math.max(consistentLsn, forkLsn)),
                  local.timeline()));
    }
    if (!history.descendsFrom(local) || forkLsn < store.flushedLsn()) {
      store.switchTimeline(history);
    }
    selected = history;
  }

  private TimelineHistory readHistory(int timeline, TimelineHistory local) {
    TimelineHistory history =
        local.getEndLsn(timeline) != Lsn.NONE
            ? local.truncateToTimeline(timeline)
            : archive == null ? null : archive.readHistory(timeline);
    if (history == null) {
      throw new InputException(
          "recovery target timeline " + Integer.toUnsignedString(timeline) + " does not exist");
    }
    logRestoredFile(HistoryFiles.formatFileName(timeline));
    return history;
  }

  void logRestoredFile(String name) {
    engine.log().write("restored log file \"" + name + "\" from archive");
  }

  /** Returns the last of the consecutive archived timelines after {@code timeline}. */
  private int findNewestTimeline(int timeline) {
    int newest = timeline;
    while (archive != null && archive.readHistory(newest + 1) != null) {
      newest++;
    }
    return newest;
  }

  /**
   * Switches to a newer timeline in the archive, if it contains all local WAL
   * (rescanLatestTimeLine). No receiver may be appending.
   */
  void rescan() {
    TimelineHistory current = getHistory();
    int newest = followsLatest ? findNewestTimeline(current.timeline()) : current.timeline();
    if (newest == current.timeline() || newest == rejectedTimeline) {
      return;
    }
    TimelineHistory history = readHistory(newest, current);
    long endLsn = store.flushedLsn();
    if (history.descendsFrom(current) && current.findForkLsn(history) >= endLsn) {
      selected = history;
      engine.log().write("new target timeline is " + newest);
      return;
    }
    rejectedTimeline = newest;
    engine
        .log()
        .write(
            history.descendsFrom(current)
                ? "new timeline %d forked off current database system timeline %d before current recovery point %s"
                    .formatted(newest, current.timeline(), Lsn.format(endLsn))
                : "new timeline %d is not a child of database system timeline %d"
                    .formatted(newest, current.timeline()));
  }

  /** Whether {@link #rescan} has a new timeline to examine. */
  boolean hasNewerTimeline() {
    int current = getHistory().timeline();
    int newest = followsLatest ? findNewestTimeline(current) : current;
    return newest != current && newest != rejectedTimeline;
  }

  TimelineHistory getHistory() {
    TimelineHistory local = store.history();
    TimelineHistory history = selected;
    return history == null || history.timeline() <= local.timeline() ? local : history;
  }

  /** Returns the part of a streamed {@code batch} that is on the way to the target timeline. */
  WalBatch limit(WalBatch batch) {
    TimelineHistory history = selected;
    return history == null || (followsLatest && batch.timeline() > history.timeline())
        ? batch
        : batch.sliceUntil(history.getEndLsn(batch.timeline()), store.layout());
  }

  /** Returns the timeline for a promotion: the first that no node is known to have used. */
  public int chooseNewTimeline() {
    return findNewestTimeline(getHistory().timeline()) + 1;
  }
}
