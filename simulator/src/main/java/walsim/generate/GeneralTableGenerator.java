package walsim.generate;

import java.util.ArrayList;
import java.util.List;

/**
 * Generates one session's statements on a table that is not a key-value table: it has duplicate
 * rows or a changing key, NULLs, a secondary index and added columns.
 */
final class GeneralTableGenerator implements StepGenerator {
  static final String TABLE = "g";

  private final GeneratorState state;
  private final SwarmRandom random;
  private final String writer;
  private final String reader;

  GeneralTableGenerator(GeneratorState state) {
    this.state = state;
    this.random = state.random;
    this.writer = state.declareSession("writer", GeneratorState.PRIMARY);
    this.reader = state.declareSession("reader", state.selectReadNode());
  }

  /** Returns the CREATE TABLE, and the statement that gives the table a replica identity. */
  static List<String> generateDefinition(SwarmRandom random) {
    return random.nextBoolean(50)
        ? List.of("create table g (a int primary key, b text)")
        : List.of("create table g (a int, b text)", "alter table g replica identity full");
  }

  @Override
  public List<GeneratedStep> generateSteps() {
    if (random.nextBoolean(35)) {
      return List.of(GeneratedStep.of(reader, generateQueries()));
    }
    var sql = new ArrayList<>(List.of("rollback", "begin"));
    for (int count = random.nextIntInclusive(1, 3); count > 0; count--) {
      sql.add(generateWrite());
    }
    sql.add(generateSelect());
    sql.add(random.selectRandom("commit", "commit", "commit", "rollback"));
    return List.of(GeneratedStep.of(writer, sql));
  }

  private List<String> generateQueries() {
    return random.nextBoolean(70)
        ? List.of(generateSelect())
        : List.of("rollback", "begin isolation level repeatable read", generateSelect());
  }

  /** A comparison with real servers needs a total order. The checks accept that of any plan. */
  private String generateSelect() {
    return "select * from g where "
        + generatePredicate()
        + (state.target.isSimulated()
            ? random.selectRandom("", " order by a desc", " order by b limit 2")
            : random.selectRandom(
                " order by a, b", " order by a desc, b", " order by b, a limit 2"));
  }

  private String generateWrite() {
    int key = random.nextIntInclusive(1, 30);
    return random
        .<String>newWeightedChoice()
        .add(
            5,
            () ->
                "insert into g (a, b) select n, nullif(n %% 3, 0) from generate_series(%s, %s) n"
                    .formatted(key, key + random.nextIntInclusive(0, 3)))
        // With several rows, the scan order determines whether a new key meets an old one.
        .add(
            2,
            () ->
                "update g set a = a + 30 where "
                    + (state.target.isSimulated() ? generatePredicate() : "a = " + key))
        .add(2, () -> "update g set b = coalesce(b, '') || 'x' where " + generatePredicate())
        .add(2, () -> "delete from g where " + generatePredicate())
        .add(1, () -> random.selectRandom("create index g_b on g (b desc)", "drop index g_b"))
        // A subscriber would lack the column.
        .add(
            state.hasSubscriber ? 0 : 1,
            () ->
                "alter table g add column %s int%s"
                    .formatted(state.generateName("c"), random.selectRandom("", " default 7")))
        .selectOrElse(String::new);
  }

  private String generatePredicate() {
    int key = random.nextIntInclusive(1, 30);
    return random.selectRandom(
        "true", "a > " + key, "a % 2 = 0", "b is null", "b = '1'", "b > '1' or a = " + key);
  }
}
