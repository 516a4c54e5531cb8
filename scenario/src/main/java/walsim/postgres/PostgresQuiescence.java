package walsim.postgres;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import walsim.scenario.Action;
import walsim.scenario.Cluster;
import walsim.sql.Sql;
import walsim.wal.Lsn;

/**
 * Implements {@link Cluster#submitQuiescenceWait} on real servers, for one thread at a time.
 *
 * <p>After most steps, one query on each node shows that nothing is pending. Otherwise it waits
 * until all processes sleep, wakes those that poll, lets short timers expire, and repeats that
 * until the state no longer changes. No decision depends on how fast a process runs. It queries the
 * nodes only while no step is running, because a query's snapshot could hold back a vacuum.
 */
final class PostgresQuiescence implements AutoCloseable {
  /** Longer than the timers that {@link Cluster#submitQuiescenceWait} lets expire. */
  private static final Duration TIMER_WAIT = Duration.ofMillis(24);

  /** A reconnection, or a worker's restart, takes up to this many wake-ups. */
  private static final int RECONNECTION_ROUND_COUNT = 3;

  /** The steps of the cluster that have not finished. */
  interface UnfinishedSteps {
    List<Action> listUnfinishedActions();

    /** Returns when a step finishes or after {@code timeout}, and at once if none is unfinished. */
    void awaitCompletion(Duration timeout);

    /** Returns the backend of a query's session, or null if that is not connected. */
    @Nullable Integer findBackendPid(Action.Query query);

    @Nullable String findWaitReason(Action action);

    /** Returns when each waiting node command has seen the current state of the servers. */
    void awaitCommandPolls();
  }

  /** A node's row of {@link DriverSql#WAL_POSITIONS}. */
  private record Positions(long sendableLsn, long replayedLsn, boolean sendsFeedback) {}

  /** What a round may change, and what the next round must wait for. */
  private record State(
      List<Object> values,
      boolean hasTimer,
      boolean isReconnecting,
      List<PostgresNode> pendingSubscribers) {}

  private final Collection<PostgresNode> nodes;
  private final UnfinishedSteps steps;
  private final TemplateCluster template;
  private final ServerProcesses processes;

  /** The nodes on which a step has tried to create a subscription. */
  private final Set<PostgresNode> subscribers = ConcurrentHashMap.newKeySet();

  /** Whether an action since the last wait may have signalled a process or changed a setting. */
  private volatile boolean hasSideEffects;

  /** The node of the last action, or null unless that was a query. */
  private volatile @Nullable PostgresNode queriedNode;

  /** The positions at the end of the last wait if nothing was pending then, or else empty. */
  private Map<PostgresNode, Positions> replayedPositions = Map.of();

  /** The run counters of the backends that were blocked at the end of the last wait. */
  private List<String> blockedCounters = List.of();

  PostgresQuiescence(
      Collection<PostgresNode> nodes, UnfinishedSteps steps, TemplateCluster template) {
    this.template = template;
    this.nodes = nodes;
    this.steps = steps;
    this.processes = new ServerProcesses(nodes);
  }

  /** Must be called for each action before it starts. {@code node} is that of a query's session. */
  void registerAction(Action action, @Nullable PostgresNode node) {
    queriedNode = node;
    if (mayHaveSideEffects(action)) {
      hasSideEffects = true;
    }
    if (node != null
        && action instanceof Action.Query query
        && query.statements().stream()
            .anyMatch(each -> each.sql() instanceof Sql.CreateSubscription)) {
      subscribers.add(node);
    }
  }

  /**
   * A query without a system function or a checkpoint affects other processes only through WAL and
   * locks.
   */
  private static boolean mayHaveSideEffects(Action action) {
    return !(action instanceof Action.Query query)
        || query.formatSql().toLowerCase(Locale.ROOT).contains("pg_")
        || query.statements().stream().anyMatch(each -> each.sql() instanceof Sql.TakeCheckpoint);
  }

