package walsim.sql.expression;

import org.jspecify.annotations.Nullable;
import walsim.engine.type.DataType;
import walsim.engine.type.Datum;

/** {@code $number}, which folding replaces with its value. */
record Parameter(DataType type, @Nullable Collation collation, int number)
    implements BoundExpression {
  @Override
  public @Nullable Datum evaluate(@Nullable Datum[] row) {
    throw new IllegalStateException("parameter $" + number + " is evaluated before folding");
  }

  @Override
  public BoundExpression foldConstants(EvaluationContext context) {
    return new Constant(type, collation, context.getParameter(number - 1));
  }
}
