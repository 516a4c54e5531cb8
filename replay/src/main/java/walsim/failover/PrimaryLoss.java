package walsim.failover;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import walsim.check.Violations.Violation;
import walsim.check.node.NodeStatus;
import walsim.check.workload.Workload;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.settings.Setting;
import walsim.server.live.ControlRequest;
import walsim.wal.queue.ReadOnlyQueueWal;

/**
 * The part of a failover that depends on its scenario: how the primary ends, and who succeeds it.
 */
final class PrimaryLoss {
  private static final String QUORUM_CHECK_NAME = "quorum-stays-available";

  /** How long the primary runs without a quorum, during which it must acknowledge nothing. */
  private static final long NO_QUORUM_NANOS = TimeUnit.MILLISECONDS.toNanos(300);

  /** More than the commits that can be in progress when a standby is killed. */
  private static final int MIN_ADDITIONAL_COMMITS = 20;

  /**
   * @param successor a running standby
   * @param lossNanos the time at which the primary had exited
   */
  record Result(ChildNode successor, long lossNanos, List<Violation> violations) {}

  private final FailoverOptions options;
  private final FailoverCluster cluster;
  private final StatusPoller poller;
  private final StatusLog statusLog;
  private final NodeRuntime runtime;
  private final ChildNode primary;
  private final List<Violation> violations = new ArrayList<>();

  PrimaryLoss(
      FailoverOptions options,
      FailoverCluster cluster,
      StatusPoller poller,
      StatusLog statusLog,
      NodeRuntime runtime) {
    this.options = options;
    this.cluster = cluster;
    this.poller = poller;
    this.statusLog = statusLog;
    this.runtime = runtime;
    this.primary = cluster.getNode(FailoverOptions.PRIMARY_NAME);
  }

  /**
   * A running standby receives all WAL that the primary has sent, so the first one can succeed it.
   */
  Result run() {
    ChildNode firstStandby = cluster.getNode(options.listStandbyNames().getFirst());
    return switch (options.scenario()) {
      case CRASH -> new Result(firstStandby, killNode(primary), violations);
      case SWITCHOVER -> new Result(firstStandby, stopPrimary(), violations);
      case REJOIN -> {
        writeUnsentWal();
        yield new Result(firstStandby, killNode(primary), violations);
      }
      case QUORUM -> loseQuorum();
    };
  }

  /** Returns the time of the exit. */
  private long killNode(ChildNode node) {
    violations.addAll(node.sendRequest(ControlRequest.STATUS).violations());
    node.kill();
    statusLog.recordExit(runtime.nanoTime(), node.name(), "killed");
    return runtime.nanoTime();
  }

  private long stopPrimary() {
    violations.addAll(primary.stop().violations());
    statusLog.recordExit(runtime.nanoTime(), primary.name(), "stopped");
    return runtime.nanoTime();
  }

  /** Stops the sending of WAL, and makes sure that the primary writes more. */
  private void writeUnsentWal() {
    primary.reload(
        Map.of(
            Setting.SYNCHRONOUS_STANDBY_NAMES,
            options.getStandbyNamesText(),
            Setting.SEND_DELAY,
            "1d"));
    primary.sendRequest(ControlRequest.CHECKPOINT);
  }

  /**
   * An acknowledged commit is on n of the m candidates, and so on at least one of any m - n + 1.
   * Kills that many, one by one, and restarts the one with the most WAL.
   */
  private Result loseQuorum() {
    var candidateNames = new ArrayList<>(options.listCandidateNames());
    Collections.shuffle(candidateNames, runtime.createRandom("quorum " + options.seed()));
    var killed = new ArrayList<ChildNode>();
    for (int remainingCount = candidateNames.size() - 1;
        remainingCount >= options.getQuorumSize() - 1;
        remainingCount--) {
      killed.add(cluster.getNode(candidateNames.get(remainingCount)));
      killNode(killed.getLast());
      if (remainingCount >= options.getQuorumSize()) {
        checkProgress(killed.getLast());
      }
    }
    runtime.sleep(NO_QUORUM_NANOS);
    long lossNanos = killNode(primary);
    ChildNode mostAdvanced =
        Collections.max(killed, Comparator.comparingLong(PrimaryLoss::readEndLsn));
    FailoverCluster.copyClientLog(primary, mostAdvanced);
    return new Result(cluster.startStandby(mostAdvanced.name(), null), lossNanos, violations);
  }

  private void checkProgress(ChildNode killed) {
    if (options.load().workload() == Workload.IDLE) {
      return;
    }
    long targetCount =
        countTransactions(primary.sendRequest(ControlRequest.STATUS)) + MIN_ADDITIONAL_COMMITS;
    if (countTransactions(
            poller.awaitStatus(
                primary, primary, status -> countTransactions(status) >= targetCount))
        < targetCount) {
      violations.add(
          new Violation(
              QUORUM_CHECK_NAME,
              "commits stopped when " + killed.name() + " was killed, although a quorum remained"));
    }
  }

  private static long countTransactions(NodeStatus status) {
    return requireNonNull(status.workload()).transactions();
  }

  private static long readEndLsn(ChildNode stopped) {
    try (ReadOnlyQueueWal wal = stopped.directory().readWal()) {
      return wal.verify(stopped.directory().readControlFile().checkpoint().redoLsn());
    }
  }
}
