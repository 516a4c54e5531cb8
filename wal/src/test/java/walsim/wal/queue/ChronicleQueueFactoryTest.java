package walsim.wal.queue;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ChronicleQueueFactoryTest {
  @Test
  void readerDoesNotRecreateAMovedDirectory(@TempDir Path root) {
    ChronicleQueueFactory.createBuilder(root.resolve("node/wal"), () -> 0)
        .readOnly(true)
        .build()
        .close();

    assertThat(root).isEmptyDirectory();
  }
}
