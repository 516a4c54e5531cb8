package walsim.sql;

import static java.util.Objects.requireNonNull;
import static walsim.sql.SqlErrors.createUnsupportedError;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.NameSuggester;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.sql.Token.Kind;

/** Parses the statements of {@link Sql}. Statements end at semicolons; empty ones are skipped. */
public final class SqlParser {
  private static final List<String> STATEMENT_KEYWORDS =
      List.of(
          """
          select insert update delete begin start commit end rollback abort savepoint release \
          prepare set lock create alter drop truncate vacuum checkpoint declare fetch close values \
          table copy analyze move execute deallocate discard show reset\
          """
              .split(" ", -1));

  private final TokenStream tokens;
  private final boolean isScenario;
  private final TransactionParser transactionParser;

  private SqlParser(SqlSource source) {
    this.tokens = new TokenStream(source);
    this.isScenario = source.locationPrefix() != null;
    this.transactionParser = new TransactionParser(tokens);
  }

  /**
   * Parses a client's query string.
   *
   * @throws SqlException for a syntax error, or with the name of an unsupported feature
   */
  public static List<Statement> parseClientQuery(String text) {
    return new SqlParser(new SqlSource(text, null)).parseStatements();
  }

  /** Parses the statements of a scenario step that has no source location. */
  public static List<Statement> parse(String text) {
    return parse(text, _ -> "");
  }

  /**
   * Parses the statements of a scenario step.
   *
   * @param locationPrefix returns the prefix of an error message for the zero-based line index of
   *     the error
   * @throws InputException that names the cause and the offending token
   */
  public static List<Statement> parse(String text, IntFunction<String> locationPrefix) {
    var source = new SqlSource(text, locationPrefix);
    SqlParser parser = null;
    try {
      parser = new SqlParser(source);
      return parser.parseStatements();
    } catch (SqlException e) {
      throw source.createInputError(
          parser == null ? 0 : parser.tokens.peek().start(),
          e.getMessage() + (e.detail().isEmpty() ? "" : "; " + e.detail()));
    }
  }

  /** Returns the syntax error that a client would get for {@code text}, or null. */
  public static Sql.@Nullable SyntaxError findSyntaxError(String text) {
    try {
      parseClientQuery(text);
      return null;
    } catch (SqlException error) {
      return error.state() == SqlState.SYNTAX_ERROR
          ? new Sql.SyntaxError(requireNonNull(error.getMessage()))
          : null;
    }
  }

  /** Parses the text of a column's default. */
  public static Expression parseExpression(String text) {
    return new ExpressionParser(new TokenStream(new SqlSource(text, null))).parseExpression();
  }

  private List<Statement> parseStatements() {
    var statements = new ArrayList<Statement>(1);
    while (tokens.peek().kind() != Kind.END) {
      if (!tokens.accept(";")) {
        Token first = tokens.peek();
        Sql sql = parseStatement();
        if (!tokens.peek().endsStatement()) {
          throw tokens.createUnexpectedTokenError("the end of the statement");
        }
        statements.add(new Statement(tokens.getTextFrom(first), sql));
      }
    }
    return List.copyOf(statements);
  }

  private Sql parseStatement() {
    Token first = tokens.peek();
    if (SelectParser.isQueryNext(tokens) || first.matchesText("(")) {
      return parseSelect();
    }
    Sql sql = first.kind() == Kind.WORD ? parseCommand(tokens.consume().value()) : null;
    if (sql == null) {
      throw tokens.createTokenError(
          first, "a statement", NameSuggester.formatSuggestion(first.value(), STATEMENT_KEYWORDS));
    }
    return sql;
  }

  /** Returns null if no statement starts with {@code keyword}. */
  private @Nullable Sql parseCommand(String keyword) {
    return switch (keyword) {
      case "insert" -> new RowChangeParser(tokens).parseInsert();
      case "update" -> new RowChangeParser(tokens).parseUpdate();
      case "delete" -> new RowChangeParser(tokens).parseDelete();
      case "begin" -> transactionParser.parseBegin();
      case "start" -> transactionParser.parseStartTransaction();
      case "commit" -> transactionParser.parseCommit();
      case "end" -> transactionParser.parseTransactionEnd(true);
      case "rollback" -> transactionParser.parseRollback();
      case "abort" -> transactionParser.parseTransactionEnd(false);
      case "savepoint" -> new Sql.Savepoint(tokens.parseIdentifier("a savepoint name"));
      case "release" -> new Sql.ReleaseSavepoint(transactionParser.parseSavepointName());
      case "prepare" ->
          tokens.accept("transaction")
              ? transactionParser.parsePrepareTransaction()
              : parsePrepare();
      case "execute" -> parseExecute();
      case "deallocate" -> {
        tokens.accept("prepare");
        yield new Sql.Deallocate(tokens.accept("all") ? null : parseStatementName());
      }
      case "discard" -> parseDiscard();
      case "set" ->
          tokens.accept("transaction")
                  || tokens.accept("session", "transaction")
                  || tokens.accept("local", "transaction")
              ? transactionParser.parseSetTransaction()
              : new SettingsParser(tokens).parseSet();
      case "show" -> new SettingsParser(tokens).parseShow();
      case "reset" -> new SettingsParser(tokens).parseReset();
      case "lock" -> new TableParser(tokens).parseLockTable();
      case "create", "alter", "drop" -> parseDefinition(keyword);
      case "truncate" -> new SchemaParser(tokens).parseTruncate();
      case "vacuum" -> new TableParser(tokens).parseVacuum();
      case "analyze", "analyse" -> new TableParser(tokens).parseAnalyze();
      case "copy" -> new CopyParser(tokens).parseCopy();
      case "checkpoint" -> new Sql.TakeCheckpoint();
      case "declare" -> parseDeclareCursor();
      case "fetch", "move" -> parseFetch(keyword.equals("move"));
      case "close" -> new Sql.CloseCursor(tokens.accept("all") ? null : parseCursorName());
      case "call",
          "cluster",
          "comment",
          "do",
          "explain",
          "grant",
          "import",
          "listen",
          "load",
          "merge",
          "notify",
          "reassign",
          "refresh",
          "reindex",
          "revoke",
          "security",
          "unlisten" ->
          throw createUnsupportedError(keyword.toUpperCase(Locale.ROOT));
      default -> null;
    };
  }

