package walsim.generate;

import java.util.List;
import java.util.Map;
import walsim.engine.error.SqlState;
import walsim.scenario.Action;
import walsim.scenario.Expectation;

/** Generates the steps that create a logical slot, alter its publication and read its changes. */
final class PublicationGenerator implements StepGenerator {
  private static final Expectation SUCCESS_OR_UNDEFINED_OBJECT =
      new Expectation(
          List.of(
              new Expectation.Succeeds(),
              new Expectation.Fails(SqlState.UNDEFINED_OBJECT.code(), "")),
          Map.of());

  private final GeneratorState state;
  private final String session;

  /** The creation of a slot blocks its session until the open transactions have ended. */
  private final String slotSession;

  private boolean hasSlot;

  PublicationGenerator(GeneratorState state) {
    this.state = state;
    this.session = state.declareSession("owner", GeneratorState.PRIMARY);
    this.slotSession = state.declareSession("consumer", GeneratorState.PRIMARY);
  }

  String createPublication() {
    SwarmRandom random = state.random;
    // A read of a slot cannot show the tables of SQL scripts.
    if (!state.hasSqlScripts
        && random.nextBoolean(random.isEnabled(Feature.PUBLICATION_CHANGES) ? 5 : 50)) {
      return "create publication moving for all tables";
    }
    if (random.nextBoolean(35)) {
      return "create publication moving";
    }
    state.publishedTables.add("t");
    return "create publication moving for table t";
  }

  /** Usually adds a table that is not published, or drops one that is. */
  static String generateAlterPublication(GeneratorState state) {
    String table = state.selectTable().name;
    String command = state.publishedTables.contains(table) ? "drop" : "add";
    if (state.random.nextBoolean(20)) {
      command = state.random.selectRandom("add", "drop", "set");
    }
    switch (command) {
      case "add" -> state.publishedTables.add(table);
      case "drop" -> state.publishedTables.remove(table);
      default -> {
        state.publishedTables.clear();
        state.publishedTables.add(table);
      }
    }
    return "alter publication moving " + command + " table " + table;
  }

  /** Replaces the slot, so that a new one is built while transactions are in progress. */
  @Override
  public List<GeneratedStep> generateRoundStart() {
    if (!hasSlot || !state.random.isEnabled(Feature.SLOT_REPLACEMENT)) {
      return List.of();
    }
    hasSlot = false;
    return List.of(
        createSlotRead(),
        GeneratedStep.of(slotSession, "select pg_drop_replication_slot('test')"),
        generateSteps().getFirst());
  }

  @Override
  public List<GeneratedStep> generateSteps() {
    if (!hasSlot) {
      hasSlot = true;
      return List.of(
          GeneratedStep.of(
              slotSession,
              "select pg_create_logical_replication_slot('test', 'pgoutput', false, "
                  + (state.random.nextBoolean(75) && state.target.hasVersion(15))
                  + ")"));
    }
    return List.of(
        state
            .random
            .<GeneratedStep>newWeightedChoice()
            .add(
                Feature.PUBLICATION_CHANGES,
                () -> GeneratedStep.of(session, generateAlterPublication(state)))
            .add(2, PublicationGenerator::createSlotRead)
            .selectOrElse(PublicationGenerator::generateFinalRead));
  }

  /** Changes each table, to show that the slot still yields what it must after all faults. */
  static GeneratedStep generateFinalWrites(GeneratorState state) {
    return GeneratedStep.of(
        state.declareSession("writer", GeneratorState.PRIMARY),
        state.tables.stream().map(table -> table.generateAppend(1)).toList());
  }

  /** After convergence, a read may fail only if the slot or the publication was never created. */
  static GeneratedStep generateFinalRead() {
    return createSlotRead().withExpectation(SUCCESS_OR_UNDEFINED_OBJECT);
  }

  private static GeneratedStep createSlotRead() {
    return GeneratedStep.of(new Action.Changes(GeneratorState.PRIMARY, "test", List.of("moving")));
  }
}
