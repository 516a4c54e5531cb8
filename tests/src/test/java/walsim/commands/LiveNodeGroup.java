package walsim.commands;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import walsim.support.JsonDocument;
import walsim.support.WalsimLauncher;
import walsim.wal.FileIo;

/** The live nodes of one test, by name. Closing it kills the nodes that are still running. */
final class LiveNodeGroup implements AutoCloseable {
  private final Path root;
  private final List<String> common;
  private final List<LiveNode> started = new ArrayList<>();

  /** Every node gets the {@code common} options. */
  LiveNodeGroup(Path root, String... common) {
    this.root = root;
    this.common = List.of(common);
  }

  Path getDataDirectory(String name) {
    return root.resolve(name);
  }

  LiveNode startNode(String command, String name, Object... options) {
    Object[] words =
        Stream.of(
                List.of(command, "--data", getDataDirectory(name), "--json"),
                common,
                List.of(options))
            .flatMap(List::stream)
            .toArray();
    started.add(new LiveNode(getDataDirectory(name), WalsimLauncher.start(words)));
    return started.getLast();
  }

  /** Starts a standby or a subscriber of {@code upstream}. */
  LiveNode startFollower(String command, String name, LiveNode upstream, Object... options) {
    Stream<Object> following =
        Stream.of(
            "--follow",
            upstream.data(),
            "--set=walsim.upstream_timeout=-1",
            "--set=max_standby_archive_delay=100ms",
            "--set=max_standby_streaming_delay=100ms");
    return startNode(command, name, Stream.concat(following, Stream.of(options)).toArray());
  }

  /** Copies a stopped node, as a cold backup does. */
  static void copyDirectory(Path source, Path target) {
    FileIo.run(() -> Files.copy(source, target));
    if (Files.isDirectory(source)) {
      FileIo.listDirectory(source)
          .forEach(entry -> copyDirectory(entry, target.resolve(entry.getFileName())));
    }
  }

  static Predicate<JsonDocument> hasApplied(JsonDocument publisher) {
    return status ->
        status.has("subscription")
            && status.getObject("subscription").getLsn("appliedLsn") >= publisher.getLsn("endLsn");
  }

  static boolean isTwoPhase(JsonDocument status) {
    return status.getObject("subscription").getString("twoPhase").equals("enabled");
  }

  /** Returns the name, row count and checksum of each table. */
  static List<String> describeTables(JsonDocument stopped) {
    return stopped.joinFields("tables", "name", "rows", "checksum").stream().sorted().toList();
  }

  /** Stops all three once the two followers have all of the primary's WAL, and compares them. */
  static void stopAndCompare(LiveNode primary, LiveNode standby, LiveNode subscriber) {
    subscriber.awaitStatus(LiveNodeGroup::isTwoPhase);
    primary.awaitStatus(status -> status.has("tables"));
    long confirmed = LiveNode.getStatus(primary.data()).getLsn("endLsn");
    primary.awaitStatus(status ->
        status.getObjects("slots").stream()
            .anyMatch(slot -> slot.getLsn("confirmedLsn") > confirmed));
    JsonDocument written = primary.stop();
    subscriber.awaitStatus(hasApplied(written));
    assertThat(describeTables(subscriber.stop())).isNotEmpty().isEqualTo(describeTables(written));
    standby.awaitScansAt(written.getLsn("endLsn"));
    assertThat(standby.stop().getString("replayLsn")).isEqualTo(written.getString("endLsn"));
  }

  @Override
  public void close() {
    started.forEach(LiveNode::close);
  }
}
