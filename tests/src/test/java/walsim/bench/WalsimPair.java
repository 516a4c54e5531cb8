package walsim.bench;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import walsim.server.live.NodeDirectory;
import walsim.support.ChildProcess;
import walsim.support.ClientPrograms;
import walsim.support.InProcessWalsim;
import walsim.support.JsonDocument;
import walsim.support.WalsimLauncher;
import walsim.wal.FileIo;

/** A walsim primary and its standby. */
final class WalsimPair implements AutoCloseable {
  private static final String TRANSFERS = "--workload=transfers";

  private final Path root;
  private final List<ChildProcess> processes = new ArrayList<>();

  WalsimPair(BenchmarkFixtures inputs) {
    root = inputs.getSandbox().directory().resolve("walsim-pair");
  }

  Path getPrimaryDirectory() {
    return root.resolve("primary");
  }

  Path getStandbyDirectory() {
    return root.resolve("standby");
  }

  /** Runs the workload {@code transfers} at {@code rate} transactions a second. */
  ChildProcess startPrimary(int rate) {
    return start("primary", getPrimaryDirectory(), List.of(TRANSFERS, "--rate=" + rate), List.of());
  }

  ChildProcess startStandby() {
    return start(
        "standby",
        getStandbyDirectory(),
        List.of("--follow=" + getPrimaryDirectory(), "--readers=0", TRANSFERS),
        List.of());
  }

  /** Starts a primary without a workload, for clients to connect to. */
  ClientPrograms startListeningPrimary(List<String> settings) {
    Path data = getPrimaryDirectory();
    var programs = new ClientPrograms(data);
    programs.awaitReady(start("primary", data, List.of("--listen=" + data), settings));
    return programs;
  }

  void startIdleStandby(List<String> settings) {
    start(
        "standby",
        getStandbyDirectory(),
        List.of("--follow=" + getPrimaryDirectory(), "--readers=0"),
        settings);
  }

  /** Starts a node, and returns when it accepts queries. */
  private ChildProcess start(
      String command, Path data, List<String> options, List<String> settings) {
    ChildProcess node =
        WalsimLauncher.start(
            Stream.of(
                    Stream.of(command, "--data=" + data),
                    options.stream(),
                    settings.stream().map(setting -> "--set=" + setting))
                .flatMap(words -> words)
                .toArray());
    processes.add(node);
    node.waitUntil(() -> getStatus(data).getBoolean("open"));
    return node;
  }

  /** Stops each node cleanly, and keeps its files. */
  void stopNodes() {
    processes.forEach(node -> node.stop().assertSuccess());
  }

  /** Returns an empty document unless {@code node} is running. */
  static JsonDocument getStatus(Path node) {
    return new NodeDirectory(node).isRunning()
        ? InProcessWalsim.runForJson("status", "--data", node)
        : new JsonDocument(Map.of());
  }

  @Override
  public void close() {
    processes.forEach(ChildProcess::close);
    FileIo.deleteTree(root);
  }
}
