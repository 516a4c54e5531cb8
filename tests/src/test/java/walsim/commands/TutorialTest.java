package walsim.commands;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import walsim.postgres.NeedsPostgres;
import walsim.postgres.PostgresClient;
import walsim.postgres.PostgresInstallation;
import walsim.postgres.PostgresProcess;
import walsim.postgres.Sandbox;
import walsim.support.ChildProcess;
import walsim.support.ClientPrograms;
import walsim.support.WalsimLauncher;

/** Runs the text of docs/tutorial.md on walsim and on PostgreSQL. */
@NeedsPostgres
class TutorialTest {
  private static final Pattern PROMPT = Pattern.compile("(\\w+)=# (.*)");
  private static final Duration POLL_TIMEOUT = Duration.ofSeconds(90);
  private static final Duration POLL_INTERVAL = Duration.ofMillis(20);

  /** {@code expectedLines} may end with an ellipsis, which matches any further lines. */
  private record Step(String sessionName, String command, List<String> expectedLines) {
    /** A query that observes replication is repeated until it shows the expected state. */
    boolean isRepeatable() {
      return !sessionName.equals("reader") && command.matches("SELECT .* FROM .*");
    }

    List<String> elideOutput(List<String> lines) {
      int count = expectedLines.indexOf("...");
      if (count < 0 || lines.size() < count) {
        return lines;
      }
      var elided = new ArrayList<>(lines.subList(0, count));
      elided.add("...");
      return elided;
    }
  }

  @Test
  void walsimPrintsTheDocumentedOutput(@TempDir Path root) throws IOException {
    var onPrimary = new ClientPrograms(root.resolve("demo/primary"));
    var onStandby = new ClientPrograms(root.resolve("demo/standby"));
    try (ChildProcess primary = startDocumentedNode("primary", root)) {
      onPrimary.awaitReady(primary);
      try (ChildProcess standby = startDocumentedNode("standby", root)) {
        onStandby.awaitReady(standby);
        runTutorial(onPrimary, onStandby);
      }
    }
  }

  @Test
  void postgresPrintsTheDocumentedOutput() throws IOException {
    try (var sandbox = new Sandbox(PostgresInstallation.getBinDirectory())) {
      PostgresProcess primary = sandbox.initdb("primary").setParameter("autovacuum", "off").start();
      PostgresProcess standby =
          new PostgresClient(sandbox, primary)
              .takeBaseBackup("standby")
              .enableStandbyMode()
              .setParameter(
                  "primary_conninfo", "host=" + sandbox.directory() + " port=" + primary.port())
              .setParameter("max_standby_streaming_delay", -1)
              .start();
      runTutorial(
          new ClientPrograms(sandbox.directory(), primary.port()),
          new ClientPrograms(sandbox.directory(), standby.port()));
    }
  }

  private static List<String> readPage() throws IOException {
    return Files.readAllLines(Path.of("../docs/tutorial.md"));
  }

  private static ChildProcess startDocumentedNode(String role, Path root) throws IOException {
    String command =
        readPage().stream()
            .filter(line -> line.startsWith("./walsim " + role))
            .findFirst()
            .orElseThrow();
    return WalsimLauncher.start(
        Pattern.compile(" ")
            .splitAsStream(command)
            .skip(1)
            .map(word -> word.startsWith("demo/") ? root.resolve(word) : word)
            .toArray());
  }

  private static List<Step> readSteps() throws IOException {
    var steps = new ArrayList<Step>();
    boolean isInTranscript = false;
    for (String line : readPage()) {
      Matcher prompt = PROMPT.matcher(line);
      if (line.startsWith("```")) {
        isInTranscript = line.equals("```psql");
      } else if (isInTranscript && prompt.matches()) {
        steps.add(new Step(prompt.group(1), prompt.group(2), new ArrayList<>()));
      } else if (isInTranscript && !line.isEmpty()) {
        steps.getLast().expectedLines().add(line);
      }
    }
    return steps;
  }

  private static void runTutorial(ClientPrograms onPrimary, ClientPrograms onStandby)
      throws IOException {
    List<Step> steps = readSteps();
    assertThat(steps).anyMatch(step -> step.command().contains("pg_promote"));
    Map<String, PsqlSession> sessions = new HashMap<>();
    try {
      for (Step step : steps) {
        ClientPrograms server = step.sessionName().equals("primary") ? onPrimary : onStandby;
        long deadline = System.nanoTime() + POLL_TIMEOUT.toNanos();
        List<String> lines = executeStep(step, server, sessions);
        while (!lines.equals(step.expectedLines())
            && step.isRepeatable()
            && System.nanoTime() < deadline) {
          LockSupport.parkNanos(POLL_INTERVAL.toNanos());
          lines = executeStep(step, server, sessions);
        }
        assertThat(lines).as(step.command()).isEqualTo(step.expectedLines());
      }
    } finally {
      sessions.values().forEach(PsqlSession::close);
    }
  }

  /** Reconnects if a recovery conflict has ended the session. */
  private static List<String> executeStep(
      Step step, ClientPrograms server, Map<String, PsqlSession> sessions) throws IOException {
    PsqlSession session = sessions.get(step.sessionName());
    if (session == null || !session.isAlive()) {
      session = new PsqlSession(server);
      sessions.put(step.sessionName(), session);
    }
    return step.elideOutput(session.execute(step.command()));
  }
}
