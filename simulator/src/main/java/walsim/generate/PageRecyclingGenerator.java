package walsim.generate;

import java.util.ArrayList;
import java.util.List;

/**
 * Generates the life cycle of index pages: a range of rows is deleted, one vacuum deletes the empty
 * leaves, a later one frees them, and inserts split other leaves into them.
 */
final class PageRecyclingGenerator implements StepGenerator {
  private enum Phase {
    DELETE,
    FIRST_VACUUM,
    SECOND_VACUUM,
    INSERT
  }

  private final GeneratorState state;
  private final SwarmRandom random;
  private final String session;
  private TableSqlGenerator table;
  private Phase phase = Phase.DELETE;

  PageRecyclingGenerator(GeneratorState state) {
    this.state = state;
    this.random = state.random;
    this.session = state.declareSession("cleaner", GeneratorState.PRIMARY);
    this.table = state.selectTable();
  }

  @Override
  public List<GeneratedStep> generateRoundStart() {
    return generateSteps();
  }

  /** Generates some phases, so that other sessions can act between any two. */
  @Override
  public List<GeneratedStep> generateSteps() {
    var sql = new ArrayList<String>();
    for (int count = random.selectRandom(1, 1, 2, 3); count > 0; count--) {
      sql.addAll(generatePhase());
    }
    return List.of(GeneratedStep.of(session, sql));
  }

  private List<String> generatePhase() {
    return switch (phase) {
      case DELETE -> {
        phase = Phase.FIRST_VACUUM;
        table = state.selectTable();
        yield List.of(table.generateDelete(random.selectRandom(4, 7, 7)));
      }
      case FIRST_VACUUM -> {
        phase = Phase.SECOND_VACUUM;
        yield List.of(table.generateVacuum());
      }
      case SECOND_VACUUM -> {
        phase = Phase.INSERT;
        // A deleted page is free only after a later transaction has ended.
        yield List.of(
            random.nextBoolean(20)
                ? table.generateInsert(1)
                : "select pg_current_xact_id() is null",
            table.generateVacuum());
      }
      case INSERT -> {
        phase = Phase.DELETE;
        yield List.of(random.nextBoolean(30) ? table.generateInsert(6) : table.generateAppend(7));
      }
    };
  }
}
