package walsim.sim;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.StringJoiner;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import walsim.check.CommittedDataReader;
import walsim.engine.catalog.Column;
import walsim.engine.catalog.Index;
import walsim.engine.catalog.Table;
import walsim.engine.runtime.ConditionVariable;
import walsim.engine.runtime.SharedReference;
import walsim.engine.settings.Setting;
import walsim.scenario.Action;
import walsim.scenario.Convergence;
import walsim.scenario.Outcome;
import walsim.scenario.RepairSubmitter;
import walsim.sql.Quoting;
import walsim.sql.SqlParser;
import walsim.wal.record.PrepareRecord;

/**
 * Executes a {@code converge} step: repairs all injected faults, and requires the cluster to become
 * quiescent and consistent. Repeats these phases, with linear backoff, until all succeed:
 *
 * <ol>
 *   <li>Connect, resume and start the nodes, enable subscriptions, and end idle and prepared
 *       transactions. No statement is cancelled, so each must finish without intervention.
 *   <li>Run {@code catch-up} on every node, which compares pages and subscribed tables.
 *   <li>Connect to every node, and scan its tables in both directions.
 * </ol>
 */
final class ConvergeExecutor {
  private static final long BACKOFF_STEP_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

  private final SimulationContext context;
  private final SimCluster cluster;
  private final boolean commitPrepared;
  private final ConditionVariable actionCompleted;
  private final StreamingRepair streamingRepair;
  private final SubscriptionRepair subscriptionRepair;
  private final RepairSubmitter submitter;
  private int retryCount;

  /** The running action of the second or third phase. */
  private @Nullable Action verificationAction;

  ConvergeExecutor(SimulationContext context, SimCluster cluster, boolean commitPrepared) {
    this.context = context;
    this.cluster = cluster;
    this.streamingRepair = new StreamingRepair(context);
    this.subscriptionRepair = new SubscriptionRepair(context);
    this.submitter = new RepairSubmitter(cluster);
    this.commitPrepared = commitPrepared;
    this.actionCompleted = context.runtime().createConditionVariable();
  }

  void start(Consumer<Outcome> onCompletion) {
    context.nodes().forEach(node -> node.configure(Convergence.RECOVERY_DEFAULTS));
    context
        .runtime()
        .spawn(
            "converge",
            () -> {
              while (!(context.getScheduler().inspect(this::repairCluster) && verifyCluster())) {
                context.runtime().sleep(BACKOFF_STEP_NANOS * ++retryCount);
              }
              context.nodes().forEach(node -> node.exitStatus().ignoreExitsAfterDivergence());
              onCompletion.accept(Outcome.DONE);
            });
  }

  /** Describes why the step has not finished. Call within an inspection. */
  String getWaitReason() {
    return Stream.concat(streamPendingActions(), Stream.ofNullable(verificationAction))
        .findFirst()
        .map(action ->
            "for "
                + (action instanceof Action.Query ? action.subject() : action)
                + ", which waits "
                + requireNonNullElse(cluster.findWaitReason(action), "for a worker"))
        .orElse(submitter.describeWait());
  }

  /**
   * Returns the unfinished actions that must finish first. A {@code catch-up} is excluded, because
   * it can wait for an LSN beyond the switch point of a later promotion.
   */
  private Stream<Action> streamPendingActions() {
    return cluster.unfinishedActions().stream()
        .filter(action ->
            !(action instanceof Action.Converge)
                && !(action instanceof Action.Admin admin
                    && admin.command() == Action.NodeCommand.CATCH_UP));
  }

  private boolean hasPendingAction(String subject) {
    return streamPendingActions().anyMatch(action -> action.subject().equals(subject));
  }

  /** The subject of a {@code changes} step is its node too, but that step may need a repair. */
  private boolean hasPendingNodeCommand(SimNode node) {
    return streamPendingActions()
        .anyMatch(
            action -> action.subject().equals(node.name()) && !(action instanceof Action.Changes));
  }

