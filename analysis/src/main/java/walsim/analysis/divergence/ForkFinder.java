package walsim.analysis.divergence;

import java.util.ArrayList;
import java.util.List;
import walsim.server.live.NodeDirectory;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.TimelineHistory;

/** Finds the end of the WAL that two servers share (findCommonAncestorTimeline). */
final class ForkFinder {
  private ForkFinder() {}

  /** Throws {@link InputException} unless the new server has left the old one's history. */
  static long findForkLsn(ReadableWal oldWal, ReadableWal newWal) {
    NodeDirectory.requireSameSystem(
        oldWal.name(), oldWal.systemId(), newWal.name(), newWal.systemId());
    List<TimelineHistory.Ancestor> oldTimelines = listTimelines(oldWal);
    List<TimelineHistory.Ancestor> newTimelines = listTimelines(newWal);
    int index = 0;
    while (index < oldTimelines.size() - 1
        && index < newTimelines.size() - 1
        && oldTimelines.get(index).equals(newTimelines.get(index))) {
      index++;
    }
    TimelineHistory.Ancestor oldTimeline = oldTimelines.get(index);
    TimelineHistory.Ancestor newTimeline = newTimelines.get(index);
    if (oldTimeline.timeline() != newTimeline.timeline()) {
      if (index == 0) {
        throw new InputException(
            "%s is on timeline %d and %s on timeline %d, and no history file connects them: restore the .history files"
                .formatted(
                    oldWal.name(),
                    oldWal.history().timeline(),
                    newWal.name(),
                    newWal.history().timeline()));
      }
      // Two standbys were promoted at the same LSN.
      return oldTimelines.get(index - 1).endLsn();
    }
    if (newTimeline.endLsn() == Lsn.MAX) {
      throw new InputException(
          oldTimeline.endLsn() == Lsn.MAX
              ? "%s and %s are both on timeline %d, so no promotion separates them: give the old primary as it was before pg_rewind, and the standby after its promotion"
                  .formatted(oldWal.name(), newWal.name(), oldTimeline.timeline())
              : "%s (timeline %d) is the successor of %s (timeline %d): give the old primary first"
                  .formatted(
                      oldWal.name(),
                      oldWal.history().timeline(),
                      newWal.name(),
                      newTimeline.timeline()));
    }
    return Math.min(oldTimeline.endLsn(), newTimeline.endLsn());
  }

  private static List<TimelineHistory.Ancestor> listTimelines(ReadableWal wal) {
    var timelines = new ArrayList<>(wal.history().ancestors());
    timelines.add(new TimelineHistory.Ancestor(wal.history().timeline(), Lsn.MAX));
    return timelines;
  }
}
