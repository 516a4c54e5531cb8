package walsim.wal.queue;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import walsim.wal.FileIo;

/** A pipe's two ends, in one process. */
class PipeTest {
  private static byte[] createFrame(int number) {
    byte[] frame = new byte[PipeWriter.MAX_FRAME - number];
    Arrays.fill(frame, (byte) number);
    return frame;
  }

  @Test
  void framesStayOrderedAcrossQueuesAndConsumedQueuesAreDeleted(@TempDir Path directory) {
    int count = 140;
    try (var reader = new PipeReader(directory)) {
      assertThat(reader.poll()).isNull();
      try (var writer = new PipeWriter(directory)) {
        for (int i = 0; i < count; i++) {
          writer.write(createFrame(i), createFrame(i).length);
        }
        assertThat(writer.isCongested()).isTrue();
        for (int i = 0; i < count; i++) {
          assertThat(Arrays.equals(reader.poll(), createFrame(i))).as("frame %d", i).isTrue();
        }
        assertThat(writer.isCongested()).isFalse();
      }
      assertThat(reader.poll()).isNull();
    }
    assertThat(FileIo.listDirectory(directory)).hasSize(1);
  }
}
