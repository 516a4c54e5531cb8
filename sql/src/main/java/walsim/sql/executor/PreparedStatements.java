package walsim.sql.executor;

import static walsim.sql.SqlErrors.createUnsupportedError;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import walsim.engine.Session;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.type.DataType;
import walsim.engine.type.Datum;
import walsim.sql.ColumnDefinition;
import walsim.sql.Sql;
import walsim.sql.Statement;
import walsim.sql.expression.ExpressionBinder;
import walsim.sql.expression.ParameterTypes;
import walsim.sql.query.StatementBinder;

/** The prepared statements of one session. The unnamed statement has the name "". */
final class PreparedStatements {
  private static final int MAX_STATEMENT_COUNT = 10_000;
  private static final int MAX_TOTAL_TEXT_LENGTH = 16 << 20;

  private final SessionState state;
  private final Portals portals;
  private final Map<String, PreparedStatement> statementsByName = new HashMap<>();

  PreparedStatements(SessionState state, Portals portals) {
    this.state = state;
    this.portals = portals;
  }

  /** Describes and stores {@code statement}, which is null for an empty query string. */
  PreparedStatement prepareStatement(
      String name, @Nullable Statement statement, List<? extends @Nullable DataType> types) {
    PreparedStatement prepared = describeStatement(statement, types);
    if (!name.isEmpty() && statementsByName.containsKey(name)) {
      throw new SqlException(
          SqlState.DUPLICATE_PREPARED_STATEMENT,
          "prepared statement \"" + name + "\" already exists");
    }
    if (statementsByName.size() >= MAX_STATEMENT_COUNT && !name.isEmpty()) {
      throw new SqlException(
          SqlState.PROGRAM_LIMIT_EXCEEDED,
          "a session may have at most " + MAX_STATEMENT_COUNT + " prepared statements");
    }
    if (!name.isEmpty() && getTextLength(prepared) + getTotalTextLength() > MAX_TOTAL_TEXT_LENGTH) {
      throw new SqlException(
          SqlState.PROGRAM_LIMIT_EXCEEDED,
          "the prepared statements of a session may have at most "
              + MAX_TOTAL_TEXT_LENGTH
              + " characters in total");
    }
    statementsByName.put(name, prepared);
    return prepared;
  }

  private long getTotalTextLength() {
    long length = 0;
    for (PreparedStatement prepared : statementsByName.values()) {
      length += getTextLength(prepared);
    }
    return length;
  }

  private static int getTextLength(PreparedStatement prepared) {
    Statement statement = prepared.statement();
    return statement == null ? 0 : statement.text().length();
  }

  private PreparedStatement describeStatement(
      @Nullable Statement statement, List<? extends @Nullable DataType> types) {
    Sql sql = statement == null ? null : statement.sql();
    Sql query = sql instanceof Sql.DeclareCursor declare ? declare.select() : sql;
    if (!(query instanceof Sql.Plannable plannable)) {
      return new PreparedStatement(
          statement, new ParameterTypes(types, false).toList(), describeCommand(sql));
    }
    Session session = state.session;
    StatementPlan plan =
        session.runWithSnapshot(() ->
            session.runQuery(transaction ->
                StatementPlan.getOrBind(
                    plannable,
                    types,
                    true,
                    new StatementExecution(state, transaction, StatementExecution.NO_PARAMETERS))));
    return new PreparedStatement(
        statement,
        plan.parameterTypes(),
        sql instanceof Sql.DeclareCursor ? null : plan.getColumns());
  }

  /** Returns the result columns of a statement that has no plan of its own, or null. */
  @Nullable List<ColumnDefinition> describeCommand(@Nullable Sql sql) {
    if (sql instanceof Sql.Utility utility) {
      return state.extension.describeUtility(utility);
    }
    if (sql instanceof Sql.Fetch fetch && !fetch.isMove()) {
      Portal cursor = portals.findPortal(fetch.cursor());
      return cursor == null ? null : cursor.getColumns();
    }
    if (sql instanceof Sql.Execute execute) {
      PreparedStatement target = statementsByName.get(execute.name());
      return target == null ? null : target.columns();
    }
    return null;
  }

  PreparedStatement getStatement(String name) {
    PreparedStatement statement = statementsByName.get(name);
    if (statement == null) {
      throw new SqlException(
          SqlState.INVALID_SQL_STATEMENT_NAME,
          name.isEmpty()
              ? "unnamed prepared statement does not exist"
              : "prepared statement \"" + name + "\" does not exist");
    }
    return statement;
  }

  void removeStatement(String name) {
    statementsByName.remove(name);
  }

  void removeNamedStatements() {
    statementsByName.keySet().retainAll(Set.of(""));
  }

  void executePrepare(Sql.Prepare prepare) {
    List<DataType> types =
        state.session.runQuery(transaction -> {
          ExpressionBinder binder =
              new StatementExecution(state, transaction, StatementExecution.NO_PARAMETERS)
                  .createBinder()
                  .expressions();
          return prepare.parameterTypes().stream().map(binder::resolveType).toList();
        });
    prepareStatement(prepare.name(), prepare.statement(), types);
  }

  /** Makes {@code portal} run the statement that {@code execute} names. */
  void resolveExecute(Sql.Execute execute, Portal portal) {
    state.session.execute(transaction -> {
      PreparedStatement target = getStatement(execute.name());
      if (target.statement() == null || !(target.statement().sql() instanceof Sql.Plannable)) {
        throw createUnsupportedError("EXECUTE of a prepared utility statement");
      }
      List<DataType> types = target.parameterTypes();
      if (!types.isEmpty() && types.size() != execute.arguments().size()) {
        throw new SqlException(
                SqlState.SYNTAX_ERROR,
                "wrong number of parameters for prepared statement \"" + execute.name() + "\"")
            .withDetail(
                "Expected %d parameters but got %d."
                    .formatted(types.size(), execute.arguments().size()));
      }
      var execution = new StatementExecution(state, transaction, StatementExecution.NO_PARAMETERS);
      StatementBinder binder = execution.createBinder();
      var values = new Datum[types.size()];
      for (int i = 0; i < values.length; i++) {
        var parameter = new ColumnDefinition("$" + (i + 1), types.get(i));
        values[i] =
            binder
                .bindAssignment(execute.arguments().get(i), parameter, "EXECUTE parameters")
                .evaluateConstant(execution);
      }
      execution.closeCursors();
      portal.prepared = target;
      portal.parameters = values;
    });
  }
}
