package walsim.sql.expression;

import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.type.Datum;

/** A subquery that does not depend on the outer query's row. */
public interface BoundSubquery {
  List<BoundExpression> listTargets();

  /** Runs it, and returns the first column of at most {@code maxRowCount} rows. */
  List<@Nullable Datum> readValues(EvaluationContext context, int maxRowCount);
}
