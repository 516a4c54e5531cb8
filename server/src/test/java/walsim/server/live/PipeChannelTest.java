package walsim.server.live;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import walsim.engine.runtime.live.LiveRuntime;
import walsim.logical.protocol.LogicalMessage;

@EnabledOnOs(OS.LINUX)
class PipeChannelTest {
  @Test
  void firstFrameGoesToTheRenamedDirectory(@TempDir Path root) throws IOException {
    Path original = Files.createDirectory(root.resolve("original"));
    var channel =
        new PipeChannel(new LiveRuntime(0, _ -> {}), original, "in", "out", () -> true, () -> {});
    Path moved = Files.move(original, root.resolve("moved"));

    channel.send(new LogicalMessage.Feedback(1));
    channel.flush();
    channel.close();

    assertThat(original).doesNotExist();
    assertThat(moved.resolve("out")).isNotEmptyDirectory();
  }
}
