package walsim.report.text;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import walsim.check.node.NodeStatus;
import walsim.check.node.SubscriptionStatus;
import walsim.check.node.TableStatus;
import walsim.check.node.WorkloadStatus;
import walsim.server.status.NodeRole;
import walsim.server.status.ServerStatus;
import walsim.server.status.SlotStatus;

/** Formats the result of {@code status} and {@code promote}, and a node's final status. */
public final class NodeStatusText {
  private final NodeStatus status;
  private final ServerStatus server;
  private final SummaryFormatter summary = new SummaryFormatter();

  private NodeStatusText(NodeStatus status) {
    this.status = status;
    this.server = status.server();
  }

  public static String format(NodeStatus status) {
    return new NodeStatusText(status).formatSummary();
  }

  private String formatSummary() {
    boolean isStandby = server.role() == NodeRole.STANDBY;
    summary.appendLine(
        "Node",
        server.role().label()
            + " on timeline "
            + server.timeline()
            + ", "
            + (!server.running()
                ? "stopped"
                : server.open() ? "running" : "running, not open yet"));
    summary.appendLine(
        isStandby ? "Replayed to" : "WAL ends at",
        server.replayLsn() + (isStandby ? formatLag() : ""));
    appendLogicalReplication();
    if (isStandby) {
      summary.appendLine("State", server.standbyState().toString());
    }
    appendRecordCounts();
    WorkloadStatus workload = status.workload();
    if (workload != null && workload.acknowledgedCommits() > 0) {
      summary.appendLine(
          "Commits",
          SummaryFormatter.formatCount(workload.acknowledgedCommits())
              + " acknowledged before recovery ended, "
              + formatLosses(workload.lostCommits(), workload.lostPrepares()));
    }
    summary
        .appendLocks(server.locks())
        .appendPrepared(server.prepared())
        .appendScans(status.getScans());
    if (status.checks() != null) {
      summary.appendViolations(status.violations());
    }
    return summary.toString();
  }

  static String formatLosses(long lostCommits, long lostPrepares) {
    return (lostCommits == 0 ? "none" : SummaryFormatter.formatCount(lostCommits))
        + " lost"
        + (lostPrepares > 0
            ? ", and " + SummaryFormatter.formatCount(lostPrepares, "prepare") + " lost"
            : "");
  }

  static long sumCounts(Map<String, Long> counts) {
    long sum = 0;
    for (long count : counts.values()) {
      sum += count;
    }
    return sum;
  }

  private String formatLag() {
    Long lagBytes = server.lagBytes();
    return lagBytes == null
        ? ""
        : ", " + SummaryFormatter.formatCount(lagBytes, "byte") + " behind";
  }

  private void appendRecordCounts() {
    var counts = new StringJoiner(", ");
    if (!server.getRecordCounts().equals(server.getWrittenRecordCounts())) {
      counts.add(SummaryFormatter.formatCount(sumCounts(server.getRecordCounts())) + " replayed");
    }
    if (server.recordsWritten() != null) {
      counts.add(
          SummaryFormatter.formatCount(sumCounts(server.getWrittenRecordCounts())) + " written");
    }
    if (counts.length() > 0) {
      summary.appendLine("Records", counts.toString());
    }
  }

  /** Appends a subscriber's progress or a publisher's slots, and the replicated tables. */
  private void appendLogicalReplication() {
    SubscriptionStatus subscription = status.findSubscription().orElse(null);
    List<SlotStatus> slots = requireNonNullElse(server.slots(), List.of());
    if (subscription == null && slots.isEmpty()) {
      return;
    }
    if (subscription != null) {
      summary.appendLine(
          "Applied to", subscription.appliedLsn() + " of its publisher" + formatLag());
      summary.appendLine("Two-phase", subscription.twoPhase());
      if (subscription.lastError() != null) {
        summary.appendLine("Last error", subscription.lastError());
      }
    }
    if (!slots.isEmpty()) {
      summary.appendFirstLines(
          "Slots",
          slots.stream()
              .map(slot -> slot.name() + ", confirmed to " + slot.confirmedLsn())
              .toList());
    }
    summary.appendFirstLines(
        "Tables",
        status.findTables().orElse(List.of()).stream().map(NodeStatusText::formatTable).toList());
  }

  private static String formatTable(TableStatus table) {
    return table.name()
        + (table.state() == null ? "" : ", " + table.state().label())
        + (table.rows() == null
            ? ""
            : ", "
                + SummaryFormatter.formatCount(table.rows(), "row")
                + " with checksum "
                + table.checksum());
  }
}
