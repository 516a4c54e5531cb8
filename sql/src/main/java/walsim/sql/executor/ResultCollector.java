package walsim.sql.executor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.type.DataTypes;
import walsim.engine.type.Datum;
import walsim.engine.type.TextFormat;
import walsim.sql.ColumnDefinition;
import walsim.sql.Sql;
import walsim.sql.SqlErrors;

/** Keeps the whole result of one statement in memory. */
final class ResultCollector implements ResultSink {
  private static final int MAX_ROW_COUNT = 2_000_000;

  private final List<List<@Nullable Datum>> rows = new ArrayList<>();
  private @Nullable List<ColumnDefinition> columns;
  private @Nullable StatementResult result;

  @Override
  public void startRows(List<ColumnDefinition> resultColumns) {
    columns = resultColumns;
  }

  @Override
  public void addRow(@Nullable Datum[] row) {
    if (rows.size() == MAX_ROW_COUNT) {
      throw new SqlException(
          SqlState.PROGRAM_LIMIT_EXCEEDED,
          "a statement of a scenario may return at most " + MAX_ROW_COUNT + " rows");
    }
    rows.add(Arrays.asList(row));
  }

  @Override
  public void startCopyOut(int columnCount, boolean isBinary) {
    if (isBinary) {
      throw SqlErrors.createUnsupportedError("binary COPY without a client connection");
    }
    startRows(List.of(new ColumnDefinition(Sql.CopyTo.COLUMN_NAME, DataTypes.TEXT)));
  }

  /** Each message is one row of the data, and ends with a line break. */
  @Override
  public void addCopyData(byte[] bytes, int length) {
    addRow(
        new Datum[] {
          DataTypes.TEXT.parseText(new String(bytes, 0, length - 1, UTF_8), TextFormat.DEFAULT)
        });
  }

  @Override
  public void completeCommand(String commandTag) {
    result =
        columns == null
            ? new StatementResult.Command(commandTag)
            : new StatementResult.RowSet(commandTag, columns, rows.iterator());
  }

  StatementResult getResult() {
    return requireNonNull(result);
  }
}
