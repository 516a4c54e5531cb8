package walsim.sql.executor;

import static java.util.Objects.requireNonNull;

import java.util.HashSet;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.type.Datum;
import walsim.sql.ColumnDefinition;
import walsim.sql.CopyOptions;
import walsim.sql.Sql;
import walsim.sql.SqlErrors;
import walsim.sql.copy.CopyEncoder;
import walsim.wal.ByteTextBuilder;

/** Sends the rows of a query to the client as the data of COPY TO. */
final class CopyWriter implements ResultSink {
  private final Sql.CopyTo copy;
  private final ResultSink client;
  private final SessionState state;
  private final ByteTextBuilder message = new ByteTextBuilder();
  private @Nullable CopyEncoder encoder;

  CopyWriter(Sql.CopyTo copy, ResultSink client, SessionState state) {
    this.copy = copy;
    this.client = client;
    this.state = state;
  }

  @Override
  public void startRows(List<ColumnDefinition> columns) {
    CopyOptions options = CopyOptions.of(copy.options());
    var names = new HashSet<String>();
    for (String name : copy.columns()) {
      if (!names.add(name)) {
        throw SqlErrors.createDuplicateColumnError(name);
      }
    }
    encoder = new CopyEncoder(options, columns, state.getTextFormat());
    boolean isBinary = options.format() == CopyOptions.Format.BINARY;
    client.startCopyOut(columns.size(), isBinary);
    encoder.appendHeader(message);
    // Drivers expect the binary header in one message with the first row or the trailer.
    if (!isBinary) {
      sendMessage();
    }
  }

  @Override
  public void addRow(@Nullable Datum[] row) {
    requireNonNull(encoder).appendRow(row, message);
    sendMessage();
  }

  /** Ends the data. The caller sends the tag to the client, after the transaction has ended. */
  @Override
  public void completeCommand(String commandTag) {
    requireNonNull(encoder).appendTrailer(message);
    sendMessage();
    client.finishCopyOut();
  }

  private void sendMessage() {
    if (message.length() > 0) {
      client.addCopyData(message.array(), message.length());
      message.truncate(0);
    }
  }

  @Override
  public boolean isFull() {
    return client.isFull();
  }

  @Override
  public void flush() {
    client.flush();
  }
}
