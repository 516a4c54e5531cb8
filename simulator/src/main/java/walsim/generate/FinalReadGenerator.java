package walsim.generate;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import walsim.scenario.Scenario;
import walsim.sql.Statement;

/** Generates the last steps of a scenario for real servers. */
final class FinalReadGenerator {
  private FinalReadGenerator() {}

  /** Commits the open and prepared transactions, in place of {@code converge}. */
  static List<GeneratedStep> generateTransactionEnds(
      GeneratorState state, Stream<GeneratedStep> earlierSteps) {
    // A connection costs as much as several steps, so no session connects only to commit.
    Set<String> sessionsInTransaction = new HashSet<>();
    earlierSteps.forEach(step -> {
      for (Statement statement : step.getStatements()) {
        if (statement.text().matches("(?is)(begin|start).*")) {
          sessionsInTransaction.add(step.action().subject());
        } else if (statement.text().matches("(?i)commit|rollback")
            && step.getStatements().size() == 1) {
          sessionsInTransaction.remove(step.action().subject());
        }
      }
    });
    var steps = new ArrayList<GeneratedStep>();
    state.sessions.forEach((session, node) -> {
      if (sessionsInTransaction.contains(session) && !node.equals(GeneratorState.SUBSCRIBER)) {
        steps.add(GeneratedStep.of(session, "commit"));
      }
    });
    String finisher = state.declareSession("finisher", state.currentPrimary);
    state.preparedGids.forEach(
        gid -> steps.add(GeneratedStep.of(finisher, "commit prepared '" + gid + "'")));
    return steps;
  }

  /** Reads every table on every node, each in a new session. */
  static List<GeneratedStep> generateReads(GeneratorState state) {
    var steps = new ArrayList<GeneratedStep>();
    for (Scenario.NodeSpec node : state.nodes) {
      String auditor = state.declareSession("auditor", node.name());
      state.tables.forEach(table ->
          steps.add(GeneratedStep.of(auditor, "select * from " + table.name + " order by id")));
    }
    return steps;
  }
}
