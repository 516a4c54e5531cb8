package walsim.failover;

import java.util.List;
import java.util.Map;
import walsim.check.node.CheckStatus;
import walsim.check.node.NodeStatus;
import walsim.check.node.WorkloadStatus;
import walsim.server.output.LsnValue;
import walsim.server.status.NodeRole;
import walsim.server.status.PreparedStatus;
import walsim.server.status.ServerStatus;
import walsim.standby.StandbyState;
import walsim.wal.Lsn;

/** Builds the statuses that the failover checks examine. */
final class NodeStatusBuilder {
  boolean open = true;
  StandbyState standbyState = StandbyState.SNAPSHOT_READY;
  String recoveryEndLsn = "0/2000";
  Map<String, Long> records = Map.of();
  Map<String, Long> recordsWritten = Map.of();
  List<PreparedStatus> prepared = List.of();
  List<PreparedStatus> recovered = List.of();
  long backwardScans;
  long acknowledgedCommits;

  NodeStatus build() {
    var lsn = new LsnValue(Lsn.parse(recoveryEndLsn));
    return new NodeStatus(
        new ServerStatus(
            true,
            NodeRole.PRIMARY,
            "1",
            1,
            lsn,
            lsn,
            standbyState,
            open,
            List.of(),
            prepared,
            records,
            recordsWritten,
            lsn,
            List.of(),
            null),
        new CheckStatus(backwardScans, 0, Map.of(), List.of()),
        new WorkloadStatus(0, acknowledgedCommits, 0, 0, recovered, null, null));
  }
}
