package walsim.server.live;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import walsim.engine.replication.SlotOwner;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.live.LiveRuntime;
import walsim.engine.runtime.live.SingleThreadedRuntime;
import walsim.engine.settings.RecoverySettings;
import walsim.engine.settings.Setting;
import walsim.engine.settings.Settings;
import walsim.primary.Primary;
import walsim.server.Server;
import walsim.server.output.Json;
import walsim.server.status.NodeRole;
import walsim.server.status.ServerStatus;
import walsim.server.wire.ListenOptions;
import walsim.server.wire.NodeWireHost;
import walsim.server.wire.WireServer;
import walsim.wal.FileIo;
import walsim.wal.InputException;

/**
 * Runs one node in this JVM. The calling thread becomes the supervisor thread: it responds to
 * control requests, accepts subscribers, removes old WAL and checks the free disk space.
 *
 * <p>Each {@code run} method requests shutdown after {@code durationNanos}, unless that is
 * negative, and returns the node's final status.
 *
 * @param <S> the record that the node reports as its status
 */
public final class NodeProcess<S> {
  private static final long POLL_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  private final NodeDirectory directory;
  private final NodeExtension<S> extension;
  private final NodeMonitor<S> monitor;
  private final CompletableFuture<Boolean> termination = new CompletableFuture<>();
  private final NodeRuntime runtime;
  private final NodeStarter starter;
  private final FreeSpace freeSpace;
  private final Set<String> slotsToDrop = new TreeSet<>();
  private ListenOptions listenOptions = ListenOptions.NONE;
  private @Nullable WireServer wireServer;
  private boolean isSubscriber;
  private boolean upstreamConnected = true;

  public NodeProcess(
      NodeDirectory directory,
      Settings settings,
      long seed,
      NodeExtension<S> extension,
      NodeMonitor<S> monitor) {
    this.directory = directory;
    this.extension = extension;
    this.monitor = monitor;
    this.runtime = new LiveRuntime(seed, termination::completeExceptionally);
    this.freeSpace = new FreeSpace(directory, directory.applyStoredSettings(settings));
    this.starter = new NodeStarter(directory, runtime, settings, extension);
  }

  /** Creates a standby of {@code upstream} in the empty {@code directory}, and does not run it. */
  public static void takeBaseBackup(
      NodeDirectory directory, NodeDirectory upstream, Settings settings) {
    new NodeStarter(directory, new SingleThreadedRuntime(), settings, NodeExtension.NONE)
        .createStandby(upstream);
  }

  /** Makes the node serve clients, from the start of its recovery. Call it before the node runs. */
  public void setListenOptions(ListenOptions options) {
    listenOptions = options;
  }

  /** Drops the replication slots {@code slotNames} when recovery has ended. */
  public S runPrimary(List<String> slotNames, long durationNanos) {
    slotNames.forEach(directory::requireSlot);
    slotsToDrop.addAll(slotNames);
    return runNode(starter.openPrimary(), durationNanos);
  }

  /** Returns empty if shutdown was requested before {@code upstream} had been created. */
  public Optional<S> runStandby(@Nullable NodeDirectory upstream, long durationNanos) {
    if (upstream != null && !starter.awaitUpstream(upstream, monitor)) {
      return Optional.empty();
    }
    return Optional.of(runNode(starter.openStandby(upstream), durationNanos));
  }

  /** Returns empty if shutdown was requested before {@code publisher} had been created. */
  public Optional<S> runSubscriber(NodeDirectory publisher, long durationNanos) {
    if (!starter.awaitUpstream(publisher, monitor)) {
      return Optional.empty();
    }
    isSubscriber = true;
    return Optional.of(runNode(starter.openSubscriber(publisher), durationNanos));
  }

  private S runNode(OpenNode node, long durationNanos) {
    Optional<String> spaceShortage;
    S finalStatus;
    try {
      startListening(node.server());
      spaceShortage = superviseNode(node, durationNanos);
      if (wireServer != null) {
        wireServer.close();
      }
      finalStatus = saveFinalStatus(node);
    } catch (RuntimeException e) {
      throw handleFailure(node, node.lock().restorePaths(e));
    }
    node.close();
    if (spaceShortage.isPresent()) {
      throw new InputException("the node stopped cleanly, since " + spaceShortage.get());
    }
    return finalStatus;
  }

  private void startListening(Server server) {
    Settings settings = server.engine().settings();
    // Only the log says why archiving fails, or where recovery has stopped.
    if (listenOptions.isEnabled()
        || settings.isOn(Setting.ARCHIVE_MODE)
        || settings.isOn(Setting.RESTORE_FROM)
        || RecoverySettings.hasTarget(settings)) {
      server
          .engine()
          .log()
          .setSink(message -> message.format().lines().forEach(monitor::logMessage));
    }
    if (listenOptions.isEnabled()) {
      wireServer =
          WireServer.start(
              listenOptions, new NodeWireHost(server, termination::completeExceptionally));
    }
  }

