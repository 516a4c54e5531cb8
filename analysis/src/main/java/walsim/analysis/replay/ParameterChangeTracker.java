package walsim.analysis.replay;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.server.output.LsnValue;
import walsim.wal.WalRecord;
import walsim.wal.record.XlogRecords;
import walsim.wal.time.TimeValue;

/**
 * Finds the records at which the primary raises a limit. A standby with the earlier value pauses
 * replay there.
 */
final class ParameterChangeTracker {
  private static final List<String> SETTING_NAMES =
      List.of(
          "max_connections",
          "max_worker_processes",
          "max_wal_senders",
          "max_prepared_transactions",
          "max_locks_per_transaction");

  private final List<ReplayResult.ParameterIncrease> increases = new ArrayList<>();

  /**
   * The highest value of each of {@link #SETTING_NAMES}; null until the base or a record provides
   * them.
   */
  private int @Nullable [] highestLimits;

  ParameterChangeTracker(XlogRecords.@Nullable ParameterChange baseParameters) {
    this.highestLimits = baseParameters == null ? null : getLimits(baseParameters);
  }

  private static int[] getLimits(XlogRecords.ParameterChange change) {
    return new int[] {
      change.maxConnections(),
      change.maxWorkers(),
      change.maxWalSenders(),
      change.maxPrepared(),
      change.maxLocks()
    };
  }

  void observeRecord(WalRecord record, @Nullable TimeValue time) {
    int[] limits = getLimits(XlogRecords.ParameterChange.of(record));
    for (int i = 0; i < limits.length; i++) {
      if (highestLimits == null || limits[i] > highestLimits[i]) {
        increases.add(
            new ReplayResult.ParameterIncrease(
                new LsnValue(record.lsn()),
                time,
                SETTING_NAMES.get(i),
                highestLimits == null ? null : highestLimits[i],
                limits[i]));
      } else {
        limits[i] = highestLimits[i];
      }
    }
    highestLimits = limits;
  }

  List<ReplayResult.ParameterIncrease> getIncreases() {
    return increases;
  }
}
