package walsim.scenario.judge;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import walsim.scenario.Action;
import walsim.scenario.Scenario;

/** What the node commands of a transcript imply about each node's process, files and role. */
final class NodeTimeline {
  /** A mention of one of these lets a node change its role or its upstream at any later time. */
  private static final List<String> ROLE_KEYWORDS =
      List.of("recovery_target", "standby_mode", "primary_conninfo", "pg_promote");

  /** What a command may have done to a node. Each constant includes the earlier ones. */
  private enum Effect {
    STARTS,
    STOPS,
    /** It may also have replaced the node's files, or have reopened them in recovery. */
    REPLACES_DATA
  }

  /** The state of a node's process at the end of a command. */
  private enum State {
    RUNNING,
    DOWN,
    UNKNOWN
  }

  /** A command that may have started or ended the node's process. */
  private record Interruption(String node, TimeRange time, Effect effect, State state) {}

  /**
   * A command that may have changed the node's role.
   *
   * @param upstream the node itself for a primary; null if the role is unknown
   */
  private record RoleChange(String node, TimeRange time, @Nullable String upstream) {}

  private final Scenario scenario;
  private final Map<String, String> clusters = new HashMap<>();
  private final List<Interruption> interruptions = new ArrayList<>();
  private final List<RoleChange> roleChanges = new ArrayList<>();
  private final List<TimeRange> convergences = new ArrayList<>();

  NodeTimeline(Scenario scenario, List<ObservedStep> steps, List<ObservedStatement> statements) {
    this.scenario = scenario;
    for (Scenario.NodeSpec node : scenario.nodes()) {
      clusters.put(node.name(), scenario.findInitialPrimary(node.name()));
      String upstream = node.upstream() == null ? node.name() : node.upstream();
      roleChanges.add(new RoleChange(node.name(), TimeRange.START, upstream));
      addRoleSettings(node.name(), TimeRange.START, node.settings());
    }
    for (ObservedStatement statement : statements) {
      if (statement.mayHaveSucceeded() && ROLE_KEYWORDS.stream().anyMatch(statement::mentions)) {
        roleChanges.add(new RoleChange(statement.node(), statement.time().withoutEnd(), null));
      }
    }
    steps.forEach(this::addStep);
  }

  private void addRoleSettings(String node, TimeRange time, List<String> settings) {
    if (settings.stream().anyMatch(each -> ROLE_KEYWORDS.stream().anyMatch(each::contains))) {
      roleChanges.add(new RoleChange(node, time.withoutEnd(), null));
    }
  }

  private void addStep(ObservedStep step) {
    switch (step.action()) {
      case Action.Admin admin -> addNodeCommand(step, admin);
      case Action.Follow follow -> addDemotion(step, follow.upstream());
      case Action.Rewind rewind -> addDemotion(step, rewind.source());
      case Action.Restore _ -> addDemotion(step, null);
      case Action.Configure configure ->
          addRoleSettings(configure.node(), step.time(), configure.settings());
      case Action.EndBackend end when end.isKill() -> {
        String node = scenario.sessions().getOrDefault(end.session(), "");
        addInterruption(node, step, Effect.STOPS, State.UNKNOWN);
      }
      case Action.Converge _ -> {
        convergences.add(step.time());
        for (String node : clusters.keySet()) {
          interruptions.add(
              new Interruption(
                  node,
                  step.getRepairTime(),
                  isPrimary(node, step.time()) ? Effect.STOPS : Effect.REPLACES_DATA,
                  step.hasSucceeded() ? State.RUNNING : State.UNKNOWN));
        }
      }
      default -> {}
    }
  }

  private void addNodeCommand(ObservedStep step, Action.Admin admin) {
    String node = admin.node();
    switch (admin.command()) {
      case START, RESTART ->
          addInterruption(
              node,
              step,
              findState(node, step.time()) == State.DOWN ? Effect.STARTS : Effect.STOPS,
              State.RUNNING);
      case STOP, CRASH, TEAR -> addInterruption(node, step, Effect.STOPS, State.DOWN);
      case FILL_DISK ->
          interruptions.add(
              new Interruption(node, step.time().withoutEnd(), Effect.STOPS, State.UNKNOWN));
      case BACKUP -> addInterruption(node, step, Effect.REPLACES_DATA, State.DOWN);
      case DETACH -> addDemotion(step, null);
      case PROMOTE -> {
        if (step.hasSucceeded() || !isPrimary(node, step.time())) {
          roleChanges.add(new RoleChange(node, step.time(), step.hasSucceeded() ? node : null));
        }
      }
      case PAUSE,
          RESUME,
          DISCONNECT,
          CONNECT,
          BLOCK_ARCHIVE,
          UNBLOCK_ARCHIVE,
          CATCH_UP,
          LOG_SNAPSHOT -> {}
    }
  }

