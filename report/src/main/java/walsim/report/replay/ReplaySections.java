package walsim.report.replay;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import walsim.analysis.forecast.Interval;
import walsim.analysis.replay.ReplayActivity;
import walsim.report.Axis;
import walsim.report.ReportSection;
import walsim.report.RunTimeline;
import walsim.report.StyleClass;
import walsim.report.TableSection;
import walsim.report.TableSection.Cell;
import walsim.report.TableSection.Row;
import walsim.report.Timeline;
import walsim.report.forecast.ConflictTimelineBuilder;
import walsim.report.text.SummaryFormatter;
import walsim.wal.TimelineHistory;

/** Builds the sections of a replay's page: its timeline, and the tables behind each peak. */
public final class ReplaySections {
  private static final int MAX_LISTED_TABLES = 4;

  private ReplaySections() {}

  public static List<ReportSection> build(
      ReplayActivity activity, TimelineHistory history, boolean isPromotedAtEnd, ZoneId zone) {
    Timeline timeline =
        ConflictTimelineBuilder.buildForReplay(
            activity.events(), history, isPromotedAtEnd, activity.names(), zone);
    Interval timeRange = activity.events().clock().getTimeRange();
    if (timeRange.lowerBound() < timeRange.upperBound()) {
      // With a time axis, the first group has the write rate.
      drawPeaks(timeline.getFirstGroup(), activity.volumePeaks());
    }
    var sections = new ArrayList<ReportSection>(List.of(timeline));
    ReplayActivity.Period total = activity.totalVolume();
    if (total != null) {
      sections.add(buildVolumeTable(activity.volumePeaks(), total));
    }
    if (!activity.lockPeaks().isEmpty()) {
      sections.add(buildLockTable(activity.lockPeaks()));
    }
    return sections;
  }

  /** Draws each peak in the lane of its largest table. */
  private static void drawPeaks(Timeline.Group group, List<ReplayActivity.Period> peaks) {
    for (int i = 0; i < peaks.size(); i++) {
      ReplayActivity.Period peak = peaks.get(i);
      String caption = "peak " + (i + 1) + ": " + RunTimeline.formatBytes(peak.bytes());
      group
          .getOrAddLane(peak.tables().isEmpty() ? "no table" : peak.tables().getFirst().table())
          .addBar(
              Axis.toPosition(peak.fromTime()),
              Axis.toPosition(peak.toTime()),
              StyleClass.NEUTRAL,
              () -> caption);
    }
  }

  private static TableSection buildVolumeTable(
      List<ReplayActivity.Period> peaks, ReplayActivity.Period total) {
    var rows = new ArrayList<Row>();
    for (ReplayActivity.Period peak : peaks) {
      rows.add(buildVolumeRow(Integer.toString(rows.size() + 1), peak));
    }
    rows.add(buildVolumeRow("All WAL", total));
    return new TableSection(
        "Peaks of WAL volume",
        List.of("Peak", "From", "Duration", "Volume", "Tables, with their indexes and TOAST"),
        rows,
        "A rate is the average between two records with a time, so it is too low for a long"
            + " statement after an idle period.");
  }

  private static Row buildVolumeRow(String label, ReplayActivity.Period period) {
    return new Row(
        List.of(
            Cell.of(label),
            Cell.of(period.fromTime().formatToSecond(), period.fromLsn().toString()),
            Cell.of(
                Axis.formatSeconds(
                    Axis.toPosition(period.toTime()) - Axis.toPosition(period.fromTime()))),
            Cell.of(
                RunTimeline.formatBytes(period.bytes()),
                RunTimeline.formatBytes(period.getBytesPerSecond()) + "/s"),
            listTables(
                period.tables(),
                table ->
                    table.table()
                        + ": "
                        + RunTimeline.formatBytes(table.bytes())
                        + ", "
                        + SummaryFormatter.formatPercent(table.bytes(), period.bytes()))));
  }

  private static TableSection buildLockTable(List<ReplayActivity.LockPeak> peaks) {
    var rows = new ArrayList<Row>();
    for (ReplayActivity.LockPeak peak : peaks) {
      rows.add(
          new Row(
              List.of(
                  Cell.of(SummaryFormatter.formatCount(peak.lockCount())),
                  Cell.of(SummaryFormatter.formatPosition(peak.lsn(), peak.time())),
                  listTables(
                      peak.tables(),
                      table ->
                          table.table()
                              + ": "
                              + SummaryFormatter.formatCount(table.lockCount(), "lock")))));
    }
    return new TableSection(
        "Peaks of AccessExclusiveLocks",
        List.of("Locks", "At", "Tables, with their indexes and TOAST"),
        rows,
        "");
  }

  private static <T> Cell listTables(List<T> tables, Function<T, String> format) {
    var lines = new ArrayList<>(tables.stream().limit(MAX_LISTED_TABLES).map(format).toList());
    if (tables.size() > MAX_LISTED_TABLES) {
      lines.add("and " + SummaryFormatter.formatCount(tables.size() - MAX_LISTED_TABLES) + " more");
    }
    return new Cell(lines);
  }
}
