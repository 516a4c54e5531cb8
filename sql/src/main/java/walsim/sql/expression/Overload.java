package walsim.sql.expression;

import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.type.DataType;
import walsim.engine.type.Datum;
import walsim.sql.SqlErrors;

/** One signature of a strict function or operator, with its implementation. */
record Overload(List<DataType> parameters, DataType result, Body body) {
  /** Computes the result from arguments that are not NULL. */
  @FunctionalInterface
  interface Body {
    @Nullable Datum apply(Datum[] arguments, CallContext context);
  }

  /** An overload that PostgreSQL has and walsim does not, which takes part in resolution. */
  static Overload ofUnsupported(String feature, DataType result, DataType... parameters) {
    return new Overload(
        List.of(parameters),
        result,
        (_, _) -> {
          throw SqlErrors.createUnsupportedError(feature);
        });
  }

  static Overload of(DataType parameter, DataType result, Body body) {
    return new Overload(List.of(parameter), result, body);
  }

  static Overload of(DataType first, DataType second, DataType result, Body body) {
    return new Overload(List.of(first, second), result, body);
  }
}
