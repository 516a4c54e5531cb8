package walsim.failover;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import walsim.check.node.NodeStatus;
import walsim.server.status.PreparedStatus;

class PromotedNodeLivenessCheckTest {
  private final NodeStatus promotedStatus = createStatus("old", 0, 100);
  private final PromotedNodeLivenessCheck check =
      new PromotedNodeLivenessCheck(promotedStatus, true, true);

  @Test
  void nodeThatPreparesCommitsAndScansPasses() {
    assertThat(check.findViolations(createStatus("new", 1, 200))).isEmpty();
  }

  @Test
  void recoveredTransactionThatStaysPreparedFails() {
    assertSingleViolation(createStatus("old", 1, 200), "prepared");
  }

  @Test
  void nodeThatWritesNothingFails() {
    assertSingleViolation(createStatus("new", 0, 200), "writes");
  }

  @Test
  void nodeWithTooFewNewScansFails() {
    assertSingleViolation(createStatus("new", 1, 102), "scans");
  }

  @Test
  void disabledConditionsAreNotChecked() {
    var disabledCheck = new PromotedNodeLivenessCheck(promotedStatus, false, false);

    assertThat(disabledCheck.findViolations(promotedStatus)).isEmpty();
  }

  private void assertSingleViolation(NodeStatus status, String expected) {
    assertThat(check.findViolations(status)).singleElement().asString().contains(expected);
  }

  private static NodeStatus createStatus(String preparedGid, long commitCount, long scanCount) {
    var builder = new NodeStatusBuilder();
    builder.recovered = List.of(new PreparedStatus(1, "old"));
    builder.prepared = List.of(new PreparedStatus(1, preparedGid));
    builder.recordsWritten = Map.of("Transaction/COMMIT", commitCount);
    builder.backwardScans = scanCount;
    return builder.build();
  }
}
