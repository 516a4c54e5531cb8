package walsim.check.node;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import walsim.check.CheckedResult;
import walsim.check.ScanSummary;
import walsim.check.Violations.Violation;
import walsim.server.output.Json;
import walsim.server.status.ServerStatus;

/**
 * The result of the live node commands. In JSON the three parts form one object.
 *
 * @param checks null for a node that was killed, or that runs no checks
 * @param workload null until recovery has ended, and whenever {@code checks} is null
 */
public record NodeStatus(
    @JsonUnwrapped ServerStatus server,
    @JsonUnwrapped @Nullable CheckStatus checks,
    @JsonUnwrapped @Nullable WorkloadStatus workload)
    implements CheckedResult {
  /** The keys whose presence shows which optional parts a document has. */
  public record PartMarkers(@Nullable Long backwardScans, @Nullable Long transactions) {}

  static NodeStatus of(ServerStatus server, WorkloadNode node) {
    ScanSummary scans = ScanSummary.of(node.scans());
    return new NodeStatus(
        server,
        new CheckStatus(
            scans.backwardScans(),
            scans.forwardScans(),
            scans.conflicts(),
            node.violations().list()),
        server.recoveryEndLsn() == null ? null : WorkloadStatus.of(node, server.running()));
  }

  /** Reads a status file, a response to a control request, or the output of {@code --json}. */
  public static NodeStatus read(Path file) {
    ServerStatus server = ServerStatus.read(file);
    PartMarkers markers = readPart(file, PartMarkers.class);
    return new NodeStatus(
        server,
        markers.backwardScans == null ? null : readPart(file, CheckStatus.class),
        markers.transactions == null ? null : readPart(file, WorkloadStatus.class));
  }

  private static <T> T readPart(Path file, Class<T> type) {
    return Json.read(file, type, ServerStatus.FILE_DESCRIPTION);
  }

  @Override
  public List<Violation> violations() {
    return checks == null ? List.of() : checks.violations();
  }

  /** All counts are zero if the node has no checks. */
  public ScanSummary getScans() {
    return checks == null
        ? new ScanSummary(0, 0, Map.of())
        : new ScanSummary(checks.backwardScans(), checks.forwardScans(), checks.conflicts());
  }

  public Optional<SubscriptionStatus> findSubscription() {
    return Optional.ofNullable(workload).map(WorkloadStatus::subscription);
  }

  /** Returns empty until the workload has created and published its tables. */
  public Optional<List<TableStatus>> findTables() {
    return Optional.ofNullable(workload).map(WorkloadStatus::tables);
  }
}
