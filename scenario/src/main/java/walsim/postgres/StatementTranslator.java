package walsim.postgres;

import java.util.HashSet;
import java.util.Set;
import java.util.function.UnaryOperator;
import walsim.scenario.Scenario;
import walsim.sql.SchemaCommand;
import walsim.sql.SlotCreationQuery;
import walsim.sql.Sql;
import walsim.sql.SqlScript;
import walsim.sql.Statement;

/** Converts the statements of one scenario to the text that a server in another process gets. */
public final class StatementTranslator {
  private final Set<String> idKeyTables = new HashSet<>();

  public StatementTranslator(Scenario scenario) {
    scenario
        .streamStatements()
        .forEach(statement -> {
          if (statement.sql() instanceof SchemaCommand.CreateTable create && create.hasIdKey()) {
            idKeyTables.add(create.table());
          }
        });
  }

  /**
   * Adds the implicit order, and replaces the connection of a subscription.
   *
   * @param bindVariables returns a text with its references to saved values replaced
   * @param formatConnection returns the SQL for the connection string of the named publisher
   */
  public String translateStatement(
      Statement statement,
      UnaryOperator<String> bindVariables,
      UnaryOperator<String> formatConnection) {
    String sql = bindVariables.apply(statement.toTextWithOrderBy(idKeyTables));
    String publisher =
        statement.sql() instanceof Sql.SubscriptionCommand command ? command.findPublisher() : null;
    if (publisher == null) {
      return SlotCreationQuery.convertText(statement.sql(), sql);
    }
    SqlScript.Lexeme connection =
        SqlScript.listLexemes(sql).stream()
            .filter(SqlScript.Lexeme::isStringLiteral)
            .findFirst()
            .orElseThrow();
    return sql.substring(0, connection.start())
        + formatConnection.apply(publisher)
        + sql.substring(connection.end());
  }
}
