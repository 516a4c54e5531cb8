package walsim.server.wire;

import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import walsim.engine.settings.Settings;
import walsim.server.Server;
import walsim.server.ServerListener;
import walsim.server.live.NodeDirectory;
import walsim.server.live.NodeExtension;
import walsim.server.live.NodeMonitor;
import walsim.server.live.NodeProcess;
import walsim.server.status.ServerStatus;

/** A primary on a thread of the test's JVM, which listens in its data directory. */
final class EmbeddedServer
    implements NodeExtension<ServerStatus>, NodeMonitor<ServerStatus>, AutoCloseable {
  private final Path directory;
  private final ServerListener listener;
  private final CompletableFuture<Server> server = new CompletableFuture<>();
  private final CompletableFuture<ServerStatus> finalStatus;
  private final List<String> log = new CopyOnWriteArrayList<>();
  private volatile boolean stopRequested;

  /** Returns at once. */
  EmbeddedServer(Path directory, ServerListener listener, String... settings) {
    this.directory = directory;
    this.listener = listener;
    var process =
        new NodeProcess<>(
            new NodeDirectory(directory),
            Settings.DEFAULTS.with(List.of("fsync=off")).with(List.of(settings)),
            1,
            this,
            this);
    process.setListenOptions(new ListenOptions(directory, null));
    finalStatus =
        CompletableFuture.supplyAsync(
            () -> process.runPrimary(List.of(), -1), task -> new Thread(task).start());
  }

  /** Returns when the server accepts sessions. */
  static EmbeddedServer start(Path directory, String... settings) {
    return new EmbeddedServer(directory, ServerListener.NONE, settings).awaitReady();
  }

  EmbeddedServer awaitReady() {
    waitUntil(() -> server.isDone() && server.join().getPrimary() != null);
    return this;
  }

  void waitUntil(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      if (finalStatus.isDone() || Thread.currentThread().isInterrupted()) {
        throw new AssertionError("the node has stopped: " + finalStatus.getNow(null));
      }
      LockSupport.parkNanos(Duration.ofMillis(1).toNanos());
    }
  }

  Path getSocketPath() {
    return directory.resolve(".s.PGSQL.5432");
  }

  SocketAddress getAddress() {
    return UnixDomainSocketAddress.of(getSocketPath());
  }

  /** Returns a connection whose session is open. */
  RawClient connect() {
    var client = new RawClient(getAddress());
    List<String> responses = client.startSession();
    if (!responses.contains("Z I")) {
      throw new AssertionError("the connection failed: " + responses);
    }
    return client;
  }

  /** Starts a further server for this node's sessions. The caller closes it. */
  WireServer listen(ListenOptions options, Duration authenticationTimeout) {
    return WireServer.start(
        options,
        new NodeWireHost(server.join(), finalStatus::completeExceptionally),
        authenticationTimeout);
  }

  List<String> getLog() {
    return log;
  }

  @Override
  public ServerListener createListener(Server created) {
    server.complete(created);
    return listener;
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
  public void logMessage(String message) {
    log.add(message);
  }

  @Override
  public void reportProgress(Supplier<ServerStatus> status) {}

  /** Shuts the node down, and throws if it has failed. */
  @Override
  public void close() {
    stopRequested = true;
    finalStatus.join();
  }
}
