package walsim.sql;

import static walsim.sql.SqlErrors.createUnsupportedError;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import walsim.sql.Expression.AllColumns;
import walsim.sql.Expression.CaseBranch;
import walsim.sql.Expression.Cast;
import walsim.sql.Expression.FunctionCall;
import walsim.sql.Expression.TypeName;
import walsim.sql.Expression.UntypedLiteral;
import walsim.sql.Token.Kind;

/** Parses the operands of an {@link Expression}: literals, columns, calls, CASE and CAST. */
final class OperandParser {
  private static final Pattern NUMBER =
      Pattern.compile("(\\d++\\.?\\d*+|\\.\\d++)([eE][-+]?\\d++)?");

  private final TokenStream tokens;
  private final ExpressionParser expressions;

  OperandParser(TokenStream tokens, ExpressionParser expressions) {
    this.tokens = tokens;
    this.expressions = expressions;
  }

  Expression parseOperand() {
    Expression operand =
        switch (tokens.peek().kind()) {
          case NUMBER -> parseNumber();
          case STRING -> parseString();
          case PARAMETER -> parseParameter();
          case WORD -> parseWord();
          case QUOTED_NAME -> parseName();
          case SYMBOL, VARIABLE, END -> parseParenthesized();
        };
    if (tokens.peek().matchesText("[")) {
      throw createUnsupportedError("subscripts");
    }
    if (tokens.peek().matchesText(".")) {
      throw createUnsupportedError("selecting a field of a composite value");
    }
    return operand;
  }

  private Expression parseString() {
    int position = tokens.getPosition();
    return new UntypedLiteral(tokens.parseStringLiteral("a value"), position);
  }

  private Expression parseParameter() {
    int position = tokens.getPosition();
    return new Expression.Parameter(Integer.parseInt(tokens.consume().value()), position);
  }

  private Expression parseNumber() {
    if (!tokens.peek().isInteger() && !NUMBER.matcher(tokens.peek().value()).matches()) {
      throw tokens.createUnexpectedTokenError("a decimal number");
    }
    return new Expression.NumberLiteral(tokens.consume().value());
  }

  private Expression parseParenthesized() {
    if (!tokens.accept("(")) {
      throw tokens.createUnexpectedTokenError("an expression");
    }
    Expression expression =
        SelectParser.isQueryNext(tokens)
            ? new Expression.ScalarSubquery(SelectParser.parseSubquery(tokens))
            : expressions.parseExpression();
    if (tokens.peek().matchesText(",")) {
      throw createUnsupportedError("row constructors");
    }
    tokens.expect(")");
    return expression;
  }

  private Expression parseWord() {
    String word = tokens.peek().value();
    return switch (word) {
      case "null" -> {
        tokens.consume();
        yield UntypedLiteral.NULL;
      }
      case "default" -> {
        tokens.consume();
        yield new Expression.Default();
      }
      case "true", "false" -> new Expression.BooleanLiteral(tokens.consume().matchesText("true"));
      case "case" -> parseCase();
      case "cast" -> parseCast();
      case "left", "right" -> {
        int position = tokens.getPosition();
        yield parseCall(tokens.consume().value(), position);
      }
      case "exists" -> tokens.accept("exists", "(") ? parseExists() : parseName();
      case "array" ->
          throw createUnsupportedError("ARRAY constructors", "write a literal such as '{1,2}'");
      case "current_catalog",
          "current_date",
          "current_role",
          "current_schema",
          "current_time",
          "current_timestamp",
          "current_user",
          "localtime",
          "localtimestamp",
          "session_user",
          "user" ->
          parseKeywordFunction();
      default -> parseName();
    };
  }

  private Expression parseExists() {
    var exists = new Expression.Exists(SelectParser.parseSubquery(tokens));
    tokens.expect(")");
    return exists;
  }

  /** Parses a function that needs no parentheses, such as CURRENT_TIMESTAMP. */
  private Expression parseKeywordFunction() {
    int position = tokens.getPosition();
    String name = tokens.consume().value();
    if (name.equals("current_schema")) {
      tokens.accept("(", ")");
    }
    var call = new FunctionCall(name, List.of(), false, null, position);
    if (!name.endsWith("timestamp") || !tokens.peek().matchesText("(")) {
      return call;
    }
    var type = new QualifiedName(null, name.startsWith("local") ? "timestamp" : "timestamptz");
    return new Cast(call, new TypeName(type, TypeNameParser.parseModifiers(tokens), false));
  }

  private Expression parseCase() {
    tokens.expect("case");
    Expression subject = tokens.peek().matchesText("when") ? null : expressions.parseExpression();
    var branches = new ArrayList<CaseBranch>();
    tokens.expect("when");
    do {
      Expression condition = expressions.parseExpression();
      tokens.expect("then");
      branches.add(new CaseBranch(condition, expressions.parseExpression()));
    } while (tokens.accept("when"));
    Expression defaultResult =
        tokens.accept("else") ? expressions.parseExpression() : UntypedLiteral.NULL;
    tokens.expect("end");
    return new Expression.Case(subject, List.copyOf(branches), defaultResult);
  }

