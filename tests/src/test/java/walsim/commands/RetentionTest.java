package walsim.commands;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import walsim.primary.Primary;
import walsim.server.live.NodeDirectory;
import walsim.server.live.StandbyReplyFile;
import walsim.support.ChildProcess;
import walsim.support.InProcessWalsim;
import walsim.support.JsonDocument;
import walsim.wal.queue.ReadOnlyQueueWal;

/** Nodes that have wal_keep_size. */
class RetentionTest {
  private static final String[] AGGRESSIVE_RETENTION_OPTIONS = {
    "--set=wal_keep_size=0", "--set=checkpoint_timeout=200ms", "--set=fsync=off"
  };

  private static long readStartLsn(LiveNode node) {
    try (ReadOnlyQueueWal wal = new NodeDirectory(node.data()).readWal()) {
      return wal.readStartLsn();
    }
  }

  private static void awaitClientLogSummary(LiveNode node) {
    node.awaitStatus(_ -> Files.exists(node.data().resolve("ledger/summary")));
  }

  private static void sendSignal(String name, LiveNode node) {
    ChildProcess.run(new ProcessBuilder("bash", "-c", "kill -" + name + " " + node.process().pid()))
        .assertSuccess();
  }

  private static LiveNode restartPrimary(LiveNodeGroup nodes, LiveNode primary) {
    primary.awaitPrepares();
    primary.kill();
    return nodes.startNode("primary", "primary", "--rate=60", "--readers=1");
  }

  /**
   * Each start creates a WAL file and a client log file, so the test need not write 48 MB. A client
   * log file is compacted once the retained WAL begins after the start of the next one.
   */
  private static LiveNode restartPrimaryTwice(LiveNodeGroup nodes, LiveNode primary) {
    return restartPrimary(nodes, restartPrimary(nodes, primary));
  }

  private static LiveNode startStandby(LiveNodeGroup nodes, String name, LiveNode upstream) {
    return nodes.startFollower("standby", name, upstream, "--readers=1");
  }

  private static void awaitCheckpoints(LiveNode primary) {
    primary.awaitStatus(
        status -> status.getObject("records").getLong("XLOG/CHECKPOINT_ONLINE") > 5);
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void walIsRemovedWhenNoStandbyNeedsItAndScansAreStillChecked(@TempDir Path root) {
    try (var nodes = new LiveNodeGroup(root, AGGRESSIVE_RETENTION_OPTIONS)) {
      LiveNode primary = nodes.startNode("primary", "primary", "--rate=60");
      LiveNode killedStandby = startStandby(nodes, "gone", primary);
      LiveNode slow = startStandby(nodes, "slow", primary);
      List.of(killedStandby, slow).forEach(LiveNode::awaitPrepares);
      killedStandby.kill();
      sendSignal("STOP", slow);
      primary = restartPrimaryTwice(nodes, primary);
      awaitCheckpoints(primary);
      assertThat(readStartLsn(primary)).isEqualTo(Primary.FIRST_LSN);

      sendSignal("CONT", slow);
      awaitClientLogSummary(primary);
      assertThat(readStartLsn(primary)).isGreaterThan(Primary.FIRST_LSN);
      InputErrorAssertions.assertInputError(
              killedStandby.data(),
              "standby",
              "--data",
              killedStandby.data(),
              "--follow",
              primary.data())
          .contains("lacks WAL");
      LiveNode late = startStandby(nodes, "late", primary);
      late.awaitPrepares();
      primary = restartPrimary(nodes, primary);
      primary.awaitStatus(status -> status.getLong("backwardScans") > 20);

      JsonDocument written = primary.stop();
      for (LiveNode standby : List.of(slow, late)) {
        standby.awaitScansAt(written.getLsn("endLsn"));
      }
      // The stopped primary holds no WAL, so this reply file does until that node has rejoined.
      StandbyReplyFile.Handle walHolder = StandbyReplyFile.create(new NodeDirectory(late.data()));
      assertThat(late.promote().getLong("acknowledgedCommits"))
          .isEqualTo(slow.promote().getLong("acknowledgedCommits"));
      LiveNode rejoined = startStandby(nodes, "primary", late);
      rejoined.awaitPrepares();
      walHolder.release();
      LiveNode cascaded = startStandby(nodes, "cascaded", rejoined);
      cascaded.awaitPrepares();
      List.of(slow, cascaded).forEach(LiveNode::stop);
      JsonDocument last = late.stop();
      rejoined.awaitScansAt(last.getLsn("endLsn"));
      rejoined.stop();
      assertThat(
              InProcessWalsim.runForJson("replay", primary.data(), "--readers=1")
                  .getString("endLsn"))
          .isEqualTo(last.getString("endLsn"));
      InputErrorAssertions.assertInputError(
              InProcessWalsim.run("export", primary.data(), root.resolve("out")))
          .contains("lacks its initial WAL");
    }
  }

  @Test
  void slotKeepsWalForASubscriberThatIsStopped(@TempDir Path root) {
    try (var nodes = new LiveNodeGroup(root, AGGRESSIVE_RETENTION_OPTIONS)) {
      LiveNode primary = nodes.startNode("primary", "primary", "--rate=60");
      LiveNode subscriber = nodes.startFollower("subscriber", "subscriber", primary);
      subscriber.awaitStatus(LiveNodeGroup::isTwoPhase);
      subscriber.kill();
      primary = restartPrimaryTwice(nodes, primary);
      awaitCheckpoints(primary);
      assertThat(readStartLsn(primary)).isEqualTo(Primary.FIRST_LSN);

      subscriber = nodes.startFollower("subscriber", "subscriber", primary);
      awaitClientLogSummary(primary);
      JsonDocument written = primary.stop();
      subscriber.awaitStatus(LiveNodeGroup.hasApplied(written));

      assertThat(LiveNodeGroup.describeTables(subscriber.stop()))
          .hasSize(5)
          .isEqualTo(LiveNodeGroup.describeTables(written));
    }
  }
}
