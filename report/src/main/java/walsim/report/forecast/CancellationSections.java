package walsim.report.forecast;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import walsim.analysis.cancellation.Cancellation;
import walsim.analysis.cancellation.CancellationKind;
import walsim.analysis.cancellation.ExplanationResult;
import walsim.analysis.forecast.Interval;
import walsim.report.Axis;
import walsim.report.Headline;
import walsim.report.Lane;
import walsim.report.ReportSection;
import walsim.report.StyleClass;
import walsim.report.TableSection;
import walsim.report.Timeline;
import walsim.report.text.CancellationsText;

/** Builds the page of a log: each cancellation after its wait, with one lane for each table. */
public final class CancellationSections {
  private static final long MIN_MARGIN_NANOS = 100_000_000;

  private CancellationSections() {}

  public static Headline createHeadline(ExplanationResult result) {
    return new Headline(
        result.ok() ? StyleClass.SUCCESS : StyleClass.WARNING, CancellationsText.summarize(result));
  }

  /** Returns the recommendation, if there is one, and the timeline, if there is a cancellation. */
  public static List<ReportSection> buildSections(ExplanationResult result, ZoneId zone) {
    var sections = new ArrayList<ReportSection>();
    if (result.recommendation().savedCount() > 0) {
      sections.add(buildRecommendation(result));
    }
    if (!result.cancellations().isEmpty()) {
      sections.add(buildTimeline(result.cancellations(), zone));
    }
    return sections;
  }

  private static TableSection buildRecommendation(ExplanationResult result) {
    ExplanationResult.Recommendation recommendation = result.recommendation();
    List<TableSection.Cell> cells =
        List.of(
            new TableSection.Cell(CancellationsText.formatSettings(recommendation)),
            new TableSection.Cell(CancellationsText.formatStatements(recommendation)),
            new TableSection.Cell(recommendation.costs()));
    return new TableSection(
        CancellationsText.formatRecommendationHeading(result),
        List.of("On the standby", "On the primary", "Cost"),
        List.of(new TableSection.Row(cells)),
        "");
  }

  private static Timeline buildTimeline(List<Cancellation> cancellations, ZoneId zone) {
    long from =
        cancellations.stream().mapToLong(CancellationSections::getStartTime).min().orElseThrow();
    long to = getTime(cancellations.getLast());
    long margin = Math.max(MIN_MARGIN_NANOS, (to - from) / 50);
    var timeline =
        new Timeline(
            "Cancellations in the standby's log",
            Axis.ofWallClock(from - margin, to + margin, Interval::toInstant, zone));
    timeline.addLegend(StyleClass.WAIT, "from the record on the primary to the cancellation");
    timeline.addLegend(StyleClass.ERROR, "cancellation that is explained");
    timeline.addLegend(StyleClass.WARNING, "cancellation whose cause is uncertain");
    var groupsByKind = new EnumMap<CancellationKind, Timeline.Group>(CancellationKind.class);
    for (Cancellation cancellation : cancellations) {
      Timeline.Group group =
          groupsByKind.computeIfAbsent(
              cancellation.kind(), kind -> timeline.addGroup("Conflict kind: " + kind.label()));
      drawCancellation(group, cancellation);
    }
    return timeline;
  }

  private static void drawCancellation(Timeline.Group group, Cancellation cancellation) {
    Cancellation.Candidate cause = cancellation.findCause();
    Lane lane =
        group.getOrAddLane(cause == null ? cancellation.status().label() : formatLaneLabel(cause));
    long time = getTime(cancellation);
    if (cause != null) {
      lane.addBar(
          getStartTime(cancellation),
          time,
          StyleClass.WAIT,
          () -> cause.operation().label() + " at " + cause.lsn());
    }
    lane.addBar(
        time,
        time,
        cancellation.status() == Cancellation.Status.EXPLAINED
            ? StyleClass.ERROR
            : StyleClass.WARNING,
        () ->
            cancellation.outcome().label()
                + " at "
                + cancellation.time()
                + ", "
                + cancellation.location());
  }

  private static String formatLaneLabel(Cancellation.Candidate cause) {
    if (cause.table() != null) {
      return cause.database() + ": " + cause.table();
    }
    return cause.relation() == null ? "database " + cause.database() : cause.relation();
  }

  private static long getTime(Cancellation cancellation) {
    return cancellation.time().timestamp() * 1000;
  }

  /** The latest time at which the cause can have been written, or else the earliest. */
  private static long getStartTime(Cancellation cancellation) {
    Cancellation.Candidate cause = cancellation.findCause();
    long time = getTime(cancellation);
    if (cause == null) {
      return time;
    }
    Interval written = cause.writeTime();
    return written.upperBound() <= time || written.lowerBound() == Interval.MIN_TIME
        ? Math.min(time, written.upperBound())
        : Math.min(time, written.lowerBound());
  }
}