  /** Submits one round of repairs. Returns true if no repair or other action is pending. */
  private boolean repairCluster() {
    context.nodes().forEach(this::repairNode);
    cluster
        .clients()
        .forEach((name, client) -> {
          if (client.isInBlock() && !hasPendingAction(name)) {
            submitter.submitAction(createQueryAction(name, "rollback"));
          }
        });
    boolean hasAbandoned =
        context.nodes().stream().allMatch(this::isSettled)
            && subscriptionRepair.abandonBrokenSubscriptions();
    return streamingRepair.repairSlots()
        && !hasAbandoned
        && streamPendingActions().findAny().isEmpty();
  }

  private void repairNode(SimNode node) {
    node.disk().setFull(false);
    SimNode rewindSource = node.directory().findInterruptedRewindSource();
    NodeIncarnation incarnation = node.currentIncarnation();
    if (!node.isConnected()) {
      submitCommand(Action.NodeCommand.CONNECT, node);
    } else if (node.isArchivingBlocked()) {
      submitCommand(Action.NodeCommand.UNBLOCK_ARCHIVE, node);
    } else if (incarnation != null && incarnation.server().isPaused()) {
      submitCommand(Action.NodeCommand.RESUME, node);
    } else if (incarnation != null && !incarnation.isStopping() && !canStream(node)) {
      // This also ends a start that waits for WAL from the upstream.
      submitCommand(Action.NodeCommand.STOP, node);
    } else if (hasPendingNodeCommand(node)) {
      return;
    } else if (rewindSource != null) {
      submitter.submitAction(new Action.Rewind(node.name(), rewindSource.name()));
    } else if (needsBaseBackup(node)) {
      submitCommand(
          incarnation == null ? Action.NodeCommand.BACKUP : Action.NodeCommand.STOP, node);
    } else if (incarnation == null) {
      submitCommand(Action.NodeCommand.START, node);
    } else if (!node.isPrimary() && incarnation.mayLeaveUpstream()) {
      submitCommand(Action.NodeCommand.RESTART, node);
    } else if (!node.isPrimary() && node.upstream() == null) {
      submitCommand(Action.NodeCommand.PROMOTE, node);
    } else if (isWaitingForMissingSyncStandby(node)) {
      submitCommand(Action.NodeCommand.RESTART, node);
    } else if (incarnation.primary() != null) {
      // Both use the cleanup session. A prepared transaction can stay busy until the first is done.
      repairSubscriptions(incarnation);
      finishOnePreparedTransaction(incarnation);
      if (needsStandbySnapshot(node)) {
        submitCommand(Action.NodeCommand.LOG_SNAPSHOT, node);
      }
    }
  }

  /**
   * If a transaction began after a prepared one and was lost in a crash, a standby releases its
   * locks only when it replays a running-xacts record. A new slot on a standby needs one too, and
   * an idle primary logs none.
   */
  private boolean needsStandbySnapshot(SimNode primary) {
    boolean logsPeriodically =
        primary.settings().isOn(Setting.LOG_STANDBY_SNAPSHOTS)
            && primary.settings().get(Setting.SNAPSHOT_INTERVAL) < TimeUnit.MINUTES.toNanos(1);
    return (!logsPeriodically && streamPendingActions().anyMatch(Action.Query.class::isInstance))
        || subscriptionRepair.needsSlotOnStandbyOf(primary);
  }

  private static boolean needsBaseBackup(SimNode node) {
    return (node.lineage().hasDivergedFromUpstream() && node.getNextUpstream() != null)
        || StreamingRepair.lacksWal(node);
  }

  /** False if the running {@code node} has an upstream, and gets no more WAL until it restarts. */
  private static boolean canStream(SimNode node) {
    SimWalStream stream = node.getWalStream();
    return !needsBaseBackup(node)
        && (stream == null || node.getNextUpstream() == null || !stream.isStale());
  }

  /**
   * Ignores a {@code log-snapshot}, which each round can submit for a node while a client waits.
   */
  private boolean isSettled(SimNode node) {
    Action logSnapshot = new Action.Admin(Action.NodeCommand.LOG_SNAPSHOT, node.name());
    return node.currentIncarnation() != null
        && streamPendingActions()
            .noneMatch(
                action -> action.subject().equals(node.name()) && !action.equals(logSnapshot));
  }