  /** Blocks until the servers are quiescent, or the cluster is closed. */
  void awaitQuiescence() {
    steps.awaitCompletion(Duration.ofMillis(10));
    if (isUnchanged()) {
      return;
    }
    replayedPositions = Map.of();
    boolean needsSleep = hasSideEffects;
    State previous = null;
    int unchangedCount = 0;
    boolean needsReplies = true;
    for (; isOpen(); needsSleep = true) {
      needsSleep |= !steps.listUnfinishedActions().isEmpty();
      if (needsSleep) {
        awaitSleepingProcesses();
      }
      boolean hasNewWait =
          !readBlockedCounters().equals(blockedCounters)
              && !steps.listUnfinishedActions().isEmpty();
      Map<PostgresNode, Positions> positions = queryPositions();
      if (positions != null
          && !hasSideEffects
          && !hasNewWait
          && isAllReplayed(positions)
          && previous == null) {
        replayedPositions = positions;
        break;
      }
      if (positions != null && needsSleep) {
        State state = queryState(positions, hasNewWait);
        unchangedCount = state.equals(previous) ? unchangedCount + 1 : 0;
        if (unchangedCount
            >= (state.isReconnecting && hasSideEffects ? RECONNECTION_ROUND_COUNT : 1)) {
          if (!needsReplies || !requestReplies()) {
            break;
          }
          needsReplies = false;
        }
        previous = state;
        runRound(state);
      }
    }
    if (hasSideEffects) {
      createRestartpoints();
    }
    blockedCounters = readBlockedCounters();
    hasSideEffects =
        steps.listUnfinishedActions().stream().anyMatch(PostgresQuiescence::mayHaveSideEffects);
  }

  /**
   * Does what a walsim standby does at each checkpoint record, and PostgreSQL's at a timeout.
   * Without a new record, the command would only advance the minimum recovery point.
   */
  private void createRestartpoints() {
    for (PostgresNode node : nodes) {
      if (node.isStandby()
          && template
              .findControlFile(node.listUpstreamChain().getLast())
              .map(control ->
                  DriverSql.HAS_NEW_CHECKPOINT.format(Lsn.format(control.checkpointLsn())))
              .map(node::evaluateCondition)
              .orElse(true)) {
        var _ = node.tryQuery("checkpoint");
      }
    }
  }

  /**
   * Whether the last step was a finished query that wrote no WAL, with nothing pending before it.
   */
  private boolean isUnchanged() {
    PostgresNode node = queriedNode;
    Positions before = node == null ? null : replayedPositions.get(node);
    if (node == null
        || before == null
        || hasSideEffects
        || !blockedCounters.isEmpty()
        || !steps.listUnfinishedActions().isEmpty()) {
      return false;
    }
    Positions after = queryPositions(node);
    // A second request for a flush must not precede the first one's completion.
    if (after == null) {
      awaitSleepingProcesses();
    }
    return before.equals(after);
  }

  /** Returns whether a commit waits, which a new or reconfigured WAL sender may release. */
  private boolean requestReplies() {
    boolean hasWaitingCommit = false;
    if (!steps.listUnfinishedActions().isEmpty()) {
      for (PostgresNode node : nodes) {
        hasWaitingCommit |=
            !node.tryQuery(DriverSql.REQUEST_REPLIES.format()).orElse(List.of()).isEmpty();
      }
    }
    return hasWaitingCommit;
  }

  private boolean isOpen() {
    return nodes.stream().noneMatch(PostgresNode::isClosed);
  }

  private List<String> readBlockedCounters() {
    return processes.readRunCounters(listBackends(steps.listUnfinishedActions()));
  }

  /** Has 0 for an action that has no backend. */
  private List<Long> listBackends(List<Action> actions) {
    var pids = new ArrayList<Long>();
    for (Action action : actions) {
      Integer pid = action instanceof Action.Query query ? steps.findBackendPid(query) : null;
      pids.add(pid == null ? 0L : pid);
    }
    return pids;
  }

  /** Also triggers the retries that a running node command may be waiting for. */
  private void awaitSleepingProcesses() {
    for (int attempt = 0; isOpen() && !isClusterSleeping(); attempt++) {
      LockSupport.parkNanos(TimeUnit.MICROSECONDS.toNanos(500L << Math.min(attempt, 4)));
      if (attempt % 8 == 7 && isNodeCommandRunning() && processes.areAllSleeping()) {
        nodes.forEach(processes::wakePollingProcesses);
      }
    }
  }

  private boolean isNodeCommandRunning() {
    return !steps.listUnfinishedActions().stream().allMatch(Action.Query.class::isInstance);
  }

  /** Between two statements of a step, the servers sleep although the client has work. */
  private boolean isClusterSleeping() {
    List<Action> unfinished = steps.listUnfinishedActions();
    return dependOnServers(unfinished)
        && processes.areAllSleeping()
        && listBackends(unfinished).stream().noneMatch(processes::endTruncationWait)
        && dependOnServers(unfinished)
        && unfinished.equals(steps.listUnfinishedActions());
  }

  /** Whether each of {@code actions} can finish only after a server process has run. */
  private boolean dependOnServers(List<Action> actions) {
    return actions.stream().allMatch(this::dependsOnServer);
  }

