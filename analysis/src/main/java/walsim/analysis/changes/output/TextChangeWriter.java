package walsim.analysis.changes.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.OutputStream;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;
import walsim.analysis.changes.ChangeOperation;
import walsim.analysis.changes.ChangedTable;
import walsim.analysis.changes.ChangedTable.StoredColumn;
import walsim.analysis.changes.RemovedRows;
import walsim.analysis.changes.TransactionOutcome;
import walsim.engine.tuple.TupleDecoder;
import walsim.engine.type.Datum;
import walsim.server.output.TerminalEscaper;
import walsim.sql.QuotedNames;
import walsim.wal.ByteTextBuilder;
import walsim.wal.time.TimeValue;

/** One line for each change. An update has the whole old row, and then the values that changed. */
final class TextChangeWriter extends ChangeListingWriter {
  private final TableCache<TableLabels> labelsByTable = new TableCache<>(TableLabels::new);

  private static final class TableLabels {
    final byte[] database;
    final byte[] table;
    final byte[][] columns;

    TableLabels(ChangedTable changed) {
      database = encodeText(QuotedNames.formatName(changed.database().name()) + "  ");
      table = encodeText(" " + changed.qualifiedName() + " ");
      columns = new byte[changed.columns().size()][];
      for (int i = 0; i < columns.length; i++) {
        columns[i] =
            encodeText(" " + QuotedNames.formatName(changed.columns().get(i).name()) + "=");
      }
    }

    private static byte[] encodeText(String text) {
      return TerminalEscaper.escapeText(text).getBytes(UTF_8);
    }
  }

  TextChangeWriter(OutputStream stream, ZoneId zone) {
    super(stream, zone, TimeValue::toString);
  }

  @Override
  void appendTransaction(TransactionOutcome commit, ByteTextBuilder text) {
    appendTime(commit.timestamp(), text);
    text.appendField("  xid ", commit.xid()).append("  ");
  }

  @Override
  public void visitRow(
      ChangedTable table,
      ChangeOperation operation,
      @Nullable TupleDecoder oldRow,
      @Nullable TupleDecoder newRow) {
    TableLabels labels = beginChange(table, operation);
    if (oldRow != null) {
      appendRow(table, labels, oldRow, null);
    }
    if (newRow != null) {
      int start = out.appendIf(oldRow != null, "  ->").length();
      appendRow(table, labels, newRow, oldRow);
      out.appendIf(oldRow != null && out.length() == start, " no value changed");
    }
    endLine();
  }

  /** Omits the values that are the same in {@code previousRow}. */
  private void appendRow(
      ChangedTable table,
      TableLabels labels,
      TupleDecoder row,
      @Nullable TupleDecoder previousRow) {
    for (int i = 0; i < labels.columns.length; i++) {
      StoredColumn column = table.columns().get(i);
      if (previousRow != null && column.hasSameValue(previousRow, row)) {
        continue;
      }
      Datum value = row.getValue(column.index());
      appendBytes(labels.columns[i]);
      if (value == null) {
        out.append("NULL");
      } else if (!ValueSyntax.SQL_LITERAL.appendValue(
          column.type(), value, table.textFormat(), out)) {
        out.append("(undecoded)");
      }
    }
  }

  @Override
  public void visitRemoval(ChangedTable table, ChangeOperation operation, RemovedRows rows) {
    long rowCount = rows.countRows();
    beginChange(table, operation);
    out.append(' ').appendLong(rowCount).append(rowCount == 1 ? " row removed" : " rows removed");
    endLine();
  }

  private TableLabels beginChange(ChangedTable table, ChangeOperation operation) {
    TableLabels labels = labelsByTable.getValue(table);
    beginLine();
    appendBytes(labels.database);
    out.append(operation.label());
    appendBytes(labels.table);
    return labels;
  }
}
