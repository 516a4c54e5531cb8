package walsim.sql;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The parse tree of a value expression, before names and types are resolved. */
public sealed interface Expression {
  /** The limit on the depth of an expression, which bounds the stack of each later phase. */
  int MAX_DEPTH = 200;

  /** The one-based character position that errors report, or 0 if it has none. */
  default int position() {
    return 0;
  }

  /** A column. {@code qualifier} is empty, or names its table with an optional schema. */
  record ColumnReference(List<String> qualifier, String name, int position) implements Expression {}

  /** {@code $number}. */
  record Parameter(int number, int position) implements Expression {}

  /** DEFAULT, which is valid only as a whole value of INSERT or UPDATE. */
  record Default() implements Expression {}

  /** An argument of the form {@code name => value}. */
  record NamedArgument(String name, Expression value) implements Expression {}

  record ScalarSubquery(SelectStatement query) implements Expression {}

  record Exists(SelectStatement query) implements Expression {}

  /** {@code left operator ALL (query)} if {@code all}, and otherwise ANY, which includes IN. */
  record SubqueryComparison(String operator, Expression left, SelectStatement query, boolean all)
      implements Expression {}

  /** {@code *} or {@code table.*}. */
  record AllColumns(List<String> qualifier) implements Expression {}

  /** A string constant, or NULL if {@code value} is null. Its context determines its type. */
  record UntypedLiteral(@Nullable String value, int position) implements Expression {
    public static final UntypedLiteral NULL = new UntypedLiteral(null, 0);
  }

  /** A decimal number, with an optional minus sign, fraction and exponent. */
  record NumberLiteral(String text) implements Expression {}

  record BooleanLiteral(boolean value) implements Expression {}

  /** A binary operator. LIKE and ILIKE have PostgreSQL's operator names, such as {@code ~~}. */
  record BinaryOperation(String operator, Expression left, Expression right, int position)
      implements Expression {}

  record PrefixOperation(String operator, Expression operand) implements Expression {}

  /** AND if {@code conjunction}, and otherwise OR. */
  record Junction(boolean conjunction, List<Expression> operands) implements Expression {}

  record Not(Expression operand) implements Expression {}

  /** IS NULL, or IS NOT NULL if {@code negated}. For a composite value they are not opposites. */
  record NullTest(Expression operand, boolean negated) implements Expression {}

  /** IS TRUE, IS FALSE, or IS UNKNOWN if {@code expected} is null. */
  record BooleanTest(Expression operand, @Nullable Boolean expected) implements Expression {}

  /** IS DISTINCT FROM. */
  record DistinctTest(Expression left, Expression right) implements Expression {}

  record InList(Expression operand, List<Expression> elements) implements Expression {}

  /** {@code left operator ALL (array)} if {@code all}, and otherwise ANY. */
  record ArrayComparison(String operator, Expression left, Expression array, boolean all)
      implements Expression {}

  record Cast(Expression operand, TypeName type) implements Expression {}

  record Collate(Expression operand, QualifiedName collation) implements Expression {}

  /** A CASE. {@code subject} is null in the form whose branches have conditions. */
  record Case(@Nullable Expression subject, List<CaseBranch> branches, Expression defaultResult)
      implements Expression {}

  /** A call of a function or an aggregate. The argument of {@code count(*)} is AllColumns. */
  record FunctionCall(
      String name,
      List<Expression> arguments,
      boolean distinct,
      @Nullable Expression filter,
      int position)
      implements Expression {
    FunctionCall(String name, List<Expression> arguments) {
      this(name, arguments, false, null, 0);
    }
  }

  /** {@code WHEN condition THEN result}. */
  record CaseBranch(Expression condition, Expression result) {}

  /**
   * A type under its name in pg_type, such as {@code int4} for {@code integer}.
   *
   * @param modifiers such as the precision and scale of a numeric
   */
  record TypeName(QualifiedName name, List<Integer> modifiers, boolean array) {}
}
