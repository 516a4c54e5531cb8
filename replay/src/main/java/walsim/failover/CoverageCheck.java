package walsim.failover;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import walsim.check.node.NodeStatus;
import walsim.server.output.LsnValue;
import walsim.wal.Lsn;

/**
 * Verifies that a failover has exercised what its result reports. Each violation is a condition
 * that was not reached before the promotion.
 *
 * @param initialStatus the standby's status when the load period began
 * @param expectsScans whether the standby has readers, and a workload that they scan backward
 * @param expectsCommits whether the workload commits transactions
 * @param expectedRecordTypes the types that the standby must replay after {@code initialStatus}
 * @param synchronousLsn the LSN from which commits waited for the standby, or {@link Lsn#NONE}
 */
record CoverageCheck(
    NodeStatus initialStatus,
    boolean expectsScans,
    boolean expectsCommits,
    List<String> expectedRecordTypes,
    long synchronousLsn) {
  static final String NAME = "failover-is-exercised";

  /**
   * Returns one message for each condition that was not reached.
   *
   * @param beforeKill the standby's last status before the primary was killed
   * @param finalStatus its status when it stopped, as a primary
   */
  List<String> findViolations(NodeStatus beforeKill, NodeStatus finalStatus) {
    var messages = new ArrayList<String>();
    if (!beforeKill.server().open()) {
      messages.add(
          "the standby did not open for queries before the promotion: its state was "
              + beforeKill.server().standbyState());
    } else {
      if (expectsScans && beforeKill.getScans().backwardScans() == 0) {
        messages.add("the standby completed no backward scan before the promotion");
      }
      List<String> missingTypes =
          findMissingRecordTypes(initialStatus, beforeKill, expectedRecordTypes);
      if (!missingTypes.isEmpty()) {
        messages.add(
            "the open standby replayed no record of type "
                + String.join(", ", missingTypes)
                + ": raise --rate or --duration");
      }
    }
    LsnValue recoveryEndLsn = requireNonNull(finalStatus.server().recoveryEndLsn());
    if (recoveryEndLsn.value() < synchronousLsn) {
      messages.add(
          "replication did not become synchronous: the standby reached "
              + recoveryEndLsn
              + ", and commits waited for it only from "
              + Lsn.format(synchronousLsn));
    }
    if (expectsCommits && requireNonNull(finalStatus.workload()).acknowledgedCommits() == 0) {
      messages.add("the primary acknowledged no commit to audit: raise --rate or --duration");
    }
    return messages;
  }

  /** Returns the {@code types} of which no record was replayed between the two statuses. */
  static List<String> findMissingRecordTypes(
      NodeStatus earlier, NodeStatus later, List<String> types) {
    return types.stream()
        .filter(type -> getRecordCount(later, type) <= getRecordCount(earlier, type))
        .toList();
  }

  private static long getRecordCount(NodeStatus status, String type) {
    return status.server().getRecordCounts().getOrDefault(type, 0L);
  }
}
