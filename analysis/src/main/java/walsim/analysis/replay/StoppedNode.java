package walsim.analysis.replay;

import java.nio.file.Files;
import java.time.ZoneOffset;
import walsim.check.node.NodeStatus;
import walsim.engine.ControlFile;
import walsim.server.live.NodeDirectory;
import walsim.server.status.NodeRole;
import walsim.server.status.ServerStatus;
import walsim.wal.Lsn;
import walsim.wal.queue.ReadOnlyQueueWal;
import walsim.wal.range.RecoveryTarget;

/** Determines the status of a node that is not running. */
public final class StoppedNode {
  private StoppedNode() {}

  /**
   * Returns the status saved at shutdown or, after a crash, the state that recovery would reach.
   */
  public static NodeStatus readStatus(NodeDirectory node) {
    node.requireNode();
    ControlFile control = node.readControlFile();
    if (Files.exists(node.getStatusFile())) {
      return NodeStatus.read(node.getStatusFile());
    }
    try (ReadOnlyQueueWal wal = node.readWal()) {
      var options =
          new ReplayOptions(
              node.path(),
              null,
              Lsn.NONE,
              RecoveryTarget.END_OF_WAL,
              ZoneOffset.UTC,
              !control.isStandby(),
              0,
              null,
              ReplayOptions.createDefaultSettings(),
              0);
      ReplayResult replayed = Replay.run(wal, options, null);

      var server =
          new ServerStatus(
              false,
              NodeRole.of(node.isSubscriber(), control.isStandby()),
              Long.toUnsignedString(control.systemId()),
              wal.history().timeline(),
              replayed.endLsn(),
              replayed.endLsn(),
              replayed.standbyState(),
              false,
              replayed.locks().stream().map(ReplayResult.HeldLock::lock).toList(),
              replayed.prepared(),
              null,
              null,
              null,
              null,
              null);
      return new NodeStatus(server, null, null);
    }
  }
}
