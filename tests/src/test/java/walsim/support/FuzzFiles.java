package walsim.support;

import java.nio.file.Files;
import java.nio.file.Path;
import walsim.wal.FileIo;

/** Writes the input files of fuzz targets. */
public final class FuzzFiles {
  private FuzzFiles() {}

  /** Deletes the file first, because ext4 writes a file that was truncated to disk at its close. */
  public static Path replaceFile(Path file, byte[] contents) {
    FileIo.deleteTree(file);
    return FileIo.call(() -> Files.write(file, contents));
  }
}
