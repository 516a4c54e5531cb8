package walsim.postgres;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import walsim.engine.settings.Setting;
import walsim.scenario.Scenario;
import walsim.wal.FileIo;
import walsim.wal.HistoryFiles;
import walsim.wal.Lsn;
import walsim.wal.WalLayout;

/** A scenario's node on a real server: its upstream, its process and a monitoring connection. */
final class PostgresNode implements SessionNode {
  private static final String STANDBY_SIGNAL = "standby.signal";
  private static final String RECOVERY_SIGNAL = "recovery.signal";

  private final String name;
  private final PostgresArchives archives;
  private final PostgresWalDirectory wal;
  private final Map<String, String> settings;
  private final Sandbox sandbox;
  private final PostgresProcess server;

  /**
   * A symbolic link to the sandbox, through which this node reaches its upstream's socket. Deleting
   * it disconnects the node without involving the startup process, which may be blocked.
   */
  private final Path socketLink;

  private volatile @Nullable PostgresNode upstream;
  private volatile boolean closed;
  private final MonitorConnection monitor;

  /** True from a start until a step stops the node or reports its exit. */
  private volatile boolean isExpectedRunning;

  /** The log of the earlier postmasters. */
  private volatile String earlierLog = "";

  private volatile ServerLog latestLog = new ServerLog("");

  /** Counts the starts, and the restarts after the crash of a backend. */
  private final AtomicInteger startCount = new AtomicInteger();

  PostgresNode(
      Sandbox sandbox,
      int number,
      Scenario.NodeSpec spec,
      @Nullable PostgresNode upstream,
      Scenario scenario,
      WalLayout layout) {
    this.name = spec.name();
    this.settings = new ConcurrentSkipListMap<>(PostgresSettings.of(scenario, spec.settings()));
    this.sandbox = sandbox;
    this.server = sandbox.createServer("node" + number);
    this.archives = new PostgresArchives(sandbox, server.dataDirectory(), layout);
    this.wal = new PostgresWalDirectory(server.dataDirectory().resolve("pg_wal"), layout);
    this.socketLink = sandbox.directory().resolve("l" + number);
    this.upstream = upstream;
    this.monitor = new MonitorConnection(server.getSocketPath(), this::isAcceptingConnections);
    setConnected(true);
  }

  @Override
  public String name() {
    return name;
  }

  PostgresProcess server() {
    return server;
  }

  /** This node's application_name on its upstream. */
  String getApplicationName() {
    return name;
  }

  /** Empty for a primary, and for a standby that does not stream. */
  Optional<PostgresNode> upstream() {
    return Optional.ofNullable(upstream).filter(_ -> isStandby() || !hasDataDirectory());
  }

  /** Whether the node has a signal file. The server removes it at a promotion of any cause. */
  boolean isStandby() {
    return Files.exists(server.dataDirectory().resolve(STANDBY_SIGNAL))
        || Files.exists(server.dataDirectory().resolve(RECOVERY_SIGNAL));
  }

  boolean isStandbyMode() {
    return PostgresSettings.isStandbyMode(
        settings.getOrDefault(Setting.STANDBY_MODE.label(), "on"));
  }

  PostgresWalDirectory wal() {
    return wal;
  }

  PostgresArchives archives() {
    return archives;
  }

  /** Whether the server is about to archive a file. */
  boolean isArchivingFile() {
    return archives.hasPendingFile() && evaluateCondition(DriverSql.HAS_ARCHIVER.format());
  }

  /** Whether the startup process waits for WAL that the archive does not have. */
  boolean hasReplayedArchive() {
    // A segment that was restored before the wait began has been replayed.
    ServerLog log = readLog();
    List<List<String>> rows = tryQuery(DriverSql.IDLE_REPLAY_LSN.format()).orElse(List.of());
    return !rows.isEmpty()
        && archives
            .listNextSegments(
                settings.getOrDefault(Setting.RESTORE_FROM.label(), ""),
                wal.readLatestTimeline(),
                Lsn.parse(rows.getFirst().getFirst()))
            .allMatch(log::hasRestored);
  }

  void setUpstream(@Nullable PostgresNode next) {
    upstream = next;
  }

