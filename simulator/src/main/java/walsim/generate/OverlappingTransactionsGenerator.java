package walsim.generate;

import java.util.ArrayList;
import java.util.List;

/**
 * Generates, once per scenario, 4 to 40 overlapping transactions that all create a table or all
 * insert a row.
 */
final class OverlappingTransactionsGenerator implements StepGenerator {
  private final GeneratorState state;
  private final List<String> sessions = new ArrayList<>();
  private boolean isFinished;

  OverlappingTransactionsGenerator(GeneratorState state) {
    this.state = state;
  }

  @Override
  public List<GeneratedStep> generateRoundStart() {
    return generateSteps();
  }

  @Override
  public List<GeneratedStep> generateSteps() {
    if (!sessions.isEmpty()) {
      return generateFinalSteps();
    }
    boolean createsTables = state.random.nextBoolean(70);
    var steps = new ArrayList<GeneratedStep>();
    for (int count = state.random.selectRandom(4, 12, 32, 40); count > 0; count--) {
      String session = state.declareSession("client", state.currentPrimary);
      sessions.add(session);
      steps.add(
          GeneratedStep.of(
              session,
              "begin",
              createsTables
                  ? TableSqlGenerator.generateCreate(state.generateName("own"))
                  : state.selectTable().generateInsert(1)));
    }
    return steps;
  }

  @Override
  public List<GeneratedStep> generateFinalSteps() {
    List<GeneratedStep> steps =
        isFinished
            ? List.of()
            : sessions.stream().map(session -> GeneratedStep.of(session, "commit")).toList();
    isFinished = true;
    return steps;
  }
}
