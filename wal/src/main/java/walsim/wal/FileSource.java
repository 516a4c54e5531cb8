package walsim.wal;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;

/** Opens files by path: those of the file system, or the members of an archive. Thread-safe. */
public interface FileSource extends AutoCloseable {
  FileSource FILE_SYSTEM =
      new FileSource() {
        @Override
        public InputStream open(Path file) throws IOException {
          return CompressedFiles.open(file);
        }

        @Override
        public void close() {}
      };

  /** Opens {@code file} as a stream of decompressed bytes. */
  InputStream open(Path file) throws IOException;

  @Override
  void close();
}