  /** Returns a task that reverts what a start as the standby of another node will change. */
  Runnable saveRole() {
    PostgresNode previousUpstream = upstream().orElse(null);
    boolean wasStandby = isStandby();
    int previousTimeline = hasDataDirectory() ? wal.readLatestTimeline() : 1;
    return () -> {
      upstream = previousUpstream;
      wal.deleteHistoryFilesAfter(previousTimeline);
      if (!wasStandby) {
        FileIo.deleteTree(server.dataDirectory().resolve(STANDBY_SIGNAL));
        FileIo.deleteTree(server.dataDirectory().resolve(RECOVERY_SIGNAL));
      }
    };
  }

  /** Returns this node, its upstream, and so on up to the primary. */
  List<PostgresNode> listUpstreamChain() {
    var chain = new ArrayList<PostgresNode>();
    for (PostgresNode node = this; node != null; node = node.upstream().orElse(null)) {
      chain.add(node);
    }
    return chain;
  }

  /** Returns the upstream, if this node is connected and the upstream accepts connections. */
  Optional<PostgresNode> findReachableUpstream() {
    return upstream().filter(node -> isConnected() && node.isAcceptingConnections());
  }

  boolean isConnected() {
    return Files.isSymbolicLink(socketLink);
  }

  /** Affects only new connections; an established replication stream continues. */
  void setConnected(boolean connected) {
    if (!connected) {
      FileIo.run(() -> Files.deleteIfExists(socketLink));
    } else if (!isConnected()) {
      sandbox.createFile(socketLink, () -> Files.createSymbolicLink(socketLink, Path.of(".")));
    }
  }

  boolean hasDataDirectory() {
    return Files.exists(server.dataDirectory());
  }

  @Override
  public boolean isRunning() {
    return !closed && server.findPostmaster().isPresent();
  }

  boolean isAcceptingConnections() {
    return isRunning() && readLog().isAcceptingConnections();
  }

  ServerLog readLog() {
    String text = server.readLog();
    ServerLog log = latestLog;
    if (!log.isParsedFrom(text)) {
      log = new ServerLog(text);
      latestLog = log;
    }
    return log;
  }

  /** Returns the lines of the log since the first start. */
  synchronized List<String> readWholeLog() {
    return (earlierLog + server.readLog()).lines().toList();
  }

  /** Returns the value that the node gets at its next start, if the scenario assigns one. */
  Optional<String> findSetting(Setting setting) {
    return Optional.ofNullable(settings.get(setting.label()));
  }

  /** Whether its recovery has a target or an archive. */
  boolean hasRecoverySettings() {
    return settings.keySet().stream().anyMatch(name -> name.startsWith("recovery_target"))
        || settings.containsKey(Setting.RESTORE_FROM.label());
  }

  /** Changes settings for the following starts. */
  void configure(List<String> assignments) {
    settings.putAll(PostgresSettings.parseAssignments(assignments));
  }

  @Override
  public int getIncarnation() {
    return isExpectedRunning && isRunning() && !readLog().isShuttingDownAtTarget()
        ? startCount.get()
        : 0;
  }

  int getStartCount() {
    return startCount.get();
  }

  @Override
  public void killBackend(int pid) {
    int logLength = server.readLog().length();
    server.findPostmaster().stream()
        .flatMap(Process::children)
        .filter(child -> child.pid() == pid)
        .forEach(ProcessHandle::destroyForcibly);
    startCount.incrementAndGet();
    monitor.close();
    Poll.waitUntil(() -> {
      requireHealthy();
      return server.readLog().indexOf(ServerLog.CRASH_RESTART, logLength) >= 0
          && isAcceptingConnections();
    });
  }

  /** Starts the server in recovery if it has a signal file, else as a primary. Does not wait. */
  synchronized void launch(Map<String, String> overrides) {
    // A connection to the previous postmaster would fail the first query to this one.
    monitor.close();
    var configuration = new LinkedHashMap<String, String>();
    PostgresNode source = upstream;
    if (source != null) {
      configuration.put("primary_conninfo", formatConnectionString(source));
    }
    configuration.putAll(settings);
    archives.mapSettings(configuration);
    configuration.putAll(overrides);
    if (isStandby()) {
      Path directory = server.dataDirectory();
      FileIo.deleteTree(directory.resolve(isStandbyMode() ? RECOVERY_SIGNAL : STANDBY_SIGNAL));
      sandbox.writeFile(directory.resolve(isStandbyMode() ? STANDBY_SIGNAL : RECOVERY_SIGNAL), "");
    }
    server.writeConfiguration(configuration);
    earlierLog = earlierLog + server.readLog() + "\n";
    startCount.incrementAndGet();
    server.launch();
    isExpectedRunning = true;
  }

