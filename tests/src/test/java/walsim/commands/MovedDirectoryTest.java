package walsim.commands;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import walsim.support.CommandResult;
import walsim.support.JsonDocument;
import walsim.wal.FileIo;

/** Directories that are renamed, replaced or removed while their nodes run. */
class MovedDirectoryTest {
  private LiveNodeGroup nodes;
  private LiveNode primary;
  private LiveNode standby;
  private LiveNode subscriber;

  @BeforeEach
  void startNodes(@TempDir Path root) {
    nodes = new LiveNodeGroup(root, "--set=checkpoint_timeout=100ms");
    primary = startPrimary("primary");
    standby =
        nodes.startFollower("standby", "standby", primary, "--workload=transfers", "--rate=100");
    subscriber = nodes.startFollower("subscriber", "subscriber", primary);
    subscriber.awaitStatus(LiveNodeGroup::isTwoPhase);
    standby.awaitStatus(status -> status.getBoolean("open"));
  }

  @AfterEach
  void killNodes() {
    nodes.close();
  }

  @Test
  void renamedPrimaryStopsAndItsFollowersResumeWhenItIsRestored() throws IOException {
    Path moved = Files.move(primary.data(), nodes.getDataDirectory("moved"));

    assertStopsWithDirectoryError(primary);
    awaitLostConnections();
    assertThat(primary.data()).doesNotExist();

    Files.move(moved, primary.data());
    primary = startPrimary("primary");
    primary.awaitStatus(status -> status.getLong("acknowledgedCommits") > 0);
    assertThat(LiveNode.getStatus(primary.data()).getLong("lostCommits")).isZero();
    LiveNodeGroup.stopAndCompare(primary, standby, subscriber);
  }

  @Test
  void replacedFollowersStopAndLeaveTheReplacementsEmpty() throws IOException {
    for (LiveNode node : List.of(standby, subscriber)) {
      Files.move(node.data(), Path.of(node.data() + "-moved"));
      Files.createDirectory(node.data());

      assertStopsWithDirectoryError(node);
      assertThat(node.data()).isEmptyDirectory();
    }

    LiveNodeGroup.stopAndCompare(
        primary,
        nodes.startFollower("standby", "standby-moved", primary),
        nodes.startFollower("subscriber", "subscriber-moved", primary));
  }

  /** A recursive delete may begin with the client log, while the WAL is still being written. */
  @Test
  void removedUpstreamIsALostConnectionAndItsStandbyCanBePromoted() {
    FileIo.deleteTree(primary.data().resolve("ledger"));
    awaitScans(standby);
    primary.kill();
    FileIo.deleteTree(primary.data());

    awaitLostConnections();
    standby.promote();
    awaitScans(standby);

    assertThat(standby.stop().getLong("timeline")).isEqualTo(2);
    subscriber.stop();
    assertThat(primary.data()).doesNotExist();
  }

  private LiveNode startPrimary(String name) {
    return nodes.startNode("primary", name, "--workload=transfers", "--rate=200");
  }

  private void awaitLostConnections() {
    standby
        .process()
        .waitUntil(() -> standby.process().readStderr().contains("lost the connection"));
    subscriber
        .process()
        .waitUntil(() -> subscriber.process().readStderr().contains("trying again"));
    awaitScans(standby);
    assertThat(LiveNode.getStatus(standby.data()).has("lagBytes")).isFalse();
  }

  private static void awaitScans(LiveNode node) {
    JsonDocument before = LiveNode.getStatus(node.data());
    node.awaitStatus(
        status -> status.getLong("backwardScans") > before.getLong("backwardScans") + 20);
  }

  private static void assertStopsWithDirectoryError(LiveNode node) {
    CommandResult result = node.process().waitForExit();
    assertThat(result.exitCode()).as(result.err()).isEqualTo(2);
    assertThat(result.err())
        .contains(node.data() + " was moved, replaced or removed")
        .doesNotContain("violation");
  }
}
