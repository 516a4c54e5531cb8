package walsim.commands;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import walsim.support.CommandResult;
import walsim.support.InProcessWalsim;
import walsim.support.JsonDocument;

/** A primary and a standby that are started, killed and restarted by separate commands. */
class StreamingTest {
  private Path primaryData;
  private Path standbyData;

  @BeforeEach
  void resolveDirectories(@TempDir Path root) {
    primaryData = root.resolve("primary");
    standbyData = root.resolve("standby");
  }

  @Test
  void standbyThatStartsFirstWaitsForItsPrimaryAndReplaysAllOfItsWal() {
    try (var standby = LiveNode.startStandby(standbyData, primaryData)) {
      standby
          .process()
          .waitUntil(() -> standby.process().readStderr().contains("waiting for a node"));
      JsonDocument written;
      try (var primary = LiveNode.startPrimary(primaryData)) {
        standby.awaitPrepares();
        written = primary.stop();
      }
      standby.awaitScansAt(written.getLsn("endLsn"));

      assertThat(standby.stop().getString("replayLsn")).isEqualTo(written.getString("endLsn"));
      assertThat(InProcessWalsim.runForJson("dump", standbyData, "--stats").getObject("records"))
          .isEqualTo(written.getObject("records"));
    }
  }

  @Test
  void offlineReplayReachesTheStateOfTheLiveStandby() {
    JsonDocument live;
    try (var primary = LiveNode.startPrimary(primaryData)) {
      primary.awaitPrepares();
      try (var standby = LiveNode.startStandby(standbyData, primaryData)) {
        standby.awaitPrepares();
        primary.kill();
        live = standby.stop();
      }
    }
    assertThat(live.getObjects("prepared")).isNotEmpty();
    assertThat(live.getObjects("locks")).isNotEmpty();

    Map<Path, String> inputs = InputErrorAssertions.computeChecksums(primaryData.getParent());
    for (JsonDocument replayed :
        List.of(
            InProcessWalsim.runForJson("replay", standbyData, "--readers", 2),
            InProcessWalsim.runForJson("replay", standbyData, "--base", standbyData),
            InProcessWalsim.runForJson(
                "replay", primaryData, "--until", live.getString("replayLsn")))) {
      assertThat(replayed.getString("endLsn")).isEqualTo(live.getString("replayLsn"));
      assertThat(replayed.getString("standbyState")).isEqualTo(live.getString("standbyState"));
      assertThat(replayed.getObjects("locks")).hasSameElementsAs(live.getObjects("locks"));
      assertThat(replayed.getObjects("prepared")).hasSameElementsAs(live.getObjects("prepared"));
    }
    JsonDocument promoted =
        InProcessWalsim.runForJson("replay", standbyData, "--promote", "--readers", 2);
    assertThat(promoted.getObjects("prepared")).hasSameElementsAs(live.getObjects("prepared"));
    assertThat(InputErrorAssertions.computeChecksums(primaryData.getParent())).isEqualTo(inputs);
  }

  @Test
  void standbyExitsAtARaisedLimitAndResumesWithTheSameSetting() {
    String raised = "--set=max_connections=120";
    try (var standby = LiveNode.startStandby(standbyData, primaryData)) {
      try (var primary = LiveNode.startPrimary(primaryData)) {
        standby.awaitPrepares();
        primary.stop();
      }
      try (var primary = LiveNode.startPrimary(primaryData, raised)) {
        CommandResult ended = standby.process().waitForExit();
        assertThat(ended.exitCode()).isEqualTo(2);
        assertThat(ended.err()).contains("max_connections is 100, and the primary's is 120");

        try (var restarted = LiveNode.startStandby(standbyData, primaryData, raised)) {
          restarted.awaitPrepares();
          primary.stop();
          assertThat(restarted.stop().getObject("records").getLong("XLOG/PARAMETER_CHANGE"))
              .isOne();
        }
      }
    }
  }

  @Test
  void killedStandbyResumesFromItsLocalWal() {
    try (var primary = LiveNode.startPrimary(primaryData, "--set=checkpoint_timeout=300ms")) {
      long reached;
      try (var standby =
          LiveNode.startStandby(standbyData, primaryData, "--set=shared_buffers=64")) {
        standby.awaitStatus(
            status -> status.getObject("records").getLong("XLOG/CHECKPOINT_ONLINE") > 2);
        reached = LiveNode.getStatus(standbyData).getLsn("replayLsn");
        standby.kill();
      }
      JsonDocument killed = LiveNode.getStatus(standbyData);
      assertThat(killed.fields()).containsEntry("running", false).containsEntry("role", "standby");
      assertThat(killed.getLsn("replayLsn")).isGreaterThanOrEqualTo(reached);

      try (var standby = LiveNode.startStandby(standbyData, primaryData)) {
        standby.awaitScansAt(killed.getLsn("replayLsn") + 1);
        JsonDocument written = primary.stop();
        standby.awaitScansAt(written.getLsn("endLsn"));
        assertThat(standby.stop().getString("replayLsn")).isEqualTo(written.getString("endLsn"));
      }
    }
  }

  @Test
  void killedPrimaryRecoversAcknowledgedCommitsAndItsStandbyResumes() {
    try (var standby = LiveNode.startStandby(standbyData, primaryData)) {
      try (var primary = LiveNode.startPrimary(primaryData)) {
        standby.awaitPrepares();
        primary.kill();
      }
      JsonDocument killed = LiveNode.getStatus(primaryData);
      assertThat(killed.fields()).containsEntry("running", false).containsEntry("role", "primary");

      try (var primary = LiveNode.startPrimary(primaryData)) {
        primary.awaitPrepares();
        JsonDocument last = primary.stop();
        assertThat(last.fields())
            .containsEntry("timeline", 1)
            .containsEntry("lostCommits", 0)
            .containsEntry("recoveryEndLsn", killed.getString("endLsn"));
        assertThat(last.getLong("acknowledgedCommits")).isPositive();
        assertThat(last.getObjects("recovered"))
            .isNotEmpty()
            .hasSameElementsAs(killed.getObjects("prepared"));
        assertThat(last.getObjects("prepared")).isEmpty();
        standby.awaitScansAt(last.getLsn("endLsn"));
      }
      assertThat(standby.stop().getObjects("prepared")).isEmpty();
    }
  }
}