  /** Returns when the node has stopped, with an error message if low disk space was the cause. */
  private Optional<String> superviseNode(OpenNode node, long durationNanos) {
    Server server = node.server();
    NodeDirectory pinnedDirectory = node.lock().getPinnedDirectory();
    runtime.spawn(
        "startup",
        () -> {
          node.runServer();
          termination.complete(true);
        });

    long deadline = NodeRuntime.NO_DEADLINE;
    boolean started = false;
    Optional<String> spaceShortage = Optional.empty();
    while (!termination.isDone()) {
      node.requireDirectoryUnchanged();
      if (!started && (server.control().isStandby() || server.getPrimary() != null)) {
        started = true;
        pinnedDirectory.endNodeCreation();
        deadline = runtime.computeDeadline(durationNanos);
        slotsToDrop.forEach(slot ->
            server.replication().publisher().slotCommands().dropSlot(slot, SlotOwner.of(0)));
        extension.start();
      }
      if (spaceShortage.isPresent()
          || monitor.isStopRequested()
          || runtime.nanoTime() >= deadline) {
        if (wireServer != null) {
          // Replay may be waiting for a client's lock or snapshot.
          wireServer.terminateSessions();
        }
        server.stop();
      } else {
        ControlRequest.processRequests(
            pinnedDirectory, request -> handleRequest(server, request), () -> getStatus(node));
        if (started) {
          if (server.isAcceptingSubscribers()) {
            starter.network().acceptConnections(server.replication().publisher()::accept);
          }
          node.retention().runIfDue();
          logConnectionChange(node);
          spaceShortage = checkFreeSpace(node);
        }
        extension.poll();
        monitor.reportProgress(() -> getStatus(node));
      }
      awaitNextPoll(server);
    }
    // An uncaught exception in any thread ends the node without a checkpoint, as a PANIC does.
    LiveRuntime.rethrowFailure(termination);
    return spaceShortage;
  }

  private S saveFinalStatus(OpenNode node) {
    extension.saveState();
    S status = extension.extendStatus(ServerStatus.of(node.server(), isSubscriber, false));
    node.requireDirectoryUnchanged();
    NodeDirectory pinnedDirectory = node.lock().getPinnedDirectory();
    pinnedDirectory.endNodeCreation();
    FileIo.replaceFile(pinnedDirectory.getStatusFile(), Json.format(status).getBytes(UTF_8));
    return status;
  }

  /** Cleans up after {@code failure}, and returns the error that names the root cause. */
  private RuntimeException handleFailure(OpenNode node, RuntimeException failure) {
    if (wireServer != null) {
      wireServer.abort();
    }
    starter.releaseReplyFile();
    node.lock().requireValid();
    if (!(failure instanceof InputException || failure instanceof UncheckedIOException)) {
      return failure;
    }
    Optional<String> spaceShortage = freeSpace.findShortage();
    Server server = node.server();
    if (!extension.shouldKeepNewNode(server.getPrimary() != null || server.isConsistentStandby())) {
      node.lock().discardNewNode();
    }
    Throwable cause = failure instanceof UncheckedIOException io ? io.getCause() : failure;
    return spaceShortage.isPresent() && cause != null
        ? new InputException(cause.getMessage() + "; " + spaceShortage.get(), failure)
        : failure;
  }

  /** Removes old WAL if free space is low, and stops receiving WAL if it is still low. */
  private Optional<String> checkFreeSpace(OpenNode node) {
    if (freeSpace.findShortage().isEmpty()) {
      return Optional.empty();
    }
    node.retention().reclaimSpace();
    Optional<String> spaceShortage = freeSpace.findShortage();
    DirectoryWalStream upstream = node.upstream();
    if (spaceShortage.isPresent() && upstream != null) {
      upstream.disconnect();
    }
    return spaceShortage;
  }

  private void logConnectionChange(OpenNode node) {
    DirectoryWalStream upstream = node.upstream();
    if (upstream == null
        || !node.server().isStandby()
        || upstream.isConnected() == upstreamConnected) {
      return;
    }
    upstreamConnected = !upstreamConnected;
    monitor.logMessage(
        upstreamConnected
            ? "connected to " + upstream.getDirectory() + " again"
            : "lost the connection to "
                + upstream.getDirectory()
                + ", which was moved, replaced or removed: move it back, promote this standby, or restart it with --follow");
  }

  /** A standby wakes up early for a control request, which reduces the latency of promotion. */
  private void awaitNextPoll(Server server) {
    if (server.isStandby()) {
      ControlRequest.awaitRequest(directory, runtime, runtime.computeDeadline(POLL_INTERVAL_NANOS));
    } else {
      runtime.sleep(POLL_INTERVAL_NANOS);
    }
  }

  private S getStatus(OpenNode node) {
    ServerStatus status = ServerStatus.of(node.server(), isSubscriber, true);
    DirectoryWalStream upstream = node.upstream();
    if (upstream != null && upstream.isConnected() && status.role() == NodeRole.STANDBY) {
      status = status.withLag(status.replayLsn().value(), upstream.getUpstreamWal().flushedLsn());
    }
    return extension.extendStatus(status);
  }

  /**
   * Returns whether {@code request} is complete. Otherwise it is handled again at the next poll.
   */
  private static boolean handleRequest(Server server, ControlRequest request) {
    Primary primary = server.getPrimary();
    return switch (request) {
      case STATUS -> true;
      case PROMOTE -> {
        server.promote();
        yield primary != null;
      }
      case CHECKPOINT -> {
        if (primary != null) {
          primary.checkpointer().createOnlineCheckpoint();
        }
        yield primary != null || server.control().isStandby();
      }
      case FLUSH, LOG_SNAPSHOT -> {
        if (primary != null) {
          if (request == ControlRequest.LOG_SNAPSHOT) {
            primary.checkpointer().logStandbySnapshot();
          }
          primary.wal().flushAll();
        }
        yield primary != null;
      }
      case RELOAD -> {
        server.engine().reloadConfiguration();
        yield true;
      }
    };
  }
}
