package walsim.server.live;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchRuntimeException;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import walsim.wal.FileIo;

@EnabledOnOs(OS.LINUX)
class PinnedDirectoryTest {
  @TempDir Path root;

  @Test
  void writesGoToTheRenamedDirectoryAndNotToItsReplacement() throws IOException {
    Path original = Files.createDirectory(root.resolve("original"));
    try (var pinned = new PinnedDirectory(original)) {
      Path moved = Files.move(original, root.resolve("moved"));
      Files.createDirectory(original);

      FileIo.replaceFile(pinned.getPath().resolve("file"), new byte[] {1});

      assertThat(moved.resolve("file")).hasBinaryContent(new byte[] {1});
      assertThat(original).isEmptyDirectory();
    }
  }

  @Test
  void removedDirectoryIsNotRecreatedAndTheErrorNamesItsOriginalPath() throws IOException {
    Path original = Files.createDirectory(root.resolve("original"));
    try (var pinned = new PinnedDirectory(original)) {
      Files.delete(original);

      RuntimeException failure =
          catchRuntimeException(
              () -> FileIo.run(() -> Files.createDirectories(pinned.getPath().resolve("wal"))));

      assertThat(pinned.restorePaths(failure))
          .cause()
          .isInstanceOf(NoSuchFileException.class)
          .hasMessage(original.resolve("wal").toString());
      assertThat(root).isEmptyDirectory();
    }
  }
}
