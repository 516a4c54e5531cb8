package walsim.failover;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import walsim.check.clientlog.ClientLogReplicator;
import walsim.check.node.WorkloadExtension;
import walsim.engine.runtime.Disk;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.live.DirectoryDisk;
import walsim.server.live.NodeDirectory;
import walsim.server.live.NodeRewind;
import walsim.server.rewind.RewindResult;
import walsim.server.status.NodeRole;

/** The nodes of a failover, by name. Closing it kills those that are still running. */
final class FailoverCluster implements AutoCloseable {
  private final FailoverOptions options;
  private final Path scratchDirectory;
  private final NodeRuntime runtime;
  private final Map<String, ChildNode> nodes = new LinkedHashMap<>();

  FailoverCluster(FailoverOptions options, Path scratchDirectory, NodeRuntime runtime) {
    this.options = options;
    this.scratchDirectory = scratchDirectory;
    this.runtime = runtime;
  }

  ChildNode startPrimary() {
    return startNode(FailoverOptions.PRIMARY_NAME, NodeRole.PRIMARY, List.of());
  }

  /** Starts or restarts a standby. Without an {@code upstream} it replays only its own WAL. */
  ChildNode startStandby(String name, @Nullable ChildNode upstream) {
    var arguments =
        new ArrayList<>(List.of("--readers", Integer.toString(options.load().readers())));
    if (upstream != null) {
      arguments.addAll(List.of("--follow", upstream.directory().toString()));
    }
    return startNode(name, NodeRole.STANDBY, arguments);
  }

  private ChildNode startNode(String name, NodeRole role, List<String> roleArguments) {
    var arguments = new ArrayList<>(roleArguments);
    arguments.addAll(
        List.of(
            "--seed",
            Long.toString(options.seed()),
            "--workload",
            options.load().workload().label()));
    if (options.load().rate() > 0) {
      arguments.addAll(List.of("--rate", Double.toString(options.load().rate())));
    }
    options
        .listAllAssignments()
        .forEach(assignment -> arguments.addAll(List.of("--set", assignment)));
    // The base backups are taken under load, so commits must not wait for a standby yet.
    arguments.addAll(List.of("--set", "synchronous_standby_names="));
    // This process detects a primary that fails to start, so a standby needs no timeout.
    arguments.addAll(List.of("--set", "walsim.upstream_timeout=-1"));
    var directory =
        new NodeDirectory(
            requireNonNullElse(options.dataDirectory(), scratchDirectory).resolve(name));
    var node = new ChildNode(name, role, directory, arguments, scratchDirectory, runtime);
    nodes.put(name, node);
    return node;
  }

  /** Returns the latest process of the node. */
  ChildNode getNode(String name) {
    return requireNonNull(nodes.get(name));
  }

  /** Rewinds the stopped {@code target} if it has diverged, and returns whether it had. */
  boolean rewind(ChildNode target, ChildNode source) {
    var extension = new WorkloadExtension(options.load(), _ -> {});
    return new NodeRewind(target.directory(), source.directory(), options.getSettings(), extension)
            .run()
            .method()
        != RewindResult.Method.NONE;
  }

  /**
   * Brings the client log of a stopped standby up to date, so that its audit also covers the
   * acknowledgements that came after its exit.
   */
  static void copyClientLog(ChildNode primary, ChildNode standby) {
    try (Disk source = new DirectoryDisk(primary.directory().path(), false);
        Disk target = new DirectoryDisk(standby.directory().path(), false)) {
      new ClientLogReplicator(source, target).copyNewEntries();
    }
  }

  @Override
  public void close() {
    nodes.values().forEach(ChildNode::close);
  }
}
