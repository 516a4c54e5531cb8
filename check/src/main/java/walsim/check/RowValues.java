package walsim.check;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import walsim.engine.catalog.Column;
import walsim.engine.catalog.Table;
import walsim.engine.tuple.TupleDecoder;
import walsim.engine.type.Datum;
import walsim.engine.type.TextFormat;

/**
 * The values of one row, in column order. Two rows are equal if their stored bytes are, so equal
 * rows of a table without a key are interchangeable. Immutable: nobody may modify {@code values}.
 */
@SuppressWarnings("ArrayRecordComponent")
public record RowValues(@Nullable Datum[] values) {
  public static List<RowValues> listOf(List<@Nullable Datum[]> rows) {
    var converted = new ArrayList<RowValues>(rows.size());
    for (@Nullable Datum[] row : rows) {
      converted.add(new RowValues(row));
    }
    return converted;
  }

  /** Copies the tuple that {@code tuple} has selected. */
  static RowValues copyOf(TupleDecoder tuple) {
    @Nullable Datum[] values = new Datum[tuple.descriptor().getColumnCount()];
    for (int column = 0; column < values.length; column++) {
      Datum value = tuple.getValue(column);
      values[column] = value == null ? null : value.copy();
    }
    return new RowValues(values);
  }

  /** Returns this row with the missing values of the columns that were added to {@code table}. */
  RowValues extendTo(Table table) {
    List<Column> columns = table.columns();
    if (values.length >= columns.size()) {
      return this;
    }
    @Nullable Datum[] extended = Arrays.copyOf(values, columns.size());
    for (int column = values.length; column < extended.length; column++) {
      extended[column] = columns.get(column).missingValue();
    }
    return new RowValues(extended);
  }

  /** Returns this row with NULL in every column that is not in {@code columns}. */
  RowValues keepColumns(int[] columns) {
    @Nullable Datum[] kept = new Datum[values.length];
    for (int column : columns) {
      kept[column] = values[column];
    }
    return new RowValues(kept);
  }

  /** Returns the text of each value, or null for NULL. */
  List<@Nullable String> toTexts(Table table) {
    List<@Nullable String> texts = new ArrayList<>(values.length);
    for (int column = 0; column < values.length; column++) {
      Datum value = values[column];
      texts.add(
          value == null
              ? null
              : table.columns().get(column).type().formatText(value, TextFormat.DEFAULT));
    }
    return texts;
  }

  /** Formats the row as {@code (1, null)}. */
  String format(Table table) {
    return formatTexts(toTexts(table));
  }

  public static String formatTexts(List<@Nullable String> texts) {
    var row = new StringJoiner(", ", "(", ")");
    texts.forEach(row::add);
    return row.toString();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RowValues row && Arrays.equals(values, row.values);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(values);
  }
}
