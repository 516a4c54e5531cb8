package walsim.failover;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import walsim.check.CommitAudit;
import walsim.check.Violations.Violation;
import walsim.check.node.FailoverAudit;
import walsim.check.node.FailoverScenario;
import walsim.check.node.NodeStatus;
import walsim.check.node.WorkloadStatus;
import walsim.check.workload.Workload;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.live.LiveRuntime;
import walsim.engine.settings.Setting;
import walsim.report.NodeState;
import walsim.report.Timeline;
import walsim.server.live.ControlRequest;
import walsim.server.live.NodeMonitor;
import walsim.server.status.ServerStatus;
import walsim.wal.Lsn;

/**
 * Runs one failover.
 *
 * <ol>
 *   <li>Start a primary under load, and standbys from base backups of it.
 *   <li>When the standbys accept queries, enable synchronous replication and run the load.
 *   <li>End the primary as the scenario says, and promote a standby while its readers run.
 *   <li>Wait until the new primary has finished the prepared transactions and accepts writes.
 *   <li>Make the other nodes follow it, and stop them all.
 * </ol>
 */
public final class Failover {
  private static final String FOLLOWER_CHECK_NAME = "follower-catches-up";

  private final FailoverOptions options;
  private final NodeMonitor<NodeStatus> monitor;
  private final NodeRuntime runtime = new LiveRuntime(0, _ -> {});
  private final List<Violation> violations = new ArrayList<>();
  private final StatusLog statusLog = new StatusLog();
  private final StatusPoller poller;
  private final boolean isMixed;
  private final boolean expectsScans;
  private final boolean expectsCommits;

  /** The coverage that the load must reach, and the first standby's status after the load. */
  private record LoadResult(CoverageCheck coverageCheck, NodeStatus lastStatus) {}

  public Failover(FailoverOptions options, NodeMonitor<NodeStatus> monitor) {
    this.options = options;
    this.monitor = monitor;
    this.poller = new StatusPoller(runtime, monitor, statusLog);
    this.isMixed = options.load().workload() == Workload.MIXED;
    this.expectsScans = isMixed && options.load().readers() > 0;
    this.expectsCommits = options.load().workload() != Workload.IDLE;
  }

  /** A stop request ends the load period early. The kill and the promotion still take place. */
  public FailoverAudit run() {
    options.validate();
    try (var scratch = ScratchDirectory.create(Path.of(System.getProperty("java.io.tmpdir")));
        var cluster = new FailoverCluster(options, scratch.getPath(), runtime)) {
      return runSteps(cluster);
    }
  }

  /** May be called only after {@link #run}. */
  public Timeline buildTimeline() {
    return statusLog.buildTimeline(runtime.nanoTime());
  }

  private FailoverAudit runSteps(FailoverCluster cluster) {
    LoadResult load = runLoad(cluster);
    PrimaryLoss.Result loss = new PrimaryLoss(options, cluster, poller, statusLog, runtime).run();
    ChildNode successor = loss.successor();
    monitor.logMessage(
        (options.scenario() == FailoverScenario.SWITCHOVER ? "stopped" : "killed")
            + " the primary; promoting "
            + (options.standbyCount() == 1 ? "the standby" : successor.name()));
    NodeStatus promotedStatus = successor.sendRequest(ControlRequest.PROMOTE);
    long promotionNanos = runtime.nanoTime() - loss.lossNanos();
    statusLog.addSample(runtime.nanoTime(), successor.name(), promotedStatus);
    if (expectsCommits) {
      checkLiveness(successor, promotedStatus);
    }
    List<FailoverAudit.Follower> followers = attachFollowers(cluster, successor);
    NodeStatus finalStatus = successor.stop();
    followers.forEach(
        follower -> violations.addAll(cluster.getNode(follower.name()).stop().violations()));
    addViolations(
        CoverageCheck.NAME, load.coverageCheck.findViolations(load.lastStatus, finalStatus));
    violations.addAll(loss.violations());
    violations.addAll(finalStatus.violations());
    ServerStatus server = finalStatus.server();
    WorkloadStatus workload = requireNonNull(finalStatus.workload());
    // The successor audits only what it confirmed, but was chosen as the one that has everything.
    if (options.isSynchronous() && options.standbyCount() > 1 && workload.lostCommits() > 0) {
      violations.add(
          new Violation(
              CommitAudit.NAME,
              "%s lacks %s acknowledged commits"
                  .formatted(successor.name(), workload.lostCommits())));
    }
    // Under the quorum scenario the successor has been restarted, which reset its counts.
    NodeStatus replayStatus =
        options.scenario() == FailoverScenario.QUORUM ? load.lastStatus : finalStatus;
    return new FailoverAudit(
        violations.isEmpty(),
        options.seed(),
        options.isSynchronous(),
        replayStatus.server().getRecordCounts(),
        replayStatus.getScans(),
        workload.acknowledgedCommits(),
        workload.lostCommits(),
        workload.lostPrepares(),
        server.timeline(),
        requireNonNull(server.recoveryEndLsn()),
        TimeUnit.NANOSECONDS.toMillis(promotionNanos),
        workload.recovered().size(),
        finalStatus.getScans().backwardScans() - promotedStatus.getScans().backwardScans(),
        workload.transactions(),
        options.scenario(),
        options.standbyCount(),
        options.getStandbyNamesText(),
        successor.name(),
        followers,
        List.copyOf(violations));
  }

