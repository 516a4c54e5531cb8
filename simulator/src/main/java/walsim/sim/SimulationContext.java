package walsim.sim;

import java.util.List;
import java.util.Map;
import walsim.check.History;
import walsim.check.Violations;
import walsim.sim.runtime.Scheduler;
import walsim.sim.runtime.SimRuntime;

/**
 * The state that all components of one simulation share.
 *
 * @param runtime the runtime of node commands and replication connections, whose threads survive a
 *     node crash
 * @param systemId the system identifier of the first primary
 * @param finalViolations those that are reported only after the last step
 * @param probesSnapshots whether each node has a {@link SnapshotProbe}
 * @param backups the named base backups, each as a node that never starts
 */
record SimulationContext(
    SimRuntime runtime,
    long systemId,
    List<SimNode> nodes,
    Map<String, SimNode> backups,
    Map<String, SimArchive> archives,
    History history,
    Violations violations,
    Violations finalViolations,
    boolean probesSnapshots) {
  Scheduler getScheduler() {
    return runtime.scheduler();
  }

  SimNode getNode(String name) {
    for (SimNode node : nodes) {
      if (node.name().equals(name)) {
        return node;
      }
    }
    throw new IllegalArgumentException("unknown node: " + name);
  }

  /**
   * Runs {@code change} as a single scheduler step named {@code name}. Use it only for changes that
   * are atomic to the threads of a real node, such as a crash.
   */
  void runAtomically(String name, Runnable change) {
    runtime.takeGlobalStep(name);
    runInspection(change);
  }

  /** Runs {@code inspection}, such as a check or a history update, without scheduling points. */
  void runInspection(Runnable inspection) {
    getScheduler()
        .inspect(() -> {
          inspection.run();
          return true;
        });
  }
}
