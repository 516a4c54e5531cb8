package walsim.live;

import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.live.Processes;
import walsim.engine.settings.Setting;
import walsim.engine.settings.Settings;
import walsim.failover.ChildNode;
import walsim.postgres.MonitorConnection;
import walsim.postgres.Poll;
import walsim.postgres.SessionNode;
import walsim.postgres.StepFailure;
import walsim.scenario.Scenario;
import walsim.server.live.ControlRequest;
import walsim.server.live.NodeDirectory;
import walsim.server.status.NodeRole;
import walsim.server.status.ServerStatus;
import walsim.server.wire.ListenOptions;
import walsim.wal.FileIo;

/** A scenario's node as a {@code walsim primary} or {@code walsim standby} in a child JVM. */
final class LiveNode implements SessionNode {
  /** A killed process loses no write, so fsync would only cost time. */
  private static final List<String> DRIVER_SETTINGS = List.of("fsync=off");

  private static final String LOG_PREFIX = "walsim: ";

  private final String name;
  private final NodeRuntime runtime;
  private final Path scratchDirectory;
  private final NodeDirectory directory;
  private final Path socketDirectory;
  private final Path logFile;

  /** The path that the node follows. Deleting this symbolic link disconnects the node. */
  private final Path upstreamLink;

  private final List<String> settings = new CopyOnWriteArrayList<>(Scenario.DEFAULT_SETTINGS);
  private final MonitorConnection monitor;
  private volatile @Nullable LiveNode upstream;
  private volatile @Nullable Process process;
  private volatile boolean connected = true;
  private volatile int startCount;
  private volatile int earlierLogLineCount;
  private volatile boolean hasRunAsStandby;

  /** Whether the next start is as a standby, even if the files are a primary's. */
  private volatile boolean isDetached;

  /** True from a start until a step stops the node or reports its exit. */
  private volatile boolean isExpectedRunning;

  private boolean closed;

  /** The name of the data directory is the node's name, and so its application_name. */
  LiveNode(
      NodeRuntime runtime,
      Path scratchDirectory,
      Scenario.NodeSpec spec,
      @Nullable LiveNode upstream) {
    this.name = spec.name();
    this.runtime = runtime;
    this.scratchDirectory = scratchDirectory;
    this.directory = new NodeDirectory(scratchDirectory.resolve(name));
    this.socketDirectory = scratchDirectory.resolve(name + ".s");
    this.logFile = scratchDirectory.resolve(name + ".log");
    this.upstreamLink = scratchDirectory.resolve(name + ".upstream");
    this.upstream = upstream;
    this.monitor = new MonitorConnection(getSocketPath(), this::isRunning);
    FileIo.createDirectory(socketDirectory);
    settings.addAll(DRIVER_SETTINGS);
    configure(spec.settings());
  }

  @Override
  public String name() {
    return name;
  }

  NodeDirectory directory() {
    return directory;
  }

  MonitorConnection monitor() {
    return monitor;
  }

  @Override
  public Path getSocketPath() {
    return ListenOptions.resolveSocket(socketDirectory);
  }

  /** Null for a primary, and for a standby that does not stream. */
  @Nullable LiveNode upstream() {
    return upstream;
  }

  /** Returns this node, its upstream, and so on up to the primary. */
  List<LiveNode> listUpstreamChain() {
    var chain = new ArrayList<LiveNode>();
    for (LiveNode node = this; node != null; node = node.upstream) {
      chain.add(node);
    }
    return chain;
  }

  Settings getSettings() {
    return Settings.DEFAULTS.with(settings);
  }

  /** Changes settings for the following starts. */
  void configure(List<String> assignments) {
    assignments.forEach(each -> settings.add(LiveArchives.mapSetting(each, scratchDirectory)));
  }

  boolean isConnected() {
    return connected;
  }

  synchronized void setConnected(boolean isConnected) {
    connected = isConnected;
    LiveNode source = upstream;
    if (!isConnected) {
      FileIo.run(() -> Files.deleteIfExists(upstreamLink));
    } else if (source != null && !Files.isSymbolicLink(upstreamLink)) {
      FileIo.run(() -> Files.createSymbolicLink(upstreamLink, source.directory.path()));
    }
  }