  /** Whether a client may be waiting for a synchronous standby that the node no longer has. */
  private boolean isWaitingForMissingSyncStandby(SimNode node) {
    return node.isPrimary()
        && context.nodes().stream().allMatch(this::isSettled)
        && streamingRepair.lacksSynchronousStandbys(requireNonNull(node.currentIncarnation()))
        && streamPendingActions()
            .anyMatch(action ->
                action instanceof Action.Query
                    && requireNonNull(cluster.clients().get(action.subject())).node() == node);
  }

  /**
   * Finishes a different prepared transaction in each round, because another session may be
   * finishing one of them. Skips those of apply workers, which their publisher finishes.
   */
  private void finishOnePreparedTransaction(NodeIncarnation incarnation) {
    List<String> gids =
        incarnation.engine().preparedTransactions().list().stream()
            .map(PrepareRecord::gid)
            .filter(gid -> !gid.startsWith(Convergence.WORKER_GID_PREFIX))
            .toList();
    String cleanupSession = getOrCreateCleanupSession(incarnation.node());
    if (!gids.isEmpty() && !hasPendingAction(cleanupSession)) {
      submitter.submitAction(
          createQueryAction(
              cleanupSession,
              "set synchronous_commit = local; %s prepared %s"
                  .formatted(
                      commitPrepared ? "commit" : "rollback",
                      Quoting.quoteLiteral(gids.get(retryCount % gids.size())))));
    }
  }

  private void repairSubscriptions(NodeIncarnation incarnation) {
    String cleanupSession = getOrCreateCleanupSession(incarnation.node());
    if (!hasPendingAction(cleanupSession)) {
      subscriptionRepair
          .findRepairSql(incarnation)
          .ifPresent(sql -> submitter.submitAction(createQueryAction(cleanupSession, sql)));
    }
  }

  /**
   * Runs the second and third phases. Returns false after an error, so that the round is retried: a
   * standby may only now have detected that it cannot follow its upstream.
   */
  private boolean verifyCluster() {
    return context.nodes().stream()
            .filter(SimNode::isPrimary)
            .allMatch(node ->
                executeAndWait(new Action.Admin(Action.NodeCommand.LOG_SNAPSHOT, node.name())))
        && context.nodes().stream()
            .allMatch(
                node -> executeAndWait(new Action.Admin(Action.NodeCommand.CATCH_UP, node.name())))
        && context.nodes().stream()
            .allMatch(node ->
                executeAndWait(
                    createQueryAction(
                        getOrCreateCleanupSession(node),
                        context.getScheduler().inspect(() -> buildScanSql(node)))));
  }

  /**
   * Returns SQL that scans each table of {@code node}, also in the order of each index. Skips the
   * tables of a subscriber, whose rows the history does not model.
   */
  private String buildScanSql(SimNode node) {
    NodeIncarnation incarnation = node.currentIncarnation();
    var sql = new StringJoiner("; ").add("select pg_is_in_recovery()");
    if (incarnation != null
        && !context.history().isSubscriber(incarnation.createNodeView().walGeneration())) {
      for (Table table : CommittedDataReader.readCatalog(incarnation.engine()).tables().values()) {
        String query = "select * from " + Quoting.quoteIdentifier(table.name());
        sql.add(query);
        for (Index index : table.indexes()) {
          Column column = table.columns().get(index.keys().getFirst().tableColumn());
          sql.add(query + " order by " + Quoting.quoteIdentifier(column.name()) + " desc");
        }
      }
    }
    return sql.toString();
  }

  private boolean executeAndWait(Action action) {
    SharedReference<Outcome> result = context.runtime().createSharedReference();
    verificationAction = action;
    submitter.submitAction(
        action,
        outcome -> {
          result.set(outcome);
          actionCompleted.signal();
        });
    actionCompleted.await(() -> result.get() != null);
    verificationAction = null;
    return requireNonNull(result.get()).failure() == null;
  }

  private void submitCommand(Action.NodeCommand command, SimNode node) {
    submitter.submitAction(new Action.Admin(command, node.name()));
  }

  /** Returns the name of the cleanup session of {@code node}. Saved schedules contain that name. */
  private String getOrCreateCleanupSession(SimNode node) {
    String name = "the janitor of " + node.name();
    cluster.clients().computeIfAbsent(name, key -> new SimClient(context, key, node));
    return name;
  }

  private static Action createQueryAction(String session, String sql) {
    return new Action.Query(session, SqlParser.parse(sql));
  }
}