  /** Returns a connection string for {@code other} that works only while this node is connected. */
  String formatConnectionString(PostgresNode other) {
    return "host='%s' port=%s dbname=postgres application_name=%s"
        .formatted(
            socketLink.toString().replaceAll("['\\\\]", "\\\\$0"),
            other.server.port(),
            getApplicationName());
  }

  @Override
  public String formatSubscriptionConnection(SessionNode publisher) {
    return formatConnectionString((PostgresNode) publisher) + " dbname=postgres";
  }

  @Override
  public Path getSocketPath() {
    return server.getSocketPath();
  }

  void stopExpectedly(Runnable shutdown) {
    isExpectedRunning = false;
    shutdown.run();
  }

  @Override
  public boolean hasUnreportedExit() {
    return isExpectedRunning && !isRunning();
  }

  @Override
  public String consumeExitReason() {
    isExpectedRunning = false;
    return readLog()
        .findFatalMessage()
        .map(message -> name + " has stopped: " + message)
        .orElse(name + " is not running");
  }

  /**
   * Throws {@link StepFailure} with the server's log message if the node is down or cannot follow
   * its upstream. In the second case, stops the server first.
   */
  void requireHealthy() {
    if (!isRunning()) {
      throw StepFailure.ofNode(consumeExitReason());
    }
    Optional<String> timelineError = stopIfDiverged();
    if (timelineError.isPresent()) {
      throw StepFailure.ofNode(timelineError.get());
    }
  }

  /**
   * Stops a running standby that cannot follow its upstream's timeline, and returns the message of
   * its log. PostgreSQL would retry indefinitely.
   */
  Optional<String> stopIfDiverged() {
    Optional<String> timelineError =
        isRunning()
            ? readLog().findTimelineError().filter(this::concernsUpstream)
            : Optional.empty();
    timelineError.ifPresent(message -> {
      stopExpectedly(server::stop);
      // With the fetched history file, the next start would select the timeline without the check.
      if (message.startsWith("new timeline ")) {
        wal.deleteHistoryFilesAfter(ServerLog.parseTargetTimeline(message) - 1);
      }
    });
    return timelineError;
  }

  /** A standby carries on if the archive has a later timeline than its upstream. */
  private boolean concernsUpstream(String timelineError) {
    int timeline = ServerLog.parseTargetTimeline(timelineError);
    return !readLog().hasRestored(HistoryFiles.formatFileName(timeline))
        || findReachableUpstream()
            .filter(node -> node.wal().readLatestTimeline() >= timeline)
            .isPresent();
  }

  boolean isClosed() {
    return closed;
  }

  /** Whether the server may run archive_command or restore_command. */
  boolean hasShellCommands() {
    return Stream.of(
            Setting.ARCHIVE_TO,
            Setting.ARCHIVE_COMMAND,
            Setting.RESTORE_FROM,
            Setting.RESTORE_COMMAND)
        .anyMatch(setting -> settings.containsKey(setting.label()));
  }

  /** Returns the only row of {@code query}, or null if {@link #tryQuery} would return empty. */
  @Nullable List<String> findRow(DriverSql query) {
    return monitor.tryPreparedQuery(query).map(List::getFirst).orElse(null);
  }

  /** Does {@link MonitorConnection#tryQuery}. */
  Optional<List<List<String>>> tryQuery(String sql) {
    return monitor.tryQuery(sql);
  }

  @Override
  public boolean evaluateCondition(String condition) {
    return monitor.evaluateCondition(condition);
  }

  /** Returns the first value of {@link #queryRows}, or an empty string if there is no row. */
  String queryValue(String sql) {
    List<List<String>> rows = queryRows(sql);
    return rows.isEmpty() ? "" : rows.getFirst().getFirst();
  }

  /**
   * Runs the idempotent {@code sql}, and retries if the server cancels it. Throws {@link
   * StepFailure} unless the node accepts connections.
   */
  List<List<String>> queryRows(String sql) {
    while (true) {
      requireHealthy();
      if (!readLog().isAcceptingConnections()) {
        throw StepFailure.ofNode(name + " is not yet accepting connections");
      }
      Optional<List<List<String>>> rows = tryQuery(sql);
      if (rows.isPresent()) {
        return rows.get();
      }
    }
  }

  /**
   * Makes {@link #isRunning} return false from now on, which ends each step that polls this node.
   */
  @Override
  public void close() {
    closed = true;
    monitor.close();
  }
}
