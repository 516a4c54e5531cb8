package walsim.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.compress.archivers.examples.Expander;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.compressors.zstandard.ZstdCompressorInputStream;
import walsim.check.node.NodeOptions;
import walsim.check.node.NodeStatus;
import walsim.check.node.WorkloadExtension;
import walsim.check.node.WorkloadStatus;
import walsim.check.workload.Workload;
import walsim.engine.settings.Settings;
import walsim.report.text.NodeStatusText;
import walsim.server.live.ControlRequest;
import walsim.server.live.NodeDirectory;
import walsim.server.live.NodeMonitor;
import walsim.server.live.NodeProcess;
import walsim.wal.FileIo;
import walsim.wal.InputException;

/**
 * Runs a group of commands briefly on temporary files, while the JVM records its classes and method
 * profiles for an ahead-of-time cache. Each group has its own cache, because the profile of one
 * runtime would mislead the JIT compiler about another.
 */
final class AotTrainingRun {
  /** The system property in which the launcher names the group to run. */
  static final String GROUP_PROPERTY = "walsim.training";

  static final String SCENARIOS_GROUP = "scenarios";

  private static final long PROMOTION_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(60);
  private static final int TRANSACTIONS_AFTER_PROMOTION = 200;
  private static final List<String> TRAINING_QUERIES =
      List.of(
          "select * from orders",
          "select * from pgbench_tellers order by tid",
          "select id, total + 1 from orders where customer in (1, 2) and status = 'new' order by 2",
          "select * from orders where id > 9 and created < '2027-01-01' order by id desc limit 9",
          "select status, count(*), sum(total), avg(customer), max(due) from orders group by 1",
          "select distinct relname from pg_class where relname like 'pg_a%' or relkind is null");

  private static final String RECORDING = "training.tar.zst";

  /** Enough replays for the redo methods to reach the optimizing compiler. */
  private static final int REPLAY_COUNT = 8;

  private final Console console;
  private boolean failed;

  /** Progress and failures are logged to {@code console}. */
  AotTrainingRun(Console console) {
    this.console = console;
  }

  /** Runs all steps of {@code group}, even after one has failed, and returns the exit code. */
  int runGroup(String group) {
    Path directory = FileIo.call(() -> Files.createTempDirectory("walsim-training"));
    try {
      switch (group) {
        case "nodes" -> runNodeCommands(directory);
        case "servers" -> {
          runNodeCommands(directory);
          serveClients(directory);
        }
        case "wal" -> runWalCommands(directory);
        case "tables" -> runTableCommands(directory);
        case SCENARIOS_GROUP -> runScenarioCommands(directory);
        default -> logFailure(GROUP_PROPERTY + " has the unknown value \"" + group + "\"");
      }
    } finally {
      FileIo.deleteTree(directory);
    }
    return getExitCode();
  }

  int getExitCode() {
    return failed ? Main.INTERNAL_ERROR : Main.OK;
  }

  private void runNodeCommands(Path directory) {
    Path primary = directory.resolve("primary");
    Path standby = directory.resolve("standby");
    runCommand("primary", "--data", primary, "--duration=1s");
    runCommand("standby", "--data", standby, "--follow", primary, "--duration=500ms");
    promoteStandby(new NodeDirectory(standby), new NodeDirectory(primary));
    runCommand("status", "--data", standby, "--json");
    runCommand("replay", standby);
    runCommand("export", primary, directory.resolve("wal"));
  }

  private void serveClients(Path directory) {
    console.log("training run: clients");
    try {
      new ClientTraining(directory).runPrimary();
    } catch (InputException | UncheckedIOException e) {
      logFailure("the clients stopped: " + e.getMessage());
    }
  }

  private void runWalCommands(Path directory) {
    extractRecording(directory);
    Path wal = directory.resolve("wal");
    Path base = directory.resolve("base");
    Path queries = directory.resolve("queries.csv");
    FileIo.run(() ->
        Files.writeString(
            queries, "name,database,duration,start\na,5,1s,\nb,5,1s,2026-01-01T00:00Z"));
    for (int i = 0; i < REPLAY_COUNT; i++) {
      runCommand("replay", wal, "--base", base);
    }
    runCommand("replay", wal, "--promote");
    runCommand("replay", wal, "--json");
    runCommand("dump", wal);
    for (int i = 0; i < REPLAY_COUNT; i++) {
      runCommand("dump", wal, "--stats");
    }
    runCommand("conflicts", wal, "--queries", queries);
  }

