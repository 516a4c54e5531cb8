package walsim.generate;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import walsim.scenario.Scenario;

/** Generates changes of the synchronous standbys, commands on physical slots, and WAL removal. */
final class ReplicationGenerator implements StepGenerator {
  private final GeneratorState state;
  private final SwarmRandom random;

  /** The standbys that stream through a slot, which has the standby's name. */
  private final List<Scenario.NodeSpec> slotUsers;

  /** The session on each node. */
  private final Map<String, String> sessions = new HashMap<>();

  ReplicationGenerator(GeneratorState state) {
    this.state = state;
    this.random = state.random;
    this.slotUsers =
        state.nodes.stream()
            .filter(node -> node.settings().contains("primary_slot_name=" + node.name()))
            .toList();
  }

  boolean isEnabled() {
    return state.hasQuorum() || !slotUsers.isEmpty() || random.isEnabled(Feature.WAL_REMOVAL);
  }

  List<GeneratedStep> createSlots() {
    return slotUsers.stream().map(this::createSlot).toList();
  }

  @Override
  public List<GeneratedStep> generateSteps() {
    return random
        .<List<GeneratedStep>>newWeightedChoice()
        .add(state.hasQuorum() ? 2 : 0, this::generateReload)
        .add(slotUsers.isEmpty() ? 0 : 1, this::generateSlotCommand)
        .add(Feature.WAL_REMOVAL, this::generateRemoval)
        .selectOrElse(List::of);
  }

  private List<GeneratedStep> generateReload() {
    String names = random.nextBoolean(15) ? "" : state.generateStandbyNames();
    return List.of(
        createStep(
            GeneratorState.PRIMARY,
            "alter system set synchronous_standby_names = '" + names + "'",
            "select pg_reload_conf()"));
  }

  /** A drop fails while the slot is active. */
  private List<GeneratedStep> generateSlotCommand() {
    Scenario.NodeSpec standby = random.selectRandom(slotUsers);
    String upstream = requireNonNull(standby.upstream());
    return switch (random.nextIntInclusive(0, 2)) {
      case 0 ->
          List.of(
              createStep(upstream, "select pg_drop_replication_slot('" + standby.name() + "')"),
              createSlot(standby));
      case 1 ->
          List.of(
              createStep(
                  upstream,
                  "select pg_replication_slot_advance('" + standby.name() + "', 'FF/0')"));
      default ->
          List.of(
              createStep(upstream, "select pg_terminate_backend(pid) from pg_stat_replication"));
    };
  }

  private GeneratedStep createSlot(Scenario.NodeSpec standby) {
    return createStep(
        requireNonNull(standby.upstream()),
        "select pg_create_physical_replication_slot('%s', %s)"
            .formatted(standby.name(), random.nextBoolean(70)));
  }

  private List<GeneratedStep> generateRemoval() {
    String node = state.currentPrimary;
    // Within one step, a real checkpoint races with the WAL sender for the old segment.
    return state.target.isSimulated()
        ? List.of(createStep(node, "select pg_switch_wal()", "checkpoint"))
        : List.of(createStep(node, "select pg_switch_wal()"), createStep(node, "checkpoint"));
  }

  private GeneratedStep createStep(String node, String... statements) {
    return GeneratedStep.of(
        sessions.computeIfAbsent(node, _ -> state.declareSession("operator", node)), statements);
  }
}
