package walsim.server.live;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import walsim.engine.Session;
import walsim.engine.lock.LockMode;
import walsim.engine.runtime.Disk;
import walsim.engine.runtime.live.SingleThreadedRuntime;
import walsim.engine.scan.Direction;
import walsim.engine.scan.KeyRange;
import walsim.engine.settings.Settings;
import walsim.primary.WriteStatements;
import walsim.server.Server;
import walsim.server.ServerListener;
import walsim.server.rewind.RewindResult;
import walsim.server.status.NodeRole;
import walsim.server.status.ServerStatus;
import walsim.wal.InputException;
import walsim.wal.record.XlogRecords;

/** Live nodes without a {@link ServerListener}, so with no workload, client log or check. */
@Timeout(120)
class NodeProcessTest {
  private static final Settings SETTINGS = Settings.DEFAULTS.with(List.of("fsync=off"));

  /** Runs a node on its own thread, and exposes its server to the test. */
  private static final class EmbeddedNode
      implements NodeExtension<ServerStatus>, NodeMonitor<ServerStatus>, AutoCloseable {
    private final ExecutorService executor = Executors.newSingleThreadExecutor();
    private final CompletableFuture<Server> server = new CompletableFuture<>();
    private final CompletableFuture<ServerStatus> finalStatus;
    private volatile boolean stopRequested;

    EmbeddedNode(
        NodeDirectory directory,
        Function<NodeProcess<ServerStatus>, ServerStatus> runner,
        String... settings) {
      var process = new NodeProcess<>(directory, SETTINGS.with(List.of(settings)), 1, this, this);
      finalStatus = CompletableFuture.supplyAsync(() -> runner.apply(process), executor);
    }

    @Override
    public ServerListener createListener(Server created) {
      server.complete(created);
      return ServerListener.NONE;
    }

    @Override
    public ServerStatus extendStatus(ServerStatus status) {
      return status;
    }

    @Override
    public boolean isStopRequested() {
      return stopRequested;
    }

    @Override
    public void logMessage(String message) {}

    @Override
    public void reportProgress(Supplier<ServerStatus> status) {}

    Server awaitServer(Predicate<Server> condition) throws InterruptedException {
      while (!server.isDone() || !condition.test(server.join())) {
        if (finalStatus.isDone()) {
          throw new AssertionError("the node has stopped: " + finalStatus.join());
        }
        Thread.sleep(5);
      }
      return server.join();
    }

    ServerStatus stop() {
      stopRequested = true;
      return finalStatus.join();
    }

    @Override
    public void close() {
      stopRequested = true;
      executor.close();
    }
  }

  @TempDir Path root;

  @Test
  void standbyStreamsAndIsPromotedWithoutAListener() throws InterruptedException {
    var primaryDirectory = new NodeDirectory(root.resolve("primary"));
    var standbyDirectory = new NodeDirectory(root.resolve("standby"));
    // A process cannot probe its own directory lock, so the base backup is of a stopped primary.
    try (var primary = new EmbeddedNode(primaryDirectory, node -> node.runPrimary(List.of(), -1))) {
      executeWrite(primary, sql -> sql.createTable("t"));
    }
    try (var standby =
        new EmbeddedNode(
            standbyDirectory, node -> node.runStandby(primaryDirectory, -1).orElseThrow())) {
      Server server =
          standby.awaitServer(
              started -> started.engine().sessions().acceptingConnections().isSet());
      assertThat(countRows(server)).isZero();

      try (var primary =
          new EmbeddedNode(primaryDirectory, node -> node.runPrimary(List.of(), -1))) {
        executeWrite(primary, sql -> sql.insert("t", new KeyRange(1, 100), 7));
        standby.awaitServer(streaming -> countRows(streaming) == 100);
      }
      server.promote();
      executeWrite(standby, sql -> sql.insert("t", new KeyRange(101, 150), 7));
      assertThat(countRows(server)).isEqualTo(150);

      ServerStatus status = standby.stop();
      assertThat(status.role()).isEqualTo(NodeRole.PRIMARY);
      assertThat(status.timeline()).isEqualTo(2);
      assertThat(ServerStatus.read(standbyDirectory.getStatusFile())).isEqualTo(status);
    }
    assertThat(primaryDirectory.path().resolve("ledger")).doesNotExist();
    assertThat(standbyDirectory.path().resolve("ledger")).doesNotExist();
  }

