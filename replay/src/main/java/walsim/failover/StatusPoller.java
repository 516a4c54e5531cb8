package walsim.failover;

import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import walsim.check.node.NodeStatus;
import walsim.engine.runtime.NodeRuntime;
import walsim.server.live.ControlRequest;
import walsim.server.live.NodeMonitor;

/** Waits for conditions on the status of nodes, and reports each sample. */
final class StatusPoller {
  static final long CONDITION_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(30);

  /** The timeout of a required condition after a stop request. */
  static final long STOP_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(10);

  private static final long POLL_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

  private final NodeRuntime runtime;
  private final NodeMonitor<NodeStatus> monitor;
  private final StatusLog statusLog;

  StatusPoller(NodeRuntime runtime, NodeMonitor<NodeStatus> monitor, StatusLog statusLog) {
    this.runtime = runtime;
    this.monitor = monitor;
    this.statusLog = statusLog;
  }

  /** Waits for a required condition, with the default timeouts. */
  NodeStatus awaitStatus(ChildNode node, ChildNode upstream, Predicate<NodeStatus> condition) {
    return awaitStatus(node, upstream, CONDITION_TIMEOUT_NANOS, STOP_TIMEOUT_NANOS, condition);
  }

  /**
   * Polls {@code node} until its status satisfies {@code condition} or a timeout expires, and
   * returns the last status. Throws if {@code node} or {@code upstream} exits.
   *
   * @param stopTimeoutNanos the timeout that applies from a stop request on
   */
  NodeStatus awaitStatus(
      ChildNode node,
      ChildNode upstream,
      long timeoutNanos,
      long stopTimeoutNanos,
      Predicate<NodeStatus> condition) {
    long deadline = runtime.computeDeadline(timeoutNanos);
    while (true) {
      upstream.requireAlive();
      NodeStatus status = node.sendRequest(ControlRequest.STATUS);
      statusLog.addSample(runtime.nanoTime(), node.name(), status);
      monitor.reportProgress(() -> status);
      if (monitor.isStopRequested()) {
        deadline = Math.min(deadline, runtime.computeDeadline(stopTimeoutNanos));
      }
      if (condition.test(status) || runtime.nanoTime() >= deadline) {
        return status;
      }
      runtime.sleep(POLL_INTERVAL_NANOS);
    }
  }
}
