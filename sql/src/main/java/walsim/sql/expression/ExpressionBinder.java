package walsim.sql.expression;

import static walsim.engine.type.DataTypes.BOOL;
import static walsim.engine.type.DataTypes.INT4;
import static walsim.sql.SqlErrors.createUnsupportedError;
import static walsim.sql.expression.TypeResolver.UNKNOWN;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.engine.type.Datum;
import walsim.engine.type.TypeCategory;
import walsim.sql.ColumnDefinition;
import walsim.sql.Expression;
import walsim.sql.SqlErrors;
import walsim.sql.expression.BoundExpression.Call;
import walsim.sql.expression.BoundExpression.Constant;

/** Resolves the names and types in the expressions of one statement (transformExpr). */
public final class ExpressionBinder {
  /** BETWEEN, IN, CASE and NULLIF repeat an operand, so that nested ones grow exponentially. */
  private static final int MAX_NODE_COUNT = 1_000_000;

  private static final int MAX_BIGINT_LITERAL_LENGTH = 64;
  private static final int MAX_SAFE_INTEGER_LENGTH = 9;

  private final TypeCatalog catalog;
  private final Casts casts;
  private final Comparisons comparisons;
  private final FunctionBinder functions;
  private final ContextFunctionResolver contextFunctions;
  private final ParameterTypes parameters;
  private int depth;
  private long nodeCount;

  public ExpressionBinder(TypeCatalog catalog, ParameterTypes parameters) {
    this.catalog = catalog;
    this.parameters = parameters;
    this.casts = new Casts(catalog, parameters);
    this.contextFunctions = new ContextFunctionResolver(catalog, casts);
    this.comparisons = new Comparisons(casts);
    this.functions = new FunctionBinder(catalog, casts, comparisons);
  }

  /** Binds an expression in a context that makes an untyped literal text. */
  public BoundExpression bindValue(Expression expression, Scope scope) {
    return bindValue(expression, scope, DataTypes.TEXT);
  }

  /** Binds an expression in a context that gives an untyped literal {@code literalType}. */
  public BoundExpression bindValue(Expression expression, Scope scope, DataType literalType) {
    BoundExpression bound = bindExpression(expression, scope);
    return bound.type().equals(UNKNOWN) ? casts.coerce(bound, literalType) : bound;
  }

  /** Binds the value that INSERT or UPDATE stores in {@code column}. */
  public BoundExpression bindAssignment(
      Expression expression, Scope scope, ColumnDefinition column) {
    BoundExpression value = bindExpression(expression, scope);
    try {
      return coerceForAssignment(value, column);
    } catch (SqlException error) {
      throw SqlErrors.addPosition(error, expression.position());
    }
  }

  public BoundExpression coerceForAssignment(BoundExpression value, ColumnDefinition column) {
    return casts.coerceForAssignment(value, column);
  }

  /** Binds one column of a VALUES list, whose elements get a common type. */
  public List<BoundExpression> bindValuesColumn(List<Expression> elements, Scope scope) {
    List<BoundExpression> values = bindAll(elements, scope);
    return casts.coerceAll(values, TypeResolver.requireCommonType("VALUES", values));
  }

  /** Binds a call in FROM, or returns null if the function is an ordinary scalar one. */
  public @Nullable BoundFunction bindContextCall(Expression.FunctionCall call, Scope scope) {
    if (contextFunctions.listOverloads(call.name()).isEmpty()) {
      return null;
    }
    var values = new ArrayList<BoundExpression>();
    for (Expression argument : call.arguments()) {
      values.add(
          bindExpression(
              argument instanceof Expression.NamedArgument named ? named.value() : argument,
              scope));
    }
    return contextFunctions.resolveCall(call, values);
  }

  public DataType resolveType(Expression.TypeName name) {
    return casts.resolveType(name);
  }

  /** Binds the argument of {@code construct}, such as WHERE, which must be boolean. */
  public BoundExpression bindCondition(Expression expression, Scope scope, String construct) {
    return bindArgument(expression, scope, construct, BOOL);
  }