  private boolean dependsOnServer(Action action) {
    if (action instanceof Action.Query query) {
      Integer pid = steps.findBackendPid(query);
      return pid != null && processes.isExecutingStatement(pid);
    }
    return steps.findWaitReason(action) != null;
  }

  private void runRound(State state) {
    if (state.hasTimer) {
      for (long start = System.nanoTime(); System.nanoTime() - start < TIMER_WAIT.toNanos(); ) {
        LockSupport.parkNanos(TIMER_WAIT.toNanos());
      }
    }
    for (PostgresNode node : nodes) {
      if (state.pendingSubscribers.contains(node)) {
        processes.restartWorkers(node);
      } else {
        processes.wakePollingProcesses(node);
      }
    }
    if (isNodeCommandRunning()) {
      awaitSleepingProcesses();
      steps.awaitCommandPolls();
    }
  }

  /**
   * Returns the positions of the nodes that accept connections. Returns null if it started a flush,
   * stopped a standby that cannot follow its upstream, or if a query was cancelled.
   */
  private @Nullable Map<PostgresNode, Positions> queryPositions() {
    var positions = new HashMap<PostgresNode, Positions>();
    for (PostgresNode node : nodes) {
      if (node.stopIfDiverged().isPresent()) {
        return null;
      }
      if (node.isAcceptingConnections()) {
        Positions row = queryPositions(node);
        if (row == null) {
          return null;
        }
        positions.put(node, row);
      }
    }
    return positions;
  }

  /** Returns null if it started a flush, or if the query was cancelled. */
  private @Nullable Positions queryPositions(PostgresNode node) {
    List<String> row = node.findRow(DriverSql.WAL_POSITIONS);
    if (row == null) {
      return null;
    }
    if (row.get(2).equals("t")) {
      processes.wakeWalWriter(node);
      return null;
    }
    return new Positions(Lsn.parse(row.get(0)), Lsn.parse(row.get(1)), row.get(3).equals("t"));
  }

  private boolean isAllReplayed(Map<PostgresNode, Positions> positions) {
    for (PostgresNode node : nodes) {
      Positions own = positions.get(node);
      if (own == null
          ? node.isRunning()
          : own.sendsFeedback
              || subscribers.contains(node)
              || own.replayedLsn < own.sendableLsn
              || isBehindUpstream(node, positions)
              || (node.hasShellCommands() && node.archives().hasPendingFile())) {
        return false;
      }
    }
    return true;
  }

  private static boolean isBehindUpstream(
      PostgresNode node, Map<PostgresNode, Positions> positions) {
    Positions own = positions.get(node);
    Positions upstream = node.findReachableUpstream().map(positions::get).orElse(null);
    return upstream != null && (own == null || own.sendableLsn < upstream.sendableLsn);
  }

  private State queryState(Map<PostgresNode, Positions> positions, boolean hasNewWait) {
    var values = new ArrayList<Object>(List.of(steps.listUnfinishedActions(), positions));
    boolean hasTimer = hasNewWait || (hasSideEffects && !steps.listUnfinishedActions().isEmpty());
    boolean isReconnecting = false;
    var pendingSubscribers = new ArrayList<PostgresNode>();
    for (PostgresNode node : nodes) {
      Positions own = positions.get(node);
      values.add(node.isRunning());
      if (own == null) {
        isReconnecting |= node.isRunning();
        continue;
      }
      boolean isStreaming = queryActivity(node, DriverSql.ACTIVITY, values);
      boolean hasPendingWorker =
          subscribers.contains(node)
              && queryActivity(node, DriverSql.SUBSCRIPTION_ACTIVITY, values);
      if (hasPendingWorker) {
        pendingSubscribers.add(node);
      }
      hasTimer |= hasPendingWorker || own.replayedLsn < own.sendableLsn;
      isReconnecting |=
          hasPendingWorker
              || (!isStreaming
                  && node.isStandby()
                  && (node.hasShellCommands() || node.findReachableUpstream().isPresent()));
    }
    return new State(values, hasTimer, isReconnecting, pendingSubscribers);
  }

  /** Adds the row of {@code query} to {@code values}, and returns its last value as a boolean. */
  private static boolean queryActivity(PostgresNode node, DriverSql query, List<Object> values) {
    List<String> row = node.findRow(query);
    // The result of a cancelled query differs from that of every other round.
    values.add(row == null ? new Object() : row);
    return row != null && row.getLast().equals("t");
  }

  @Override
  public void close() {
    processes.close();
  }
}
