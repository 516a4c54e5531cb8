package walsim.logical.subscribe;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import walsim.engine.Transaction;
import walsim.engine.catalog.Column;
import walsim.engine.type.Datum;
import walsim.primary.WriteStatements;

/** The SQL semantics of a column that replication workers need. The SQL executor implements it. */
public interface ColumnEvaluator {
  /** Parses {@code text} with the input function and the type modifier of {@code column}. */
  Datum parseValue(Column column, String text);

  /**
   * Returns a supplier that evaluates the default of {@code column}, or NULL if it has none. It is
   * valid during the current statement of {@code transaction}.
   */
  Supplier<@Nullable Datum> bindDefault(
      WriteStatements statements, Transaction transaction, Column column);
}
