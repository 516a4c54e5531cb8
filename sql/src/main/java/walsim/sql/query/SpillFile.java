package walsim.sql.query;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.type.Datum;
import walsim.wal.FileIo;

/** Runs of rows in a temporary file. Each row is its length, its width and its values. */
final class SpillFile implements AutoCloseable {
  private static final int BUFFER_SIZE = 1 << 16;
  private static final int NULL_LENGTH = -1;

  /** The rows from the file offset {@code start} to {@code end}. */
  record Run(long start, long end) {}

  private final FileChannel channel;

  SpillFile(Supplier<FileChannel> temporaryFiles) {
    this.channel = accessFile(temporaryFiles::get);
  }

  /** A failure is an error of the statement, where an UncheckedIOException would stop the node. */
  private static <T> T accessFile(FileIo.Call<T> call) {
    try {
      return FileIo.call(call);
    } catch (UncheckedIOException failure) {
      throw new SqlException(
              SqlState.IO_ERROR, "could not access a temporary file: " + failure.getMessage())
          .withHint("Check the free space and the permissions of java.io.tmpdir.");
    }
  }

  /** Appends the rows of {@code rows}, which may be reading other runs of this file. */
  Run writeRun(RowSource rows) {
    return accessFile(() -> {
      long start = channel.position();
      var buffer = ByteBuffer.allocate(BUFFER_SIZE);
      for (Datum[] row = rows.nextRow(); row != null; row = rows.nextRow()) {
        int size = 2 * Integer.BYTES;
        for (Datum value : row) {
          size += Integer.BYTES + (value == null ? 0 : value.length());
        }
        if (size > buffer.remaining()) {
          flushBuffer(buffer);
          buffer = size > buffer.capacity() ? ByteBuffer.allocate(size) : buffer;
        }
        encodeRow(row, buffer.putInt(size - Integer.BYTES));
      }
      flushBuffer(buffer);
      return new Run(start, channel.position());
    });
  }

  private static void encodeRow(Datum[] row, ByteBuffer buffer) {
    buffer.putInt(row.length);
    for (Datum value : row) {
      if (value == null) {
        buffer.putInt(NULL_LENGTH);
      } else {
        buffer.putInt(value.length()).put(value.bytes(), value.offset(), value.length());
      }
    }
  }

  private void flushBuffer(ByteBuffer buffer) throws IOException {
    for (buffer.flip(); buffer.hasRemaining(); ) {
      channel.write(buffer);
    }
    buffer.clear();
  }

  RowSource readRun(Run run) {
    return new RunReader(run);
  }

  @Override
  public void close() {
    FileIo.run(channel::close);
  }

  private final class RunReader implements RowSource {
    private final ByteBuffer buffer = ByteBuffer.allocate(BUFFER_SIZE).limit(0);
    private final long end;
    private long position;

    RunReader(Run run) {
      position = run.start();
      end = run.end();
    }

    @Override
    public @Nullable Datum @Nullable [] nextRow() {
      if (position == end && !buffer.hasRemaining()) {
        return null;
      }
      byte[] bytes = readBytes(ByteBuffer.wrap(readBytes(Integer.BYTES)).getInt());
      var encoded = ByteBuffer.wrap(bytes);
      var row = new Datum[encoded.getInt()];
      for (int i = 0; i < row.length; i++) {
        int length = encoded.getInt();
        if (length != NULL_LENGTH) {
          row[i] = new Datum(bytes, encoded.position(), length);
          encoded.position(encoded.position() + length);
        }
      }
      return row;
    }

    private byte[] readBytes(int count) {
      byte[] bytes = new byte[count];
      for (int copied = 0; copied < count; ) {
        if (!buffer.hasRemaining()) {
          buffer.clear().limit((int) Math.min(BUFFER_SIZE, end - position));
          position +=
              accessFile(() -> {
                FileIo.read(channel, buffer, position);
                return buffer.flip().limit();
              });
        }
        int chunkSize = Math.min(buffer.remaining(), count - copied);
        buffer.get(bytes, copied, chunkSize);
        copied += chunkSize;
      }
      return bytes;
    }
  }
}
