package walsim.generate;

import java.util.ArrayList;
import java.util.List;

/** Generates the writes of one session, which may keep a transaction open across steps. */
final class WriteGenerator implements StepGenerator {
  private final GeneratorState state;
  private final SwarmRandom random;
  private final TableSqlGenerator usualTable;
  private final boolean usesBlocks;
  private String node = GeneratorState.PRIMARY;
  private String session;
  private boolean isInTransaction;
  private int savepointCount;

  /**
   * Whether an error or a skipped step may have left the last transaction open. Without a ROLLBACK,
   * all later statements of an aborted block would fail.
   */
  private boolean mayBeInBlock;

  /** Without {@code usesBlocks}, each statement is a transaction. */
  WriteGenerator(GeneratorState state, boolean usesBlocks) {
    this.usesBlocks = usesBlocks;
    this.state = state;
    this.random = state.random;
    this.usualTable = random.selectRandom(state.tables);
    this.session = state.declareSession("writer", node);
  }

  @Override
  public List<GeneratedStep> generateSteps() {
    if (!node.equals(state.currentPrimary) && random.nextBoolean(50)) {
      node = state.currentPrimary;
      session = state.declareSession("writer", node);
      isInTransaction = false;
    }
    if (isInTransaction) {
      return List.of(GeneratedStep.of(session, generateInTransaction()));
    }
    var sql = new ArrayList<String>();
    if (mayBeInBlock) {
      sql.add("rollback");
      mayBeInBlock = false;
    }
    sql.addAll(generateOutsideTransaction());
    return List.of(GeneratedStep.of(session, sql));
  }

  /** A burst keeps short transactions in progress throughout the race. */
  @Override
  public List<GeneratedStep> generateRaceSteps() {
    if (!random.isEnabled(Feature.WRITE_BURSTS) || random.nextBoolean(40)) {
      return generateSteps();
    }
    var steps = new ArrayList<GeneratedStep>();
    if (isInTransaction) {
      steps.add(GeneratedStep.of(session, generateTransactionEnd()));
    }
    for (int count = random.nextIntInclusive(2, 6); count > 0; count--) {
      steps.add(GeneratedStep.of(session, generateRowChange()));
    }
    return steps;
  }

  private List<String> generateOutsideTransaction() {
    return random
        .<List<String>>newWeightedChoice()
        .add(usesBlocks ? 2 : 6, () -> List.of(generateRowChange()))
        .add(usesBlocks ? 6 : 0, this::generateTransactionStart)
        .add(Feature.VACUUM, () -> List.of(state.selectTable(usualTable).generateVacuum()))
        .selectOrElse(List::of);
  }

  private List<String> generateTransactionStart() {
    isInTransaction = true;
    mayBeInBlock = true;
    savepointCount = 0;
    var sql =
        new ArrayList<>(
            List.of(random.nextBoolean(10) ? "begin isolation level repeatable read" : "begin"));
    for (int count = random.nextIntInclusive(1, 3); count > 0; count--) {
      sql.addAll(generateStatements());
    }
    if (!random.isEnabled(Feature.OPEN_TRANSACTIONS) || random.nextBoolean(35)) {
      sql.add(generateTransactionEnd());
    }
    return sql;
  }

  private List<String> generateInTransaction() {
    return random.nextBoolean(50) ? generateStatements() : List.of(generateTransactionEnd());
  }

  private List<String> generateStatements() {
    return random
        .<List<String>>newWeightedChoice()
        .add(4, () -> List.of(generateRowChange()))
        .add(Feature.SAVEPOINTS, this::generateSavepointCommand)
        .add(
            Feature.EXCLUSIVE_LOCKS,
            () -> List.of("lock table " + state.selectTable(usualTable).name))
        .add(Feature.WEAK_LOCKS, this::generateWeakLock)
        .add(Feature.DDL, this::generateDdl)
        .add(state.isBulkLoadPending ? 8 : 0, this::generateBulkLoad)
        .add(
            state.hasSlot && random.isEnabled(Feature.PUBLICATION_CHANGES_IN_BLOCKS) ? 1 : 0,
            () -> List.of(PublicationGenerator.generateAlterPublication(state)))
        .selectOrElse(List::of);
  }

  private String generateRowChange() {
    TableSqlGenerator table = state.selectTable(usualTable);
    return random
        .<String>newWeightedChoice()
        .add(Feature.INSERTS, () -> table.generateInsert(random.selectRandom(1, 1, 3, 6)))
        .add(Feature.UPDATES, table::generateUpdate)
        .add(
            Feature.DELETES,
            () ->
                random.nextBoolean(random.isEnabled(Feature.FEW_ROWS) ? 50 : 5)
                    ? table.generateDeleteAll()
                    : table.generateDelete(random.selectRandom(1, 4, 7)))
        .selectOrElse(() -> table.generateInsert(1));
  }

  private List<String> generateBulkLoad() {
    state.isBulkLoadPending = false;
    return List.of(state.selectTable(usualTable).generateBulkLoad());
  }

  private List<String> generateSavepointCommand() {
    if (savepointCount > 0 && random.nextBoolean(30)) {
      boolean release = random.nextBoolean(50);
      savepointCount -= release ? 1 : 0;
      return List.of(release ? "release s" : "rollback to s");
    }
    savepointCount++;
    var sql = new ArrayList<>(List.of("savepoint s"));
    sql.addAll(random.nextBoolean(25) ? List.of(generateRowChange()) : generateStatements());
    return List.copyOf(sql);
  }

  private List<String> generateWeakLock() {
    String mode =
        random.selectRandom(
            "access share",
            "row share",
            "row exclusive",
            "share update exclusive",
            "share",
            "share row exclusive",
            "exclusive");
    return List.of("lock table " + state.selectTable(usualTable).name + " in " + mode + " mode");
  }

  /**
   * Truncates or recreates a table, and may reload it. A subscription cannot replicate a recreated
   * table, so with a subscriber it always truncates.
   */
  private List<String> generateDdl() {
    TableSqlGenerator table = state.selectTable(usualTable);
    var sql =
        new ArrayList<>(
            state.hasSubscriber || random.nextBoolean(60)
                ? List.of(table.generateTruncate())
                : table.generateRecreate());
    if (random.nextBoolean(60)) {
      sql.add(table.generateInsert(6));
    }
    return sql;
  }

  private String generateTransactionEnd() {
    isInTransaction = false;
    return random
        .<String>newWeightedChoice()
        .add(3, () -> "commit")
        .add(1, () -> "rollback")
        .add(2 * random.getWeight(Feature.TWO_PHASE), this::generatePrepare)
        .selectOrElse(String::new);
  }

  private String generatePrepare() {
    String gid = state.generateName("p");
    state.preparedGids.add(gid);
    return "prepare transaction '" + gid + "'";
  }
}