  private Sql parseDefinition(String keyword) {
    var replication = new ReplicationParser(tokens);
    var schema = new SchemaParser(tokens);
    boolean isReplication = replication.isReplicationObjectNext();
    if (keyword.equals("create")) {
      return isReplication ? replication.parseCreate() : schema.parseCreate();
    }
    if (keyword.equals("drop")) {
      return isReplication ? replication.parseDrop() : schema.parseDrop();
    }
    if (tokens.accept("system")) {
      return new SettingsParser(tokens).parseAlterSystem();
    }
    return isReplication ? replication.parseAlter() : schema.parseAlter();
  }

  private Sql.Select parseSelect() {
    SelectStatement query = new SelectParser(tokens).parseQuery();
    return new Sql.Select(
        isScenario ? SlotCreationQuery.selectSlotName(query) : query, isScenario, new PlanSlot());
  }

  private Sql parsePrepare() {
    String name = parseStatementName();
    List<Expression.TypeName> types = List.of();
    if (tokens.accept("(")) {
      types = tokens.parseCommaSeparatedList(() -> TypeNameParser.parseTypeName(tokens));
      tokens.expect(")");
    }
    tokens.expect("as");
    Token first = tokens.peek();
    Sql sql =
        tokens.acceptAny("insert", "update", "delete")
            ? requireNonNull(parseCommand(first.value()))
            : Sql.Select.of(new SelectParser(tokens).parseQuery());
    return new Sql.Prepare(name, types, new Statement(tokens.getTextFrom(first), sql));
  }

  private Sql parseExecute() {
    String name = parseStatementName();
    List<Expression> arguments = List.of();
    if (tokens.accept("(")) {
      arguments = tokens.parseCommaSeparatedList(new ExpressionParser(tokens)::parseExpression);
      tokens.expect(")");
    }
    return new Sql.Execute(name, arguments);
  }

  private Sql parseDiscard() {
    for (Sql.DiscardTarget target : Sql.DiscardTarget.values()) {
      if (tokens.accept(target.name().toLowerCase(Locale.ROOT))) {
        return new Sql.Discard(target);
      }
    }
    tokens.expect("temporary");
    return new Sql.Discard(Sql.DiscardTarget.TEMP);
  }

  private Sql parseDeclareCursor() {
    String cursor = parseCursorName();
    tokens.acceptAny("insensitive", "asensitive");
    tokens.rejectAny("SCROLL and BINARY cursors", "scroll", "binary");
    tokens.accept("no", "scroll");
    tokens.expect("cursor");
    tokens.rejectAny("cursors WITH HOLD", "with");
    tokens.accept("without", "hold");
    tokens.expect("for");
    return new Sql.DeclareCursor(cursor, parseSelect());
  }

  private Sql parseFetch(boolean isMove) {
    long count = tokens.peek(1).endsStatement() || tokens.accept("next") ? 1 : parseFetchCount();
    tokens.acceptAny("from", "in");
    return new Sql.Fetch(parseCursorName(), count, isMove);
  }

  private long parseFetchCount() {
    boolean forward = tokens.accept("forward");
    if (tokens.accept("all")) {
      return Long.MAX_VALUE;
    }
    tokens.rejectAny(
        "cursor directions other than forward",
        "backward",
        "prior",
        "first",
        "last",
        "absolute",
        "relative",
        "-");
    if (tokens.peek().kind() == Kind.NUMBER) {
      long count = tokens.parseBigint(false);
      if (count == 0) {
        throw createUnsupportedError("FETCH 0", "cursors only move forward");
      }
      return count;
    }
    if (forward || tokens.peek().matchesText("from") || tokens.peek().matchesText("in")) {
      return 1;
    }
    throw tokens.createUnexpectedTokenError("next, forward, all or a number of rows");
  }

  private String parseCursorName() {
    return tokens.parseIdentifier("a cursor name");
  }

  private String parseStatementName() {
    return tokens.parseIdentifier("a statement name");
  }
}
