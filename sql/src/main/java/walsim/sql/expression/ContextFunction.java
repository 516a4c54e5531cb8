package walsim.sql.expression;

import java.util.Iterator;
import java.util.List;
import walsim.engine.type.DataType;
import walsim.engine.type.Datum;
import walsim.sql.ColumnDefinition;

/** A function that needs an {@link EvaluationContext}, or that returns rows. */
public interface ContextFunction {
  List<DataType> parameters();

  /** One column for a scalar result, and several for a record. */
  List<ColumnDefinition> columns();

  boolean returnsSet();

  /** Whether a NULL argument gives NULL, or an empty set, without a call. */
  default boolean isStrict() {
    return true;
  }

  /** False if all calls with equal arguments in one statement have one result. */
  default boolean isVolatile() {
    return true;
  }

  /** Empty if the parameters have no names. */
  default List<String> parameterNames() {
    return List.of();
  }

  /** The text of the default values of the last parameters. */
  default List<String> defaults() {
    return List.of();
  }

  Iterator<Datum[]> call(EvaluationContext context, Datum[] arguments);
}
