package walsim.report.text;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import walsim.check.ScanSummary;
import walsim.check.node.NodeStatus;
import walsim.check.node.TableStatus;
import walsim.server.status.ServerStatus;

/** Formats the progress line of a running node. */
public final class NodeProgressText {
  private long previousRecordCount;

  /** {@code elapsedNanos} is the time since the previous call, from which the rate is computed. */
  public String formatLine(NodeStatus status, long elapsedNanos) {
    ServerStatus server = status.server();
    long recordCount =
        NodeStatusText.sumCounts(
            requireNonNullElse(server.recordsWritten(), server.getRecordCounts()));
    // The count restarts at a promotion, where written records replace replayed ones.
    long newRecordCount =
        recordCount >= previousRecordCount ? recordCount - previousRecordCount : recordCount;
    previousRecordCount = recordCount;
    Long lagBytes = server.lagBytes();
    return server.role().label()
        + " "
        + server.replayLsn()
        + (lagBytes == null ? "" : "  lag " + SummaryFormatter.formatCount(lagBytes >> 10) + " kB")
        + "  "
        + SummaryFormatter.formatCount(Math.round(newRecordCount * 1e9 / elapsedNanos))
        + " records/s"
        + formatActivity(status)
        + (status.violations().isEmpty() ? "" : "  VIOLATIONS");
  }

  private static String formatActivity(NodeStatus status) {
    if (!status.server().open()) {
      return "  not open yet";
    }
    ScanSummary scans = status.getScans();
    return switch (status.server().role()) {
      case SUBSCRIBER -> formatTableProgress(status.findTables().orElse(List.of()));
      case PRIMARY -> scans.backwardScans() + scans.forwardScans() == 0 ? "" : formatScans(scans);
      case STANDBY -> formatScans(scans);
    };
  }

  private static String formatTableProgress(List<TableStatus> tables) {
    return tables.isEmpty()
        ? "  not subscribed yet"
        : "  "
            + tables.stream().filter(table -> table.state() == TableStatus.SyncState.READY).count()
            + " of "
            + SummaryFormatter.formatCount(tables.size(), "table")
            + " ready";
  }

  private static String formatScans(ScanSummary scans) {
    return "  "
        + SummaryFormatter.formatCount(scans.backwardScans() + scans.forwardScans(), "scan")
        + "  "
        + SummaryFormatter.formatCount(NodeStatusText.sumCounts(scans.conflicts()), "conflict");
  }
}
