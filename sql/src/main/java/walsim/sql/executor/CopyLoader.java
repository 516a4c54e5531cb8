package walsim.sql.executor;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.Transaction;
import walsim.engine.catalog.Column;
import walsim.engine.catalog.Table;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.type.Datum;
import walsim.sql.CopyOptions;
import walsim.sql.Sql;
import walsim.sql.copy.CopyReader;
import walsim.sql.expression.BoundExpression;
import walsim.sql.expression.TypeModifiers;

/**
 * One execution of COPY FROM STDIN. It reads each batch without the session lock, and then converts
 * and inserts it with the lock.
 */
final class CopyLoader {
  private static final String COMMAND = "COPY FROM";
  private static final int MAX_BATCH_ROWS = 1000;
  private static final int MAX_BATCH_BYTES = 1 << 20;

  private record Line(List<@Nullable Datum> fields, long number) {}

  /**
   * The locked table.
   *
   * @param inputColumns the column of each field
   * @param defaults for each column, its default, or null if it has a field
   */
  private record Target(
      StatementExecution execution,
      Table table,
      CopyOptions options,
      List<Integer> inputColumns,
      List<@Nullable BoundExpression> defaults) {}

  private final SessionState state;
  private final Sql.CopyFrom copy;
  private boolean isExhausted;

  CopyLoader(SessionState state, Sql.CopyFrom copy) {
    this.state = state;
    this.copy = copy;
  }

  /** Returns the number of rows. A transaction block must be open, unless it is read-only. */
  long loadRows(ResultSink client) {
    Target target = state.session.runQuery(this::openTarget);
    boolean isBinary = target.options.format() == CopyOptions.Format.BINARY;
    CopyReader reader =
        CopyReader.open(client.startCopyIn(target.inputColumns.size(), isBinary), target.options);
    long rowCount = 0;
    while (!isExhausted) {
      List<Line> batch = readBatch(reader);
      rowCount += state.session.runQuery(_ -> insertBatch(target, batch, reader));
    }
    return rowCount;
  }

  private Target openTarget(Transaction transaction) {
    var execution = new StatementExecution(state, transaction, StatementExecution.NO_PARAMETERS);
    state.requireEndOfRecovery("COPY");
    StatementCatalog.OpenTable open = execution.catalog().openTarget(copy.table(), COMMAND);
    Table table = open.table();
    state.requireWriter(COMMAND);
    CopyOptions options = CopyOptions.of(copy.options());
    List<Integer> inputColumns = open.shape().resolveTargetColumns(copy.columns());
    if (options.freezes() && !state.newFiles.contains(table.file())) {
      throw new SqlException(
          SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE,
          "cannot perform COPY FREEZE because the table was not created or truncated in the"
              + " current subtransaction");
    }
    var defaults = new ArrayList<@Nullable BoundExpression>();
    for (Column column : table.columns()) {
      boolean hasField = inputColumns.contains(defaults.size());
      defaults.add(hasField ? null : execution.foldDefault(column));
    }
    return new Target(execution, table, options, inputColumns, defaults);
  }

  private List<Line> readBatch(CopyReader reader) {
    var batch = new ArrayList<Line>();
    try {
      for (long size = 0; batch.size() < MAX_BATCH_ROWS && size < MAX_BATCH_BYTES; ) {
        List<@Nullable Datum> fields = reader.readFields();
        if (fields == null) {
          isExhausted = true;
          break;
        }
        batch.add(new Line(fields, reader.getLineNumber()));
        for (Datum field : fields) {
          size += Long.BYTES + (field == null ? 0 : field.length());
        }
      }
    } catch (SqlException error) {
      throw error.withContext(formatContext(reader.getLineNumber()));
    }
    return batch;
  }

  private long insertBatch(Target target, List<Line> batch, CopyReader reader) {
    var rows = new ArrayList<Datum[]>(batch.size());
    for (Line line : batch) {
      rows.add(convertLine(target, line, reader));
    }
    var inserter =
        new RowChangeExecutor(target.execution, state.requireWriter(COMMAND), target.table);
    inserter.insertBatch(rows);
    return inserter.reportChanges();
  }

  private Datum[] convertLine(Target target, Line line, CopyReader reader) {
    List<Column> columns = target.table.columns();
    int expectedCount = target.inputColumns.size();
    // A table without columns has empty lines.
    boolean isEmptyLine =
        line.fields.size() == 1
            && (line.fields.getFirst() == null || line.fields.getFirst().length() == 0);
    if (line.fields.size() > expectedCount && !isEmptyLine) {
      throw createFormatError("extra data after last expected column", line);
    }
    var row = new Datum[columns.size()];
    for (int i = 0; i < expectedCount; i++) {
      Column column = columns.get(target.inputColumns.get(i));
      if (i == line.fields.size()) {
        throw createFormatError("missing data for column \"" + column.name() + "\"", line);
      }
      Datum field = line.fields.get(i);
      if (field != null) {
        try {
          Datum value = reader.parseField(field, column.type(), target.execution.getTextFormat());
          row[target.inputColumns.get(i)] =
              TypeModifiers.applyForAssignment(value, column.type(), column.typeModifier());
        } catch (SqlException error) {
          throw error.withContext(formatContext(line.number) + ", column " + column.name());
        }
      }
    }
    for (int column = 0; column < row.length; column++) {
      BoundExpression defaultValue = target.defaults.get(column);
      if (defaultValue != null) {
        row[column] = defaultValue.evaluate(row);
      }
    }
    return row;
  }

  private SqlException createFormatError(String message, Line line) {
    return new SqlException(SqlState.BAD_COPY_FILE_FORMAT, message)
        .withContext(formatContext(line.number));
  }

  private String formatContext(long lineNumber) {
    return "COPY " + copy.table().name().name() + ", line " + lineNumber;
  }
}
