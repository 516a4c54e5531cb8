package walsim.sql.expression;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.engine.type.Datum;
import walsim.engine.type.NumericValue;

/** The arithmetic of pg_lsn, whose values are unsigned. */
final class LsnFunctions {
  private static final DataType LSN = requireNonNull(DataTypes.findBuiltIn("pg_lsn"));

  private LsnFunctions() {}

  static List<Overload> listOverloads(String name) {
    return switch (name) {
      case "+" -> List.of(createShift(false));
      case "-" -> List.of(createDifference(), createShift(true));
      case "pg_wal_lsn_diff" -> List.of(createDifference());
      default -> List.of();
    };
  }

  private static Overload createDifference() {
    return Overload.of(
        LSN,
        LSN,
        DataTypes.NUMERIC,
        (values, _) -> toNumeric(values[0]).subtract(toNumeric(values[1])).toDatum());
  }

  private static Overload createShift(boolean isSubtraction) {
    return Overload.of(
        LSN,
        DataTypes.NUMERIC,
        LSN,
        (values, _) -> {
          NumericValue offset = NumericValue.of(values[1]);
          if (offset.isNaN()) {
            throw new SqlException(
                SqlState.FEATURE_NOT_SUPPORTED,
                isSubtraction ? "cannot subtract NaN from pg_lsn" : "cannot add NaN to pg_lsn");
          }
          NumericValue sum = toNumeric(values[0]).add(isSubtraction ? offset.negate() : offset);
          BigInteger lsn = sum.isFinite() ? sum.round(0).toBigDecimal().toBigInteger() : null;
          if (lsn == null || lsn.signum() < 0 || lsn.bitLength() > Long.SIZE) {
            throw new SqlException(SqlState.INVALID_PARAMETER_VALUE, "pg_lsn out of range");
          }
          return Datum.ofLong(lsn.longValue(), Long.BYTES);
        });
  }

  private static NumericValue toNumeric(Datum lsn) {
    return NumericValue.of(new BigDecimal(Long.toUnsignedString(lsn.toLong())));
  }
}
