package walsim.report.forecast;

import static java.util.Objects.requireNonNullElse;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import walsim.analysis.forecast.ConflictEvent;
import walsim.analysis.forecast.ConflictEventLog;
import walsim.analysis.forecast.ForecastTimeline;
import walsim.analysis.forecast.Interval;
import walsim.analysis.forecast.RelationNames;
import walsim.analysis.forecast.ReplayStall;
import walsim.analysis.forecast.Verdict;
import walsim.report.Axis;
import walsim.report.Curve;
import walsim.report.Lane;
import walsim.report.NodeState;
import walsim.report.RunTimeline;
import walsim.report.StyleClass;
import walsim.report.Timeline;
import walsim.wal.Lsn;
import walsim.wal.TimelineHistory;
import walsim.wal.Xids;

/**
 * Draws the conflict events of recorded WAL. The time of an LSN is interpolated between the WAL's
 * timestamps; WAL with fewer than two distinct timestamps gets an LSN axis.
 */
public final class ConflictTimelineBuilder {
  private static final int RATE_SAMPLE_COUNT = 2000;
  private static final long MIN_RATE_STEP_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
  private static final long LAG_PRECISION_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private final ConflictEventLog events;
  private final RelationNames names;
  private final Interval timeRange;
  private final boolean hasTimeAxis;
  private final Timeline timeline;

  private ConflictTimelineBuilder(ConflictEventLog events, RelationNames names, ZoneId zone) {
    this.events = events;
    this.names = names;
    this.timeRange = events.clock().getTimeRange();
    this.hasTimeAxis = timeRange.lowerBound() < timeRange.upperBound();
    this.timeline =
        new Timeline(
            "Recorded WAL",
            hasTimeAxis
                ? Axis.ofWallClock(
                    timeRange.lowerBound(), timeRange.upperBound(), Interval::toInstant, zone)
                : new Axis("LSN", events.firstLsn(), events.endLsn(), 1, Lsn::format));
  }

  public static Timeline buildForReplay(
      ConflictEventLog events,
      TimelineHistory history,
      boolean isPromotedAtEnd,
      RelationNames names,
      ZoneId zone) {
    var builder = new ConflictTimelineBuilder(events, names, zone);
    builder.drawWal(history);
    if (isPromotedAtEnd) {
      builder.timeline.addMarker(builder.getPosition(Lsn.MAX), "promotion at the end of replay");
    }
    return builder.timeline;
  }

  /** Also draws the replay lag and the query outcomes under each delay. */
  public static Timeline buildForForecast(
      ConflictEventLog events,
      TimelineHistory history,
      RelationNames names,
      List<ForecastTimeline> forecasts,
      ZoneId zone) {
    var builder = new ConflictTimelineBuilder(events, names, zone);
    builder.drawWal(history);
    if (builder.hasTimeAxis) {
      forecasts.forEach(builder::drawForecast);
    }
    if (!forecasts.isEmpty()) {
      for (Verdict verdict : Verdict.values()) {
        builder.timeline.addLegend(getStyleClass(verdict), "query: " + verdict.label());
      }
    }
    return builder.timeline;
  }

  private long getPosition(long lsn) {
    return hasTimeAxis ? events.clock().estimateWriteTime(lsn) : lsn;
  }

  private void drawWal(TimelineHistory history) {
    if (hasTimeAxis) {
      drawWalRate();
    }
    timeline.addLegend(StyleClass.LOCK, "lock, from its record to its release");
    timeline.addLegend(StyleClass.WARNING, "cleanup record");
    timeline.addLegend(StyleClass.ERROR, "dropped database");
    drawStandbyStates();
    drawEvents();
    drawCleanupLocks();
    for (TimelineHistory.Ancestor ancestor : history.ancestors()) {
      if (ancestor.endLsn() > events.firstLsn() && ancestor.endLsn() < events.endLsn()) {
        timeline.addMarker(
            getPosition(ancestor.endLsn()),
            "promotion onto timeline " + history.getTimelineAt(ancestor.endLsn()));
      }
    }
  }

  private void drawWalRate() {
    Curve rate =
        timeline
            .addGroup("WAL")
            .addCurve("write rate", bytes -> RunTimeline.formatBytes(bytes) + "/s");
    long stepNanos =
        Math.max(
            (timeRange.upperBound() - timeRange.lowerBound()) / RATE_SAMPLE_COUNT,
            MIN_RATE_STEP_NANOS);
    for (long time = timeRange.lowerBound(); time < timeRange.upperBound(); time += stepNanos) {
      long bytes =
          events.clock().getRecordBytesAt(time + stepNanos) - events.clock().getRecordBytesAt(time);
      rate.addSegment(time, time + stepNanos, (long) (bytes * 1e9 / stepNanos));
    }
  }

  private void drawStandbyStates() {
    var states = new TreeMap<Long, NodeState>();
    events.states().forEach((lsn, state) -> states.put(lsn, NodeState.ofStandby(state, false)));
    if (events.hotStandbyStartLsn() != Lsn.NONE) {
      states.tailMap(events.hotStandbyStartLsn()).clear();
      states.put(events.hotStandbyStartLsn(), NodeState.ACCEPTING_QUERIES);
    }
    Lane lane = timeline.addGroup("State").getOrAddLane("standby started at the first record");
    states.forEach((lsn, state) ->
        lane.addBar(
            getPosition(lsn),
            getPosition(requireNonNullElse(states.higherKey(lsn), Lsn.MAX)),
            state.styleClass(),
            state::label));
  }

