package walsim.sql.expression;

import org.jspecify.annotations.Nullable;
import walsim.engine.type.Datum;

/** The state of one {@link Aggregate} for one group. */
public interface Accumulator {
  /** Adds the value of the argument in {@code row}. The caller omits NULL. */
  void addValue(Datum value, @Nullable Datum[] row);

  @Nullable Datum getResult();
}
