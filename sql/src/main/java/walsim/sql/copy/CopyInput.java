package walsim.sql.copy;

import java.io.InputStream;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.wal.FileIo;

/** The bytes of COPY FROM STDIN, with one byte of lookahead. */
final class CopyInput {
  static final int END = -1;

  /** The limit on one row of input, which is far above that of a stored row. */
  static final int MAX_ROW_BYTES = 1 << 20;

  private final InputStream stream;
  private final byte[] buffer = new byte[1 << 16];
  private int position;
  private int limit;

  CopyInput(InputStream stream) {
    this.stream = stream;
  }

  int peekByte() {
    while (position == limit) {
      position = 0;
      limit = FileIo.call(() -> stream.read(buffer));
    }
    return limit < 0 ? END : Byte.toUnsignedInt(buffer[position]);
  }

  int readByte() {
    int value = peekByte();
    position += value == END ? 0 : 1;
    return value;
  }

  void skipToEnd() {
    while (peekByte() != END) {
      position = limit;
    }
  }

  static void checkRowSize(long byteCount) {
    if (byteCount > MAX_ROW_BYTES) {
      throw new SqlException(
          SqlState.PROGRAM_LIMIT_EXCEEDED,
          "a row of COPY data may have at most " + MAX_ROW_BYTES + " bytes");
    }
  }

  static SqlException createFormatError(String message) {
    return new SqlException(SqlState.BAD_COPY_FILE_FORMAT, message);
  }
}
