package walsim.wal;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import net.jpountz.lz4.LZ4FrameInputStream;
import org.apache.commons.io.input.ProxyInputStream;

/**
 * Decompresses LZ4 frames with lz4-java, which is about 100 times as fast as Commons Compress. Like
 * the other decompressors, it reports truncated input as {@link EOFException}.
 */
final class Lz4InputStream extends ProxyInputStream {
  /** Records whether the decompressor has asked for more than there is. */
  private static final class CompressedInput extends ProxyInputStream {
    boolean exhausted;

    CompressedInput(InputStream in) {
      super(in);
    }

    @Override
    protected void afterRead(int count) {
      exhausted |= count < 0;
    }
  }

  private final CompressedInput compressed;

  Lz4InputStream(InputStream in) throws IOException {
    var input = new CompressedInput(in);
    super(new LZ4FrameInputStream(input));
    this.compressed = input;
  }

  @Override
  protected void handleIOException(IOException failure) throws IOException {
    throw compressed.exhausted ? new EOFException(failure.getMessage()) : failure;
  }
}
