package walsim.wal;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.compress.compressors.CompressorException;
import org.apache.commons.compress.compressors.CompressorInputStream;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.apache.commons.compress.compressors.zstandard.ZstdCompressorInputStream;

/** Opens archived files: gzip, bzip2, lz4, zstd, xz, lzma, snappy, brotli, or uncompressed. */
public final class CompressedFiles {
  /**
   * Regex for an optional compression suffix. Only brotli, which has no magic bytes, is detected by
   * its suffix.
   */
  public static final String SUFFIX = "(\\.(gz|gzip|bz2|bzip2|lz4|zst|zstd|xz|lzma|snappy|sz|br))?";

  public static final String FORMATS = "gzip, bzip2, lz4, zstd, xz, lzma, snappy and brotli";

  /** Bounds the decompressor's dictionary, whose size the file header specifies. */
  public static final int MEMORY_LIMIT_KB = 128 << 10;

  private static final int BUFFER_SIZE = 64 << 10;

  private CompressedFiles() {}

  /** Opens {@code file} as a stream of decompressed bytes. */
  public static InputStream open(Path file) throws IOException {
    var in = new BufferedInputStream(Files.newInputStream(file), BUFFER_SIZE);
    String format;
    try {
      format =
          file.toString().endsWith(".br")
              ? CompressorStreamFactory.BROTLI
              : CompressorStreamFactory.detect(in);
    } catch (CompressorException _) {
      return in;
    }
    return decompress(in, format);
  }

  /** Whether {@code stream} decompresses a format that can be slower than redo: not lz4 or zstd. */
  public static boolean isSlowDecompressor(InputStream stream) {
    return stream instanceof CompressorInputStream
        && !(stream instanceof ZstdCompressorInputStream);
  }

  /**
   * Decompresses {@code in}, and closes it if that fails.
   *
   * @param format a name from {@link CompressorStreamFactory}
   */
  public static InputStream decompress(InputStream in, String format) throws IOException {
    if (format.equals(CompressorStreamFactory.LZ4_FRAMED)) {
      return new Lz4InputStream(in);
    }
    try {
      return new CompressorStreamFactory(true, MEMORY_LIMIT_KB)
          .createCompressorInputStream(format, in);
    } catch (CompressorException e) {
      in.close();
      throw e.getCause() instanceof IOException cause ? cause : e;
    }
  }
}
