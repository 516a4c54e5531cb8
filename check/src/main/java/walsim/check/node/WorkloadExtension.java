package walsim.check.node;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import walsim.check.Violations.Violation;
import walsim.check.clientlog.ClientLogReplicator;
import walsim.check.workload.Workload;
import walsim.engine.runtime.Disk;
import walsim.logical.decode.SlotOptions;
import walsim.server.Server;
import walsim.server.ServerListener;
import walsim.server.live.NodeDirectory;
import walsim.server.live.NodeExtension;
import walsim.server.status.ServerStatus;
import walsim.wal.Lsn;

/** Attaches a {@link WorkloadNode} to a live node, and logs its violations and worker errors. */
public final class WorkloadExtension implements NodeExtension<NodeStatus> {
  private final NodeOptions options;
  private final Consumer<String> logger;
  private final @Nullable Function<WorkloadNode, WorkloadSubscription> subscriptionFactory;
  private @Nullable WorkloadNode node;
  private @Nullable WorkloadSubscription subscription;
  private boolean started;
  private @Nullable String loggedWorkerError;
  private int loggedViolationCount;

  /** Creates the extension of a primary or a standby. */
  public WorkloadExtension(NodeOptions options, Consumer<String> logger) {
    this(options, logger, null);
  }

  private WorkloadExtension(
      NodeOptions options,
      Consumer<String> logger,
      @Nullable Function<WorkloadNode, WorkloadSubscription> subscriptionFactory) {
    this.options = options;
    this.logger = logger;
    this.subscriptionFactory = subscriptionFactory;
  }

  /** {@code slotOptions} apply only if the subscription does not exist yet. */
  public static WorkloadExtension forSubscriber(
      NodeOptions options,
      NodeDirectory directory,
      NodeDirectory publisher,
      SlotOptions slotOptions,
      boolean servesClients,
      Consumer<String> logger) {
    return new WorkloadExtension(
        options,
        logger,
        node ->
            new WorkloadSubscription(
                node, directory, publisher, slotOptions, servesClients, logger));
  }

  /** Creates the extension of a command that only copies a node's files. */
  public static WorkloadExtension withoutLoad(Consumer<String> logger) {
    return new WorkloadExtension(new NodeOptions(Workload.IDLE, 0, 0), logger);
  }

  @Override
  public void copyBackupFiles(Disk source, Disk target) {
    ClientLogReplicator.deleteAll(target);
    new ClientLogReplicator(source, target).copyNewEntries();
  }

  @Override
  public void copyArchivedFiles(Disk source, Disk target) {
    ClientLogReplicator.copyMissingEntries(source, target);
  }

  @Override
  public ServerListener createListener(Server server) {
    node = new WorkloadNode(server, options, logger);
    subscription = subscriptionFactory == null ? null : subscriptionFactory.apply(node);
    return node;
  }

  @Override
  public void start() {
    started = true;
    if (subscription != null) {
      subscription.start();
    }
  }

  @Override
  public void poll() {
    if (started && subscription != null) {
      subscription.saveAppliedCommitIfDue();
    }
    logWorkerError();
    logViolations();
  }

  private void logWorkerError() {
    String error = requireNonNull(node).getLastWorkerError();
    if (error != null && !error.equals(loggedWorkerError)) {
      logger.accept(error + "; trying again");
    }
    loggedWorkerError = error;
  }

  /** Logs each violation when it occurs, because a killed node writes no final status. */
  private void logViolations() {
    List<Violation> violations = requireNonNull(node).violations().list();
    for (Violation violation : violations.subList(loggedViolationCount, violations.size())) {
      logger.accept("violation of " + violation.check() + ": " + violation.message());
    }
    loggedViolationCount = violations.size();
  }

  @Override
  public void saveState() {
    if (subscription != null) {
      subscription.saveAppliedCommit();
    }
  }

  @Override
  public boolean shouldKeepNewNode(boolean isStartComplete) {
    return subscription != null ? subscription.shouldKeepNewNode() : isStartComplete;
  }

  @Override
  public NodeStatus extendStatus(ServerStatus serverStatus) {
    NodeStatus status = NodeStatus.of(serverStatus, requireNonNull(node));
    long appliedLsn =
        status.findSubscription().map(found -> found.appliedLsn().value()).orElse(Lsn.NONE);
    if (subscription == null || appliedLsn == Lsn.NONE) {
      return status;
    }
    return new NodeStatus(
        serverStatus.withLag(appliedLsn, subscription.readPublisherLsn()),
        status.checks(),
        status.workload());
  }
}
