package walsim.postgres.script;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import walsim.postgres.StatementTranslator;
import walsim.scenario.Scenario;
import walsim.sql.SqlScript;
import walsim.sql.Statement;

/**
 * Converts a scenario's statements to input for psql, such that psql interprets nothing in them but
 * the references to saved values.
 */
final class PsqlInput {
  /** The connection string with which one node subscribes to another. */
  record Connection(String subscriber, String publisher) {}

  /** The variables with a meaning for psql have upper-case names, and no name can have a hyphen. */
  private static final Pattern ORDINARY_VARIABLE = Pattern.compile("[a-z][a-z0-9_]*");

  /** After a colon, these characters start a reference to a variable. */
  private static final Pattern VARIABLE_START = Pattern.compile("[\\w\"{]|[^\\p{ASCII}]");

  private final Scenario scenario;
  private final StatementTranslator translator;
  private final boolean mayChangeStringSyntax;
  private final Map<String, String> renamedVariables = new LinkedHashMap<>();
  private final Map<Connection, String> connectionVariables = new LinkedHashMap<>();

  PsqlInput(Scenario scenario) {
    this.scenario = scenario;
    this.translator = new StatementTranslator(scenario);
    this.mayChangeStringSyntax =
        ScriptFeature.mentionsAny(scenario, List.of("standard_conforming_strings"));
  }

  /** Returns the psql variable that holds the saved value {@code name}. */
  String getVariableName(String name) {
    return ORDINARY_VARIABLE.matcher(name).matches()
        ? name
        : renamedVariables.computeIfAbsent(
            name, _ -> "_" + renamedVariables.size() + "_" + name.replace('-', '_'));
  }

  /** Returns the psql variable of each connection in the statements that were converted so far. */
  Map<Connection, String> getConnectionVariables() {
    return connectionVariables;
  }

  /** Throws {@link UnsupportedStepException} if psql cannot send {@code statement}. */
  String convertStatement(Statement statement, String session) {
    String subscriber = scenario.sessions().getOrDefault(session, "");
    return translator.translateStatement(
        statement,
        this::escapeStatement,
        publisher ->
            ":'%s'"
                .formatted(
                    connectionVariables.computeIfAbsent(
                        new Connection(subscriber, publisher),
                        _ -> "_connection" + (connectionVariables.size() + 1))));
  }

  private String escapeStatement(String sql) {
    List<SqlScript.Lexeme> lexemes = SqlScript.listLexemes(sql);
    requireNoCopyFromClient(lexemes);
    var escaped = new StringBuilder();
    int copiedEnd = 0;
    boolean followsEscapeString = false;
    for (SqlScript.Lexeme lexeme : lexemes) {
      String text = sql.substring(lexeme.start(), lexeme.end());
      escaped.append(sql, copiedEnd, lexeme.start());
      copiedEnd = lexeme.end();
      if (text.equals("\\")) {
        throw new UnsupportedStepException(
            "psql would execute the backslash outside quotes as a command of its own");
      }
      if (text.startsWith("'") && text.contains("\\")) {
        requireStandardString(followsEscapeString);
      }
      followsEscapeString = text.regionMatches(true, 0, "e'", 0, 2);
      if (text.startsWith(":'")) {
        text = ":'" + getVariableName(text.substring(2, text.length() - 1)) + "'";
      } else if (text.equals(":")
          && VARIABLE_START.matcher(sql).region(copiedEnd, sql.length()).lookingAt()) {
        text = "\\:";
      }
      escaped.append(text);
    }
    return escaped.append(sql, copiedEnd, sql.length()).toString();
  }

  /** psql and walsim must agree on where a string with a backslash ends. */
  private void requireStandardString(boolean followsEscapeString) {
    if (mayChangeStringSyntax || followsEscapeString) {
      throw new UnsupportedStepException(
          "psql may take the backslash in its string for an escape; write the string as E'...'");
    }
  }

  private static void requireNoCopyFromClient(List<SqlScript.Lexeme> lexemes) {
    if (lexemes.getFirst().text().equals("copy")
        && lexemes.stream().anyMatch(lexeme -> lexeme.text().equals("stdin"))) {
      throw new UnsupportedStepException("a script has no data for COPY FROM STDIN");
    }
  }
}
