package walsim.commands;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import walsim.support.ChildProcess;
import walsim.support.CommandResult;
import walsim.support.InProcessWalsim;
import walsim.support.JsonDocument;
import walsim.support.WalsimLauncher;

/** The failover command, end to end. {@code -Dwalsim.seeds=N} runs it on more seeds. */
class FailoverTest {
  @TempDir Path data;

  static IntStream seeds() {
    return IntStream.rangeClosed(1, Integer.getInteger("walsim.seeds", 1));
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void noAcknowledgedCommitIsLostUnderBackwardScans(int seed) {
    JsonDocument audit = WalsimLauncher.runForJson("failover", "--seed", seed, "--data", data);

    assertThat(audit.fields())
        .containsEntry("ok", true)
        .containsEntry("synchronous", true)
        .containsEntry("violations", List.of())
        .containsEntry("lostCommits", 0)
        .containsEntry("lostPrepares", 0)
        .containsEntry("timeline", 2);
    for (String kind :
        List.of(
            "Btree/UNLINK_PAGE", "Standby/RUNNING_XACTS", "Standby/LOCK", "Transaction/PREPARE")) {
      assertThat(audit.getObject("records").getLong(kind)).as(kind).isPositive();
    }
    assertThat(audit.getLong("backwardScansAfterPromotion"))
        .isPositive()
        .isLessThan(audit.getLong("backwardScans"));
    assertThat(audit.getLong("transactionsAfterPromotion")).isPositive();

    JsonDocument atSwitchPoint =
        InProcessWalsim.runForJson(
            "replay", data.resolve("primary"), "--until", audit.getString("promotedAt"));
    assertThat(audit.getLong("acknowledgedCommits")).isBetween(1L, countCommits(atSwitchPoint));
    assertThat(audit.getLong("preparedRecovered"))
        .isPositive()
        .isEqualTo(atSwitchPoint.getObjects("prepared").size());
    assertThat(LiveNode.getStatus(data.resolve("standby")).fields())
        .containsEntry("role", "primary")
        .containsEntry("running", false);
  }

  @ParameterizedTest
  @CsvSource({"switchover, false", "rejoin, true"})
  void oldPrimaryFollowsItsSuccessorAndIsRewoundOnlyAfterAKill(String scenario, boolean rewound) {
    JsonDocument audit = runShortFailover("--scenario=" + scenario);

    assertThat(audit.fields())
        .containsEntry("lostCommits", 0)
        .containsEntry("followers", List.of(Map.of("name", "primary", "rewound", rewound)));
    assertThat(LiveNode.getStatus(data.resolve("primary")).fields())
        .containsEntry("role", "standby")
        .containsEntry("timeline", 2);
  }

  @Test
  void mostAdvancedOfTheKilledStandbysHasEveryCommitOfTheQuorum() {
    JsonDocument audit =
        runShortFailover(
            "--scenario=quorum", "--standbys=2", "--set=synchronous_standby_names=ANY 1 (*)");

    assertThat(audit.getLong("lostCommits")).isZero();
    assertThat(audit.getObjects("followers")).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--scenario=flood | there is no failover scenario",
        "--set=synchronous_standby_names=2 (standby, other) | needs 2, and matches 1 of [standby]",
        "--set=synchronous_standby_names=any (standby) | syntax error at or near"
      })
  void impossibleFailoverIsRefused(String option, String expectedMessage) {
    CommandResult result = InProcessWalsim.run("failover", option);

    assertThat(result.exitCode()).isEqualTo(2);
    assertThat(result.err()).contains(expectedMessage);
  }

  private JsonDocument runShortFailover(String... options) {
    Stream<Object> common =
        Stream.of(
            "failover",
            "--data",
            data,
            "--duration=100ms",
            "--workload=transfers",
            "--rate=200",
            "--set=fsync=off");
    return WalsimLauncher.runForJson(Stream.concat(common, Stream.of(options)).toArray());
  }

  /** Without fsync, a slow disk cannot keep the last 200 ms free of commits. */
  @Test
  void asynchronousReplicationLosesCommitsAndReportsTheirCount() {
    String audit =
        WalsimLauncher.run(
                "failover",
                "--duration=1s",
                "--set=synchronous_commit=local",
                "--set=walsim.send_delay=200ms",
                "--set=fsync=off",
                "--data",
                data)
            .assertSuccess()
            .out();

    String lost = extractGroup("Commits +[\\d,]+ acknowledged, ([\\d,]+) lost", audit);
    assertThat(audit).contains("ok, but lost " + lost + " commit", "asynchronous replication");
    JsonDocument unsent =
        InProcessWalsim.runForJson(
            "replay",
            data.resolve("primary"),
            "--from",
            extractGroup("Promoted +at (\\S+)", audit));
    assertThat(Long.parseLong(lost.replace(",", ""))).isBetween(1L, countCommits(unsent));
  }

  /**
   * SIGTERM shortens the wait for the standby, but a standby that never opens still fails the run.
   */
  @Test
  void standbyThatNeverOpensFailsTheRun() {
    try (ChildProcess failover =
        WalsimLauncher.start(
            "failover",
            "--workload=transfers",
            "--rate=100",
            "--set=walsim.log_standby_snapshots=off")) {
      failover.waitUntil(() -> failover.readStderr().contains("not open yet"));

      CommandResult result = failover.stop();

      assertThat(result.exitCode()).as(result.err()).isEqualTo(1);
      assertThat(result.out()).contains("FAILED", "the standby did not open for queries");
    }
  }

  private static long countCommits(JsonDocument replayed) {
    JsonDocument records = replayed.getObject("records");
    return records.getLong("Transaction/COMMIT") + records.getLong("Transaction/COMMIT_PREPARED");
  }

  private static String extractGroup(String pattern, String text) {
    Matcher matcher = Pattern.compile(pattern).matcher(text);
    assertThat(matcher.find()).as("%s in%n%s", pattern, text).isTrue();
    return matcher.group(1);
  }
}
