package walsim.scenario;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import walsim.engine.settings.Settings;
import walsim.engine.settings.Variant;
import walsim.sql.Statement;
import walsim.wal.InputException;

/**
 * A parsed scenario. Every node, session and saved value that a step names is declared.
 *
 * @param name the name of a built-in scenario, or the file's path as the user gave it
 * @param nodes ordered so that each node comes after its upstream
 * @param sessions the node name of each session
 * @param variants the variants that the scenario demonstrates; it enables none of them
 * @param metrics the metrics that {@code explore} reports
 * @param walsimOnlyReason the author's reason why real servers cannot run the scenario, or null
 * @param minPostgresVersion the oldest major version of real servers that can run it, or 0 for any
 * @param quiesces whether the runner waits until the cluster is quiescent after each step outside a
 *     race
 */
public record Scenario(
    String name,
    String description,
    List<NodeSpec> nodes,
    Map<String, String> sessions,
    List<Step> steps,
    List<Variant> variants,
    List<String> metrics,
    @Nullable String walsimOnlyReason,
    int minPostgresVersion,
    boolean quiesces) {
  /** The values that real servers have in scenarios, where the defaults of a live node differ. */
  public static final List<String> DEFAULT_SETTINGS =
      List.of(
          "checkpoint_timeout=5min",
          "walsim.snapshot_interval=15s",
          "wal_retrieve_retry_interval=100ms");

  /** Creates a scenario that does not wait for quiescence. */
  public Scenario(
      String name,
      String description,
      List<NodeSpec> nodes,
      Map<String, String> sessions,
      List<Step> steps,
      List<Variant> variants,
      List<String> metrics,
      @Nullable String walsimOnlyReason,
      int minPostgresVersion) {
    this(
        name,
        description,
        nodes,
        sessions,
        steps,
        variants,
        metrics,
        walsimOnlyReason,
        minPostgresVersion,
        false);
  }

  /**
   * A node declaration.
   *
   * @param upstream null for the initial primary of a cluster
   * @param settings {@code name=value} pairs: the scenario's, followed by the node's own
   */
  public record NodeSpec(String name, @Nullable String upstream, List<String> settings) {}

  /**
   * Returns a copy in which the {@code name=value} pairs of {@code settings} override each node's.
   */
  public Scenario withSettings(List<String> settings) {
    List<NodeSpec> changed =
        nodes.stream()
            .map(node ->
                new NodeSpec(
                    node.name,
                    node.upstream,
                    Stream.concat(node.settings.stream(), settings.stream()).toList()))
            .toList();
    return new Scenario(
        name,
        description,
        changed,
        sessions,
        steps,
        variants,
        metrics,
        walsimOnlyReason,
        minPostgresVersion,
        quiesces);
  }

  /** Returns the implicit starts that precede {@link #steps} in {@link #buildScript}. */
  public List<Step> listImplicitStarts() {
    List<Step> script = buildScript();
    return script.subList(0, script.size() - steps.size());
  }

  /**
   * Returns a copy that has {@code newSteps}, and waits for quiescence after each of them. If they
   * lack the step that prevents a node's implicit start, a {@code start} is appended in its place.
   */
  public Scenario withQuiescentSteps(List<Step> newSteps) {
    var allSteps = new ArrayList<>(newSteps);
    for (Step start : createQuiescentCopy(newSteps).listImplicitStarts()) {
      if (!listImplicitStarts().contains(start)) {
        allSteps.add(
            new Step(
                0,
                start.action(),
                new Expectation(List.of(new Expectation.AnyOutcome()), Map.of()),
                null));
      }
    }
    return createQuiescentCopy(List.copyOf(allSteps));
  }

  private Scenario createQuiescentCopy(List<Step> newSteps) {
    return new Scenario(
        name,
        description,
        nodes,
        sessions,
        newSteps,
        variants,
        metrics,
        walsimOnlyReason,
        minPostgresVersion,
        true);
  }

  /** Returns the {@code name=value} pairs of all nodes and of all {@code configure} steps. */
  public List<String> listAllSettings() {
    var assignments = new ArrayList<String>();
    nodes.forEach(node -> assignments.addAll(node.settings));
    streamAllSteps()
        .forEach(step -> {
          if (step.action() instanceof Action.Configure configure) {
            assignments.addAll(configure.settings());
          }
        });
    return assignments;
  }

  /** Parses one {@code name=value} pair, or returns empty if it is not valid in walsim. */
  public static Optional<Settings> parseSetting(String assignment) {
    try {
      return Optional.of(Settings.DEFAULTS.with(List.of(assignment)));
    } catch (InputException _) {
      return Optional.empty();
    }
  }

  /**
   * Returns the name of the initial primary that {@code node} descends from, through upstreams and
   * through the backups from which nodes get their first files.
   */
  public String findInitialPrimary(String node) {
    String ancestor = node;
    // The bound ends a cycle, which a node that is restored from its own standby would form.
    for (int i = 0; i < nodes.size(); i++) {
      ancestor = findParent(ancestor).orElse(ancestor);
    }
    return ancestor;
  }

  private Optional<String> findParent(String node) {
    String upstream =
        nodes.stream().filter(spec -> spec.name.equals(node)).findFirst().orElseThrow().upstream;
    if (upstream != null || !(findFirstCommand(node) instanceof Action.Restore restore)) {
      return Optional.ofNullable(upstream);
    }
    return streamAllSteps()
        .map(Step::action)
        .filter(action ->
            action instanceof Action.SaveBackup save && save.backup().equals(restore.backup()))
        .map(Action::subject)
        .findFirst();
  }

  /** Returns the first node command or file transfer of {@code node}, or null. */
  private @Nullable Action findFirstCommand(String node) {
    return streamAllSteps()
        .map(Step::action)
        .filter(action -> action instanceof Action.Admin || action instanceof Action.FileTransfer)
        .filter(action -> action.subject().equals(node))
        .findFirst()
        .orElse(null);
  }

  /** Returns all steps in file order, including those inside races. */
  public Stream<Step> streamAllSteps() {
    return steps.stream()
        .flatMap(step ->
            step.action() instanceof Action.Race race
                ? Stream.concat(Stream.of(step), race.tracks().stream().flatMap(List::stream))
                : Stream.of(step));
  }

  /** Returns the statements of all steps, in file order. */
  public Stream<Statement> streamStatements() {
    return streamAllSteps()
        .flatMap(step ->
            step.action() instanceof Action.Query query
                ? query.statements().stream()
                : Stream.empty());
  }

  public boolean hasAction(Class<? extends Action> actionType) {
    return streamAllSteps().anyMatch(step -> actionType.isInstance(step.action()));
  }

  /**
   * Returns the steps to execute: implicit starts, followed by {@link #steps}. A node has none if
   * its first command is {@code start} or {@code backup}, or is {@code restore} without an
   * upstream.
   */
  public List<Step> buildScript() {
    var script = new ArrayList<Step>();
    for (NodeSpec node : nodes) {
      Action first = findFirstCommand(node.name);
      if (!((first instanceof Action.Restore && node.upstream == null)
          || (first instanceof Action.Admin(Action.NodeCommand command, _)
              && (command == Action.NodeCommand.START || command == Action.NodeCommand.BACKUP)))) {
        script.add(
            new Step(
                0,
                new Action.Admin(Action.NodeCommand.START, node.name),
                Expectation.SUCCESS,
                null));
      }
    }
    script.addAll(steps);
    return List.copyOf(script);
  }
}
