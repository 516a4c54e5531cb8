package walsim.scenario;

import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import walsim.server.output.TerminalEscaper;

/** Formats rows as psql's aligned mode does. Omits the middle rows of a long result. */
final class ResultTable {
  private static final int MAX_ROWS = 12;
  private static final int ROWS_AT_EACH_END = 4;
  private static final Pattern NUMBER_OR_NULL = Pattern.compile("(-?[\\d.]+)?");

  private ResultTable() {}

  static List<String> formatLines(Outcome.Result result) {
    List<String> columns = result.columns().stream().map(TerminalEscaper::escapeText).toList();
    List<List<String>> rows = selectDisplayedRows(result.rows());
    int[] widths = new int[columns.size()];
    boolean[] isNumeric = new boolean[widths.length];
    var header = new StringJoiner("|");
    var separator = new StringJoiner("+");
    for (int i = 0; i < widths.length; i++) {
      String name = columns.get(i);
      widths[i] = name.length();
      isNumeric[i] = true;
      for (List<String> row : rows) {
        widths[i] = Math.max(widths[i], row.get(i).length());
        isNumeric[i] &= NUMBER_OR_NULL.matcher(row.get(i)).matches();
      }
      header.add(formatCell(name, (widths[i] - name.length()) / 2, widths[i]));
      separator.add("-".repeat(widths[i] + 2));
    }
    var lines = new ArrayList<>(List.of(header.toString().stripTrailing(), separator.toString()));
    for (List<String> row : rows) {
      var line = new StringJoiner("|");
      for (int i = 0; i < widths.length; i++) {
        int indent = isNumeric[i] ? widths[i] - row.get(i).length() : 0;
        line.add(formatCell(row.get(i), indent, widths[i]));
      }
      lines.add(line.toString().stripTrailing());
    }
    int count = result.rows().size();
    if (rows.size() < count) {
      lines.add(lines.size() - ROWS_AT_EACH_END, " ... " + (count - rows.size()) + " more");
    }
    lines.add("(" + count + (count == 1 ? " row)" : " rows)"));
    lines.add("");
    return lines;
  }

  private static List<List<String>> selectDisplayedRows(List<List<@Nullable String>> allRows) {
    var rows = new ArrayList<>(allRows);
    if (rows.size() > MAX_ROWS) {
      rows.subList(ROWS_AT_EACH_END, rows.size() - ROWS_AT_EACH_END).clear();
    }
    return rows.stream().map(row -> row.stream().map(ResultTable::formatValue).toList()).toList();
  }

  private static String formatValue(@Nullable String value) {
    return value == null ? "" : TerminalEscaper.escapeText(value);
  }

  private static String formatCell(String text, int indent, int width) {
    return " ".repeat(1 + indent) + text + " ".repeat(1 + width - indent - text.length());
  }
}
