package walsim.analysis.forecast;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * A conflict event as a streaming standby receives it: at the latest when the next commit has been
 * flushed and sent.
 *
 * @param arrivalTime the arrival time
 * @param nextChunkTime the time by which a later chunk has certainly arrived, after which this
 *     chunk cannot advance the receipt time
 * @param conflictLsn snapshots taken before replay passed the lower bound certainly conflict with
 *     the event, and those taken after the upper bound do not
 * @param conflictTime the arrival time of {@code conflictLsn}
 */
record ReceivedConflictEvent(
    ConflictEvent event,
    Interval arrivalTime,
    long nextChunkTime,
    Interval conflictLsn,
    Interval conflictTime) {
  /** {@code transitNanos} is the maximum time to flush and send a commit, in nanoseconds. */
  static List<ReceivedConflictEvent> listOf(ConflictEventLog eventLog, long transitNanos) {
    WalClock clock = eventLog.clock();
    var receivedEvents = new ArrayList<ReceivedConflictEvent>(eventLog.events().size());
    for (ConflictEvent event : eventLog.events()) {
      long lsn = event.lsn();
      Interval arrivalTime = getArrivalTime(clock, lsn, transitNanos);
      Interval conflictLsn = new Interval(lsn, lsn);
      if (event instanceof ConflictEvent.SnapshotCleanup cleanup) {
        XminHistory xmins = eventLog.xmins();
        conflictLsn =
            conflictLsn.min(
                new Interval(
                    xmins.findCertainConflictLimit(cleanup.conflict()),
                    xmins.findPossibleConflictLimit(cleanup.conflict())));
      }
      var conflictTime =
          new Interval(
              clock.getWriteTime(conflictLsn.lowerBound()).lowerBound(),
              getArrivalTime(clock, conflictLsn.upperBound(), transitNanos).upperBound());
      receivedEvents.add(
          new ReceivedConflictEvent(
              event,
              arrivalTime,
              getNextChunkTime(clock, arrivalTime, transitNanos),
              conflictLsn,
              conflictTime));
    }
    for (ConflictEvent.CleanupLockBatch batch : eventLog.cleanupLocks().getBatches()) {
      var arrivalTime =
          new Interval(
              clock.getWriteTime(batch.lsn()).lowerBound(),
              getArrivalTime(clock, batch.lastLsn(), transitNanos).upperBound());
      receivedEvents.add(
          new ReceivedConflictEvent(
              batch,
              arrivalTime,
              getNextChunkTime(clock, arrivalTime, transitNanos),
              new Interval(batch.lsn(), batch.lastLsn()),
              arrivalTime));
    }
    // The sort is stable: redo resolves a record's snapshot conflict before it locks the page.
    receivedEvents.sort(Comparator.comparingLong(received -> received.event.lsn()));
    return receivedEvents;
  }

  private static long getNextChunkTime(WalClock clock, Interval arrivalTime, long transitNanos) {
    return Math.min(
        Interval.MAX_TIME, clock.findNextTransactionEnd(arrivalTime.upperBound()) + transitNanos);
  }

  private static Interval getArrivalTime(WalClock clock, long lsn, long transitNanos) {
    Interval written = clock.getWriteTime(lsn);
    return new Interval(
        written.lowerBound(), Math.min(Interval.MAX_TIME, written.upperBound() + transitNanos));
  }
}
