package walsim.check.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.jr.ob.JSON;
import walsim.server.output.Json;
import walsim.wal.InputException;

/** The resources are status files that nodes of an earlier version saved at shutdown. */
class NodeStatusTest {
  @ParameterizedTest
  @ValueSource(strings = {"primary", "standby", "subscriber"})
  void savedStatusIsReadAndWrittenWithTheSameKeysAndValues(String role) throws URISyntaxException {
    Path file = Path.of(getClass().getResource(role + "-status.json").toURI());

    NodeStatus status = NodeStatus.read(file);

    assertThat(status.server().role().label()).isEqualTo(role);
    assertThat(JSON.std.mapFrom(Json.format(status))).isEqualTo(JSON.std.mapFrom(file.toFile()));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "{}", "[1]", "null", "{\"role\": \"primary\"}", "{\"running\": tr"})
  void invalidStatusFileIsAnInputError(String contents, @TempDir Path directory)
      throws IOException {
    Path file = Files.writeString(directory.resolve("status.json"), contents);

    assertThatThrownBy(() -> NodeStatus.read(file))
        .isInstanceOf(InputException.class)
        .hasMessage(file + " does not contain a node's status");
  }
}
