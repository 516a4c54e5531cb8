package walsim.report.text;

import java.util.List;
import java.util.StringJoiner;
import walsim.analysis.changes.TableSummary;
import walsim.analysis.changes.TransactionSummary;
import walsim.server.output.TerminalEscaper;
import walsim.sql.QuotedNames;

/** The lines of {@code walsim changes --summary}. */
public final class TransactionSummaryText {
  private TransactionSummaryText() {}

  /** One line, without its line end. */
  public static String format(TransactionSummary summary) {
    var settings = new StringJoiner(" ", "  (stop before it: ", ")");
    summary.recoveryTarget().forEach((name, value) -> settings.add(name + "=" + value));
    return TerminalEscaper.escapeText(
        summary.commitTime()
            + "  xid "
            + summary.xid()
            + "  "
            + summary.commitLsn()
            + "  "
            + QuotedNames.formatName(summary.database())
            + "  "
            + formatTables(summary.tables())
            + settings);
  }

  /** Such as {@code public.orders: 2 inserted, 500 deleted; public.items: dropped with 12 rows}. */
  public static String formatTables(List<TableSummary> tables) {
    var text = new StringJoiner("; ");
    for (TableSummary table : tables) {
      var counts = new StringJoiner(", ", table.table() + ": ", "");
      addCount(counts, table.inserts(), " inserted");
      addCount(counts, table.updates(), " updated");
      addCount(counts, table.deletes(), " deleted");
      if (table.truncated() || table.dropped()) {
        counts.add(
            (!table.dropped()
                    ? "truncated"
                    : table.truncated() ? "truncated and dropped" : "dropped")
                + " with "
                + table.removedRows()
                + (table.removedRows() == 1 ? " row" : " rows"));
      }
      text.add(counts.toString());
    }
    return text.toString();
  }

  private static void addCount(StringJoiner counts, long count, String label) {
    if (count > 0) {
      counts.add(count + label);
    }
  }
}
