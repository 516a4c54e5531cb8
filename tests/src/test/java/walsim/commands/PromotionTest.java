package walsim.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static walsim.commands.InputErrorAssertions.assertInputError;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import walsim.support.InProcessWalsim;
import walsim.support.JsonDocument;
import walsim.support.WalsimLauncher;

/** {@code promote}, and which nodes can follow the new timeline. */
class PromotionTest {
  @TempDir Path root;
  private Path first;
  private Path second;

  @BeforeEach
  void resolveDirectories() {
    first = root.resolve("first");
    second = root.resolve("second");
  }

  @Test
  void preparedTransactionsKeepTheirLocksAcrossPromotion() {
    try (var primary = LiveNode.startPrimary(first, "--workload=prepared");
        var standby =
            LiveNode.startStandby(
                second, first, "--workload=idle", "--set=walsim.resolve_prepared_after=-1")) {
      standby.awaitPrepares();
      assertThat(WalsimLauncher.runForJson("status", "--data", second).fields())
          .containsEntry("running", true)
          .containsEntry("role", "standby")
          .containsEntry("timeline", 1);
      primary.kill();

      JsonDocument promoted = WalsimLauncher.runForJson("promote", "--data", second);

      assertThat(promoted.fields()).containsEntry("role", "primary").containsEntry("timeline", 2);
      List<JsonDocument> inDoubt =
          InProcessWalsim.runForJson(
                  "replay", first, "--until", promoted.getString("recoveryEndLsn"))
              .getObjects("prepared");
      assertThat(promoted.getObjects("prepared")).isNotEmpty().hasSameElementsAs(inDoubt);
      assertThat(promoted.getObjects("locks"))
          .filteredOn(lock -> lock.getString("mode").equals("AccessExclusiveLock"))
          .extracting(lock -> lock.getLong("xid"))
          .hasSameElementsAs(inDoubt.stream().map(prepared -> prepared.getLong("xid")).toList());
      assertInputError(InProcessWalsim.run("promote", "--data", second))
          .contains("not in standby mode");

      standby.stop();
      JsonDocument stopped = LiveNode.getStatus(second);
      assertThat(stopped.fields()).containsEntry("running", false).containsEntry("timeline", 2);
      assertThat(stopped.getObjects("prepared")).hasSameElementsAs(inDoubt);
    }
  }

  @Test
  void cascadingStandbyFollowsItsUpstreamOntoTheNewTimeline() {
    try (var primary = LiveNode.startPrimary(first);
        var middle = LiveNode.startStandby(second, first, "--set=walsim.resolve_prepared_after=0");
        var last = LiveNode.startStandby(root.resolve("third"), second)) {
      last.awaitPrepares();
      primary.kill();
      middle.promote();
      middle.awaitPrepares();
      JsonDocument written = middle.stop();
      last.awaitScansAt(written.getLsn("endLsn"));

      assertThat(last.stop().fields())
          .containsEntry("role", "standby")
          .containsEntry("timeline", 2)
          .containsEntry("replayLsn", written.getString("endLsn"));
    }
  }

  @Test
  void primaryThatStoppedBeforeTheSwitchPointRejoinsAsAStandby() {
    try (var successor = LiveNode.startStandby(second, first)) {
      try (var primary = LiveNode.startPrimary(first)) {
        successor.awaitPrepares();
        primary.stop();
      }
      successor.promote();
      try (var rejoined = LiveNode.startStandby(first, second)) {
        successor.awaitPrepares();
        rejoined.awaitScansAt(successor.stop().getLsn("endLsn"));
        assertThat(rejoined.stop().fields())
            .containsEntry("role", "standby")
            .containsEntry("timeline", 2);
      }
    }
  }

  @Test
  void nodeWithWalPastTheSwitchPointIsRejected() {
    String fork;
    try (var primary = LiveNode.startPrimary(first, "--workload=prepared");
        var standby = LiveNode.startStandby(second, first, "--workload=idle")) {
      standby.awaitPrepares();
      fork = standby.promote().getString("recoveryEndLsn");
      primary.awaitPrepares();
      primary.stop();
      standby.stop();
    }

    assertInputError(root, "standby", "--data", first, "--follow", second)
        .contains("new timeline 2", "forked off current database system timeline 1 at " + fork);
  }
}
