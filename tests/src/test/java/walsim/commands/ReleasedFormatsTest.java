package walsim.commands;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import walsim.postgres.NeedsPostgres;
import walsim.support.ClientPrograms;
import walsim.support.CommandResult;
import walsim.support.InProcessWalsim;
import walsim.support.JsonDocument;
import walsim.support.ZipArchives;

/**
 * Opens files that commit f484b0c wrote: node directories of version 2, each beside the status that
 * this commit printed for it, and a scenario and a schedule of version 1.
 */
class ReleasedFormatsTest {
  private static final Path FIXTURES = Path.of("src/test/resources/version-2");
  private static final String SCENARIO = FIXTURES.resolve("promotion-race.yaml").toString();
  private static final Path SCHEDULE = FIXTURES.resolve("promotion-race.schedule.json");

  private static final int CONTROL_VERSION_POSITION = 8;

  @TempDir static Path root;

  @BeforeAll
  static void extractNodes() throws IOException {
    ZipArchives.extract(FIXTURES.resolve("nodes.zip"), root);
  }

  @Test
  void stoppedNodesReportTheirStoredStatusAndResumeReplication() throws IOException {
    for (String name : List.of("primary", "standby", "subscriber")) {
      assertThat(LiveNode.getStatus(root.resolve(name)))
          .isEqualTo(JsonDocument.parse(Files.readString(root.resolve(name + ".status.json"))));
    }

    try (var nodes = new LiveNodeGroup(root)) {
      LiveNode primary = nodes.startNode("primary", "primary", "--workload=prepared", "--rate=50");

      LiveNodeGroup.stopAndCompare(
          primary,
          nodes.startFollower("standby", "standby", primary),
          nodes.startFollower("subscriber", "subscriber", primary));
    }
  }

  @Test
  void killedPrimaryRecoversItsCommitsAndItsPreparedTransaction() {
    JsonDocument recovered =
        InProcessWalsim.runForJson(
            "primary",
            "--data",
            root.resolve("killed-primary"),
            "--workload=idle",
            "--duration=100ms");

    assertThat(recovered.getObjects("recovered"))
        .extracting(each -> each.getString("gid"))
        .containsExactly("tx-1774");
    assertThat(recovered.getLong("acknowledgedCommits")).isPositive();
    assertThat(recovered.getLong("lostCommits")).isZero();
  }

  @Test
  @NeedsPostgres
  void killedPrimaryBecomesVersion3AndKeepsItsTablesBesideOrdinaryOnes(@TempDir Path copy)
      throws IOException {
    ZipArchives.extract(FIXTURES.resolve("nodes.zip"), copy);
    Path control = copy.resolve("killed-primary/walsim.control");
    assertThat(Files.readAllBytes(control)[CONTROL_VERSION_POSITION]).isEqualTo((byte) 2);
    var clients = new ClientPrograms(copy.resolve("socket"));

    try (var nodes = new LiveNodeGroup(copy)) {
      LiveNode primary =
          nodes.startNode("primary", "killed-primary", "--listen", clients.socketDirectory());
      clients.awaitReady(primary.process());

      assertThat(
              clients.runPsql(
                  "create table notes (id serial, body text unique)",
                  "insert into notes (body) values ('a'), (null)",
                  "select * from notes",
                  "select count(*) > 0 from vault_a where id > 0"))
          .isEqualTo("1|a\n2|\nt");
    }
    assertThat(Files.readAllBytes(control)[CONTROL_VERSION_POSITION]).isEqualTo((byte) 3);
  }

  @Test
  void scenarioPassesAndItsScheduleReproducesTheViolation() {
    assertThat(InProcessWalsim.runForJson("scenario", SCENARIO).getBoolean("ok")).isTrue();

    CommandResult replayed = InProcessWalsim.run("explore", "--schedule", SCHEDULE, "--json");

    assertThat(replayed.exitCode()).as(replayed.err()).isEqualTo(1);
    assertThat(JsonDocument.parse(replayed.out()).getObjects("violations"))
        .extracting(violation -> violation.getString("check"))
        .contains("lock-never-free");
  }
}
