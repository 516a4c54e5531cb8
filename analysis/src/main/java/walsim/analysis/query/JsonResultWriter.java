package walsim.analysis.query;

import static walsim.analysis.changes.output.ValueSyntax.JSON_STRING;

import java.io.OutputStream;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import walsim.engine.type.Datum;
import walsim.engine.type.TextFormat;
import walsim.sql.ColumnDefinition;
import walsim.sql.query.RowSource;
import walsim.wal.ByteTextBuilder;

/** Streams a result as one JSON document. A value is a string with PostgreSQL's text, or null. */
public final class JsonResultWriter {

  private final ByteTextBuilder text = new ByteTextBuilder();
  private final OutputStream out;

  public JsonResultWriter(OutputStream out) {
    this.out = out;
  }

  /** Returns the number of values that were written as marked bytes. */
  public long writeResult(List<ColumnDefinition> columns, RowSource rows, TextFormat format) {
    text.append("{\n  \"columns\" : ")
        .appendUtf8(formatArray(columns.stream().map(ColumnDefinition::name)))
        .append(",\n  \"types\" : ")
        .appendUtf8(formatArray(columns.stream().map(column -> column.type().name())))
        .append(",\n  \"rows\" : [");
    long markedCount = 0;
    String separator = "\n    [";
    for (Datum[] row = rows.nextRow(); row != null; row = rows.nextRow()) {
      text.append(separator);
      separator = ",\n    [";
      for (int column = 0; column < row.length; column++) {
        text.appendIf(column > 0, ", ");
        if (row[column] == null) {
          text.append("null");
        } else if (!JSON_STRING.appendValue(
            columns.get(column).type(), row[column], format, text)) {
          markedCount++;
        }
      }
      if (text.append(']').length() >= ByteTextBuilder.FLUSH_SIZE) {
        text.drainTo(out);
      }
    }
    text.append("\n  ],\n  \"undecodedValues\" : ").appendLong(markedCount).append("\n}\n");
    text.drainTo(out);
    return markedCount;
  }

  private static String formatArray(Stream<String> strings) {
    return strings.map(JSON_STRING::quoteText).collect(Collectors.joining(", ", "[", "]"));
  }
}
