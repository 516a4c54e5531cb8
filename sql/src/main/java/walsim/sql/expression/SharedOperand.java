package walsim.sql.expression;

import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import walsim.engine.type.DataType;
import walsim.engine.type.Datum;

/**
 * An IN, CASE or NULLIF that evaluates {@code operand} once, although {@code body} uses it several
 * times (CaseTestExpr). The body is evaluated on the row with that value appended.
 */
record SharedOperand(BoundExpression operand, BoundExpression body) implements BoundExpression {
  /** The value of the operand of the innermost {@link SharedOperand} whose body contains it. */
  record Reference(DataType type, @Nullable Collation collation) implements BoundExpression {
    @Override
    public @Nullable Datum evaluate(@Nullable Datum[] row) {
      return row[row.length - 1];
    }
  }

  /**
   * Returns the expression that {@code bodyBinder} makes of {@code operand}. An operand that cannot
   * be volatile is repeated, so that the planner sees its comparisons.
   */
  static BoundExpression bindBody(
      BoundExpression operand, UnaryOperator<BoundExpression> bodyBinder) {
    return containsDeferred(operand)
        ? new SharedOperand(
            operand, bodyBinder.apply(new Reference(operand.type(), operand.collation())))
        : bodyBinder.apply(operand);
  }

  private static boolean containsDeferred(BoundExpression expression) {
    for (BoundExpression child : expression.operands()) {
      if (containsDeferred(child)) {
        return true;
      }
    }
    return expression instanceof ContextDependentExpression;
  }

  @Override
  public DataType type() {
    return body.type();
  }

  @Override
  public @Nullable Collation collation() {
    return body.collation();
  }

  @Override
  public List<BoundExpression> operands() {
    return List.of(operand, body);
  }

  @Override
  public @Nullable Datum evaluate(@Nullable Datum[] row) {
    Datum[] extendedRow = Arrays.copyOf(row, row.length + 1);
    extendedRow[row.length] = operand.evaluate(row);
    return body.evaluate(extendedRow);
  }

  @Override
  public BoundExpression foldConstants(EvaluationContext context) {
    return new SharedOperand(operand.foldConstants(context), body.foldConstants(context));
  }
}