  /**
   * Starts the node as a standby of {@code source}, or else as what its files are. Does not wait.
   */
  synchronized void launch(@Nullable LiveNode source) {
    if (closed) {
      throw StepFailure.ofNode("the scenario has ended");
    }
    upstream = source;
    hasRunAsStandby =
        source != null
            || isDetached
            || (directory.isNode() && directory.readControlFile().isStandby());
    isDetached = false;
    earlierLogLineCount = readLog().size();
    FileIo.run(() -> Files.deleteIfExists(upstreamLink));
    setConnected(connected);
    List<String> command = ChildNode.buildJavaCommand(scratchDirectory);
    command.add(hasRunAsStandby ? "standby" : "primary");
    if (source != null) {
      command.add("--follow=" + upstreamLink);
    }
    command.addAll(List.of("--data=" + directory.path(), "--listen=" + socketDirectory));
    settings.forEach(assignment -> command.add("--set=" + assignment));
    monitor.close();
    process =
        FileIo.call(
            new ProcessBuilder(command)
                    .redirectOutput(Redirect.DISCARD)
                    .redirectError(Redirect.appendTo(logFile.toFile()))
                ::start);
    startCount++;
    isExpectedRunning = true;
  }

  /** Waits until the node has completed {@code request}. Fails the step if it exits first. */
  ServerStatus sendRequest(ControlRequest request) {
    while (true) {
      waitUntil(directory::isRunning);
      Optional<ServerStatus> status = request.send(directory, runtime, NodeRuntime.NO_DEADLINE);
      if (status.isPresent()) {
        return status.get();
      }
    }
  }

  /** Requests promotion, and waits until the node accepts writes. */
  void promote() {
    sendRequest(ControlRequest.PROMOTE);
    upstream = null;
  }

  /** Whether the node is running as a standby. A statement can have promoted it. */
  boolean isStandby() {
    boolean isStandby = sendRequest(ControlRequest.STATUS).role() == NodeRole.STANDBY;
    upstream = isStandby ? upstream : null;
    return isStandby;
  }

  /** Makes the node, which is down, a standby that has no upstream. */
  void detach() {
    upstream = null;
    isDetached = true;
    if (!getSettings().isOn(Setting.RESTORE_FROM)) {
      // A former primary becomes a standby only if it has some source of WAL.
      configure(List.of(Setting.RESTORE_FROM.label() + "=empty_archive_of_" + name));
    }
  }

  /** Where the scenario's backup of this name is kept. */
  NodeDirectory getBackupDirectory(String backup) {
    return new NodeDirectory(scratchDirectory.resolve(backup + ".backup"));
  }

  /** Whether the node has run as a standby, and its files are now a primary's. */
  boolean hasBeenPromoted() {
    return hasRunAsStandby && directory.isNode() && !directory.readControlFile().isStandby();
  }

  /** Fails the step if the node exits before {@code condition} holds. */
  void waitUntil(BooleanSupplier condition) {
    Poll.waitUntil(() -> {
      if (!isRunning()) {
        throw StepFailure.ofNode(consumeExitReason());
      }
      return condition.getAsBoolean();
    });
  }

  /** Sends SIGKILL or SIGTERM, and waits for the exit. */
  void stop(boolean isForced) {
    isExpectedRunning = false;
    Process current = process;
    if (current != null) {
      if (isForced) {
        current.destroyForcibly();
      } else {
        current.destroy();
      }
      Processes.awaitExit(current);
    }
  }

  /** A node's backends are threads, so the whole process is killed and started again. */
  @Override
  public void killBackend(int pid) {
    stop(true);
    launch(hasBeenPromoted() ? null : upstream);
    waitUntil(() -> sendRequest(ControlRequest.STATUS).open());
  }

  @Override
  public boolean isRunning() {
    Process current = process;
    return current != null && current.isAlive();
  }

  @Override
  public int getIncarnation() {
    return isExpectedRunning && isRunning() ? startCount : 0;
  }

  @Override
  public boolean hasUnreportedExit() {
    return isExpectedRunning && !isRunning();
  }

  /** A node that fails prints the reason last. */
  @Override
  public String consumeExitReason() {
    boolean wasExpectedRunning = isExpectedRunning;
    isExpectedRunning = false;
    List<String> messages =
        readLogSinceStart().stream().filter(line -> line.startsWith(LOG_PREFIX)).toList();
    Process exited = process;
    boolean hasFailed = exited != null && !exited.isAlive() && exited.exitValue() != 0;
    return wasExpectedRunning && hasFailed && !messages.isEmpty()
        ? name + " has stopped: " + messages.getLast().substring(LOG_PREFIX.length())
        : name + " is not running";
  }

  List<String> readLog() {
    return Files.exists(logFile) ? FileIo.readLines(logFile) : List.of();
  }

  List<String> readLogSinceStart() {
    List<String> lines = readLog();
    return lines.subList(earlierLogLineCount, lines.size());
  }

  @Override
  public boolean evaluateCondition(String condition) {
    return monitor.evaluateCondition(condition);
  }

  @Override
  public String formatSubscriptionConnection(SessionNode publisher) {
    return scratchDirectory.resolve(publisher.name()).toString();
  }

  @Override
  public synchronized void close() {
    closed = true;
    stop(true);
    monitor.close();
  }
}
