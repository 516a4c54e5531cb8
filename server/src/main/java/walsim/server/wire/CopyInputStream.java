package walsim.server.wire;

import java.io.InputStream;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.type.Datum;

/** The contents of a client's CopyData messages, up to its CopyDone (CopyGetData). */
final class CopyInputStream extends InputStream {
  private final MessageReader in;
  private boolean isInCopyData;
  private boolean isDone;

  CopyInputStream(MessageReader in) {
    this.in = in;
  }

  @Override
  public int read() {
    return awaitData() ? in.readUint8() : -1;
  }

  @Override
  public int read(byte[] target, int offset, int length) {
    if (length == 0) {
      return 0;
    }
    if (!awaitData()) {
      return -1;
    }
    Datum data = in.readBytes(Math.min(length, in.getRemainingCount()));
    System.arraycopy(data.bytes(), data.offset(), target, offset, data.length());
    return data.length();
  }

  /** Returns false at the end of the data. */
  private boolean awaitData() {
    while (!isDone && (!isInCopyData || in.getRemainingCount() == 0)) {
      FrontendMessage type = in.readMessage();
      isInCopyData = type == FrontendMessage.COPY_DATA;
      switch (type) {
        // A driver may send Flush or Sync before it learns that its statement is a COPY.
        case COPY_DATA, FLUSH, SYNC -> {}
        case COPY_DONE -> isDone = true;
        case COPY_FAIL ->
            throw new SqlException(
                SqlState.QUERY_CANCELED, "COPY from stdin failed: " + in.readString());
        default ->
            throw ProtocolErrors.createFatalViolation(
                "unexpected message type 0x%02X during COPY from stdin".formatted(type.code()));
      }
    }
    return !isDone;
  }
}
