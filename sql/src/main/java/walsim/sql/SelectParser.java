package walsim.sql;

import static walsim.sql.SqlErrors.createUnsupportedError;

import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.sql.Expression.FunctionCall;
import walsim.sql.SelectStatement.DerivedTable;
import walsim.sql.SelectStatement.FromClause;
import walsim.sql.SelectStatement.FromItem;
import walsim.sql.SelectStatement.FunctionReference;
import walsim.sql.SelectStatement.OrderItem;
import walsim.sql.SelectStatement.TableReference;
import walsim.sql.SelectStatement.Target;
import walsim.sql.SelectStatement.ValuesList;
import walsim.sql.Token.Kind;
import walsim.wal.InputException;

/** Parses a {@link SelectStatement}. */
public final class SelectParser {
  private static final Set<String> OTHER_STATEMENT_KEYWORDS =
      Set.of(
          """
          abort alter analyze begin call checkpoint close cluster comment commit copy create \
          deallocate declare delete discard do drop end execute explain fetch grant insert listen \
          lock merge move notify prepare refresh reindex release reset revoke rollback savepoint \
          set show start truncate update vacuum\
          """
              .split(" ", -1));

  private static final Set<String> CLAUSE_TOKENS =
      Set.of(")", "from", "where", "group", "having", "order", "limit", "offset", "fetch");

  private static final Set<String> JOIN_TOKENS =
      Set.of(",", "join", "inner", "left", "right", "full", "cross", "natural");

  private static final Set<String> UNSUPPORTED_CLAUSE_KEYWORDS =
      Set.of("union", "intersect", "except", "window", "into", "tablesample");

  /** The keywords that are a column alias only after AS. */
  private static final Set<String> NON_BARE_LABELS =
      Set.of(
          """
          array as char character create day except fetch filter for from grant group having hour \
          intersect into isnull limit minute month notnull offset on order over overlaps precision \
          returning second to union varying where window with within without year\
          """
              .split(" ", -1));

  private final TokenStream tokens;
  private final ExpressionParser expressions;
  private @Nullable Expression limit;
  private @Nullable Expression offset;

  SelectParser(TokenStream tokens) {
    this.tokens = tokens;
    this.expressions = new ExpressionParser(tokens);
  }

  /**
   * Parses {@code text}, which has one SELECT or TABLE statement.
   *
   * @throws SqlException for a syntax error, or with the name of an unsupported feature
   */
  public static SelectStatement parse(String text) {
    try {
      return parseOnlyStatement(new TokenStream(new SqlSource(text, _ -> "")));
    } catch (InputException e) {
      throw new SqlException(SqlState.SYNTAX_ERROR, "syntax error: " + e.getMessage());
    }
  }

  private static SelectStatement parseOnlyStatement(TokenStream tokens) {
    if (isOneOf(tokens.peek(), OTHER_STATEMENT_KEYWORDS)) {
      throw createUnsupportedError(
          tokens.peek().value().toUpperCase(Locale.ROOT) + " here", "a query is one SELECT");
    }
    SelectStatement statement = new SelectParser(tokens).parseQuery();
    if (!tokens.peek().endsStatement()) {
      throw tokens.createUnexpectedTokenError("the end of the statement");
    }
    while (tokens.peek().matchesText(";")) {
      tokens.consume();
    }
    if (tokens.peek().kind() != Kind.END) {
      throw createUnsupportedError("more than one statement in a query");
    }
    return statement;
  }

  /** Whether a query without parentheses is next. */
  static boolean isQueryNext(TokenStream tokens) {
    Token next = tokens.peek();
    return next.matchesText("select")
        || next.matchesText("table")
        || next.matchesText("with")
        || (next.matchesText("values") && tokens.peek(1).matchesText("("));
  }

  static SelectStatement parseSubquery(TokenStream tokens) {
    tokens.enterNesting();
    SelectStatement query = new SelectParser(tokens).parseQuery();
    tokens.leaveNesting();
    return query;
  }

