package walsim.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import walsim.postgres.NeedsPostgres;
import walsim.postgres.PostgresInstallation;
import walsim.postgres.Sandbox;
import walsim.support.ChildProcess;
import walsim.support.ClientPrograms;
import walsim.support.CommandResult;
import walsim.support.WalsimLauncher;

/** psql and isolationtester print the same for a walsim primary as for PostgreSQL's. */
@NeedsPostgres
class AdministrationTest {
  private static final Path RESOURCES = Path.of("src/test/resources/walsim/commands");

  private static ChildProcess node;
  private static Sandbox sandbox;
  private static ClientPrograms onWalsim;
  private static ClientPrograms onPostgres;

  @BeforeAll
  static void startServers(@TempDir Path root) {
    onWalsim = new ClientPrograms(root.resolve("socket"));
    node =
        WalsimLauncher.start(
            "primary",
            "--data",
            root.resolve("a"),
            "--listen",
            onWalsim.socketDirectory(),
            "--set=fsync=off");
    sandbox = new Sandbox(PostgresInstallation.getBinDirectory());
    int port =
        sandbox
            .initdb("primary")
            .setParameter("autovacuum", "off")
            .setParameter("max_prepared_transactions", 1)
            .start()
            .port();
    onPostgres = new ClientPrograms(sandbox.directory(), port);
    onWalsim.awaitReady(node);
  }

  @AfterAll
  static void stopServers() {
    node.close();
    sandbox.close();
  }

  @Test
  void psqlPrintsTheSameForSettingsFunctionsAndViews() {
    assertSameOutput(
        "administration.sql",
        "Indexes:",
        server -> server.buildCommand("psql", "-X", "--echo-all"));
  }

  @Test
  void isolationtesterPrintsTheSameForLockWaits() {
    Path program =
        PostgresInstallation.getBinDirectory()
            .resolveSibling("lib/pgxs/src/test/isolation/isolationtester");
    assumeTrue(Files.isExecutable(program), "the installation has no isolationtester");

    assertSameOutput(
        "lock-waits.spec",
        "deadlock detected",
        server -> {
          String connection =
              "user=postgres dbname=postgres host="
                  + server.socketDirectory()
                  + " port="
                  + server.port();
          return server.buildCommand("psql").command(program.toString(), connection);
        });
  }

  private static void assertSameOutput(
      String inputFile,
      String expectedText,
      Function<ClientPrograms, ProcessBuilder> createCommand) {
    CommandResult expected = runWithInput(createCommand.apply(onPostgres), inputFile);
    CommandResult actual = runWithInput(createCommand.apply(onWalsim), inputFile);

    assertThat(expected.out()).contains(expectedText);
    assertThat(actual.out()).isEqualTo(expected.out());
    assertThat(actual.err()).isEqualTo(expected.err());
  }

  private static CommandResult runWithInput(ProcessBuilder command, String inputFile) {
    return ChildProcess.run(command.redirectInput(RESOURCES.resolve(inputFile).toFile()))
        .assertSuccess();
  }
}
