package walsim.sql.expression;

import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.type.Datum;

/** Bounds the memory of values that are held together, such as a row or a statement's constants. */
public final class ValueSizes {
  private static final int MAX_MEGABYTES = 256;

  private ValueSizes() {}

  /** Returns {@code byteCount} plus the size of {@code value}, or throws SQLSTATE 54000. */
  public static long addSize(long byteCount, @Nullable Datum value) {
    long sum = value == null ? byteCount : byteCount + value.length();
    if (sum > (long) MAX_MEGABYTES << 20) {
      throw new SqlException(
          SqlState.PROGRAM_LIMIT_EXCEEDED,
          "a row, a subquery's result or a statement's constants may have at most "
              + MAX_MEGABYTES
              + " MB");
    }
    return sum;
  }
}