  private LoadResult runLoad(FailoverCluster cluster) {
    monitor.logMessage(
        "starting a primary and its "
            + (options.standbyCount() == 1 ? "standby" : options.standbyCount() + " standbys")
            + ", seed "
            + options.seed());
    ChildNode primary = cluster.startPrimary();
    statusLog.recordState(0, primary.name(), NodeState.PRIMARY);
    var standbys = new ArrayList<ChildNode>();
    for (String name : options.listStandbyNames()) {
      standbys.add(cluster.startStandby(name, primary));
      statusLog.recordState(0, name, NodeState.COPYING_BASE_BACKUP);
    }
    primary.sendRequest(ControlRequest.STATUS);
    standbys
        .subList(1, standbys.size())
        .forEach(other -> poller.awaitStatus(other, primary, status -> status.server().open()));
    ChildNode standby = standbys.getFirst();
    NodeStatus initialStatus =
        poller.awaitStatus(
            standby,
            primary,
            status ->
                status.server().open() && (!expectsScans || status.getScans().backwardScans() > 0));
    long synchronousLsn =
        options.isSynchronous()
            ? primary
                .reload(Map.of(Setting.SYNCHRONOUS_STANDBY_NAMES, options.getStandbyNamesText()))
                .server()
                .endLsn()
                .value()
            : Lsn.NONE;
    // Commits are blocked until the standbys have caught up, so the load period begins afterwards.
    standbys.forEach(each ->
        poller.awaitStatus(
            each, primary, status -> status.server().endLsn().value() >= synchronousLsn));
    poller.awaitStatus(standby, primary, options.durationNanos(), 0, _ -> false);
    List<String> expectedTypes = isMixed ? FailoverAudit.COVERED_RECORD_TYPES : List.of();
    NodeStatus lastStatus =
        poller.awaitStatus(
            standby,
            primary,
            StatusPoller.CONDITION_TIMEOUT_NANOS,
            0,
            status ->
                !status.server().open()
                    || CoverageCheck.findMissingRecordTypes(initialStatus, status, expectedTypes)
                        .isEmpty());
    return new LoadResult(
        new CoverageCheck(
            initialStatus,
            expectsScans,
            expectsCommits,
            monitor.isStopRequested() ? List.of() : expectedTypes,
            synchronousLsn),
        lastStatus);
  }

  private void addViolations(String checkName, List<String> messages) {
    messages.forEach(message -> violations.add(new Violation(checkName, message)));
  }

  private void checkLiveness(ChildNode node, NodeStatus promotedStatus) {
    long resolveDelayNanos = options.getSettings().get(Setting.RESOLVE_PREPARED_AFTER);
    var check = new PromotedNodeLivenessCheck(promotedStatus, resolveDelayNanos >= 0, expectsScans);
    NodeStatus lastStatus =
        poller.awaitStatus(
            node,
            node,
            Math.max(0, resolveDelayNanos) + StatusPoller.CONDITION_TIMEOUT_NANOS,
            StatusPoller.STOP_TIMEOUT_NANOS,
            status -> check.findViolations(status).isEmpty());
    addViolations(PromotedNodeLivenessCheck.NAME, check.findViolations(lastStatus));
  }

  /** Restarts the other nodes as standbys of {@code successor}, and waits until they catch up. */
  private List<FailoverAudit.Follower> attachFollowers(
      FailoverCluster cluster, ChildNode successor) {
    FailoverScenario scenario = options.scenario();
    var names = new ArrayList<>(options.listStandbyNames());
    names.remove(successor.name());
    if (scenario == FailoverScenario.SWITCHOVER || scenario == FailoverScenario.REJOIN) {
      names.addFirst(FailoverOptions.PRIMARY_NAME);
    }
    boolean mayDiverge = scenario == FailoverScenario.QUORUM || scenario == FailoverScenario.REJOIN;
    var followers = new ArrayList<FailoverAudit.Follower>();
    for (String name : names) {
      ChildNode node = cluster.getNode(name);
      if (node.isAlive()) {
        violations.addAll(node.stop().violations());
      }
      followers.add(
          new FailoverAudit.Follower(name, mayDiverge && cluster.rewind(node, successor)));
      cluster.startStandby(name, successor);
    }
    names.forEach(name -> checkFollower(cluster.getNode(name), successor));
    return followers;
  }

  private void checkFollower(ChildNode follower, ChildNode successor) {
    long targetLsn = successor.sendRequest(ControlRequest.STATUS).server().endLsn().value();
    Predicate<NodeStatus> hasCaughtUp =
        status ->
            status.server().open()
                && status.server().replayLsn().value() >= targetLsn
                && (!expectsScans || status.getScans().backwardScans() > 0);
    NodeStatus lastStatus = follower.sendRequest(ControlRequest.STATUS);
    long previousLsn;
    // A slow machine is no violation, so the timeout restarts while replay approaches the target.
    do {
      previousLsn = lastStatus.server().replayLsn().value();
      lastStatus = poller.awaitStatus(follower, successor, hasCaughtUp);
    } while (!hasCaughtUp.test(lastStatus)
        && previousLsn < Math.min(targetLsn, lastStatus.server().replayLsn().value())
        && !monitor.isStopRequested());
    if (!hasCaughtUp.test(lastStatus)) {
      violations.add(
          new Violation(
              FOLLOWER_CHECK_NAME,
              "%s did not serve queries at %s of the new timeline: it replayed up to %s"
                  .formatted(
                      follower.name(), Lsn.format(targetLsn), lastStatus.server().replayLsn())));
    }
  }
}
