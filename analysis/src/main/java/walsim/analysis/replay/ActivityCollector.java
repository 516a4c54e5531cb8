package walsim.analysis.replay;

import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.analysis.WalTimeTracker;
import walsim.analysis.forecast.ConflictEventCollector;
import walsim.analysis.forecast.RelationNames;
import walsim.analysis.names.NameHistory;
import walsim.wal.WalEnd;
import walsim.wal.WalRecord;

/** Collects a {@link ReplayActivity}. Only a replay with a report pays for it. */
final class ActivityCollector implements ReplayObserver {
  private final ConflictEventCollector conflicts;
  private final @Nullable NameReplay nameReplay;
  private final RelationNames conflictNames = new RelationNames(List.of());
  private final VolumePeakFinder volumePeaks;
  private final LockPeakFinder lockPeaks;

  /** Observes {@code cluster}. The caller advances {@code times}. */
  ActivityCollector(RecordedCluster cluster, WalTimeTracker times, ZoneId zone) {
    this.conflicts = new ConflictEventCollector(cluster.engine(), cluster.recovery());
    this.nameReplay = cluster.hasCatalog() ? NameReplay.attachTo(cluster) : null;
    if (cluster.hasCatalog()) {
      cluster.addObserver(new ConflictNameReplay(cluster, conflictNames));
    }
    this.volumePeaks = new VolumePeakFinder(zone);
    this.lockPeaks = new LockPeakFinder(times);
    cluster.addObserver(this);
    cluster.addObserver(volumePeaks);
    cluster.addObserver(lockPeaks);
    cluster.recovery().standby().locks().addListener(lockPeaks);
  }

  @Override
  public void onRecordStart(WalRecord record) {
    conflicts.observeRecord(record);
  }

  /** Must be called once, after the replay and before a promotion. */
  ReplayActivity finishActivity(WalEnd end) {
    NameHistory names = nameReplay == null ? new NameHistory() : nameReplay.finishHistory();
    volumePeaks.finishSlices();
    return new ReplayActivity(
        conflicts.buildEventLog(end),
        conflictNames,
        volumePeaks.findPeaks(names),
        volumePeaks.getTotalVolume(names),
        lockPeaks.finishPeaks(names));
  }
}
