package walsim.sql;

import static walsim.sql.SqlErrors.createUnsupportedError;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.sql.Expression.ArrayComparison;
import walsim.sql.Expression.BinaryOperation;
import walsim.sql.Expression.FunctionCall;
import walsim.sql.Expression.Junction;
import walsim.sql.Expression.Not;
import walsim.sql.Expression.NumberLiteral;
import walsim.sql.Token.Kind;

/** Parses the operators of an {@link Expression} by precedence climbing. */
final class ExpressionParser {
  /** PostgreSQL's precedence levels, from the lowest. */
  private enum Precedence {
    NONE,
    OR,
    AND,
    NOT,
    IS,
    COMPARISON,
    PATTERN,
    OTHER_OPERATOR,
    ADDITION,
    MULTIPLICATION,
    EXPONENTIATION,
    TIME_ZONE,
    COLLATE,
    SIGN,
    CAST
  }

  private final TokenStream tokens;
  private final OperandParser operands;

  ExpressionParser(TokenStream tokens) {
    this.tokens = tokens;
    this.operands = new OperandParser(tokens, this);
  }

  Expression parseExpression() {
    return parseAbove(Precedence.NONE);
  }

  /** Parses the first argument of {@code position(a IN b)}, in which IN is not an operator. */
  Expression parseWithoutKeywordOperators() {
    return parseAbove(Precedence.PATTERN);
  }

  /** Parses an expression whose operators all bind more tightly than {@code bound}. */
  private Expression parseAbove(Precedence bound) {
    tokens.enterNesting();
    Expression left = parsePrefixOperation();
    for (Precedence next = peekPrecedence(); next.compareTo(bound) > 0; next = peekPrecedence()) {
      left = parseOperation(left, next);
    }
    tokens.leaveNesting();
    return left;
  }

  private Expression parsePrefixOperation() {
    if (tokens.accept("not")) {
      return new Not(parseAbove(Precedence.NOT));
    }
    Precedence precedence = peekPrecedence();
    if (precedence != Precedence.ADDITION && precedence != Precedence.OTHER_OPERATOR) {
      return operands.parseOperand();
    }
    String operator = tokens.consume().value();
    Expression operand =
        parseAbove(precedence == Precedence.ADDITION ? Precedence.SIGN : precedence);
    if (operator.equals("-") && operand instanceof NumberLiteral(String text)) {
      return new NumberLiteral(text.startsWith("-") ? text.substring(1) : "-" + text);
    }
    return new Expression.PrefixOperation(operator, operand);
  }

  private Precedence peekPrecedence() {
    Token token = tokens.peek();
    if (token.kind() == Kind.SYMBOL) {
      return switch (token.value()) {
        case "=", "<>", "!=", "<", "<=", ">", ">=" -> Precedence.COMPARISON;
        case "+", "-" -> Precedence.ADDITION;
        case "*", "/", "%" -> Precedence.MULTIPLICATION;
        case "^" -> Precedence.EXPONENTIATION;
        case "::" -> Precedence.CAST;
        default ->
            Tokenizer.OPERATOR_CHARACTERS.indexOf(token.value().charAt(0)) >= 0
                ? Precedence.OTHER_OPERATOR
                : Precedence.NONE;
      };
    }
    if (token.kind() != Kind.WORD) {
      return Precedence.NONE;
    }
    return switch (token.value()) {
      case "or" -> Precedence.OR;
      case "and" -> Precedence.AND;
      case "is", "isnull", "notnull" -> Precedence.IS;
      case "not" -> tokens.peek(1).matchesText("null") ? Precedence.NONE : Precedence.PATTERN;
      case "between", "in", "like", "ilike", "similar", "overlaps" -> Precedence.PATTERN;
      case "at" ->
          tokens.peek(1).matchesText("time") || tokens.peek(1).matchesText("local")
              ? Precedence.TIME_ZONE
              : Precedence.NONE;
      case "collate" -> Precedence.COLLATE;
      case "operator" -> {
        if (tokens.peek(1).matchesText("(")) {
          throw createUnsupportedError("the syntax OPERATOR(...)");
        }
        yield Precedence.NONE;
      }
      default -> Precedence.NONE;
    };
  }

  private Expression parseOperation(Expression left, Precedence precedence) {
    return switch (precedence) {
      case OR, AND -> parseJunction(left, precedence);
      case IS -> parseIsTest(left);
      case PATTERN -> parsePatternOperation(left);
      case COMPARISON, OTHER_OPERATOR, ADDITION, MULTIPLICATION, EXPONENTIATION -> {
        int position = tokens.getPosition();
        String operator = tokens.consume().value();
        yield parseRightOperand(
            operator.equals("!=") ? "<>" : operator, position, left, precedence);
      }
      case TIME_ZONE -> {
        tokens.expect("at", "time", "zone");
        yield new FunctionCall("timezone", List.of(parseAbove(precedence), left));
      }
      case COLLATE -> {
        tokens.consume();
        yield new Expression.Collate(
            left, TypeNameParser.parseQualifiedName(tokens, "a collation name"));
      }
      case CAST -> {
        tokens.consume();
        yield new Expression.Cast(left, TypeNameParser.parseTypeName(tokens));
      }
      case NONE, NOT, SIGN -> throw new IllegalStateException(precedence + " has no left operand");
    };
  }