  private Expression parseCast() {
    tokens.expect("cast", "(");
    Expression operand = expressions.parseExpression();
    tokens.expect("as");
    TypeName type = TypeNameParser.parseTypeName(tokens);
    tokens.expect(")");
    return new Cast(operand, type);
  }

  private Expression parseName() {
    if (TypeNameParser.isTypedLiteralNext(tokens)) {
      return parseTypedLiteral();
    }
    int position = tokens.getPosition();
    var names = new ArrayList<String>(2);
    names.add(tokens.parseIdentifier("an expression"));
    while (tokens.accept(".")) {
      if (tokens.accept("*")) {
        return new AllColumns(List.copyOf(names));
      }
      names.add(tokens.parseLabel("a column name"));
    }
    String name = names.removeLast();
    if (!tokens.peek().matchesText("(")) {
      return new Expression.ColumnReference(List.copyOf(names), name, position);
    }
    if (!names.isEmpty() && !names.equals(List.of("pg_catalog"))) {
      throw createUnsupportedError("the function " + String.join(".", names) + "." + name);
    }
    return parseCall(name, position);
  }

  private Expression parseTypedLiteral() {
    Token first = tokens.peek();
    if (first.end() == tokens.peek(1).start()
        && (first.matchesText("b") || first.matchesText("x") || first.matchesText("n"))) {
      throw createUnsupportedError("B'', X'' and N'' constants", "write a cast of a string");
    }
    TypeName type = TypeNameParser.parseLiteralTypeName(tokens);
    Expression literal = parseString();
    if (first.matchesText("interval")) {
      TypeNameParser.rejectIntervalFields(tokens);
    }
    return new Cast(literal, type);
  }

  private Expression parseCall(String name, int position) {
    tokens.expect("(");
    if (name.equals("trim")) {
      return parseTrim();
    }
    if (name.equals("row")) {
      throw createUnsupportedError("row constructors");
    }
    boolean distinct = !tokens.accept("all") && tokens.accept("distinct");
    List<Expression> arguments = parseArguments(name);
    if (tokens.peek().matchesText("order")) {
      throw createUnsupportedError("ORDER BY in an aggregate");
    }
    tokens.expect(")");
    Expression filter = null;
    if (tokens.accept("filter", "(", "where")) {
      filter = expressions.parseExpression();
      tokens.expect(")");
    }
    if (tokens.accept("over") || tokens.accept("within", "group")) {
      throw createUnsupportedError("window functions and ordered-set aggregates");
    }
    return new FunctionCall(name, arguments, distinct, filter, position);
  }

  private Expression parseTrim() {
    String name =
        tokens.accept("leading") ? "ltrim" : tokens.accept("trailing") ? "rtrim" : "btrim";
    if (name.equals("btrim")) {
      tokens.accept("both");
    }
    tokens.accept("from");
    var arguments = new ArrayList<>(tokens.parseCommaSeparatedList(expressions::parseExpression));
    if (arguments.size() == 1 && tokens.accept("from")) {
      arguments.addFirst(expressions.parseExpression());
    }
    tokens.expect(")");
    return new FunctionCall(name, List.copyOf(arguments));
  }

  private Expression parseArgument() {
    if (!tokens.peek(1).matchesText("=>") && !tokens.peek(1).matchesText(":")) {
      return expressions.parseExpression();
    }
    String name = tokens.parseIdentifier("a parameter name");
    if (!tokens.accept("=>")) {
      tokens.expect(":", "=");
    }
    return new Expression.NamedArgument(name, expressions.parseExpression());
  }

  private List<Expression> parseArguments(String functionName) {
    if (tokens.peek().matchesText(")")) {
      return List.of();
    }
    if (tokens.accept("*")) {
      return List.of(new AllColumns(List.of()));
    }
    if (functionName.equals("extract")) {
      Expression field =
          new UntypedLiteral(
              tokens.peek().kind() == Kind.STRING
                  ? tokens.consume().value()
                  : tokens.parseIdentifier("a field name"),
              0);
      tokens.expect("from");
      return List.of(field, expressions.parseExpression());
    }
    if (functionName.equals("position")) {
      Expression substring = expressions.parseWithoutKeywordOperators();
      tokens.expect("in");
      return List.of(expressions.parseWithoutKeywordOperators(), substring);
    }
    var arguments = new ArrayList<>(tokens.parseCommaSeparatedList(this::parseArgument));
    if (functionName.equals("substring") && arguments.size() == 1 && tokens.accept("from")) {
      arguments.add(expressions.parseExpression());
      if (tokens.accept("for")) {
        arguments.add(expressions.parseExpression());
      }
    } else if (functionName.equals("substring") && arguments.size() == 1 && tokens.accept("for")) {
      Expression length = expressions.parseExpression();
      arguments.add(
          tokens.accept("from")
              ? expressions.parseExpression()
              : new Expression.NumberLiteral("1"));
      arguments.add(length);
    }
    return List.copyOf(arguments);
  }
}
