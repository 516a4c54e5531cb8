package walsim.report.text;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import walsim.server.output.TerminalEscaper;

/** A table with aligned columns, for a terminal. Cells are escaped. */
public final class TextTable {
  private static final int MAX_COLUMN_WIDTH = 60;

  private final List<List<String>> rows = new ArrayList<>();
  private final int[] widths;
  private final BitSet rightAligned = new BitSet();

  public TextTable(String... headings) {
    widths = new int[headings.length];
    addRow(headings);
  }

  /** Aligns {@code count} columns to the right, from the index {@code first} on. */
  public TextTable alignRight(int first, int count) {
    rightAligned.set(first, first + count);
    return this;
  }

  public void addRow(String... cells) {
    List<String> row = Stream.of(cells).map(TerminalEscaper::escapeText).toList();
    for (int i = 0; i < cells.length; i++) {
      widths[i] = Math.min(MAX_COLUMN_WIDTH, Math.max(widths[i], row.get(i).length()));
    }
    rows.add(row);
  }

  @Override
  public String toString() {
    var text = new StringBuilder();
    for (List<String> row : rows) {
      var line = new StringBuilder();
      for (int i = 0; i < row.size(); i++) {
        String padding = " ".repeat(Math.max(0, widths[i] - row.get(i).length()));
        line.append(rightAligned.get(i) ? padding + row.get(i) : row.get(i) + padding).append("  ");
      }
      text.append(line.toString().stripTrailing()).append('\n');
    }
    return text.toString();
  }
}
