package walsim.analysis.cancellation;

import java.util.List;

/**
 * A wait of replay at one record, as log_recovery_conflict_waits or a slot's invalidation logs it.
 *
 * @param pids the conflicting processes; empty if the log names none, as for a buffer pin
 * @param record pg_waldump's name of the kind of the record at {@code lsn}
 */
record LoggedWait(
    long startTime,
    long endTime,
    CancellationKind kind,
    List<String> pids,
    long lsn,
    String record) {
  LoggedWait withEndTime(long time) {
    return new LoggedWait(startTime, time, kind, pids, lsn, record);
  }
}
