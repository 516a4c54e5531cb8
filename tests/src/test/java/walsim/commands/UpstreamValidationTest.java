package walsim.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static walsim.commands.InputErrorAssertions.assertInputError;

import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import walsim.support.CommandResult;
import walsim.support.InProcessWalsim;
import walsim.support.JsonDocument;

/** Upstreams with the right system id and timeline history, whose WAL has diverged nonetheless. */
class UpstreamValidationTest {
  private LiveNodeGroup nodes;
  private Path original;
  private Path copy;
  private Path follower;

  @BeforeEach
  void createPrimary(@TempDir Path root) {
    nodes = new LiveNodeGroup(root);
    original = nodes.getDataDirectory("original");
    copy = nodes.getDataDirectory("copy");
    follower = nodes.getDataDirectory("follower");
    runPrimary(original);
  }

  @AfterEach
  void killNodes() {
    nodes.close();
  }

  @Test
  void timelineWithTheSameIdAndSwitchPointIsRejectedWithoutChanges() {
    LiveNode first = startStandby("first", original);
    LiveNode second = startStandby("twin", original);
    assertThat(first.promote().getLsn("recoveryEndLsn"))
        .isEqualTo(second.promote().getLsn("recoveryEndLsn"));
    first.stop();
    second.stop();
    long followerEndLsn = runStandby(follower, first.data()).getLsn("endLsn");
    writeWalPast(second.data(), followerEndLsn);

    assertInputError(
            follower, "standby", "--data", follower, "--follow", second.data(), "--duration=0")
        .contains("have diverged", "on timeline 2");

    assertFollows(first.data());
  }

  @Test
  void copyOfThePrimaryIsFollowedOnlyUntilItDiverges() {
    runStandby(follower, original);
    LiveNodeGroup.copyDirectory(original, copy);
    assertFollows(copy);
    writeWalPast(original, LiveNode.getStatus(follower).getLsn("endLsn"));

    assertInputError(follower, "standby", "--data", follower, "--follow", original, "--duration=0")
        .contains("have diverged", "on timeline 1");
  }

  @Test
  void laggingUpstreamIsValidatedWhenItCatchesUp() {
    LiveNodeGroup.copyDirectory(original, copy);
    Path lagging = nodes.getDataDirectory("lagging");
    runStandby(lagging, copy);
    runPrimary(original);
    long endLsn = runStandby(follower, original).getLsn("endLsn");
    writeWalPast(copy, endLsn);
    Map<Path, String> clientLog = InputErrorAssertions.computeChecksums(follower.resolve("ledger"));
    LiveNode standby = startStandby("follower", lagging);

    runStandby(lagging, copy);

    CommandResult result = standby.process().waitForExit();
    assertThat(result.exitCode()).as(result.err()).isEqualTo(2);
    assertThat(result.err()).contains("have diverged").doesNotContain("violation");
    assertThat(InputErrorAssertions.computeChecksums(follower.resolve("ledger")))
        .isEqualTo(clientLog);
    assertFollows(original);
  }

  @Test
  void restoredPublisherIsRejectedEvenWhenItsWalIsLonger() {
    LiveNode publisher = startPublisher();
    LiveNode subscriber = nodes.startFollower("subscriber", "follower", publisher);
    subscriber.awaitStatus(LiveNodeGroup::isTwoPhase);
    publisher.stop();
    LiveNodeGroup.copyDirectory(original, copy);
    publisher = startPublisher();
    publisher.awaitStatus(status -> status.getLong("transactions") > 10);
    subscriber.awaitStatus(LiveNodeGroup.hasApplied(LiveNode.getStatus(original)));
    subscriber.stop();
    writeWalPast(copy, publisher.stop().getLsn("endLsn"));

    assertInputError(follower, "subscriber", "--data", follower, "--follow", copy, "--duration=0")
        .contains("has applied a commit at", "a different record");

    InProcessWalsim.runForJson(
        "subscriber", "--data", follower, "--follow", original, "--duration=0");
  }

  private LiveNode startPublisher() {
    return nodes.startNode("primary", "original", "--workload=transfers", "--rate=100");
  }

  private LiveNode startStandby(String name, Path upstream) {
    LiveNode standby = nodes.startNode("standby", name, "--follow", upstream, "--workload=idle");
    standby.awaitStatus(status -> status.getBoolean("open"));
    return standby;
  }

  private void assertFollows(Path upstream) {
    long endLsn = runPrimary(upstream).getLsn("endLsn");
    assertThat(runStandby(follower, upstream).getLsn("replayLsn")).isEqualTo(endLsn);
  }

  private static void writeWalPast(Path primary, long lsn) {
    long endLsn;
    do {
      endLsn = runPrimary(primary).getLsn("endLsn");
    } while (endLsn <= lsn);
  }

  private static JsonDocument runPrimary(Path data) {
    return InProcessWalsim.runForJson(
        "primary", "--data", data, "--duration=100ms", "--workload=transfers", "--rate=1000");
  }

  private static JsonDocument runStandby(Path data, Path upstream) {
    return InProcessWalsim.runForJson(
        "standby", "--data", data, "--follow", upstream, "--duration=0");
  }
}