  private void runTableCommands(Path directory) {
    extractRecording(directory);
    Path wal = directory.resolve("wal");
    Path base = directory.resolve("base");
    for (String sql : TRAINING_QUERIES) {
      runCommand("query", wal, "--base", base, "-c", sql);
    }
    runCommand("query", wal, "--base", base, "-c", "table orders limit 9", "--json");
    // The manifest lists the configuration files, which the recording omits.
    FileIo.deleteTree(base.resolve("backup_manifest"));
    for (int i = 0; i < 2; i++) {
      runCommand("verify", wal, "--base", base);
      runCommand("changes", wal, "--base", base, "--json");
    }
    runCommand("changes", wal, "--base", base, "--summary");
    runCommand("changes", wal, "--base", base, "--table=pgbench_tellers", "--format=undo");
    runCommand("dump", wal, "--stats", "--by=relation", "--base", base);
    runCommand("conflicts", wal, "--base", base);
  }

  /** Extracts a base backup of PostgreSQL as {@code base}, and its WAL as {@code wal}. */
  private static void extractRecording(Path directory) {
    FileIo.run(() -> {
      try (var archive =
          new TarArchiveInputStream(
              new ZstdCompressorInputStream(
                  requireNonNull(AotTrainingRun.class.getResourceAsStream(RECORDING))))) {
        new Expander().expand(archive, directory);
      }
    });
  }

  private void runScenarioCommands(Path directory) {
    runCommand("scenario", "prepared-across-promotion");
    runCommand("explore", "unlink-page-backward-scan/race", "--time=500ms");
    runCommand("explore", "--time=500ms", "--save", directory);
  }

  /** Runs one command in this JVM. Its standard error is logged only if it fails. */
  void runCommand(Object... words) {
    String[] arguments = Stream.of(words).map(Object::toString).toArray(String[]::new);
    console.log("training run: " + arguments[0]);
    var stderr = new ByteArrayOutputStream();
    int exitCode = Main.execute(arguments, OutputStream.nullOutputStream(), stderr);
    if (exitCode != Main.OK) {
      logFailure("\"" + String.join(" ", arguments) + "\" exited with code " + exitCode);
      stderr.toString(UTF_8).lines().forEach(line -> console.log("  " + line));
    }
  }

  /** Does not use {@code walsim promote}, because a JVM cannot probe its own directory lock. */
  private void promoteStandby(NodeDirectory standby, NodeDirectory primary) {
    console.log("training run: promotion");
    var extension = new WorkloadExtension(new NodeOptions(Workload.MIXED, 0, 1), console::log);
    Settings settings =
        Settings.DEFAULTS.with(
            List.of("walsim.resolve_prepared_after=0", "walsim.upstream_timeout=0"));
    try {
      NodeStatus status =
          new NodeProcess<>(standby, settings, 1, extension, new PromotionMonitor(standby))
              .runStandby(primary, PROMOTION_TIMEOUT_NANOS)
              .orElseThrow();
      if (!hasEnoughTransactions(status) || !status.violations().isEmpty()) {
        logFailure("the promotion ended with this status:");
        NodeStatusText.format(status).lines().forEach(line -> console.log("  " + line));
      }
    } catch (InputException | UncheckedIOException e) {
      logFailure("the promotion stopped: " + e.getMessage());
    }
  }

  private static boolean hasEnoughTransactions(NodeStatus status) {
    WorkloadStatus workload = status.workload();
    return workload != null && workload.transactions() >= TRANSACTIONS_AFTER_PROMOTION;
  }

  private void logFailure(String message) {
    failed = true;
    console.log("training run failed: " + message);
  }

  /** Requests promotion at the first poll, and shutdown after enough transactions. */
  private final class PromotionMonitor implements NodeMonitor<NodeStatus> {
    private final NodeDirectory standby;
    private boolean promotionRequested;
    private boolean complete;

    PromotionMonitor(NodeDirectory standby) {
      this.standby = standby;
    }

    @Override
    public void reportProgress(Supplier<NodeStatus> status) {
      if (!promotionRequested) {
        promotionRequested = true;
        ControlRequest.PROMOTE.submit(standby);
      }
      complete = hasEnoughTransactions(status.get());
    }

    @Override
    public boolean isStopRequested() {
      return complete;
    }

    @Override
    public void logMessage(String message) {
      console.log(message);
    }
  }
}
