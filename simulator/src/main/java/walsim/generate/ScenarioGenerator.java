package walsim.generate;

import java.util.ArrayList;
import java.util.List;
import walsim.generate.GeneratedScenario.StepGroup;
import walsim.scenario.Action;

/**
 * Generates a scenario from {@code seed}: setup, then 2 to 5 rounds of sequential steps and one
 * {@code race}, then {@code converge}.
 */
final class ScenarioGenerator {
  private final long seed;
  private final SwarmRandom random;
  private final GeneratorState state;
  private final List<StepGenerator> generators = new ArrayList<>();
  private final List<StepGroup> groups = new ArrayList<>();

  ScenarioGenerator(long seed, GeneratorTarget target) {
    this.seed = seed;
    this.random = new SwarmRandom(seed, target);
    this.state = new GeneratorState(random, target);
  }

  GeneratedScenario generate() {
    List<String> settings = state.generateSharedSettings();
    settings.addAll(RecoveryGenerator.generateSharedSettings(state));
    settings.addAll(SubscriberFailoverGenerator.generateSharedSettings(state));
    generateSetup();
    var rounds = new RoundGenerator(state, groups);
    int roundCount = random.nextIntInclusive(2, state.target.isSimulated() ? 5 : 3);
    // A promotion or restart in the first round would find little state to act on.
    int firstFaultRound = random.nextIntInclusive(0, Math.min(2, roundCount - 1));
    for (int round = 0; round < roundCount; round++) {
      if (round == firstFaultRound) {
        addFaultGenerators();
      }

      rounds.generateRound(
          generators,
          state.target.isSimulated() || (state.target.hasRaces() && round >= roundCount / 2));
    }
    generators.forEach(generator -> rounds.addSteps(generator.generateFinalSteps(), false));
    boolean converges = state.target.hasRaces();
    addSteps(
        converges
            ? List.of(GeneratedStep.of(new Action.Converge(random.selectRandom(true, true, false))))
            : FinalReadGenerator.generateTransactionEnds(
                state,
                groups.stream().flatMap(group -> group.tracks().stream()).flatMap(List::stream)));
    if (!state.target.isSimulated()) {
      addSteps(FinalReadGenerator.generateReads(state));
    }
    if (state.hasSlot) {
      addSteps(List.of(PublicationGenerator.generateFinalWrites(state)));
      GeneratedStep read = PublicationGenerator.generateFinalRead();
      addSteps(List.of(converges ? read : GeneratedStep.of(read.action())));
    }
    groups.addFirst(StepGroup.of(generateEarlyConnections()));
    return new GeneratedScenario(seed, state.target, settings, state.nodes, state.sessions, groups);
  }

  /** A session connects at its first step, which determines its position in the proc array. */
  private List<GeneratedStep> generateEarlyConnections() {
    var steps = new ArrayList<GeneratedStep>();
    state.sessions.forEach((session, node) -> {
      if (node.equals(GeneratorState.PRIMARY)
          && random.isEnabled(Feature.EARLY_CONNECTIONS)
          && random.nextBoolean(35)) {
        steps.add(GeneratedStep.of(session, "select 1"));
      }
    });
    random.shuffle(steps);
    return steps;
  }

