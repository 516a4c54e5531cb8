package walsim.generate;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import walsim.scenario.Action;
import walsim.scenario.Expectation;
import walsim.scenario.Step;
import walsim.scenario.Variables;
import walsim.sql.Sql;
import walsim.sql.SqlParser;
import walsim.sql.SqlScript;
import walsim.sql.Statement;

/**
 * One step of a generated scenario.
 *
 * @param repeatCount how many times the step runs in succession
 * @param saveName the name under which later steps read the step's result, or null
 */
record GeneratedStep(
    Action action, int repeatCount, @Nullable String saveName, Expectation expectation) {
  private static final Expectation ANY_OUTCOME =
      new Expectation(List.of(new Expectation.AnyOutcome()), Map.of());

  /** A step of a session or node may have any outcome. Any other step must succeed. */
  static GeneratedStep of(Action action) {
    return new GeneratedStep(
        action, 1, null, action.subject().isEmpty() ? Expectation.SUCCESS : ANY_OUTCOME);
  }

  static GeneratedStep of(Action.NodeCommand command, String node) {
    return of(new Action.Admin(command, node));
  }

  static GeneratedStep of(String session, String... statements) {
    return of(session, List.of(statements));
  }

  static GeneratedStep of(String session, List<String> statements) {
    var parsed = new ArrayList<Statement>();
    for (SqlScript.Part part : SqlScript.splitStatements(String.join("; ", statements), _ -> "")) {
      // A variable has no value until the step runs.
      Sql sql = SqlParser.parse(Variables.bindSql(part.text(), Map.of())).getFirst().sql();
      parsed.add(new Statement(part.text(), sql));
    }
    return of(new Action.Query(session, List.copyOf(parsed)));
  }

  /** Returns an empty list unless the action is a query. */
  List<Statement> getStatements() {
    return action instanceof Action.Query query ? query.statements() : List.of();
  }

  GeneratedStep withStatements(List<Statement> statements) {
    return new GeneratedStep(
        new Action.Query(action.subject(), statements), repeatCount, saveName, expectation);
  }

  GeneratedStep withRepeatCount(int count) {
    return new GeneratedStep(action, count, saveName, expectation);
  }

  GeneratedStep withSaveName(String name) {
    return new GeneratedStep(action, repeatCount, name, expectation);
  }

  GeneratedStep withExpectation(Expectation newExpectation) {
    return new GeneratedStep(action, repeatCount, saveName, newExpectation);
  }

  /** Returns one step for each repetition. The runner distinguishes steps by identity. */
  List<Step> toSteps(int line) {
    return Stream.generate(() -> new Step(line, action, expectation, saveName))
        .limit(repeatCount)
        .toList();
  }
}