  /** Binds the argument of {@code construct}, and converts it to a boolean or a number type. */
  public BoundExpression bindArgument(
      Expression expression, Scope scope, String construct, DataType type) {
    BoundExpression bound = bindExpression(expression, scope);
    DataType actual = bound.type().getBaseType();
    if (!TypeResolver.hasImplicitCast(actual, type)
        && !(TypeResolver.isNumber(actual) && TypeResolver.isNumber(type))) {
      throw new SqlException(
          SqlState.DATATYPE_MISMATCH,
          "argument of " + construct + " must be type " + type + ", not type " + bound.type());
    }
    return casts.coerce(bound, type);
  }

  BoundExpression bindExpression(Expression expression, Scope scope) {
    SqlErrors.checkDepth(++depth);
    countNodes(1);
    try {
      return bindNode(expression, scope);
    } catch (SqlException error) {
      throw SqlErrors.addPosition(error, findErrorPosition(expression, error));
    } finally {
      depth--;
    }
  }

  /** A data exception during binding comes from the input of a literal operand. */
  private static int findErrorPosition(Expression expression, SqlException error) {
    if (!error.state().code().startsWith("22")) {
      return expression.position();
    }
    return switch (expression) {
      case Expression.Cast cast -> cast.operand().position();
      case Expression.BinaryOperation(_, Expression left, Expression right, _) ->
          (left instanceof Expression.UntypedLiteral ? left : right).position();
      default -> 0;
    };
  }

  private void countNodes(long count) {
    nodeCount += count;
    if (nodeCount > MAX_NODE_COUNT) {
      throw new SqlException(
          SqlState.STATEMENT_TOO_COMPLEX,
          "a statement may have at most " + MAX_NODE_COUNT + " operands and operators");
    }
  }

  private BoundExpression bindNode(Expression expression, Scope scope) {
    return switch (expression) {
      case Expression.ColumnReference column ->
          scope.resolveColumn(column.qualifier(), column.name());
      case Expression.AllColumns _ -> throw createUnsupportedError("* inside an expression");
      case Expression.UntypedLiteral literal -> Casts.createUntypedLiteral(literal.value());
      case Expression.NumberLiteral literal -> bindNumber(literal.text());
      case Expression.BooleanLiteral literal -> Constant.ofBoolean(literal.value());
      case Expression.Parameter(int number, _) -> {
        DataType type = Objects.requireNonNullElse(parameters.findType(number), UNKNOWN);
        yield new Parameter(type, casts.deriveCollation(type, List.of()), number);
      }
      case Expression.BinaryOperation(String operator, Expression left, Expression right, _) ->
          functions.bindOperator(operator, bindAll(List.of(left, right), scope));
      case Expression.PrefixOperation(String operator, Expression operand) ->
          functions.bindOperator(operator, bindAll(List.of(operand), scope));
      case Expression.Junction junction -> bindJunction(junction, scope);
      case Expression.Not not ->
          Call.ofPredicate(
              "not",
              List.of(bindCondition(not.operand(), scope, "NOT")),
              true,
              values -> Datum.ofBoolean(!values[0].toBoolean()));
      case Expression.NullTest test -> bindNullTest(test, scope);
      case Expression.BooleanTest test -> bindBooleanTest(test, scope);
      case Expression.DistinctTest(Expression left, Expression right) ->
          comparisons.bindDistinctTest(bindExpression(left, scope), bindExpression(right, scope));
      case Expression.InList(Expression operand, List<Expression> elements) -> {
        long startCount = nodeCount;
        BoundExpression boundOperand = bindExpression(operand, scope);
        countNodes((nodeCount - startCount) * elements.size());
        yield SharedOperand.bindBody(
            boundOperand, left -> comparisons.bindInList(left, bindAll(elements, scope)));
      }
      case Expression.ArrayComparison comparison -> bindArrayComparison(comparison, scope);
      case Expression.Cast cast ->
          casts.bindExplicitCast(bindExpression(cast.operand(), scope), cast.type());
      case Expression.Collate collate -> bindCollate(collate, scope);
      case Expression.Case caseExpression -> bindCase(caseExpression, scope);
      case Expression.FunctionCall call -> bindCall(call, scope);
      case Expression.ScalarSubquery(var query) -> Subqueries.bindScalar(scope.bindSubquery(query));
      case Expression.Exists(var query) -> Subqueries.bindExists(scope.bindSubquery(query));
      case Expression.SubqueryComparison(
              String operator,
              Expression left,
              var query,
              boolean all) ->
          new Subqueries(casts, comparisons)
              .bindComparison(
                  requireComparison(operator),
                  bindExpression(left, scope),
                  scope.bindSubquery(query),
                  all);
      case Expression.Default _ ->
          throw new SqlException(SqlState.SYNTAX_ERROR, "DEFAULT is not allowed in this context");
      case Expression.NamedArgument _ ->
          throw createUnsupportedError("named arguments of this function");
    };
  }