  private void generateSetup() {
    var schema = new ArrayList<>(List.of("set synchronous_commit = local"));
    for (TableSqlGenerator table : state.tables) {
      schema.addAll(
          List.of(table.generateCreate(), table.generateInitialInsert(table.name.equals("t"))));
    }
    List<String> generalTable =
        random.isEnabled(Feature.GENERAL_TABLE)
            ? GeneralTableGenerator.generateDefinition(random)
            : List.of();
    schema.addAll(generalTable);
    var initialSteps = new ArrayList<GeneratedStep>();
    if (state.hasSlot) {
      var publisher = new PublicationGenerator(state);
      schema.add(publisher.createPublication());
      initialSteps.addAll(random.nextBoolean(50) ? publisher.generateSteps() : List.of());
      generators.add(publisher);
    }
    if (state.hasSubscriber) {
      var subscriber = new SubscriptionGenerator(state);
      subscriber.addPublication(schema, !generalTable.isEmpty());
      initialSteps.add(subscriber.createTables(generalTable));
      initialSteps.addAll(
          state.usesFailoverSlot() || random.nextBoolean(50)
              ? subscriber.generateSteps()
              : List.of());
      generators.add(subscriber);
    }

    state.sessions.put(GeneratorState.SETUP_SESSION, GeneratorState.PRIMARY);
    addSteps(List.of(GeneratedStep.of(GeneratorState.SETUP_SESSION, schema)));
    if (!state.target.isSimulated() && random.isEnabled(Feature.EXPORTS)) {
      addSteps(List.of(SnapshotExportGenerator.createInitialValue()));
    }
    var replication = new ReplicationGenerator(state);
    if (replication.isEnabled()) {
      addSteps(replication.createSlots());
      generators.add(replication);
    }

    if (state.hasSqlScripts) {
      var scripts = new SqlStepGenerator(state);
      addSteps(scripts.generateInitialSteps());
      generators.add(scripts);
    }

    addSteps(initialSteps);
    generators.add(new MaintenanceGenerator(state));
    if (state.hasSlot && state.usesStandbySlots() && !state.standbys.isEmpty()) {
      var standbySlots = new StandbySlotGenerator(state);
      addSteps(random.nextBoolean(60) ? standbySlots.generateSteps() : List.of());
      generators.add(standbySlots);
    }
    if (state.usesFailoverSlot()) {
      var failover = new SubscriberFailoverGenerator(state);
      addSteps(random.nextBoolean(70) ? failover.generateSynchronization() : List.of());
      generators.add(failover);
    }
    if (random.isEnabled(Feature.STANDBY_REBUILD)
        && !state.standbys.isEmpty()
        && !state.isLogical()
        && !random.isEnabled(Feature.LATE_START)) {
      generators.add(new StartupProbeGenerator(state, new StandbyRebuildGenerator(state)));
    }
    addClientGenerators();
  }

  private void addFaultGenerators() {
    generators.add(new StartupProbeGenerator(state, new FaultGenerator(state)));
    if (RecoveryGenerator.isEnabled(state)) {
      generators.add(new RecoveryGenerator(state));
    }
    if (random.isEnabled(Feature.ROLLING_RESTART)) {
      generators.add(new RollingRestartGenerator(state));
    }
  }

  private void addClientGenerators() {
    if (random.isEnabled(Feature.TWO_PHASE)) {
      generators.add(new PreparedTransactionGenerator(state));
    }
    int writerCount =
        (random.isEnabled(Feature.PAGE_RECYCLING)
                ? random.selectRandom(0, 0, 1, 2)
                : random.selectRandom(1, 1, 2))
            + (random.isEnabled(Feature.MANY_WRITERS) ? 2 : 0);
    for (int count = writerCount; count > 0; count--) {
      generators.add(new WriteGenerator(state, true));
    }
    if (random.isEnabled(Feature.AUTOCOMMIT_WRITER)) {
      generators.add(new WriteGenerator(state, false));
    }
    boolean hasReaders = !state.isLogical() || !state.standbys.isEmpty();
    for (int count = hasReaders ? random.selectRandom(1, 1, 2) : 0; count > 0; count--) {
      generators.add(new ReadGenerator(state));
    }
    if (hasReaders && random.isEnabled(Feature.EXPORTS)) {
      generators.add(new SnapshotExportGenerator(state));
    }
    if (random.isEnabled(Feature.PAGE_RECYCLING)) {
      generators.add(new PageRecyclingGenerator(state));
    }
    if (random.isEnabled(Feature.GENERAL_TABLE)) {
      generators.addAll(
          List.of(new GeneralTableGenerator(state), new GeneralTableGenerator(state)));
    }
    if (random.isEnabled(Feature.OVERLAPPING_TRANSACTIONS)) {
      generators.add(new OverlappingTransactionsGenerator(state));
    }
  }

  private void addSteps(List<GeneratedStep> steps) {
    groups.add(StepGroup.of(steps));
  }
}
