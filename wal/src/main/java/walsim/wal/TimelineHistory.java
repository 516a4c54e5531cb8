package walsim.wal;

import java.util.ArrayList;
import java.util.List;

/**
 * A timeline and its ancestors, oldest first. Each timeline covers the LSNs from its parent's end
 * LSN, inclusive, to its own end LSN, exclusive.
 */
public record TimelineHistory(int timeline, List<Ancestor> ancestors) {
  public static final TimelineHistory FIRST = new TimelineHistory(1, List.of());

  /** An ancestor timeline, whose child begins at {@code endLsn}. */
  public record Ancestor(int timeline, long endLsn) {}

  /** Returns the history of the next timeline, which branches at {@code lsn}. */
  public TimelineHistory forkAt(long lsn) {
    return forkAt(lsn, timeline + 1);
  }

  /** Returns the history of {@code newTimeline}, a child of the timeline that has {@code lsn}. */
  public TimelineHistory forkAt(long lsn, int newTimeline) {
    int parent = getTimelineAt(lsn);
    var extended = new ArrayList<>(truncateToTimeline(parent).ancestors);
    extended.add(new Ancestor(parent, lsn));
    return new TimelineHistory(newTimeline, List.copyOf(extended));
  }

  /**
   * Returns the LSN up to which this history and {@code other} have the same WAL, or {@link
   * Lsn#MAX} if they are equal (findCommonAncestorTimeline).
   */
  public long findForkLsn(TimelineHistory other) {
    long forkLsn = Lsn.NONE;
    for (int i = 0; forkLsn != Lsn.MAX; i++) {
      Ancestor own = getEntry(i);
      Ancestor others = other.getEntry(i);
      if (!own.equals(others)) {
        return own.timeline == others.timeline ? Math.min(own.endLsn, others.endLsn) : forkLsn;
      }
      forkLsn = own.endLsn;
    }
    return forkLsn;
  }

  /** Returns the ancestor at {@code index}, or this timeline for the index after the last. */
  private Ancestor getEntry(int index) {
    return index < ancestors.size() ? ancestors.get(index) : new Ancestor(timeline, Lsn.MAX);
  }

  /** The LSN at which this timeline begins; {@link Lsn#NONE} for the first timeline. */
  public long getStartLsn() {
    return ancestors.isEmpty() ? Lsn.NONE : ancestors.getLast().endLsn;
  }

  public int getTimelineAt(long lsn) {
    for (Ancestor ancestor : ancestors) {
      if (lsn < ancestor.endLsn) {
        return ancestor.timeline;
      }
    }
    return timeline;
  }

  /**
   * Whether WAL at {@code lsn} may belong to timeline {@code candidate}. Without a history file,
   * the first segment of this timeline contains pages of an unknown earlier timeline.
   */
  public boolean allowsTimelineAt(int candidate, long lsn) {
    return ancestors.isEmpty()
        ? candidate > 0 && candidate <= timeline
        : candidate == getTimelineAt(lsn);
  }

  /** The start of each timeline that has a parent, oldest first. */
  public List<TimelineFork> listForks() {
    var forks = new ArrayList<TimelineFork>();
    for (int i = 0; i < ancestors.size(); i++) {
      int child = i + 1 < ancestors.size() ? ancestors.get(i + 1).timeline : timeline;
      forks.add(new TimelineFork(child, ancestors.get(i).timeline, ancestors.get(i).endLsn, true));
    }
    return forks;
  }

  /**
   * Returns the end LSN of a timeline: {@link Lsn#MAX} for the latest, and {@link Lsn#NONE} for one
   * that is not in this history.
   */
  public long getEndLsn(int timelineId) {
    for (Ancestor ancestor : ancestors) {
      if (ancestor.timeline == timelineId) {
        return ancestor.endLsn;
      }
    }
    return timelineId == timeline ? Lsn.MAX : Lsn.NONE;
  }

  /** Whether this history equals {@code other} or descends from it. */
  public boolean descendsFrom(TimelineHistory other) {
    int shared = other.ancestors.size();
    return getEndLsn(other.timeline) != Lsn.NONE
        && shared <= ancestors.size()
        && ancestors.subList(0, shared).equals(other.ancestors);
  }

  /** Returns the history of the given timeline, which is an ancestor or this timeline. */
  public TimelineHistory truncateToTimeline(int timelineId) {
    return new TimelineHistory(
        timelineId, ancestors.stream().filter(ancestor -> ancestor.timeline < timelineId).toList());
  }
}
