package walsim.primary;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import walsim.engine.Transaction;
import walsim.engine.catalog.Column;
import walsim.engine.catalog.Index;
import walsim.engine.catalog.Table;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.type.Datum;
import walsim.engine.type.TextFormat;

/** The errors of violated constraints, with the fields by which a client identifies them. */
final class ConstraintErrors {
  /** The most bytes of one value in the description of a row. */
  private static final int MAX_VALUE_BYTES = 64;

  private ConstraintErrors() {}

  static SqlException createUniqueViolation(
      Table table, Index index, @Nullable Datum[] key, Transaction transaction) {
    return new SqlException(
            SqlState.UNIQUE_VIOLATION,
            "duplicate key value violates unique constraint \"" + index.name() + "\"")
        .withDetail(
            "Key "
                + table.getDefinition(index).formatKey(key, getTextFormat(transaction))
                + " already exists.")
        .withTable(table.name())
        .withConstraint(index.name());
  }

  static SqlException createNotNullViolation(
      Table table, Column column, @Nullable Datum[] values, Transaction transaction) {
    TextFormat format = getTextFormat(transaction);
    var row = new StringJoiner(", ", "Failing row contains (", ").");
    for (int number = 0; number < values.length; number++) {
      Datum value = values[number];
      String text =
          value == null ? "null" : table.columns().get(number).type().formatText(value, format);
      row.add(
          text.getBytes(UTF_8).length <= MAX_VALUE_BYTES
              ? text
              : RelationNames.clipText(text, MAX_VALUE_BYTES) + "...");
    }
    return new SqlException(
            SqlState.NOT_NULL_VIOLATION,
            "null value in column \"%s\" of relation \"%s\" violates not-null constraint"
                .formatted(column.name(), table.name()))
        .withDetail(row.toString())
        .withTable(table.name())
        .withColumn(column.name());
  }

  /** For a column that is to become NOT NULL. */
  static SqlException createNullValuesError(Table table, Column column) {
    return new SqlException(
            SqlState.NOT_NULL_VIOLATION,
            "column \"%s\" of relation \"%s\" contains null values"
                .formatted(column.name(), table.name()))
        .withTable(table.name())
        .withColumn(column.name());
  }

  /** Returns the format of values in the errors of {@code transaction}. */
  private static TextFormat getTextFormat(Transaction transaction) {
    TextFormat format = TextFormat.DEFAULT;
    return new TextFormat(
        transaction.backend().settings().getTimeZone(), format.encoding(), format.version());
  }
}
