package walsim.failover;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import walsim.check.node.NodeStatus;
import walsim.server.status.PreparedStatus;

/**
 * Verifies that a promoted node finishes the recovered prepared transactions, accepts writes, and
 * continues to serve its readers.
 *
 * @param promotedStatus the node's status when the promotion completed
 * @param resolvesPrepared whether the node finishes prepared transactions; if not, their locks can
 *     block all writes
 * @param hasReaders whether the node has readers that scan backward
 */
record PromotedNodeLivenessCheck(
    NodeStatus promotedStatus, boolean resolvesPrepared, boolean hasReaders) {
  static final String NAME = "promoted-node-carries-on";

  private static final int MIN_ADDITIONAL_SCANS = 10;

  /** Returns one message for each condition that {@code status} does not satisfy yet. */
  List<String> findViolations(NodeStatus status) {
    var messages = new ArrayList<String>();
    List<PreparedStatus> recovered = requireNonNull(status.workload()).recovered();
    if (resolvesPrepared
        && !Collections.disjoint(listGids(status.server().prepared()), listGids(recovered))) {
      messages.add("the promoted node did not finish the transactions that were prepared");
    }
    Map<String, Long> written = status.server().getWrittenRecordCounts();
    if (resolvesPrepared
        && written.getOrDefault("Transaction/COMMIT", 0L)
                + written.getOrDefault("Transaction/PREPARE", 0L)
            == 0) {
      messages.add("the promoted node did not accept writes");
    }
    if (hasReaders
        && status.getScans().backwardScans()
            <= promotedStatus.getScans().backwardScans() + MIN_ADDITIONAL_SCANS) {
      messages.add("the promoted node did not serve more scans");
    }
    return messages;
  }

  private static List<String> listGids(List<PreparedStatus> transactions) {
    return transactions.stream().map(PreparedStatus::gid).toList();
  }
}