  /** Parses SELECT, TABLE or VALUES. A parser reads only one query. */
  SelectStatement parseQuery() {
    tokens.rejectAny("WITH", "with");
    SelectStatement query;
    if (tokens.accept("(")) {
      query = parseSubquery(tokens);
      tokens.expect(")");
      tokens.rejectAny("clauses after a query in parentheses", "order", "limit", "offset");
    } else if (tokens.accept("table")) {
      query = parseAllColumnsOf(parseTableReference());
    } else {
      query = tokens.accept("values") ? parseAllColumnsOf(parseValuesList()) : parseSelect();
    }
    if (isOneOf(tokens.peek(), UNSUPPORTED_CLAUSE_KEYWORDS)) {
      throw createUnsupportedError(tokens.peek().value().toUpperCase(Locale.ROOT));
    }
    tokens.rejectAny("row locks (FOR UPDATE, FOR SHARE)", "for");
    return query;
  }

  private SelectStatement parseAllColumnsOf(FromItem item) {
    List<OrderItem> orderBy = parseOrderBy();
    parseLimitAndOffset();
    var from = new FromClause(item, null, List.of());
    return new SelectStatement(
        false, SelectStatement.ALL_COLUMNS, from, null, List.of(), null, orderBy, limit, offset);
  }

  private ValuesList parseValuesList() {
    return new ValuesList(tokens.parseCommaSeparatedList(this::parseValuesRow));
  }

  private List<Expression> parseValuesRow() {
    tokens.expect("(");
    List<Expression> row = tokens.parseCommaSeparatedList(expressions::parseExpression);
    tokens.expect(")");
    return row;
  }

  private SelectStatement parseSelect() {
    tokens.expect("select");
    boolean distinct = !tokens.accept("all") && tokens.accept("distinct");
    if (distinct && tokens.accept("on")) {
      throw createUnsupportedError("DISTINCT ON");
    }
    List<Target> targets =
        !distinct && (isOneOf(tokens.peek(), CLAUSE_TOKENS) || tokens.peek().endsStatement())
            ? List.of()
            : parseTargets();
    FromClause from = tokens.accept("from") ? parseFrom() : null;
    Expression where = tokens.accept("where") ? expressions.parseExpression() : null;
    List<Expression> groupBy =
        tokens.accept("group", "by")
            ? tokens.parseCommaSeparatedList(this::parseGroupItem)
            : List.of();
    Expression having = tokens.accept("having") ? expressions.parseExpression() : null;
    List<OrderItem> orderBy = parseOrderBy();
    parseLimitAndOffset();
    return new SelectStatement(
        distinct, targets, from, where, groupBy, having, orderBy, limit, offset);
  }

  List<Target> parseTargets() {
    return tokens.parseCommaSeparatedList(this::parseTarget);
  }

  private Target parseTarget() {
    if (tokens.accept("*")) {
      return new Target(new Expression.AllColumns(List.of()), null);
    }
    Expression expression = expressions.parseExpression();
    boolean hasAlias =
        tokens.accept("as") || (tokens.peek().isName() && !isOneOf(tokens.peek(), NON_BARE_LABELS));
    return new Target(expression, hasAlias ? tokens.parseLabel("a column alias") : null);
  }

  private boolean isAliasNext() {
    return tokens.peek().isName() && !TokenStream.isReservedKeyword(tokens.peek());
  }

  /** Parses {@code [AS] alias}, or returns null if no alias is next. */
  @Nullable String parseTableAlias() {
    return tokens.accept("as") || isAliasNext() ? tokens.parseIdentifier("a table alias") : null;
  }