  private void drawEvents() {
    Timeline.Group locks = timeline.addGroup("AccessExclusiveLocks");
    Timeline.Group conflicts = timeline.addGroup("Snapshot and database conflicts");
    // Lanes beyond a group's limit are merged, so users' tables come first.
    var userEventsFirst = new ArrayList<>(events.events());
    userEventsFirst.sort(Comparator.comparing(this::isInternalLock));
    for (ConflictEvent event : userEventsFirst) {
      long position = getPosition(event.lsn());
      String database = names.getDatabaseName(event.database(), event.lsn());
      switch (event) {
        case ConflictEvent.ExclusiveLock lock ->
            locks
                .getOrAddLane(
                    database
                        + ": "
                        + names.getTableName(lock.database(), lock.relation(), lock.lsn()))
                .addBar(
                    position,
                    getPosition(lock.releaseLsn()),
                    StyleClass.LOCK,
                    () -> describeLock(lock));
        case ConflictEvent.SnapshotCleanup cleanup ->
            conflicts
                .getOrAddLane("database " + database)
                .addBar(position, position, StyleClass.WARNING, () -> describeCleanup(cleanup));
        case ConflictEvent.DatabaseDrop drop ->
            conflicts
                .getOrAddLane("database " + database)
                .addBar(
                    position,
                    position,
                    StyleClass.ERROR,
                    () -> "dropped at " + Lsn.format(drop.lsn()));
        case ConflictEvent.LockRelease _,
            ConflictEvent.CleanupLock _,
            ConflictEvent.CleanupLockBatch _ -> {}
      }
    }
  }

  private boolean isInternalLock(ConflictEvent event) {
    return event instanceof ConflictEvent.ExclusiveLock lock
        && names.isInternalRelation(lock.database(), lock.relation(), lock.lsn());
  }

  private static String describeLock(ConflictEvent.ExclusiveLock lock) {
    return (lock.isForTruncation() ? "vacuum truncation" : "DDL")
        + " by xid "
        + Xids.format(lock.xid())
        + " at "
        + Lsn.format(lock.lsn());
  }

  private String describeCleanup(ConflictEvent.SnapshotCleanup cleanup) {
    return cleanup.kind()
        + " on "
        + names.getTableNameOfFile(cleanup.database(), cleanup.file(), cleanup.lsn())
        + " at "
        + Lsn.format(cleanup.lsn());
  }

  private void drawCleanupLocks() {
    Timeline.Group group = timeline.addGroup("Cleanup locks, which wait for buffer pins");
    var userLocksFirst = new ArrayList<ConflictEvent.CleanupLock>();
    events.getCleanupLockBatches().forEach(batch -> userLocksFirst.addAll(batch.locks()));
    userLocksFirst.sort(
        Comparator.comparing(
            lock -> names.isInternalFile(lock.database(), lock.file(), lock.lsn())));
    for (ConflictEvent.CleanupLock lock : userLocksFirst) {
      long position = getPosition(lock.lsn());
      group
          .getOrAddLane(
              names.getDatabaseName(lock.database(), lock.lsn())
                  + ": "
                  + names.getTableNameOfFile(lock.database(), lock.file(), lock.lsn()))
          .addBar(
              position,
              position,
              StyleClass.WARNING,
              () -> lock.kind() + " at " + Lsn.format(lock.lsn()));
    }
  }

  private void drawForecast(ForecastTimeline forecast) {
    Timeline.Group group =
        timeline.addGroup("With max_standby_streaming_delay = " + forecast.delay().label());
    Curve lag =
        group.addCurve(
            "replay lag",
            nanos ->
                Axis.formatSeconds(Math.ceilDiv(nanos, LAG_PRECISION_NANOS) * LAG_PRECISION_NANOS));
    for (ReplayStall stall : forecast.stalls()) {
      long maxLag =
          Math.min(stall.lag().upperBound(), timeRange.upperBound() - timeRange.lowerBound());
      lag.addRamp(stall.until() - maxLag, stall.until(), 0, maxLag);
    }
    // Queries beyond the group's limit share one lane, so those with the worst verdicts come first.
    forecast.queries().stream()
        .sorted(Comparator.comparing(ForecastTimeline.QueryTimeline::worstVerdict).reversed())
        .forEach(query -> drawQuery(group, query));
  }

  private static void drawQuery(Timeline.Group group, ForecastTimeline.QueryTimeline outcomes) {
    Lane lane =
        group.getOrAddLane(
            outcomes.query().name()
                + (outcomes.query().startTime() == null ? ", by start time" : ""));
    for (ForecastTimeline.PredictedInterval interval : outcomes.intervals()) {
      lane.addBar(
          interval.time().lowerBound(),
          interval.time().upperBound(),
          getStyleClass(interval.verdict()),
          interval.verdict()::label);
    }
  }

  private static StyleClass getStyleClass(Verdict verdict) {
    return switch (verdict) {
      case SURVIVES -> StyleClass.SUCCESS;
      case MAYBE -> StyleClass.WARNING;
      case CANCELLED -> StyleClass.ERROR;
    };
  }
}
