package walsim.report.verify;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import walsim.analysis.verify.BackupResult;
import walsim.analysis.verify.BackupResult.Limit;
import walsim.analysis.verify.BackupResult.Verdict;
import walsim.analysis.verify.Problem;
import walsim.analysis.verify.VerifyResult;
import walsim.report.Axis;
import walsim.report.Headline;
import walsim.report.Lane;
import walsim.report.ReportSection;
import walsim.report.StyleClass;
import walsim.report.TableSection;
import walsim.report.Timeline;
import walsim.report.text.VerifyText;
import walsim.wal.time.TimeValue;

/** The page of {@code walsim verify}: the times that each backup can be restored to. */
public final class VerifyReport {
  private static final int BACKUPS_PER_GROUP = 15;
  private static final int MAX_PROBLEMS_PER_BACKUP = 20;
  private static final int MAX_LABEL_LENGTH = 21;
  private static final long MIN_MARGIN_NANOS = 100_000_000;

  private VerifyReport() {}

  public static Headline createHeadline(VerifyResult result) {
    StyleClass style =
        result.ok()
            ? StyleClass.SUCCESS
            : result.countBackups(Verdict.FAILED) > 0 ? StyleClass.ERROR : StyleClass.WARNING;
    return new Headline(style, VerifyText.describeOutcome(result));
  }

  public static List<ReportSection> buildSections(VerifyResult result, ZoneId zone) {
    var sections = new ArrayList<ReportSection>();
    buildTimeline(result, zone).ifPresent(sections::add);
    var rows = new ArrayList<TableSection.Row>();
    for (BackupResult backup : result.backups()) {
      for (Problem problem : backup.problems().stream().limit(MAX_PROBLEMS_PER_BACKUP).toList()) {
        rows.add(
            new TableSection.Row(
                List.of(
                    TableSection.Cell.of(backup.name()),
                    TableSection.Cell.of(Objects.requireNonNullElse(problem.relation(), "")),
                    TableSection.Cell.of(problem.message()))));
      }
    }
    if (!rows.isEmpty()) {
      sections.add(
          new TableSection(
              "Problems",
              List.of("Backup", "Relation", "Problem and remedy"),
              rows,
              "At most " + MAX_PROBLEMS_PER_BACKUP + " for each backup."));
    }
    return sections;
  }

  /** Empty if no backup has a restorable range. */
  private static Optional<Timeline> buildTimeline(VerifyResult result, ZoneId zone) {
    LongSummaryStatistics times =
        result.backups().stream()
            .flatMap(backup -> Stream.of(backup.restorableFrom(), backup.restorableUntil()))
            .filter(Objects::nonNull)
            .mapToLong(Axis::toPosition)
            .summaryStatistics();
    if (times.getCount() == 0) {
      return Optional.empty();
    }
    long margin = Math.max(MIN_MARGIN_NANOS, (times.getMax() - times.getMin()) / 50);
    Axis axis = Axis.ofTimestamps(times.getMin() - margin, times.getMax() + margin, zone);
    var timeline = new Timeline("Times that each backup restores to", axis);
    timeline.addLegend(StyleClass.SUCCESS, "restorable");
    timeline.addLegend(StyleClass.NEUTRAL, "WAL expired by retention");
    timeline.addLegend(StyleClass.ERROR, "not restorable because of damage");
    timeline.addLegend(StyleClass.WARNING, "not checked");
    List<BackupResult> backups = result.backups();
    for (int first = 0; first < backups.size(); first += BACKUPS_PER_GROUP) {
      Timeline.Group group = timeline.addGroup(first == 0 ? "Backups, oldest first" : "Continued");
      for (BackupResult backup :
          backups.subList(first, Math.min(backups.size(), first + BACKUPS_PER_GROUP))) {
        addBars(group.getOrAddLane(abbreviateName(backup.name())), backup, axis);
      }
    }
    return Optional.of(timeline);
  }

  /** The names of pgBackRest's and WAL-G's backups differ at their ends. */
  private static String abbreviateName(String name) {
    return name.length() <= MAX_LABEL_LENGTH
        ? name
        : "\u2026" + name.substring(name.length() - MAX_LABEL_LENGTH);
  }

  private static void addBars(Lane lane, BackupResult backup, Axis axis) {
    BackupResult.Range range = backup.range();
    TimeValue from = backup.restorableFrom();
    TimeValue until = backup.restorableUntil();
    if (range == null || from == null || until == null) {
      lane.addBar(
          axis.from(),
          axis.to(),
          backup.verdict() == Verdict.FAILED ? StyleClass.ERROR : StyleClass.WARNING,
          () -> VerifyText.describeVerdict(backup) + describeFirstProblem(backup));
      return;
    }
    lane.addBar(
        Axis.toPosition(from),
        Axis.toPosition(until),
        StyleClass.SUCCESS,
        () -> from.formatToSecond() + " to " + until.formatToSecond());
    if (range.limit() == Limit.RETENTION) {
      lane.addBar(Axis.toPosition(until), axis.to(), StyleClass.NEUTRAL, () -> "WAL expired");
    } else if (backup.verdict() == Verdict.FAILED) {
      lane.addBar(
          Axis.toPosition(until),
          axis.to(),
          StyleClass.ERROR,
          () -> "not restorable" + describeFirstProblem(backup));
    }
  }

  private static String describeFirstProblem(BackupResult backup) {
    return backup.problems().isEmpty() ? "" : ": " + backup.problems().getFirst().message();
  }
}
