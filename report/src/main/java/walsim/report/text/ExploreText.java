package walsim.report.text;

import static walsim.report.text.SummaryFormatter.formatCount;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import walsim.explore.result.ExploreResult;
import walsim.explore.result.MetricStatistics;
import walsim.explore.result.ViolationResult;
import walsim.server.output.TerminalEscaper;

/**
 * Formats the result of {@code walsim explore}: the trace of each violation, and then the coverage.
 */
public final class ExploreText {
  private ExploreText() {}

  public static String format(ExploreResult result) {
    var text = new StringBuilder();
    result.summary().violations().forEach(violation -> appendViolation(violation, text));
    var formatter = new SummaryFormatter();
    switch (result) {
      case ExploreResult.SearchResult search -> {
        appendSummary(search.summary(), "", formatter);
        if (search.summary().ok()) {
          appendCoverage(search, formatter);
        }
      }
      case ExploreResult.ReplayResult replay -> {
        if (replay.summary().ok()) {
          text.append(formatTrace(replay.story())).append('\n');
        }
        formatter
            .appendLine(
                "Schedule",
                replay.fitted()
                    ? "ran as it was saved"
                    : "does not match the run: some time slices could not be executed")
            .appendLine("Result", formatVerdict(replay.summary()));
      }
      case ExploreResult.FuzzResult fuzz -> {
        appendSummary(
            fuzz.summary(), formatCount(fuzz.worlds(), "generated scenario") + " and ", formatter);
        if (fuzz.summary().ok()) {
          appendReachedPoints(fuzz.points(), "scenario", formatter);
          formatter.appendAllLines("Unreached", fuzz.unreached());
        }
      }
    }
    return text.append(formatter).toString();
  }

  private static void appendViolation(ViolationResult violation, StringBuilder text) {
    if (violation.generated() != null) {
      text.append(violation.generated().source()).append('\n');
    }
    SummaryFormatter formatter =
        new SummaryFormatter()
            .appendLine("Violation", violation.check() + ": " + violation.message());
    if (violation.reproduction() != null) {
      formatter.appendLine("Repeat", violation.reproduction().command());
    }
    text.append(TerminalEscaper.escapeText(violation.scenario()))
        .append(" fails with ")
        .append(formatCount(violation.preemptions(), "preemption"))
        .append(":\n\n")
        .append(formatTrace(violation.story()))
        .append('\n')
        .append(formatter)
        .append('\n');
  }

  private static String formatTrace(List<String> lines) {
    return lines.stream()
        .map(line -> "  " + TerminalEscaper.escapeText(line) + "\n")
        .collect(Collectors.joining());
  }

  private static void appendSummary(
      ExploreResult.Summary summary, String prefix, SummaryFormatter formatter) {
    formatter
        .appendLine("Result", formatVerdict(summary))
        .appendLine(
            "Searched",
            prefix
                + formatCount(summary.schedules(), "schedule")
                + " in "
                + summary.seconds()
                + " s");
  }

  private static String formatVerdict(ExploreResult.Summary summary) {
    return summary.ok()
        ? "no violation"
        : "FAILED with " + formatCount(summary.violations().size(), "violation");
  }

  private static void appendCoverage(
      ExploreResult.SearchResult search, SummaryFormatter formatter) {
    String bound = formatCount(search.preemptions(), "preemption");
    formatter.appendLine(
        "Bound",
        search.summary().exhausted()
            ? "exhausted: no schedule with up to " + bound + " is left"
            : "NOT exhausted: some schedules with up to " + bound + " have not run");
    for (ExploreResult.ScenarioCoverage scenario : search.scenarios()) {
      formatter.appendLine("", scenario.name() + ": " + formatScheduleCounts(scenario, bound));
    }
    appendReachedPoints(search.points(), "schedule", formatter);
    Map<String, MetricStatistics> defaultMetrics =
        Objects.requireNonNullElse(search.defaultMetrics(), Map.of());
    search
        .metrics()
        .forEach((name, statistics) -> {
          MetricStatistics defaults = defaultMetrics.get(name);
          formatter.appendLine(
              "Metric",
              name
                  + ": "
                  + formatStatistics(statistics)
                  + (defaults == null ? "" : "; with no variant, " + formatStatistics(defaults)));
        });
  }

  private static String formatScheduleCounts(
      ExploreResult.ScenarioCoverage scenario, String bound) {
    long randomizedCount = scenario.pct() + scenario.random();
    return formatCount(scenario.bounded() + randomizedCount, "schedule")
        + (randomizedCount == 0
            ? ""
            : " ("
                + formatCount(scenario.bounded())
                + " bounded, "
                + formatCount(scenario.pct())
                + " PCT, "
                + formatCount(scenario.random())
                + " random)")
        + (scenario.exhausted() ? "" : "; the search up to " + bound + " did not finish");
  }

  private static void appendReachedPoints(
      Map<String, Long> points, String unit, SummaryFormatter formatter) {
    formatter.appendAllLines(
        "Reached",
        points.entrySet().stream()
            .map(point -> point.getKey() + " in " + formatCount(point.getValue(), unit))
            .toList());
  }

  private static String formatStatistics(MetricStatistics statistics) {
    return statistics.min()
        + " to "
        + statistics.max()
        + " per schedule, mean "
        + statistics.mean();
  }
}
