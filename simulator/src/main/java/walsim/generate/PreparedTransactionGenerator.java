package walsim.generate;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Finishes prepared transactions, as a transaction manager does. It has its own sessions, because a
 * writer may be blocked by the transaction that it would finish.
 */
final class PreparedTransactionGenerator implements StepGenerator {
  private final GeneratorState state;
  private final Map<String, String> sessionsByNode = new HashMap<>();

  PreparedTransactionGenerator(GeneratorState state) {
    this.state = state;
  }

  @Override
  public List<GeneratedStep> generateSteps() {
    if (state.preparedGids.isEmpty()) {
      return List.of();
    }
    SwarmRandom random = state.random;
    String gid =
        state.preparedGids.remove(random.selectRandom(0, state.preparedGids.size() - 1).intValue());
    return List.of(
        GeneratedStep.of(
            sessionsByNode.computeIfAbsent(
                state.currentPrimary, node -> state.declareSession("manager", node)),
            random.selectRandom("commit", "commit", "rollback") + " prepared '" + gid + "'"));
  }
}
