package walsim.analysis.query;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import walsim.engine.type.Datum;
import walsim.engine.type.TextFormat;
import walsim.server.output.TerminalEscaper;
import walsim.sql.ColumnDefinition;
import walsim.sql.query.RowSource;
import walsim.wal.ByteTextBuilder;

/** Writes a result as {@code psql --csv} does, in which NULL and an empty string look the same. */
public final class CsvResultWriter {
  private static final int FOUR_BYTE_LEAD = 0xF0;

  private final ByteTextBuilder text = new ByteTextBuilder();
  private final OutputStream out;
  private final boolean escapesControls;

  /** {@code escapesControls} replaces the characters that act on a terminal. */
  public CsvResultWriter(OutputStream out, boolean escapesControls) {
    this.out = out;
    this.escapesControls = escapesControls;
  }

  /** Returns the number of values that were written as marked bytes. */
  public long writeResult(List<ColumnDefinition> columns, RowSource rows, TextFormat format) {
    for (int column = 0; column < columns.size(); column++) {
      int start = text.appendIf(column > 0, ",").length();
      text.appendUtf8(columns.get(column).name());
      finishField(start);
    }
    text.append('\n');
    long markedCount = 0;
    for (Datum[] row = rows.nextRow(); row != null; row = rows.nextRow()) {
      for (int column = 0; column < row.length; column++) {
        if (row[column] != null) {
          int start = text.length();
          markedCount += columns.get(column).type().appendText(row[column], format, text) ? 0 : 1;
          finishField(start);
        }
        text.append(column + 1 < row.length ? ',' : '\n');
      }
      if (text.length() >= ByteTextBuilder.FLUSH_SIZE) {
        text.drainTo(out);
      }
    }
    text.drainTo(out);
    return markedCount;
  }

  /** Rewrites the field from {@code start} on, unless it is plain. */
  private void finishField(int start) {
    byte[] bytes = text.array();
    int end = text.length();
    boolean needsQuotes = end - start == 2 && bytes[start] == '\\' && bytes[start + 1] == '.';
    boolean hasSupplementary = false;
    for (int i = start; i < end; i++) {
      int next = bytes[i] & 0xFF;
      needsQuotes |= next <= ',' && (next == ',' || next == '"' || next == '\n' || next == '\r');
      hasSupplementary |= next >= FOUR_BYTE_LEAD;
    }
    if (needsQuotes || hasSupplementary || escapesControls) {
      byte[] field = Arrays.copyOfRange(bytes, start, end);
      text.truncate(start);
      appendField(hasSupplementary || escapesControls ? filterText(field) : field, needsQuotes);
    }
  }

  /** psql omits the last two code points of each supplementary plane (utf_charcheck). */
  private byte[] filterText(byte[] field) {
    var kept = new StringBuilder();
    new String(field, UTF_8)
        .codePoints()
        .filter(codePoint -> Character.isBmpCodePoint(codePoint) || (~codePoint & 0xFFFE) != 0)
        .forEach(kept::appendCodePoint);
    return (escapesControls ? TerminalEscaper.escapeText(kept.toString()) : kept.toString())
        .getBytes(UTF_8);
  }

  private void appendField(byte[] field, boolean needsQuotes) {
    text.appendIf(needsQuotes, "\"");
    int from = 0;
    for (int i = 0; i < field.length; i++) {
      if (field[i] == '"') {
        // The next chunk starts with the same quote, which doubles it.
        text.appendBytes(field, from, i + 1 - from);
        from = i;
      }
    }
    text.appendBytes(field, from, field.length - from).appendIf(needsQuotes, "\"");
  }
}