  private void addInterruption(String node, ObservedStep step, Effect effect, State success) {
    interruptions.add(
        new Interruption(node, step.time(), effect, step.hasSucceeded() ? success : State.UNKNOWN));
  }

  private void addDemotion(ObservedStep step, @Nullable String upstream) {
    String node = step.action().subject();
    addInterruption(node, step, Effect.REPLACES_DATA, State.UNKNOWN);
    roleChanges.add(new RoleChange(node, step.time(), step.hasSucceeded() ? upstream : null));
  }

  List<Scenario.NodeSpec> listNodes() {
    return scenario.nodes();
  }

  /** Returns the name of the initial primary of the cluster of {@code node}. */
  String getCluster(String node) {
    return clusters.getOrDefault(node, node);
  }

  boolean isSameCluster(String node, String other) {
    return getCluster(node).equals(getCluster(other));
  }

  /** Whether a {@code converge} began between the starts of two statements. */
  boolean hasConverged(TimeRange first, TimeRange second) {
    return convergences.stream()
        .anyMatch(time -> first.begin() < time.begin() && time.begin() < second.begin());
  }

  /** Whether the process of {@code node} may have ended between the two times. */
  boolean mayHaveStopped(String node, TimeRange from, TimeRange to) {
    return streamInterruptions(node, from, to).anyMatch(each -> each.effect != Effect.STARTS);
  }

  boolean mayHaveStartedOrStopped(String node, TimeRange from, TimeRange to) {
    return streamInterruptions(node, from, to).findAny().isPresent();
  }

  boolean mayHaveReplacedData(String node, TimeRange from, TimeRange to) {
    return streamInterruptions(node, from, to)
        .anyMatch(each -> each.effect == Effect.REPLACES_DATA);
  }

  private Stream<Interruption> streamInterruptions(String node, TimeRange from, TimeRange to) {
    return interruptions.stream()
        .filter(each -> each.node.equals(node) && each.time.mayBeBetween(from, to));
  }

  /** Whether {@code node} was certainly running throughout {@code time}. */
  boolean isRunning(String node, TimeRange time) {
    return findState(node, time) == State.RUNNING;
  }

  private State findState(String node, TimeRange time) {
    List<Interruption> earlier = streamInterruptions(node, TimeRange.START, time).toList();
    if (earlier.isEmpty()) {
      return State.DOWN;
    }
    Interruption last = earlier.getLast();
    boolean isOrdered =
        last.time.precedes(time)
            && earlier.subList(0, earlier.size() - 1).stream()
                .allMatch(each -> each.time.precedes(last.time));
    return isOrdered ? last.state : State.UNKNOWN;
  }

  /** Returns the change that determines the role of {@code node} throughout {@code time}. */
  private @Nullable RoleChange findRole(String node, TimeRange time) {
    RoleChange last = null;
    for (RoleChange change : roleChanges) {
      if (change.node.equals(node) && change.time.mayPrecede(time)) {
        if (!change.time.precedes(time) || (last != null && !last.time.precedes(change.time))) {
          return null;
        }
        last = change;
      }
    }
    return last == null || last.upstream == null ? null : last;
  }

  /** Returns when {@code node} became the primary that it certainly is at {@code time}, or null. */
  @Nullable TimeRange findPromotionTime(String node, TimeRange time) {
    RoleChange role = findRole(node, time);
    return role != null && node.equals(role.upstream) ? role.time : null;
  }

  boolean isPrimary(String node, TimeRange time) {
    return findPromotionTime(node, time) != null;
  }

  boolean isStandby(String node, TimeRange time) {
    RoleChange role = findRole(node, time);
    return role != null && !node.equals(role.upstream);
  }

  /** Returns the primary at the top of the upstream chain of {@code node}, or null if unknown. */
  @Nullable String findPrimary(String node, TimeRange time) {
    String ancestor = node;
    for (int depth = 0; depth < clusters.size(); depth++) {
      RoleChange role = findRole(ancestor, time);
      String upstream = role == null ? null : role.upstream;
      if (upstream == null || upstream.equals(ancestor)) {
        return upstream;
      }
      ancestor = upstream;
    }
    return null;
  }

  /**
   * Whether every node in the cluster of {@code node} has its declared role until the end of {@code
   * time}, so that the cluster has one timeline. The change at {@code ignored} does not count.
   */
  boolean hasDeclaredRoles(String node, TimeRange time, TimeRange ignored) {
    return roleChanges.stream()
        .filter(change -> isSameCluster(change.node, node) && change.time.mayPrecede(time))
        .allMatch(change -> change.time.equals(TimeRange.START) || change.time.equals(ignored));
  }
}
