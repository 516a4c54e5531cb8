package walsim.generate;

import java.util.ArrayList;
import java.util.List;

/**
 * Generates the table scans of one session, which may keep its locks, snapshot and cursor across
 * steps.
 */
final class ReadGenerator implements StepGenerator {
  private final GeneratorState state;
  private final SwarmRandom random;
  private final TableSqlGenerator usualTable;
  private final String session;

  /** The probability that the session stays idle in its transaction when it could take a step. */
  private final int idlePercent;

  private boolean isInTransaction;
  private boolean hasCursor;

  /** The node's start count at the beginning of the transaction. */
  private int startCount;

  /** The table that the session has read last. */
  private TableSqlGenerator table;

  ReadGenerator(GeneratorState state) {
    this.state = state;
    this.random = state.random;
    this.usualTable = random.selectRandom(state.tables);
    this.session = state.declareSession("reader", state.selectReadNode());
    this.idlePercent = random.selectRandom(0, 50, 85);
    this.table = usualTable;
  }

  @Override
  public List<GeneratedStep> generateRoundStart() {
    if (!isInTransaction || isDisconnected()) {
      return generateSteps();
    }
    var steps = new ArrayList<GeneratedStep>();
    if (random.nextBoolean(50)) {
      steps.addAll(generateFinalSteps());
      steps.add(generateOutsideTransaction());
    }
    return List.copyOf(steps);
  }

  /** Whether a restart has ended the session's transaction. */
  private boolean isDisconnected() {
    return isInTransaction && startCount != state.getStartCount(session);
  }

  @Override
  public List<GeneratedStep> generateRaceSteps() {
    return !isInTransaction && random.nextBoolean(75)
        ? List.of(generateRepeatedScan())
        : generateSteps();
  }

  @Override
  public List<GeneratedStep> generateSteps() {
    if (isDisconnected()) {
      isInTransaction = false;
      hasCursor = false;
      return List.of(GeneratedStep.of(session, "rollback"), generateOutsideTransaction());
    }
    if (isInTransaction && random.nextBoolean(idlePercent)) {
      return List.of();
    }
    if (isInTransaction) {
      return random.nextBoolean(30)
          ? generateFinalSteps()
          : List.of(GeneratedStep.of(session, hasCursor ? generateFetch() : generateSelect(30)));
    }
    return List.of(generateOutsideTransaction());
  }

  private GeneratedStep generateOutsideTransaction() {
    return random
        .<GeneratedStep>newWeightedChoice()
        .add(2, this::generateScan)
        .add(
            Feature.LONG_READS,
            () -> GeneratedStep.of(session, generateBegin(), generateSelect(100)))
        .add(Feature.CURSORS, this::generateCursorDeclaration)
        .selectOrElse(this::generateScan);
  }

  private GeneratedStep generateScan() {
    return GeneratedStep.of(session, generateSelect(100));
  }

  /** Selects a table anew with a probability of {@code switchPercent}, and else keeps the last. */
  private String generateSelect(int switchPercent) {
    table = random.nextBoolean(switchPercent) ? state.selectTable(usualTable) : table;
    return table.generateSelect();
  }

  private GeneratedStep generateRepeatedScan() {
    return generateScan().withRepeatCount(random.selectRandom(3, 6, 12));
  }

  private String generateBegin() {
    isInTransaction = true;
    startCount = state.getStartCount(session);
    return random.nextBoolean(30) ? "begin" : "begin isolation level repeatable read";
  }

  private GeneratedStep generateCursorDeclaration() {
    hasCursor = true;
    String query = random.nextBoolean(40) ? generateSelect(100) : table.generateRangeScan();
    return GeneratedStep.of(
        session, generateBegin(), "declare c cursor for " + query, generateFetch());
  }

  private String generateFetch() {
    return "fetch " + random.selectRandom(1, 1, 2, 4) + " from c";
  }

  @Override
  public List<GeneratedStep> generateFinalSteps() {
    List<GeneratedStep> steps =
        isInTransaction
            ? List.of(
                GeneratedStep.of(
                    session, hasCursor ? List.of("fetch all from c") : state.generateFullScans()),
                GeneratedStep.of(session, "commit"))
            : List.of(generateScan());
    isInTransaction = false;
    hasCursor = false;
    return steps;
  }
}
