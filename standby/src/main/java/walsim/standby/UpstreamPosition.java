package walsim.standby;

import walsim.engine.error.ServerLog;
import walsim.engine.replication.WalStream;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.TimelineHistory;

/**
 * Compares the end of the local WAL with the WAL that the upstream has sent, as StartReplication
 * does. WAL from an archive or an earlier upstream can be ahead of it or on another timeline. A
 * reply with such an LSN would confirm commits that the standby lacks. WAL receiver thread only,
 * unless a comment says otherwise.
 */
public final class UpstreamPosition {
  private final WalStream upstream;
  private final ServerLog log;
  private long observedSentLsn = Lsn.NONE;
  private boolean containsLocalWal;
  private boolean hasLoggedTimelineError;
  private volatile boolean isBehind;

  UpstreamPosition(WalStream upstream, ServerLog log) {
    this.upstream = upstream;
    this.log = log;
  }

  /** Whether the upstream has sent all local WAL, on the same timelines. */
  boolean containsLocalWal() {
    return containsLocalWal;
  }

  /** Whether the upstream's sent LSN precedes the end of the local WAL. Any thread may call it. */
  boolean isBehind() {
    return isBehind;
  }

  /** The sent LSN decreases when the upstream discards WAL, as at a recovery target. */
  boolean needsUpdate(long sentLsn) {
    return containsLocalWal ? sentLsn < observedSentLsn : sentLsn != observedSentLsn;
  }

  /** {@code sentLsn} is {@link Lsn#NONE} if it is unknown. */
  void update(long sentLsn, TimelineHistory localHistory, long localEndLsn) {
    if (needsUpdate(sentLsn)) {
      containsLocalWal =
          sentLsn != Lsn.NONE
              && isOnUpstreamTimelines(localHistory, localEndLsn)
              && localEndLsn <= sentLsn;
    }
    observedSentLsn = sentLsn;
    isBehind = sentLsn != Lsn.NONE && sentLsn < localEndLsn;
  }

  /** Throws {@link InputException} if the stream has found an incompatible history. */
  void checkHistory(TimelineHistory localHistory, long localEndLsn) {
    TimelineHistory history =
        upstream.hasIncompatibleHistory() ? upstream.getTimelineHistory() : null;
    if (history != null) {
      requireCompatibleHistory(localHistory, history, localEndLsn, upstream.getUpstreamName());
    }
  }

  /**
   * Throws {@link InputException} unless {@code upstreamHistory} contains all WAL of {@code
   * localHistory} up to {@code replayedLsn}.
   */
  public static void requireCompatibleHistory(
      TimelineHistory localHistory,
      TimelineHistory upstreamHistory,
      long replayedLsn,
      String upstreamName) {
    if (!upstreamHistory.descendsFrom(localHistory)) {
      throw new InputException(
          upstreamName
              + " is on timeline "
              + upstreamHistory.timeline()
              + ", which is not a child of this node's timeline "
              + localHistory.timeline());
    }
    long switchLsn = upstreamHistory.getEndLsn(localHistory.timeline());
    if (switchLsn < replayedLsn) {
      throw new InputException(
          "new timeline "
              + upstreamHistory.timeline()
              + " of "
              + upstreamName
              + " forked off current database system timeline "
              + localHistory.timeline()
              + " at "
              + Lsn.format(switchLsn)
              + ", before current recovery point "
              + Lsn.format(replayedLsn));
    }
  }

  private boolean isOnUpstreamTimelines(TimelineHistory localHistory, long localEndLsn) {
    TimelineHistory history = upstream.getTimelineHistory();
    if (history == null) {
      return false;
    }
    boolean isOnTimelines = localHistory.findForkLsn(history) >= localEndLsn;
    if (!isOnTimelines && history.timeline() < localHistory.timeline() && !hasLoggedTimelineError) {
      hasLoggedTimelineError = true;
      log.write(
          "highest timeline %d of the primary is behind recovery timeline %d"
              .formatted(history.timeline(), localHistory.timeline()));
    }
    return isOnTimelines;
  }
}
