package walsim.report.divergence;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Objects;
import java.util.stream.Stream;
import walsim.analysis.divergence.DivergenceResult;
import walsim.analysis.divergence.DivergenceResult.LostTable;
import walsim.analysis.divergence.DivergenceResult.LostTransaction;
import walsim.analysis.divergence.DivergenceResult.Outcome;
import walsim.analysis.divergence.DivergenceResult.PreparedTransaction;
import walsim.report.Axis;
import walsim.report.Headline;
import walsim.report.ReportSection;
import walsim.report.StyleClass;
import walsim.report.TableSection;
import walsim.report.TableSection.Cell;
import walsim.report.Timeline;
import walsim.report.text.DivergenceText;
import walsim.report.text.SummaryFormatter;

/** The page of {@code walsim divergence}: when each table was changed, and by which transaction. */
public final class DivergenceReport {
  private static final int MAX_LISTED_TRANSACTIONS = 200;
  private static final long MIN_MARGIN_NANOS = 2_000_000;

  private DivergenceReport() {}

  public static Headline createHeadline(DivergenceResult result) {
    return new Headline(
        result.hasLostWork() ? StyleClass.ERROR : StyleClass.SUCCESS,
        "lost " + DivergenceText.describeLoss(result));
  }

  /** Returns no section if nothing was lost. */
  public static List<ReportSection> buildSections(DivergenceResult result, ZoneId zone) {
    var sections = new ArrayList<ReportSection>();
    if (result.hasLostWork()) {
      sections.add(buildTimeline(result, zone));
    }
    if (!result.lost().isEmpty()) {
      sections.add(buildTable(result.lost()));
    }
    return sections;
  }

  private static Timeline buildTimeline(DivergenceResult result, ZoneId zone) {
    LongSummaryStatistics times =
        Stream.of(
                Stream.of(result.forkTime(), result.promotionTime(), result.oldEndTime()),
                result.lost().stream().map(LostTransaction::time),
                result.preparedToFinish().stream().map(PreparedTransaction::time))
            .flatMap(stream -> stream)
            .filter(Objects::nonNull)
            .mapToLong(Axis::toPosition)
            .summaryStatistics();
    long margin = Math.max(MIN_MARGIN_NANOS, (times.getMax() - times.getMin()) / 20);
    var timeline =
        new Timeline(
            "Work after the fork",
            Axis.ofTimestamps(times.getMin() - margin, times.getMax() + margin, zone));
    timeline.addLegend(StyleClass.ERROR, "lost commit");
    timeline.addLegend(StyleClass.WARNING, "lost PREPARE TRANSACTION");
    timeline.addLegend(StyleClass.LOCK, "prepared transaction to finish again");
    if (result.forkTime() != null) {
      timeline.addMarker(Axis.toPosition(result.forkTime()), "fork at " + result.forkLsn());
    }
    if (result.promotionTime() != null) {
      timeline.addMarker(Axis.toPosition(result.promotionTime()), "promotion");
    }
    Timeline.Group tables = timeline.addGroup("Lost transactions, by table");
    result.lost().forEach(transaction -> addTransaction(tables, transaction));
    if (!result.preparedToFinish().isEmpty()) {
      Timeline.Group group = timeline.addGroup("Prepared before the fork");
      for (PreparedTransaction prepared : result.preparedToFinish()) {
        long position = Axis.toPosition(prepared.time());
        group
            .getOrAddLane(Objects.requireNonNullElse(prepared.gid(), "xid " + prepared.xid()))
            .addBar(
                position,
                position,
                StyleClass.LOCK,
                () -> DivergenceText.describePrepared(prepared));
      }
    }
    return timeline;
  }

  private static void addTransaction(Timeline.Group group, LostTransaction transaction) {
    List<LostTable> tables = transaction.tables();
    List<String> lanes =
        tables == null || tables.isEmpty()
            ? List.of(tables == null ? "unknown tables" : "no table")
            : tables.stream().map(table -> transaction.database() + "." + table.table()).toList();
    long position = Axis.toPosition(transaction.time());
    for (String lane : lanes) {
      group
          .getOrAddLane(lane)
          .addBar(
              position,
              position,
              transaction.outcome() == Outcome.COMMITTED ? StyleClass.ERROR : StyleClass.WARNING,
              () -> "xid " + transaction.xid() + " at " + transaction.time());
    }
  }

  private static TableSection buildTable(List<LostTransaction> lost) {
    var rows = new ArrayList<TableSection.Row>();
    for (LostTransaction transaction :
        lost.subList(0, Math.min(lost.size(), MAX_LISTED_TRANSACTIONS))) {
      rows.add(
          new TableSection.Row(
              List.of(
                  Cell.of(Long.toString(transaction.xid())),
                  Cell.of(DivergenceText.describeOutcome(transaction)),
                  Cell.of(transaction.time().toString()),
                  Cell.of(transaction.lsn().toString()),
                  Cell.of(Objects.requireNonNullElse(transaction.database(), "")),
                  new Cell(DivergenceText.describeChanges(transaction)))));
    }
    return new TableSection(
        "Lost transactions",
        List.of("Xid", "Outcome", "Time", "LSN", "Database", "Changes"),
        rows,
        lost.size() == rows.size()
            ? ""
            : "The command's output lists all " + SummaryFormatter.formatCount(lost.size()) + ".");
  }
}
