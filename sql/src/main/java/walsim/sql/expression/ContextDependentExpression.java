package walsim.sql.expression;

import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import walsim.engine.type.DataType;
import walsim.engine.type.Datum;

/**
 * A subquery or a call of a {@link ContextFunction}, which folding replaces with the result of
 * {@code resolver} for the folded operands.
 *
 * @param identity identifies {@code resolver}
 */
record ContextDependentExpression(
    Object identity,
    DataType type,
    @Nullable Collation collation,
    List<BoundExpression> operands,
    BiFunction<EvaluationContext, List<BoundExpression>, BoundExpression> resolver)
    implements BoundExpression {
  @Override
  public @Nullable Datum evaluate(@Nullable Datum[] row) {
    throw new IllegalStateException(identity + " is evaluated before folding");
  }

  @Override
  public BoundExpression foldConstants(EvaluationContext context) {
    return resolver.apply(context, BoundExpression.foldAll(operands, context));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ContextDependentExpression expression
        && identity.equals(expression.identity)
        && operands.equals(expression.operands);
  }

  @Override
  public int hashCode() {
    return Objects.hash(identity, operands);
  }
}
