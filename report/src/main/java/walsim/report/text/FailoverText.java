package walsim.report.text;

import java.util.Map;
import java.util.stream.Collectors;
import walsim.check.node.FailoverAudit;
import walsim.check.node.FailoverScenario;

/** Formats the result of {@code walsim failover}. */
public final class FailoverText {
  private FailoverText() {}

  public static String format(FailoverAudit result) {
    SummaryFormatter summary =
        new SummaryFormatter()
            .appendLine(
                "Failover",
                formatOutcome(result)
                    + " (seed "
                    + result.seed()
                    + ", "
                    + (result.synchronous() ? "synchronous" : "asynchronous")
                    + " replication)")
            .appendLine(
                "Replayed",
                SummaryFormatter.formatCount(NodeStatusText.sumCounts(result.records()), "record")
                    + ", among them")
            .appendLine("", formatCoveredRecords(result.records()))
            .appendScans(result.scans())
            .appendLine(
                "Promoted",
                (result.standbys() > 1 ? result.promoted() + " at " : "at ")
                    + result.promotedAt()
                    + " onto timeline "
                    + result.timeline()
                    + ", "
                    + result.promotionMillis()
                    + (result.scenario() == FailoverScenario.SWITCHOVER
                        ? " ms after the shutdown"
                        : " ms after the kill"))
            .appendLine(
                "Commits",
                SummaryFormatter.formatCount(result.acknowledgedCommits())
                    + " acknowledged, "
                    + NodeStatusText.formatLosses(result.lostCommits(), result.lostPrepares()))
            .appendLine(
                "Prepared",
                SummaryFormatter.formatCount(result.preparedRecovered(), "transaction")
                    + " recovered")
            .appendLine(
                "Afterwards",
                SummaryFormatter.formatCount(result.transactionsAfterPromotion(), "new transaction")
                    + " and "
                    + SummaryFormatter.formatCount(
                        result.backwardScansAfterPromotion(), "backward scan"));
    if (result.standbys() > 1 && result.synchronous()) {
      summary.appendLine(
          "Standbys",
          result.standbys()
              + ", with synchronous_standby_names = '"
              + result.synchronousStandbyNames()
              + "'");
    }
    if (!result.followers().isEmpty()) {
      summary.appendLine(
          "Followers",
          result.followers().stream()
              .map(follower -> follower.name() + (follower.rewound() ? " (after a rewind)" : ""))
              .collect(Collectors.joining(", ")));
    }
    return summary.appendViolations(result.violations()).toString();
  }

  private static String formatOutcome(FailoverAudit result) {
    if (!result.ok()) {
      return "FAILED";
    }
    return result.lostCommits() == 0
        ? "ok"
        : "ok, but lost "
            + SummaryFormatter.formatCount(result.lostCommits(), "commit")
            + " that did not wait for the standby";
  }

  private static String formatCoveredRecords(Map<String, Long> recordCounts) {
    return FailoverAudit.COVERED_RECORD_TYPES.stream()
        .map(type ->
            SummaryFormatter.formatCount(recordCounts.getOrDefault(type, 0L))
                + " "
                + type.substring(type.indexOf('/') + 1))
        .collect(Collectors.joining(", "));
  }
}
