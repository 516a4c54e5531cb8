package walsim.sql.executor;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import walsim.engine.type.Datum;
import walsim.engine.type.TextFormat;
import walsim.sql.ColumnDefinition;

/** Records the tags and the first column of the results, and supplies the data of COPY FROM. */
class RecordingSink implements ResultSink {
  final List<String> events = new ArrayList<>();
  byte[] copyData = new byte[0];
  private List<ColumnDefinition> columns = List.of();

  @Override
  public void startRows(List<ColumnDefinition> resultColumns) {
    columns = resultColumns;
  }

  @Override
  public void addRow(Datum[] row) {
    boolean isNull = row.length == 0 || row[0] == null;
    events.add(isNull ? null : columns.getFirst().type().formatText(row[0], TextFormat.DEFAULT));
  }

  @Override
  public void completeCommand(String commandTag) {
    events.add(commandTag);
  }

  @Override
  public InputStream startCopyIn(int columnCount, boolean isBinary) {
    return new ByteArrayInputStream(copyData);
  }

  @Override
  public void startCopyOut(int columnCount, boolean isBinary) {}
}
