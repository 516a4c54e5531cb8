package walsim.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import walsim.check.node.NodeOptions;
import walsim.check.node.NodeStatus;
import walsim.check.node.WorkloadExtension;
import walsim.check.workload.Workload;
import walsim.engine.runtime.live.LiveRuntime;
import walsim.server.live.NodeDirectory;
import walsim.server.live.NodeMonitor;
import walsim.server.live.NodeProcess;
import walsim.server.wire.ListenOptions;
import walsim.wal.FileIo;

/** The step of an {@link AotTrainingRun} in which a primary serves concurrent clients. */
final class ClientTraining implements NodeMonitor<NodeStatus> {
  private static final int CLIENT_COUNT = 4;
  private static final int TRANSACTIONS_PER_CLIENT = 1000;
  private static final int ACCOUNT_COUNT = 50_000;
  private static final int BRANCH_COUNT = 8;

  /** Ends the transfers early on a disk with a slow fsync. */
  private static final long MAX_TRANSFER_NANOS = TimeUnit.SECONDS.toNanos(4);

  private static final long NODE_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(60);

  private static final String SCHEMA =
      """
      create table accounts (id int not null, branch int, balance int, note char(80));
      create table branches (id int primary key, balance int, note text);
      create table history (account int, branch int, amount int, created timestamp);
      """;

  /** The statements of one transaction, whose parameters are an account, a branch and an amount. */
  private static final List<String> TRANSFER_STATEMENTS =
      List.of(
          "begin",
          "update accounts set balance = balance + $3 where id = $1",
          "select balance from accounts where id = $1",
          "update branches set balance = balance + $3 where id = $2",
          "insert into history (account, branch, amount, created) values ($1, $2, $3, current_timestamp)",
          "commit");

  private final Path directory;
  private @Nullable CompletableFuture<?> clients;

  /** The node's files and its socket are in {@code directory}, which must be private. */
  ClientTraining(Path directory) {
    this.directory = directory;
  }

  /** Runs the primary until its clients have finished, and rethrows the failure of one. */
  void runPrimary() {
    var process =
        new NodeProcess<>(
            new NodeDirectory(directory.resolve("server")),
            ClientOptions.createListeningDefaults(),
            1,
            new WorkloadExtension(
                new NodeOptions(Workload.IDLE, 0, 0, false, true), this::logMessage),
            this);
    process.setListenOptions(new ListenOptions(directory, null));
    process.runPrimary(List.of(), NODE_TIMEOUT_NANOS);
    if (clients != null) {
      LiveRuntime.rethrowFailure(clients);
    }
  }

  @Override
  public void reportProgress(Supplier<NodeStatus> status) {
    if (clients == null && status.get().server().open()) {
      clients = startClient(ClientTraining::loadTables).thenCompose(_ -> startTransfers());
    }
  }

  private CompletableFuture<?> startTransfers() {
    return CompletableFuture.allOf(
        IntStream.range(0, CLIENT_COUNT)
            .mapToObj(seed ->
                startClient(connection -> runTransfers(connection, new SplittableRandom(seed))))
            .toArray(CompletableFuture[]::new));
  }

  private interface Client {
    void run(TrainingConnection connection) throws IOException;
  }

  private CompletableFuture<?> startClient(Client client) {
    return CompletableFuture.runAsync(
        () ->
            FileIo.run(() -> {
              try (var connection = new TrainingConnection(directory)) {
                client.run(connection);
              }
            }),
        Thread.ofPlatform().daemon()::start);
  }

  private static void loadTables(TrainingConnection connection) throws IOException {
    connection.executeSimple(SCHEMA);
    var rows = new StringBuilder();
    for (int id = 0; id < ACCOUNT_COUNT; id++) {
      rows.append(id).append('\t').append(id % BRANCH_COUNT).append("\t0\t\n");
    }
    connection.copyIn("accounts", rows.toString());
    connection.executeSimple(
        "insert into branches (id, balance) select g, 0 from generate_series(0, %s) g"
            .formatted(BRANCH_COUNT - 1));
    connection.executeSimple("vacuum analyze accounts");
    connection.executeSimple("alter table accounts add primary key (id)");
  }

  /** One transaction in four uses prepared statements, and the others the simple protocol. */
  private static void runTransfers(TrainingConnection connection, RandomGenerator random)
      throws IOException {
    for (String sql : TRANSFER_STATEMENTS) {
      connection.prepare(sql, 3);
    }
    long deadline = System.nanoTime() + MAX_TRANSFER_NANOS;
    for (int i = 0; i < TRANSACTIONS_PER_CLIENT && System.nanoTime() < deadline; i++) {
      String account = Integer.toString(random.nextInt(ACCOUNT_COUNT));
      String branch = Integer.toString(random.nextInt(BRANCH_COUNT));
      String amount = Integer.toString(random.nextInt(-100, 100));
      for (String sql : TRANSFER_STATEMENTS) {
        if (i % 4 == 0) {
          connection.executePrepared(sql, account, branch, amount);
        } else {
          connection.executeSimple(
              sql.replace("$1", account).replace("$2", branch).replace("$3", amount) + ";");
        }
      }
    }
  }

  @Override
  public boolean isStopRequested() {
    return clients != null && clients.isDone();
  }

  @Override
  public void logMessage(String message) {}
}