  private Expression parseJunction(Expression first, Precedence precedence) {
    var operandList = new ArrayList<>(List.of(first));
    while (peekPrecedence() == precedence) {
      tokens.consume();
      operandList.add(parseAbove(precedence));
    }
    return new Junction(precedence == Precedence.AND, List.copyOf(operandList));
  }

  private Expression parseRightOperand(
      String operator, int position, Expression left, Precedence precedence) {
    boolean all = tokens.accept("all", "(");
    if (all || tokens.accept("any", "(") || tokens.accept("some", "(")) {
      Expression comparison =
          SelectParser.isQueryNext(tokens)
              ? new Expression.SubqueryComparison(
                  operator, left, SelectParser.parseSubquery(tokens), all)
              : new ArrayComparison(operator, left, parseExpression(), all);
      tokens.expect(")");
      return comparison;
    }
    return new BinaryOperation(operator, left, parseLastOperand(precedence), position);
  }

  /** Parses an operator's right operand, and rejects a chain of non-associative operators. */
  private Expression parseLastOperand(Precedence precedence) {
    Expression operand = parseAbove(precedence);
    if (precedence.compareTo(Precedence.PATTERN) <= 0 && peekPrecedence() == precedence) {
      throw tokens.createUnexpectedTokenError("parentheses around the preceding comparison");
    }
    return operand;
  }

  private Expression parseIsTest(Expression operand) {
    String keyword = tokens.consume().value();
    if (!keyword.equals("is")) {
      return new Expression.NullTest(operand, keyword.equals("notnull"));
    }
    boolean negated = tokens.accept("not");
    if (tokens.accept("null")) {
      return new Expression.NullTest(operand, negated);
    }
    Expression test =
        tokens.accept("distinct", "from")
            ? new Expression.DistinctTest(operand, parseLastOperand(Precedence.IS))
            : new Expression.BooleanTest(operand, parseTruthValue());
    return negated ? new Not(test) : test;
  }

  private @Nullable Boolean parseTruthValue() {
    if (tokens.peek().matchesText("true") || tokens.peek().matchesText("false")) {
      return tokens.consume().matchesText("true");
    }
    if (tokens.acceptAny("json", "document", "normalized", "nfc", "nfd", "nfkc", "nfkd")) {
      throw createUnsupportedError("IS JSON, IS DOCUMENT and IS NORMALIZED");
    }
    if (!tokens.accept("unknown")) {
      throw tokens.createUnexpectedTokenError("NULL, TRUE, FALSE, UNKNOWN or DISTINCT FROM");
    }
    return null;
  }

  private Expression parsePatternOperation(Expression operand) {
    boolean negated = tokens.accept("not");
    if (tokens.acceptAny("similar", "overlaps")) {
      throw createUnsupportedError("SIMILAR TO and OVERLAPS");
    }
    if (tokens.peek().matchesText("like") || tokens.peek().matchesText("ilike")) {
      int position = tokens.getPosition();
      boolean ignoreCase = tokens.consume().matchesText("ilike");
      return parseLike((negated ? "!" : "") + (ignoreCase ? "~~*" : "~~"), position, operand);
    }
    Expression test;
    if (tokens.accept("between")) {
      test = parseBetween(operand);
    } else {
      tokens.expect("in", "(");
      test =
          SelectParser.isQueryNext(tokens)
              ? new Expression.SubqueryComparison(
                  "=", operand, SelectParser.parseSubquery(tokens), false)
              : new Expression.InList(
                  operand, tokens.parseCommaSeparatedList(this::parseExpression));
      tokens.expect(")");
    }
    return negated ? new Not(test) : test;
  }

  private Expression parseLike(String operator, int position, Expression operand) {
    Expression like = parseRightOperand(operator, position, operand, Precedence.PATTERN);
    if (like instanceof BinaryOperation operation && tokens.accept("escape")) {
      var arguments = List.of(operation.right(), parseLastOperand(Precedence.PATTERN));
      return new BinaryOperation(
          operator, operand, new FunctionCall("like_escape", arguments), position);
    }
    return like;
  }

  private Expression parseBetween(Expression operand) {
    boolean symmetric = !tokens.accept("asymmetric") && tokens.accept("symmetric");
    Expression low = parseAbove(Precedence.PATTERN);
    tokens.expect("and");
    Expression high = parseLastOperand(Precedence.PATTERN);
    Expression test = createRangeTest(operand, low, high);
    return symmetric
        ? new Junction(false, List.of(test, createRangeTest(operand, high, low)))
        : test;
  }

  private static Expression createRangeTest(Expression operand, Expression from, Expression to) {
    return new Junction(
        true,
        List.of(
            new BinaryOperation(">=", operand, from, 0),
            new BinaryOperation("<=", operand, to, 0)));
  }
}
