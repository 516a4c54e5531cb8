package walsim.postgres;

import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import walsim.engine.settings.Setting;
import walsim.engine.settings.SynchronousStandbyNames;
import walsim.scenario.Action;
import walsim.scenario.Action.NodeCommand;
import walsim.scenario.Convergence;
import walsim.scenario.Scenario;
import walsim.sql.Quoting;

/** The repairs of one {@code converge} step on real servers, for one thread. */
final class PostgresRepair {
  private final Collection<PostgresNode> nodes;
  private final boolean commitsPrepared;

  /** The running nodes whose settings let recovery stop early or follow another timeline. */
  private final Set<PostgresNode> outdatedNodes = new HashSet<>();

  /** The node command that each node got last. */
  private final Map<PostgresNode, NodeCommand> lastCommands = new HashMap<>();

  /** The nodes that need a new base backup. */
  private final Set<PostgresNode> obsoleteNodes = new HashSet<>();

  /** Whether a step can have left a standby with files from which it cannot follow its upstream. */
  private final boolean mayHaveDiverged;

  PostgresRepair(Scenario scenario, Collection<PostgresNode> nodes, boolean commitsPrepared) {
    this.nodes = nodes;
    this.commitsPrepared = commitsPrepared;
    mayHaveDiverged =
        scenario.hasAction(Action.FileTransfer.class)
            || scenario.hasAction(Action.Follow.class)
            || scenario.listAllSettings().stream()
                .anyMatch(each -> each.contains("recovery_target"))
            || nodes.stream()
                .anyMatch(node -> node.hasDataDirectory() && node.wal().readLatestTimeline() > 1);
    for (PostgresNode node : nodes) {
      if (mayHaveDiverged && node.hasRecoverySettings()) {
        outdatedNodes.add(node);
      }
      node.configure(Convergence.RECOVERY_DEFAULTS);
      node.setConnected(true);
      node.archives().setBlocked(false);
    }
  }

  /** Whether {@code node} has exited for a reason that no step of the scenario explains. */
  boolean hasFailed(PostgresNode node) {
    return node.hasUnreportedExit() && (!mayHaveDiverged || node.readLog().hasPanicked());
  }

  /**
   * Returns the command that {@code node} needs next, if any.
   *
   * @param isBusy whether a command on it is unfinished
   */
  Optional<NodeCommand> findCommand(PostgresNode node, boolean isBusy) {
    if (node.stopIfDiverged().isPresent() || (node.isRunning() && node.readLog().lacksWal())) {
      obsoleteNodes.add(node);
    }
    if (node.isStandby() && !outdatedNodes.contains(node)) {
      execute(node, DriverSql.RESUME_REPLAY.format());
    }
    Optional<NodeCommand> command = isBusy ? Optional.empty() : selectCommand(node);
    command.ifPresent(selected -> {
      lastCommands.put(node, selected);
      outdatedNodes.remove(node);
    });
    return command;
  }

  private Optional<NodeCommand> selectCommand(PostgresNode node) {
    Optional<PostgresNode> upstream = node.upstream();
    if (!node.isRunning()) {
      boolean hasFailedToStart = lastCommands.get(node) == NodeCommand.START;
      if (upstream.isPresent()
          && (obsoleteNodes.contains(node)
              || !node.hasDataDirectory()
              || (hasFailedToStart && mayHaveDiverged))) {
        return upstream
            .filter(PostgresNode::isAcceptingConnections)
            .map(_ -> {
              obsoleteNodes.remove(node);
              return NodeCommand.BACKUP;
            });
      }
      return Optional.of(NodeCommand.START);
    }
    if (node.isStandby() && (obsoleteNodes.contains(node) || outdatedNodes.contains(node))) {
      return Optional.of(NodeCommand.STOP);
    }
    return node.isStandby() && upstream.isEmpty()
        ? Optional.of(NodeCommand.PROMOTE)
        : Optional.empty();
  }

  /** Repairs what SQL can repair on {@code node}, and returns whether it needed that. */
  boolean repairState(PostgresNode node) {
    if (!node.isAcceptingConnections()) {
      return false;
    }
    if (node.isStandby()) {
      return repairSlot(node);
    }
    List<String> gids =
        queryColumn(node, DriverSql.PREPARED_GIDS.format(Convergence.WORKER_GID_PREFIX));
    for (String gid : gids) {
      execute(
          node,
          (commitsPrepared ? "commit" : "rollback") + " prepared " + Quoting.quoteLiteral(gid));
    }
    List<String> disabled = queryColumn(node, DriverSql.DISABLED_SUBSCRIPTIONS.format());
    for (String name : disabled) {
      execute(node, DriverSql.ENABLE_SUBSCRIPTION.format(Quoting.quoteIdentifier(name)));
    }
    if (lacksSynchronousStandbys(node)) {
      execute(node, DriverSql.TERMINATE_SYNCHRONOUS_COMMITS.format());
    }
    return !gids.isEmpty() || !disabled.isEmpty();
  }

  /** Creates the slot through which {@code standby} streams, if it is missing or invalidated. */
  boolean repairSlot(PostgresNode standby) {
    String name = Quoting.quoteLiteral(standby.findSetting(Setting.PRIMARY_SLOT_NAME).orElse(""));
    PostgresNode upstream = standby.findReachableUpstream().orElse(null);
    if (upstream == null
        || name.equals("''")
        || !upstream.evaluateCondition(DriverSql.IS_SLOT_UNUSABLE.format(name))) {
      return false;
    }
    execute(upstream, "select pg_drop_replication_slot(" + name + ")");
    execute(upstream, "select pg_create_physical_replication_slot(" + name + ")");
    return true;
  }

  private boolean lacksSynchronousStandbys(PostgresNode primary) {
    List<String> values = queryColumn(primary, "show synchronous_standby_names");
    SynchronousStandbyNames names =
        SynchronousStandbyNames.parse(values.isEmpty() ? "" : values.getFirst());
    return nodes.stream()
            .filter(node -> node != primary && names.getPriority(node.getApplicationName()) > 0)
            .filter(
                node -> node.upstream().equals(Optional.of(primary)) || subscribesTo(node, primary))
            .count()
        < names.count();
  }

  /** A node that cannot be queried yet may turn out to subscribe. */
  private static boolean subscribesTo(PostgresNode node, PostgresNode publisher) {
    return !node.isStandby()
        && !node.evaluateCondition(DriverSql.HAS_NO_SUBSCRIPTION.format(publisher.server().port()));
  }

  private static List<String> queryColumn(PostgresNode node, String sql) {
    return node.tryQuery(sql).orElse(List.of()).stream().map(List::getFirst).toList();
  }

  /** Ignores an error, as from a session that does the same: the next round tries again. */
  private static void execute(PostgresNode node, String sql) {
    try {
      node.tryQuery(sql);
    } catch (StepFailure e) {
      if (e.failure().state().startsWith("XX")) {
        throw e;
      }
    }
  }
}
