package walsim.generate;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import walsim.engine.error.SqlState;
import walsim.generate.sql.SqlScriptGenerator;
import walsim.generate.sql.SqlScriptGenerator.ScriptStatement;
import walsim.generate.sql.SqlScriptGenerator.SessionLabel;
import walsim.scenario.Action;
import walsim.scenario.Action.NodeCommand;
import walsim.scenario.Expectation;
import walsim.sql.Sql;
import walsim.sql.SqlParser;
import walsim.sql.Statement;

/**
 * Runs the scripts of a {@link SqlScriptGenerator} on the current primary and on a standby. Each
 * statement is a step, so that an error does not skip the statements after it.
 */
final class SqlStepGenerator implements StepGenerator {
  /** A scenario file accepts a statement that does not parse only if its step names the error. */
  private static final Expectation ANY_OUTCOME_OR_SYNTAX_ERROR =
      new Expectation(
          List.of(
              new Expectation.AnyOutcome(),
              new Expectation.Fails(SqlState.SYNTAX_ERROR.code(), "")),
          Map.of());

  /** On real servers, a statement costs far less than the start of a scenario. */
  private static final int COMPARED_SCRIPT_COUNT = 12;

  private final GeneratorState state;
  private final SqlScriptGenerator scripts;
  private final Map<SessionLabel, String> sessions = new EnumMap<>(SessionLabel.class);
  private final String readNode;

  SqlStepGenerator(GeneratorState state) {
    this.state = state;
    this.scripts = new SqlScriptGenerator(state.random.nextIntInclusive(0, 1 << 30));
    this.readNode = state.selectReadNode();
  }

  /**
   * Real servers run all scripts that write here, before any standby has a reader or a logical
   * slot. They prune other pages than walsim, above all in their catalogs, so dead rows would later
   * cause other recovery conflicts. The VACUUM removes those rows.
   */
  List<GeneratedStep> generateInitialSteps() {
    var steps = new ArrayList<>(toSteps(scripts.generateSetup()));
    for (int count = state.target.isSimulated() ? 2 : COMPARED_SCRIPT_COUNT; count > 0; count--) {
      steps.addAll(generateScript());
    }
    if (!state.target.isSimulated()) {
      steps.add(GeneratedStep.of(getOrDeclareSession(SessionLabel.A), "vacuum"));
    }
    return steps;
  }

  @Override
  public List<GeneratedStep> generateSteps() {
    return state.target.isSimulated()
        ? generateScript()
        : toSteps(
            scripts.generateQueries(
                state.random.selectRandom(SessionLabel.A, SessionLabel.STANDBY)));
  }

  private List<GeneratedStep> generateScript() {
    if (!state.standbys.contains(readNode) || state.random.nextBoolean(85)) {
      return toSteps(scripts.generatePrimaryScript());
    }
    var steps = new ArrayList<GeneratedStep>();
    if (state.target.isSimulated()) {
      steps.add(GeneratedStep.of(NodeCommand.CATCH_UP, readNode));
    }
    steps.addAll(toSteps(scripts.generateStandbyScript()));
    return steps;
  }

  private List<GeneratedStep> toSteps(List<ScriptStatement> script) {
    return script.stream().map(this::toStep).toList();
  }

  private GeneratedStep toStep(ScriptStatement statement) {
    String session = getOrDeclareSession(statement.session());
    Sql error = SqlParser.findSyntaxError(statement.text());
    return error == null
        ? GeneratedStep.of(session, statement.text())
        : GeneratedStep.of(
                new Action.Query(session, List.of(new Statement(statement.text(), error))))
            .withExpectation(ANY_OUTCOME_OR_SYNTAX_ERROR);
  }

  private String getOrDeclareSession(SessionLabel label) {
    String node = label == SessionLabel.STANDBY ? readNode : state.currentPrimary;
    return sessions.compute(
        label,
        (_, session) ->
            session != null && node.equals(state.sessions.get(session))
                ? session
                : state.declareSession("client", node));
  }
}