  private FromClause parseFrom() {
    tokens.rejectAny("LATERAL", "lateral");
    FromItem item = parseFromItem();
    if (tokens.accept("with", "ordinality")) {
      throw createUnsupportedError("WITH ORDINALITY");
    }
    String alias = parseTableAlias();
    if (alias == null && item instanceof DerivedTable) {
      throw tokens.createSyntaxError("subquery in FROM must have an alias");
    }
    List<String> columnAliases = alias == null ? List.of() : tokens.parseOptionalColumnList();
    if (isOneOf(tokens.peek(), JOIN_TOKENS)) {
      throw createUnsupportedError("joins", "query each table on its own");
    }
    return new FromClause(item, alias, columnAliases);
  }

  private FromItem parseFromItem() {
    if (tokens.accept("(")) {
      if (!isQueryNext(tokens) && !tokens.peek().matchesText("(")) {
        throw createUnsupportedError("joins", "query each table on its own");
      }
      var table = new DerivedTable(parseSubquery(tokens));
      tokens.expect(")");
      return table;
    }
    int nameLength = tokens.peek(1).matchesText(".") ? 3 : 1;
    if (!tokens.peek(nameLength).matchesText("(") || tokens.peek().matchesText("only")) {
      return parseTableReference();
    }
    if (new OperandParser(tokens, expressions).parseOperand() instanceof FunctionCall call) {
      return new FunctionReference(call);
    }
    throw createUnsupportedError("this expression in FROM");
  }

  TableReference parseTableReference() {
    int position = tokens.getPosition();
    boolean only = tokens.accept("only");
    boolean parenthesized = only && tokens.accept("(");
    QualifiedName name = TypeNameParser.parseQualifiedName(tokens, "a table name");
    if (parenthesized) {
      tokens.expect(")");
    } else if (!only) {
      tokens.accept("*");
    }
    return new TableReference(name, only, position);
  }

  private Expression parseGroupItem() {
    if (tokens.accept("grouping", "sets")
        || tokens.accept("rollup", "(")
        || tokens.accept("cube", "(")
        || tokens.accept("(", ")")
        || tokens.acceptAny("all", "distinct")) {
      throw createUnsupportedError("grouping sets, ROLLUP, CUBE and GROUP BY ALL");
    }
    return expressions.parseExpression();
  }

  private List<OrderItem> parseOrderBy() {
    return tokens.accept("order", "by")
        ? tokens.parseCommaSeparatedList(this::parseOrderItem)
        : List.of();
  }

  private OrderItem parseOrderItem() {
    Expression expression = expressions.parseExpression();
    if (tokens.accept("using")) {
      throw createUnsupportedError("ORDER BY ... USING");
    }
    boolean descending = !tokens.accept("asc") && tokens.accept("desc");
    boolean nullsFirst =
        tokens.accept("nulls", "first") || (!tokens.accept("nulls", "last") && descending);
    return new OrderItem(expression, descending, nullsFirst);
  }

  private void parseLimitAndOffset() {
    while (true) {
      if (limit == null && tokens.accept("limit")) {
        limit =
            tokens.accept("all") ? Expression.UntypedLiteral.NULL : expressions.parseExpression();
      } else if (limit == null && tokens.accept("fetch")) {
        limit = parseFetchFirst();
      } else if (offset == null && tokens.accept("offset")) {
        offset = expressions.parseExpression();
        tokens.acceptAny("row", "rows");
      } else {
        return;
      }
    }
  }

  private Expression parseFetchFirst() {
    if (!tokens.accept("next")) {
      tokens.expect("first");
    }
    Expression count = new Expression.NumberLiteral("1");
    if (!tokens.acceptAny("row", "rows")) {
      count = expressions.parseExpression();
      if (!tokens.accept("row")) {
        tokens.expect("rows");
      }
    }
    if (tokens.accept("with", "ties")) {
      throw createUnsupportedError("FETCH FIRST ... WITH TIES");
    }
    tokens.expect("only");
    return count;
  }

  private static boolean isOneOf(Token token, Set<String> texts) {
    return token.matchesText(token.value()) && texts.contains(token.value());
  }
}
