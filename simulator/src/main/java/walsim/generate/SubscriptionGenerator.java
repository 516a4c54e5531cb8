package walsim.generate;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;
import walsim.scenario.Action.NodeCommand;

/**
 * Generates the steps of one subscription. Tables are only added to its publication, because a
 * second initial copy would conflict with the rows of the first.
 */
final class SubscriptionGenerator implements StepGenerator {
  private final GeneratorState state;
  private final SwarmRandom random;
  private final String session;
  private String publisherSession;
  private final String blockingSession;
  private final Deque<TableSqlGenerator> unpublished;

  /** The node that the subscription first connects to. */
  private final String publisher;

  private boolean subscribed;

  /** Whether the subscription was created disabled, so that its tables are copied under load. */
  private boolean isDisabled;

  private boolean blocking;

  SubscriptionGenerator(GeneratorState state) {
    this.state = state;
    this.random = state.random;
    this.session = state.declareSession("admin", GeneratorState.SUBSCRIBER);
    this.publisherSession = state.declareSession("owner", GeneratorState.PRIMARY);
    this.blockingSession = state.declareSession("blocker", GeneratorState.SUBSCRIBER);
    this.unpublished = new ArrayDeque<>(state.tables);
    state.hasStandbyPublisher =
        state.target.isSimulated()
            && state.usesStandbySlots()
            && !state.standbys.isEmpty()
            && !state.usesFailoverSlot();
    this.publisher =
        state.hasStandbyPublisher ? random.selectRandom(state.standbys) : GeneratorState.PRIMARY;
  }

  /**
   * Adds the publication to the statements {@code schema}. A slot cannot decode a change that is
   * older than its publication, and a lagging standby's slot can start at any point of the setup.
   */
  void addPublication(List<String> schema, boolean hasGeneralTable) {
    var names = new StringJoiner(", ");
    for (int count = random.nextIntInclusive(1, state.tables.size()); count > 0; count--) {
      names.add(unpublished.remove().name);
    }
    if (hasGeneralTable) {
      names.add(GeneralTableGenerator.TABLE);
    }
    if (publisher.equals(GeneratorState.PRIMARY)) {
      schema.add("create publication steady for table " + names);
    } else {
      // The first statement makes the commits local.
      schema.add(1, "create publication steady");
      schema.add("alter publication steady add table " + names);
    }
  }

  /** Creates the key-value tables, after the statements {@code otherDefinitions}. */
  GeneratedStep createTables(List<String> otherDefinitions) {
    var sql = new ArrayList<>(otherDefinitions);
    state.tables.forEach(table -> sql.add(TableSqlGenerator.generateCreate(table.name)));
    return GeneratedStep.of(session, sql);
  }

  @Override
  public List<GeneratedStep> generateSteps() {
    if (!subscribed) {
      subscribed = true;
      return generateSubscribe();
    }
    if (isDisabled) {
      isDisabled = false;
      return List.of(GeneratedStep.of(session, "alter subscription sub enable"));
    }
    if (blocking) {
      return generateFinalSteps();
    }
    return random
        .<List<GeneratedStep>>newWeightedChoice()
        .add(
            unpublished.isEmpty() ? 0 : random.getWeight(Feature.PUBLICATION_CHANGES),
            this::generateAddTable)
        .add(
            1,
            () ->
                List.of(
                    GeneratedStep.of(
                        session,
                        "alter subscription sub disable",
                        "alter subscription sub enable")))
        .add(
            1,
            () ->
                List.of(
                    GeneratedStep.of(
                        session,
                        random.selectRandom(
                            state.target.isSimulated() ? "vacuum" : "vacuum t", "checkpoint"))))
        .add(1, () -> List.of(generateBlockingTransaction()))
        .add(2, () -> List.of(state.createCatchUp(GeneratorState.SUBSCRIBER)))
        .add(publisher.equals(GeneratorState.PRIMARY) ? 0 : 4, () -> List.of(createLogSnapshot()))
        .selectOrElse(List::of);
  }

  /** On a standby, the slot and then each table's sync slot need a running-xacts record. */
  private List<GeneratedStep> generateSubscribe() {
    isDisabled = state.target.isSimulated() && !state.usesFailoverSlot() && random.nextBoolean(30);
    String options =
        state.target.hasVersion(15)
            ? " with (two_phase = %s%s%s)"
                .formatted(
                    random.nextBoolean(75),
                    state.usesFailoverSlot() ? ", failover" : "",
                    isDisabled ? ", enabled = false" : "")
            : "";
    var steps = new ArrayList<GeneratedStep>();
    if (random.nextBoolean(50)) {
      steps.add(generateBlockingTransaction());
    }
    GeneratedStep subscribe =
        GeneratedStep.of(
            session,
            "create subscription sub connection '" + publisher + "' publication steady" + options);
    if (publisher.equals(GeneratorState.PRIMARY)) {
      steps.add(subscribe);
    } else {
      steps.addAll(List.of(state.createCatchUp(publisher), subscribe, createLogSnapshot()));
    }
    return steps;
  }

  private GeneratedStep createLogSnapshot() {
    return GeneratedStep.of(NodeCommand.LOG_SNAPSHOT, state.currentPrimary);
  }

  private List<GeneratedStep> generateAddTable() {
    if (state.hasStandbyPublisher) {
      publisherSession = state.declareSession("owner", state.currentPrimary);
    }
    return List.of(
        GeneratedStep.of(
            publisherSession, "alter publication steady add table " + unpublished.remove().name),
        GeneratedStep.of(session, "alter subscription sub refresh publication"));
  }

  /**
   * Starts a transaction on the subscriber that blocks a worker, as a long copy would. It never
   * commits. It locks with NOWAIT: a request queued behind a prepared transaction's lock could
   * prevent the worker from ever finishing that transaction.
   */
  private GeneratedStep generateBlockingTransaction() {
    blocking = true;
    String table = state.selectTable().name;
    if (!state.target.isSimulated()
        && Stream.of(Feature.RESTART, Feature.ROLLING_RESTART, Feature.PROMOTION)
            .anyMatch(random::isEnabled)) {
      // At a fast shutdown, PostgreSQL's WAL sender spins until a blocked worker has confirmed.
      return GeneratedStep.of(blockingSession, "begin");
    }
    return GeneratedStep.of(
        blockingSession,
        "begin",
        random.nextBoolean(30)
            ? "lock table " + table + " nowait"
            : "insert into " + table + " values (1, 0)");
  }

  @Override
  public List<GeneratedStep> generateFinalSteps() {
    List<GeneratedStep> steps =
        blocking ? List.of(GeneratedStep.of(blockingSession, "rollback")) : List.of();
    blocking = false;
    return steps;
  }
}
