package walsim.report.text;

import static walsim.report.text.SummaryFormatter.formatCount;

import java.util.List;
import java.util.stream.Collectors;
import walsim.differential.DifferentialResult;
import walsim.differential.Finding;

/** Formats the result of {@code walsim explore --postgres}: each finding, and then the totals. */
public final class DifferentialText {
  private static final int MAX_LISTED_SEEDS = 10;

  private DifferentialText() {}

  public static String format(DifferentialResult result) {
    var text = new StringBuilder();
    for (DifferentialResult.SavedFinding saved : result.findings()) {
      if (result.findings().size() == 1) {
        text.append(saved.finding().source()).append('\n');
      }
      text.append(formatFinding(saved, result.postgresVersion())).append('\n');
    }
    DifferentialResult.Totals totals = result.totals();
    DifferentialResult.ComparedCounts compared = totals.compared();
    var formatter =
        new SummaryFormatter()
            .appendLine(
                "Result",
                result.ok()
                    ? "no difference and no violation"
                    : "FAILED with " + formatCount(result.findings().size(), "finding"))
            .appendLine(
                "Searched",
                "%s on PostgreSQL %s in %s s"
                    .formatted(
                        formatCount(result.worlds(), "generated scenario"),
                        result.postgresVersion(),
                        result.seconds()))
            .appendLine(
                "Compared",
                "%s, with %s, %s and %s"
                    .formatted(
                        formatCount(compared.steps(), "step"),
                        formatCount(compared.rows(), "row"),
                        formatCount(compared.errors(), "error"),
                        formatCount(compared.waits(), "wait")));
    if (totals.races() > 0) {
      formatter.appendLine(
          "Races", formatCount(totals.races()) + " ran on the real servers, for the checks only");
    }
    formatter.appendAllLines(
        "Checked",
        totals.judged().entrySet().stream()
            .map(check -> {
              long unjudgedCount = totals.unjudged().getOrDefault(check.getKey(), 0L);
              return check.getKey()
                  + ": "
                  + formatCount(check.getValue(), "observation")
                  + (unjudgedCount == 0
                      ? ""
                      : "; " + formatCount(unjudgedCount) + " more could not be checked");
            })
            .toList());
    appendSeeds(
        "Schedules",
        "agreed with another schedule of walsim, or up to a step that depends on the schedule",
        totals.scheduleDependentSeeds(),
        formatter);
    appendSeeds("Repeated", "agreed only in a later real run", totals.repeatedSeeds(), formatter);
    totals
        .openBugs()
        .forEach((bug, seeds) -> appendSeeds("Open bug", "reached " + bug, seeds, formatter));
    formatter.appendAllLines("Variants", result.variants());
    return text.append(formatter).toString();
  }

  private static SummaryFormatter formatFinding(
      DifferentialResult.SavedFinding saved, String version) {
    Finding finding = saved.finding();
    var formatter =
        new SummaryFormatter()
            .appendLine(
                "Seed " + finding.seed(),
                switch (finding.cause()) {
                  case WALSIM -> "walsim differs from PostgreSQL " + version;
                  case POSTGRES -> "PostgreSQL " + version + " fails a check that walsim passes";
                  case BOTH -> "both PostgreSQL " + version + " and walsim fail a check";
                  case UNKNOWN -> "the scenario could not be compared";
                })
            .appendLine("Violation", finding.check() + ": " + finding.message());
    if (finding.knownBug() != null) {
      formatter.appendLine("Known bug", finding.knownBug() + ", which a later release has fixed");
    }
    if (saved.command() != null) {
      formatter.appendLine("Repeat", saved.command());
    }
    return formatter;
  }

  private static void appendSeeds(
      String label, String predicate, List<Long> seeds, SummaryFormatter formatter) {
    if (!seeds.isEmpty()) {
      formatter.appendLine(
          label,
          "%s %s (%s %s%s)"
              .formatted(
                  formatCount(seeds.size(), "scenario"),
                  predicate,
                  seeds.size() == 1 ? "seed" : "seeds",
                  seeds.stream()
                      .limit(MAX_LISTED_SEEDS)
                      .map(String::valueOf)
                      .collect(Collectors.joining(", ")),
                  seeds.size() > MAX_LISTED_SEEDS ? ", ..." : ""));
    }
  }
}
