package walsim.server.wire;

import java.io.InputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.ServerMessage;
import walsim.engine.error.SqlState;
import walsim.engine.type.BinaryFormat;
import walsim.engine.type.DataType;
import walsim.engine.type.Datum;
import walsim.engine.type.TextFormat;
import walsim.sql.ColumnDefinition;
import walsim.sql.executor.ResultSink;
import walsim.sql.executor.StatementExecutor;
import walsim.wal.ByteTextBuilder;

/** Encodes the results of one connection's statements as messages (printtup). */
final class ResultEncoder implements ResultSink {
  private final StatementExecutor executor;
  private final MessageReader in;
  private final MessageWriter out;

  /** Null in the simple protocol, where the values are text and a RowDescription precedes them. */
  private @Nullable FormatCodes portalFormats;

  private List<ColumnDefinition> columns = List.of();
  private TextFormat textFormat = TextFormat.DEFAULT;
  private long markedValueCount;

  ResultEncoder(StatementExecutor executor, MessageReader in, MessageWriter out) {
    this.executor = executor;
    this.in = in;
    this.out = out;
  }

  ResultSink beginSimpleQuery() {
    portalFormats = null;
    return this;
  }

  ResultSink beginPortal(FormatCodes formats) {
    portalFormats = formats;
    return this;
  }

  @Override
  public void startRows(List<ColumnDefinition> resultColumns) {
    columns = resultColumns;
    textFormat = executor.getTextFormat();
    markedValueCount = 0;
    if (portalFormats == null) {
      BackendMessages.writeRowDescription(columns, FormatCodes.TEXT, out);
    }
  }

  @Override
  public void addRow(@Nullable Datum[] row) {
    out.beginMessage('D').writeInt16(columns.size());
    for (int index = 0; index < columns.size(); index++) {
      Datum value = row[index];
      if (value == null) {
        out.writeInt32(-1);
      } else {
        writeValue(
            columns.get(index).type(),
            value,
            portalFormats != null && portalFormats.isBinary(index));
      }
    }
    out.endMessage();
  }

  private void writeValue(DataType type, Datum value, boolean isBinary) {
    ByteTextBuilder buffer = out.buffer();
    int lengthIndex = BinaryFormat.beginLength(buffer);
    if (isBinary) {
      BinaryFormat.send(type, value, textFormat, buffer);
    } else if (!type.appendText(value, textFormat, buffer)) {
      markedValueCount++;
    }
    BinaryFormat.endLength(lengthIndex, 0, buffer);
  }

  @Override
  public void completeCommand(String commandTag) {
    if (markedValueCount > 0) {
      BackendMessages.writeNotice(
          ServerMessage.ofWarning(
              SqlState.FEATURE_NOT_SUPPORTED,
              "values shown as <type \\x...> bytes, since their type or encoding is unknown: "
                  + markedValueCount),
          out);
      markedValueCount = 0;
    }
    out.beginMessage('C').writeString(commandTag).endMessage();
  }

  @Override
  public void completeEmptyQuery() {
    out.writeEmptyMessage('I');
  }

  @Override
  public boolean isFull() {
    return out.isFull();
  }

  @Override
  public void flush() {
    out.flush();
  }

  @Override
  public InputStream startCopyIn(int columnCount, boolean isBinary) {
    writeCopyResponse('G', columnCount, isBinary);
    out.flush();
    return new CopyInputStream(in);
  }

  @Override
  public void startCopyOut(int columnCount, boolean isBinary) {
    writeCopyResponse('H', columnCount, isBinary);
  }

  private void writeCopyResponse(char type, int columnCount, boolean isBinary) {
    int formatCode = isBinary ? 1 : 0;
    out.beginMessage(type).writeUint8(formatCode).writeInt16(columnCount);
    for (int column = 0; column < columnCount; column++) {
      out.writeInt16(formatCode);
    }
    out.endMessage();
  }

  @Override
  public void addCopyData(byte[] bytes, int length) {
    out.beginMessage('d').writeBytes(bytes, 0, length).endMessage();
  }

  @Override
  public void finishCopyOut() {
    out.writeEmptyMessage('c');
  }
}