  List<BoundExpression> bindAll(List<Expression> expressions, Scope scope) {
    var bound = new ArrayList<BoundExpression>();
    for (Expression expression : expressions) {
      bound.add(bindExpression(expression, scope));
    }
    return bound;
  }

  /** A number is an integer if it fits, or else a bigint, or else a numeric. */
  private Constant bindNumber(String text) {
    boolean isInteger = text.indexOf('.') < 0 && text.indexOf('e') < 0 && text.indexOf('E') < 0;
    if (isInteger && text.length() <= MAX_SAFE_INTEGER_LENGTH) {
      return new Constant(INT4, null, Datum.ofLong(Integer.parseInt(text), Integer.BYTES));
    }
    DataType type = DataTypes.NUMERIC;
    if (isInteger && text.length() <= MAX_BIGINT_LITERAL_LENGTH) {
      int bitCount = new BigInteger(text).bitLength();
      type =
          bitCount < Integer.SIZE ? DataTypes.INT4 : bitCount < Long.SIZE ? DataTypes.INT8 : type;
    }
    return new Constant(type, null, type.parseText(text, catalog.getTextFormat()));
  }

  private BoundExpression bindJunction(Expression.Junction junction, Scope scope) {
    var operands = new ArrayList<BoundExpression>();
    for (Expression operand : junction.operands()) {
      operands.add(bindCondition(operand, scope, junction.conjunction() ? "AND" : "OR"));
    }
    return new BoundExpression.Junction(junction.conjunction(), operands);
  }

  private BoundExpression bindNullTest(Expression.NullTest test, Scope scope) {
    BoundExpression operand = bindExpression(test.operand(), scope);
    if (operand.type().category() == TypeCategory.COMPOSITE) {
      throw createUnsupportedError("IS NULL of a composite value", "cast it to text first");
    }
    return Call.ofPredicate(
        test.negated() ? "is not null" : Call.IS_NULL,
        List.of(operand),
        false,
        values -> Datum.ofBoolean((values[0] == null) != test.negated()));
  }

  private BoundExpression bindBooleanTest(Expression.BooleanTest test, Scope scope) {
    Boolean expected = test.expected();
    String name = expected == null ? "IS UNKNOWN" : expected ? "IS TRUE" : "IS FALSE";
    return Call.ofPredicate(
        name,
        List.of(bindCondition(test.operand(), scope, name)),
        false,
        values ->
            Datum.ofBoolean(
                values[0] == null
                    ? expected == null
                    : expected != null && values[0].toBoolean() == expected));
  }

  private static ComparisonOperator requireComparison(String symbol) {
    ComparisonOperator operator = ComparisonOperator.findBySymbol(symbol);
    if (operator == null) {
      throw createUnsupportedError("ANY or ALL with the operator " + symbol);
    }
    return operator;
  }

