package walsim.analysis.replay;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import walsim.analysis.WalTimeTracker;
import walsim.analysis.names.NameHistory;
import walsim.analysis.names.RelationName;
import walsim.engine.lock.LockTag;
import walsim.server.output.LsnValue;
import walsim.standby.RecoveryLocks;
import walsim.wal.WalRecord;
import walsim.wal.time.TimeValue;

/** Finds the highest peaks of the number of recovery locks, one for each period with any. */
final class LockPeakFinder implements ReplayObserver, RecoveryLocks.Listener {
  private static final int MAX_PEAKS = 5;

  private record Peak(List<LockTag> locks, long lsn, @Nullable TimeValue time) {}

  private final WalTimeTracker times;
  private final Set<LockTag> heldLocks = new HashSet<>();
  private final List<Peak> highestPeaks = new ArrayList<>();
  private @Nullable Peak periodPeak;
  private long currentLsn;
  private long acquisitionLsn;
  private @Nullable TimeValue acquisitionTime;

  /** {@code times} is advanced by the caller. */
  LockPeakFinder(WalTimeTracker times) {
    this.times = times;
  }

  @Override
  public void onRecordStart(WalRecord record) {
    currentLsn = record.lsn();
  }

  @Override
  public void onLockAcquired(LockTag tag, int xid) {
    heldLocks.add(tag);
    acquisitionLsn = currentLsn;
    acquisitionTime = times.getLastTime();
  }

  @Override
  public void onLockReleased(LockTag tag) {
    updatePeriodPeak();
    heldLocks.remove(tag);
    if (heldLocks.isEmpty()) {
      finishPeriod();
    }
  }

  private void updatePeriodPeak() {
    if (heldLocks.size() > (periodPeak == null ? 0 : periodPeak.locks.size())) {
      periodPeak = new Peak(List.copyOf(heldLocks), acquisitionLsn, acquisitionTime);
    }
  }

  private void finishPeriod() {
    if (periodPeak != null) {
      highestPeaks.add(periodPeak);
      highestPeaks.sort(Comparator.comparingInt(peak -> -peak.locks.size()));
      if (highestPeaks.size() > MAX_PEAKS) {
        highestPeaks.removeLast();
      }
    }
    periodPeak = null;
  }

  /** Must be called once, after the last record. */
  List<ReplayActivity.LockPeak> finishPeaks(NameHistory names) {
    updatePeriodPeak();
    finishPeriod();
    return highestPeaks.stream()
        .sorted(Comparator.comparingLong(Peak::lsn))
        .map(peak ->
            new ReplayActivity.LockPeak(
                peak.locks.size(), new LsnValue(peak.lsn), peak.time, listTables(peak, names)))
        .toList();
  }

  private static List<ReplayActivity.TableLocks> listTables(Peak peak, NameHistory names) {
    var countsByTable = new TreeMap<String, Integer>();
    for (LockTag tag : peak.locks) {
      RelationName name = names.findRelationName(tag.field1(), tag.field2(), peak.lsn);
      countsByTable.merge(
          name == null
              ? RelationName.describeOids(tag.field1(), tag.field2())
              : name.getOwner().toString(),
          1,
          Integer::sum);
    }
    return countsByTable.entrySet().stream()
        .map(entry -> new ReplayActivity.TableLocks(entry.getKey(), entry.getValue()))
        .sorted(Comparator.comparingInt(table -> -table.lockCount()))
        .toList();
  }
}
