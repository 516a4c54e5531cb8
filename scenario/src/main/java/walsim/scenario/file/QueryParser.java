package walsim.scenario.file;

import static walsim.scenario.file.YamlNode.quoteText;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import walsim.engine.error.SqlException;
import walsim.scenario.Action;
import walsim.scenario.Variables;
import walsim.server.output.TerminalEscaper;
import walsim.sql.Sql;
import walsim.sql.SqlParser;
import walsim.sql.SqlScript;
import walsim.sql.Statement;
import walsim.wal.InputException;

/** Parses the SQL of a session's step. */
final class QueryParser {
  /** The parse tree of a statement that walsim lacks. Only its text is used. */
  private record UnparsedSql() implements Sql.Utility {}

  private QueryParser() {}

  /**
   * {@code sql} is the value of {@code step}, with the counter of a repeat replaced.
   *
   * @param allowsSyntaxError whether a syntax error is the step's outcome, and no error in the file
   */
  static Action.Query parseQuery(
      YamlNode.Entry step, String sql, Dialect dialect, boolean allowsSyntaxError) {
    YamlNode value = step.value();
    IntFunction<String> locationPrefix =
        lineIndex -> YamlNode.formatLocation(value.file(), value.getLineOfText(lineIndex));
    var statements = new ArrayList<Statement>();
    int firstLineIndex = 0;
    try {
      for (SqlScript.Part part : SqlScript.splitStatements(sql, locationPrefix)) {
        firstLineIndex = part.lineIndex();
        Sql error =
            allowsSyntaxError
                ? SqlParser.findSyntaxError(Variables.bindSql(part.text(), Map.of()))
                : null;
        statements.add(
            new Statement(
                part.text(),
                error != null ? error : parseStatement(part, locationPrefix, dialect)));
      }
    } catch (InputException e) {
      throw new InputException(TerminalEscaper.escapeText(String.valueOf(e.getMessage())), e);
    } catch (SqlException e) {
      throw YamlNode.createError(
          value.file(), value.getLineOfText(firstLineIndex), String.valueOf(e.getMessage()));
    }
    if (statements.isEmpty()) {
      throw step.key().createError(quoteText(step.name()) + " has no SQL to run");
    }
    return new Action.Query(step.name(), List.copyOf(statements));
  }

  /** Each variable is parsed as an empty string, since its value is not known yet. */
  private static Sql parseStatement(
      SqlScript.Part part, IntFunction<String> locationPrefix, Dialect dialect) {
    try {
      return SqlParser.parse(
              Variables.bindSql(part.text(), Map.of()),
              lineIndex -> locationPrefix.apply(part.lineIndex() + lineIndex))
          .getFirst()
          .sql();
    } catch (InputException | SqlException e) {
      if (dialect == Dialect.POSTGRES) {
        return new UnparsedSql();
      }
      throw e;
    }
  }
}
