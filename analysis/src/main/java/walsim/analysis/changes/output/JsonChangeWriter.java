package walsim.analysis.changes.output;

import static java.nio.charset.StandardCharsets.UTF_8;
import static walsim.analysis.changes.output.ValueSyntax.JSON_STRING;

import java.io.OutputStream;
import java.time.ZoneId;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import walsim.analysis.changes.ChangeOperation;
import walsim.analysis.changes.ChangedTable;
import walsim.analysis.changes.ChangedTable.StoredColumn;
import walsim.analysis.changes.RemovedRows;
import walsim.analysis.changes.TransactionOutcome;
import walsim.engine.tuple.TupleDecoder;
import walsim.engine.type.Datum;
import walsim.wal.ByteTextBuilder;
import walsim.wal.time.TimeValue;

/** One JSON object for each change. A value is a string with PostgreSQL's text, or null. */
final class JsonChangeWriter extends ChangeListingWriter {
  private final TableCache<TableKeys> keysByTable = new TableCache<>(TableKeys::new);

  /** The columns of the current line whose values are marked bytes. */
  private final Set<String> undecodedColumns = new LinkedHashSet<>();

  private static final class TableKeys {
    /** The text from the key "database" to the value of "operation". */
    final byte[] names;

    final byte[][] columnKeys;

    /** Where each column of the current line's old row starts in the output, and where they end. */
    final int[] oldPositions;

    TableKeys(ChangedTable table) {
      names =
          (",\"database\":"
                  + JSON_STRING.quoteText(table.database().name())
                  + ",\"table\":"
                  + JSON_STRING.quoteText(table.qualifiedName())
                  + ",\"operation\":\"")
              .getBytes(UTF_8);
      oldPositions = new int[table.columns().size() + 1];
      columnKeys = new byte[table.columns().size()][];
      for (int i = 0; i < columnKeys.length; i++) {
        String key = JSON_STRING.quoteText(table.columns().get(i).name());
        columnKeys[i] = ((i == 0 ? "" : ",") + key + ":").getBytes(UTF_8);
      }
    }
  }

  JsonChangeWriter(OutputStream stream, ZoneId zone) {
    super(stream, zone, TimeValue::formatIso);
  }

  @Override
  void appendTransaction(TransactionOutcome commit, ByteTextBuilder text) {
    text.appendField("{\"xid\":", commit.xid())
        .appendLsn(",\"commitLsn\":\"", commit.lsn(), 1)
        .append("\",\"commitTime\":\"");
    appendTime(commit.timestamp(), text);
    text.append('"');
  }

  @Override
  public void visitRow(
      ChangedTable table,
      ChangeOperation operation,
      @Nullable TupleDecoder oldRow,
      @Nullable TupleDecoder newRow) {
    TableKeys keys = beginChange(table, operation);
    appendRow(table, keys, oldRow, null);
    out.append(",\"new\":");
    appendRow(table, keys, newRow, oldRow);
    if (!undecodedColumns.isEmpty()) {
      List<String> names = undecodedColumns.stream().map(JSON_STRING::quoteText).toList();
      out.append(",\"undecoded\":[").appendUtf8(String.join(",", names)).append(']');
      undecodedColumns.clear();
    }
    out.append('}');
    endLine();
  }

  private TableKeys beginChange(ChangedTable table, ChangeOperation operation) {
    TableKeys keys = keysByTable.getValue(table);
    beginLine();
    appendBytes(keys.names);
    out.append(operation.label()).append("\",\"old\":");
    return keys;
  }

  /** Copies the text of the values that are the same in {@code oldRow}, which was just appended. */
  private void appendRow(
      ChangedTable table,
      TableKeys keys,
      @Nullable TupleDecoder row,
      @Nullable TupleDecoder oldRow) {
    if (row == null) {
      out.append("null");
      return;
    }
    int[] positions = keys.oldPositions;
    out.append('{');
    for (int i = 0; i < keys.columnKeys.length; i++) {
      StoredColumn column = table.columns().get(i);
      if (oldRow == null) {
        positions[i] = out.length();
      } else if (oldRow.hasSameStoredValue(row, column.index())) {
        out.appendBytes(out.array(), positions[i], positions[i + 1] - positions[i]);
        continue;
      }
      appendBytes(keys.columnKeys[i]);
      Datum value = row.getValue(column.index());
      if (value == null) {
        out.append("null");
      } else if (!JSON_STRING.appendValue(column.type(), value, table.textFormat(), out)) {
        undecodedColumns.add(column.name());
      }
    }
    positions[keys.columnKeys.length] = out.length();
    out.append('}');
  }

  @Override
  public void visitRemoval(ChangedTable table, ChangeOperation operation, RemovedRows rows) {
    beginChange(table, operation);
    out.append("null,\"new\":null,\"removedRows\":").appendLong(rows.countRows()).append('}');
    endLine();
  }
}
