package walsim.wal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Detects that a directory's path no longer leads to the directory that was opened, by the inode of
 * one file in it. The caller keeps that file open or mapped, so its inode cannot be reused.
 */
public final class DirectoryIdentity {
  private final Path directory;
  private final Path file;
  private final @Nullable Object fileKey;

  public DirectoryIdentity(Path directory, String fileName) {
    this.directory = directory;
    // Chronicle resolves absolute paths, which a rename of the working directory also invalidates.
    this.file = directory.resolve(fileName).toAbsolutePath();
    this.fileKey = FileIo.call(() -> readAttributes(file)).fileKey();
  }

  public boolean isUnchanged() {
    try {
      return Objects.equals(fileKey, readAttributes(file).fileKey());
    } catch (IOException _) {
      return false;
    }
  }

  public void requireUnchanged() {
    if (!isUnchanged()) {
      throw new InputException(directory + " was moved, replaced or removed while it was in use");
    }
  }

  private static BasicFileAttributes readAttributes(Path file) throws IOException {
    return Files.readAttributes(file, BasicFileAttributes.class);
  }
}
