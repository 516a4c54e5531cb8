package walsim.wal.segment;

import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeSet;
import walsim.wal.IncompleteWalException;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.TimelineFork;
import walsim.wal.TimelineHistory;

/** Selects the timeline to follow in a directory, and rejects a selection that would omit WAL. */
final class TimelineSelector {
  private final String walName;
  private final ArchiveListing listing;

  TimelineSelector(String recordingName, ArchiveListing listing) {
    this.walName = recordingName;
    this.listing = listing;
  }

  /**
   * Returns the history of {@code requestedTimeline}, which may be {@link
   * SegmentFiles#LATEST_TIMELINE}.
   */
  TimelineHistory selectHistory(int requestedTimeline) {
    boolean latest = requestedTimeline == SegmentFiles.LATEST_TIMELINE;
    int timeline = latest ? listTimelines().last() : requestedTimeline;
    if (!listing.segmentTimelines().contains(timeline)) {
      throw new IncompleteWalException(
          (listing.historyTimelines().contains(timeline)
                  ? listing.describeHistoryFile(timeline)
                      + " begins timeline "
                      + timeline
                      + ", of which "
                      + walName
                      + " holds no segment"
                  : walName + " holds no segment of timeline " + timeline)
              + ": add its segments, or give "
              + describeChoices(timeline));
    }
    Optional<TimelineHistory> found = listing.readHistory(timeline);
    if (found.isEmpty() && listing.segmentTimelines().first() < timeline) {
      throw new InputException(
          walName
              + " has segments of earlier timelines than "
              + timeline
              + ", but lacks "
              + listing.describeHistoryFile(timeline)
              + ": restore it, or give "
              + describeChoices(timeline));
    }
    TimelineHistory history = found.orElse(new TimelineHistory(timeline, List.of()));
    if (latest) {
      requireContiguousHistoryFiles(history);
    }
    return history;
  }

  /** PostgreSQL's search for the latest timeline ends at a missing file (findNewestTimeLine). */
  private void requireContiguousHistoryFiles(TimelineHistory history) {
    // A server keeps only the history files that it needs, so its own directory may have gaps.
    if (listing.isServerDirectory()) {
      return;
    }
    for (int timeline = listing.segmentTimelines().first() + 1;
        timeline < history.timeline();
        timeline++) {
      if (!listing.historyTimelines().contains(timeline)) {
        throw new InputException(
            walName
                + " lacks "
                + listing.describeHistoryFile(timeline)
                + ", so PostgreSQL would not find timeline "
                + history.timeline()
                + " as the latest: restore the file, or give "
                + describeChoices(timeline));
      }
    }
  }

  private NavigableSet<Integer> listTimelines() {
    var timelines = new TreeSet<>(listing.segmentTimelines());
    timelines.addAll(listing.historyTimelines());
    return timelines;
  }

  /** The options that select each timeline with segments, other than {@code excludedTimeline}. */
  private String describeChoices(int excludedTimeline) {
    var choices = new StringJoiner(" or ");
    for (int timeline : listing.segmentTimelines().descendingSet()) {
      if (timeline != excludedTimeline) {
        choices.add("--timeline " + timeline);
      }
    }
    return choices.toString();
  }

  /** The start of each timeline in {@code followed}, and of every other one in the directory. */
  List<TimelineFork> listForks(TimelineHistory followed) {
    var forks = new ArrayList<>(followed.listForks());
    for (int timeline : listTimelines()) {
      if (timeline > 1 && followed.getEndLsn(timeline) == Lsn.NONE) {
        forks.add(readUnfollowedFork(timeline));
      }
    }
    return forks;
  }

  /**
   * Returns an unknown switch point if the history file of the unfollowed {@code timeline} is
   * corrupted.
   */
  private TimelineFork readUnfollowedFork(int timeline) {
    List<TimelineHistory.Ancestor> ancestors;
    try {
      ancestors = listing.readHistory(timeline).map(TimelineHistory::ancestors).orElse(List.of());
    } catch (InputException _) {
      ancestors = List.of();
    }
    return ancestors.isEmpty()
        ? new TimelineFork(timeline, 0, Lsn.NONE, false)
        : new TimelineFork(
            timeline, ancestors.getLast().timeline(), ancestors.getLast().endLsn(), false);
  }
}
