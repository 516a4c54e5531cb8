package walsim.sql;

import static walsim.sql.SqlErrors.createUnsupportedError;

import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.sql.SelectStatement.TableReference;

/** Parses INSERT, UPDATE and DELETE. The caller has consumed the statement's first keyword. */
final class RowChangeParser {
  private final TokenStream tokens;
  private final SelectParser queries;

  RowChangeParser(TokenStream tokens) {
    this.tokens = tokens;
    this.queries = new SelectParser(tokens);
  }

  Sql parseInsert() {
    tokens.expect("into");
    TableReference table = queries.parseTableReference();
    String alias = tokens.accept("as") ? tokens.parseIdentifier("a table alias") : null;
    List<String> columns =
        tokens.peek(1).matchesText("select") ? List.of() : tokens.parseOptionalColumnList();
    tokens.rejectAny("OVERRIDING", "overriding");
    SelectStatement source =
        columns.isEmpty() && tokens.accept("default", "values")
            ? SelectStatement.of(
                SelectStatement.ALL_COLUMNS, new SelectStatement.ValuesList(List.of(List.of())))
            : queries.parseQuery();
    tokens.rejectAny("ON CONFLICT", "on");
    return new Sql.Insert(table, alias, columns, source, parseReturning(), new PlanSlot());
  }

  Sql parseUpdate() {
    TableReference table = queries.parseTableReference();
    String alias = tokens.peek().matchesText("set") ? null : queries.parseTableAlias();
    tokens.expect("set");
    var expressions = new ExpressionParser(tokens);
    List<Sql.Assignment> assignments =
        tokens.parseCommaSeparatedList(() -> parseAssignment(expressions));
    tokens.rejectAny("joins (UPDATE ... FROM)", "from");
    return new Sql.Update(
        table, alias, assignments, parseWhere(), parseReturning(), new PlanSlot());
  }

  /** Parses {@code column = value} or {@code (column, ...) = (value, ...)}. */
  private Sql.Assignment parseAssignment(ExpressionParser expressions) {
    List<String> columns = tokens.parseOptionalColumnList();
    if (columns.isEmpty()) {
      String column = tokens.parseIdentifier("a column name");
      tokens.rejectAny("assignment to a field or an element", ".", "[");
      tokens.expect("=");
      return new Sql.Assignment(List.of(column), List.of(expressions.parseExpression()));
    }
    tokens.expect("=");
    tokens.accept("row");
    tokens.expect("(");
    tokens.rejectAny("assignment of a subquery to several columns", "select");
    List<Expression> values = tokens.parseCommaSeparatedList(expressions::parseExpression);
    tokens.expect(")");
    return new Sql.Assignment(columns, values);
  }

  Sql parseDelete() {
    tokens.expect("from");
    TableReference table = queries.parseTableReference();
    String alias = queries.parseTableAlias();
    tokens.rejectAny("joins (DELETE ... USING)", "using");
    return new Sql.Delete(table, alias, parseWhere(), parseReturning(), new PlanSlot());
  }

  private @Nullable Expression parseWhere() {
    if (tokens.accept("where", "current", "of")) {
      throw createUnsupportedError("WHERE CURRENT OF");
    }
    return tokens.accept("where") ? new ExpressionParser(tokens).parseExpression() : null;
  }

  private List<SelectStatement.Target> parseReturning() {
    return tokens.accept("returning") ? queries.parseTargets() : List.of();
  }
}