  private BoundExpression bindArrayComparison(Expression.ArrayComparison comparison, Scope scope) {
    return comparisons.bindArrayComparison(
        requireComparison(comparison.operator()),
        bindExpression(comparison.left(), scope),
        bindExpression(comparison.array(), scope),
        comparison.all());
  }

  private BoundExpression bindCollate(Expression.Collate collate, Scope scope) {
    BoundExpression operand =
        collate.operand() instanceof Expression.Parameter
            ? bindValue(collate.operand(), scope)
            : bindExpression(collate.operand(), scope);
    if (!operand.type().equals(UNKNOWN) && operand.collation() == null) {
      throw operand.type().isKnown()
          ? new SqlException(
              SqlState.DATATYPE_MISMATCH, "collations are not supported by type " + operand.type())
          : createUnsupportedError("COLLATE with the type " + operand.type());
    }
    Collation collation = catalog.findCollation(collate.collation());
    if (collation == null) {
      throw new SqlException(
          SqlState.UNDEFINED_OBJECT, "collation \"" + collate.collation() + "\" does not exist");
    }
    return operand instanceof Constant constant
        ? new Constant(constant.type(), collation.toExplicit(), constant.value())
        : new BoundExpression.Relabel(operand.type(), collation.toExplicit(), operand);
  }

  private BoundExpression bindCase(Expression.Case expression, Scope scope) {
    Expression subject = expression.subject();
    if (subject == null) {
      return bindBranches(expression, null, scope);
    }
    long startCount = nodeCount;
    BoundExpression boundSubject = bindValue(subject, scope);
    countNodes((nodeCount - startCount) * (expression.branches().size() - 1));
    return SharedOperand.bindBody(boundSubject, value -> bindBranches(expression, value, scope));
  }

  private BoundExpression bindBranches(
      Expression.Case expression, @Nullable BoundExpression subject, Scope scope) {
    var conditions = new ArrayList<BoundExpression>();
    // PostgreSQL gives the default result the most weight in the choice of the type.
    var results = new ArrayList<>(List.of(bindExpression(expression.defaultResult(), scope)));
    for (Expression.CaseBranch branch : expression.branches()) {
      conditions.add(
          subject == null
              ? bindCondition(branch.condition(), scope, "CASE/WHEN")
              : comparisons.bindComparison(
                  ComparisonOperator.EQUAL, subject, bindExpression(branch.condition(), scope)));
      results.add(bindExpression(branch.result(), scope));
    }
    DataType type = TypeResolver.requireCommonType("CASE", results);
    List<BoundExpression> typedResults = casts.coerceAll(results, type);
    var operands = new ArrayList<BoundExpression>();
    for (int i = 0; i < conditions.size(); i++) {
      operands.add(conditions.get(i));
      operands.add(typedResults.get(i + 1));
    }
    operands.add(typedResults.getFirst());
    return new BoundExpression.Case(type, casts.deriveCollation(type, typedResults), operands);
  }

  private BoundExpression bindCall(Expression.FunctionCall call, Scope scope) {
    Aggregate.Function function = Aggregate.Function.findByName(call.name());
    if (function != null) {
      return scope.addAggregate(
          new AggregateBinder(this, casts, functions)
              .bindAggregate(function, call, scope.getArgumentScope()));
    }
    if (call.distinct()
        || call.filter() != null
        || call.arguments().contains(new Expression.AllColumns(List.of()))) {
      throw FunctionBinder.createAggregateSyntaxError(call);
    }
    BoundFunction contextCall = bindContextCall(call, scope);
    if (contextCall != null) {
      return contextCall.function().returnsSet()
          ? scope.addSetFunction(contextCall)
          : contextCall.toExpression(casts);
    }
    long startCount = nodeCount;
    List<BoundExpression> arguments = bindAll(call.arguments(), scope);
    countNodes(call.name().equals("nullif") ? nodeCount - startCount : 0);
    return functions.bindFunction(call.name(), arguments);
  }
}
