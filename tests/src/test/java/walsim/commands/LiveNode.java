package walsim.commands;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import walsim.server.live.NodeDirectory;
import walsim.support.ChildProcess;
import walsim.support.CommandResult;
import walsim.support.InProcessWalsim;
import walsim.support.JsonDocument;
import walsim.support.WalsimLauncher;

/** A node in a JVM of its own, observed through {@code status}. Closing it kills it. */
record LiveNode(Path data, ChildProcess process) implements AutoCloseable {
  static LiveNode startPrimary(Path data, Object... options) {
    return startNode("primary", data, Stream.of(options));
  }

  static LiveNode startStandby(Path data, Path upstream, Object... options) {
    return startNode(
        "standby",
        data,
        Stream.concat(
            Stream.of(
                "--follow",
                upstream,
                "--set=walsim.upstream_timeout=-1",
                "--set=max_standby_archive_delay=100ms",
                "--set=max_standby_streaming_delay=100ms"),
            Stream.of(options)));
  }

  private static LiveNode startNode(String role, Path data, Stream<Object> options) {
    Stream<Object> common = Stream.of(role, "--data", data, "--json", "--rate", 60, "--seed", 1);
    return new LiveNode(data, WalsimLauncher.start(Stream.concat(common, options).toArray()));
  }

  static JsonDocument getStatus(Path data) {
    return InProcessWalsim.runForJson("status", "--data", data);
  }

  /** Waits until the node is running and its status satisfies the condition. */
  void awaitStatus(Predicate<JsonDocument> condition) {
    process.waitUntil(() -> new NodeDirectory(data).isRunning() && condition.test(getStatus(data)));
  }

  /** Waits until it has written, or as a standby replayed, more prepares than it has now. */
  void awaitPrepares() {
    awaitStatus(status -> status.getBoolean("open"));
    long before = countPrepares(getStatus(data));
    awaitStatus(status -> countPrepares(status) > before + 5);
  }

  private static long countPrepares(JsonDocument status) {
    return status
        .getObject(status.has("recordsWritten") ? "recordsWritten" : "records")
        .getLong("Transaction/PREPARE");
  }

  /** Waits until it has replayed as far as {@code lsn}, and has checked scans after that. */
  void awaitScansAt(long lsn) {
    awaitStatus(status -> status.getLsn("replayLsn") >= lsn);
    long before = getStatus(data).getLong("backwardScans");
    awaitStatus(status -> status.getLong("backwardScans") > before + 5);
  }

  JsonDocument promote() {
    return InProcessWalsim.runForJson("promote", "--data", data);
  }

  /**
   * Sends SIGTERM. The node must stop with no violation, and must have logged only its own lines.
   */
  JsonDocument stop() {
    CommandResult result = process.stop().assertSuccess();
    assertThat(result.err().lines())
        .allMatch(line -> line.matches("(walsim:|primary|standby|subscriber) .*"));
    JsonDocument last = WalsimLauncher.parse(result.out());
    assertThat(last.fields().get("violations")).isEqualTo(List.of());
    return last;
  }

  /** Kills a node that must still be running, and must have logged no violation. */
  void killRunning() {
    assertThat(process.isAlive()).as(process.readStderr()).isTrue();
    List<ProcessHandle> children =
        ProcessHandle.of(process.pid()).orElseThrow().descendants().toList();
    kill();
    assertThat(process.readStderr()).doesNotContain("violation");
    // The launcher's search for changed sources may still be running, and exits by itself.
    children.forEach(child -> child.onExit().join());
  }

  void kill() {
    process.kill();
  }

  @Override
  public void close() {
    process.close();
  }
}