  @Test
  void backupIsRecoveredToARestorePointAndItsSourceIsRewound()
      throws InterruptedException, IOException {
    var original = new NodeDirectory(root.resolve("original"));
    var copy = new NodeDirectory(root.resolve("copy"));
    Path archive = root.resolve("archive");
    try (var primary = new EmbeddedNode(original, node -> node.runPrimary(List.of(), -1))) {
      executeWrite(primary, sql -> sql.createTable("t"));
    }
    new NodeBackup(original, copy, new SingleThreadedRuntime(), SETTINGS, NodeExtension.NONE).run();
    try (var primary =
        new EmbeddedNode(
            original,
            node -> node.runPrimary(List.of(), -1),
            "archive_mode=on",
            "walsim.archive_to=" + archive)) {
      executeWrite(primary, sql -> sql.insert("t", new KeyRange(1, 10), 7));
      primary
          .awaitServer(_ -> true)
          .getPrimary()
          .wal()
          .insert(new XlogRecords.RestorePoint(0, "ten").toRecord());
      executeWrite(primary, sql -> sql.insert("t", new KeyRange(11, 500), 7));
    }
    assertThat(Files.getPosixFilePermissions(archive))
        .isEqualTo(PosixFilePermissions.fromString("rwx------"));

    try (var recovered =
        new EmbeddedNode(
            copy,
            node -> node.runStandby(null, -1).orElseThrow(),
            "walsim.restore_from=" + archive,
            "recovery_target_name=ten",
            "recovery_target_action=promote")) {
      executeWrite(recovered, sql -> sql.insert("t", new KeyRange(11, 12), 8));
      assertThat(countRows(recovered.awaitServer(_ -> true))).isEqualTo(12);
    }

    var failingExtension =
        new NodeExtension<ServerStatus>() {
          @Override
          public ServerStatus extendStatus(ServerStatus status) {
            return status;
          }

          @Override
          public void copyBackupFiles(Disk source, Disk target) {
            throw new InputException("interrupted");
          }
        };
    assertThatThrownBy(new NodeRewind(original, copy, SETTINGS, failingExtension)::run)
        .hasMessage("interrupted");
    assertThatThrownBy(original::requireNodeOrUnused).hasMessageContaining("is partly rewound");
    var rewind = new NodeRewind(original, copy, SETTINGS, NodeExtension.NONE);
    assertThat(rewind.run().method()).isEqualTo(RewindResult.Method.ALL_FILES);
    assertThat(rewind.run().method()).isEqualTo(RewindResult.Method.NONE);
    try (var standby =
        new EmbeddedNode(original, node -> node.runStandby(copy, -1).orElseThrow())) {
      Server server =
          standby.awaitServer(
              started -> started.engine().sessions().acceptingConnections().isSet());
      assertThat(countRows(server)).isEqualTo(12);
    }
  }

  private static void executeWrite(EmbeddedNode node, Consumer<WriteStatements> statement)
      throws InterruptedException {
    Server server = node.awaitServer(started -> started.getPrimary() != null);
    try (Session session = server.engine().connect("writer")) {
      statement.accept(server.getPrimary().createStatements(session));
    }
  }

  private static int countRows(Server server) {
    try (Session session = server.engine().connect("reader")) {
      return session.runQuery(transaction ->
          transaction
              .openScan(
                  transaction.openTable("t", LockMode.ACCESS_SHARE),
                  KeyRange.ALL,
                  Direction.FORWARD)
              .fetch(1000)
              .size());
    }
  }
}
