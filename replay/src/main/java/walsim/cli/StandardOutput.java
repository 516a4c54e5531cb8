package walsim.cli;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import walsim.wal.FileIo;

/**
 * Standard output that records its first write error, which a {@link java.io.PrintStream} would
 * discard. After an error every write fails, so the output has no gap.
 */
final class StandardOutput extends OutputStream {
  private final OutputStream target;
  private @Nullable IOException writeError;

  StandardOutput(OutputStream target) {
    this.target = target;
  }

  @Override
  public void write(int value) throws IOException {
    runRecordingError(() -> target.write(value));
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    runRecordingError(() -> target.write(bytes, offset, length));
  }

  @Override
  public void flush() throws IOException {
    runRecordingError(target::flush);
  }

  private void runRecordingError(FileIo.Action action) throws IOException {
    if (writeError != null) {
      throw new WriteException(writeError);
    }
    try {
      action.run();
    } catch (IOException e) {
      writeError = e;
      throw new WriteException(e);
    }
  }

  /** The write error, unless it is only that the reader of a pipe has exited. */
  Optional<IOException> findError() {
    return Optional.ofNullable(writeError).filter(error -> !isBrokenPipe(error));
  }

  /**
   * The JDK exposes errno only as the C library's localized text, so this causes an EPIPE on a
   * private pipe and compares the two.
   */
  private static boolean isBrokenPipe(IOException error) {
    try {
      Pipe pipe = Pipe.open();
      try (Pipe.SinkChannel sink = pipe.sink()) {
        pipe.source().close();
        sink.write(ByteBuffer.allocate(1));
      }
      return false;
    } catch (IOException brokenPipe) {
      return Objects.equals(brokenPipe.getMessage(), error.getMessage());
    }
  }

  /** Ends a listing early. {@link #findError} decides the exit code. */
  static final class WriteException extends IOException {
    private static final long serialVersionUID = 1;

    WriteException(IOException cause) {
      super(cause.getMessage(), cause);
    }
  }
}
