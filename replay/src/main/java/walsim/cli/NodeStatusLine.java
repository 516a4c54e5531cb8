package walsim.cli;

import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import walsim.check.node.NodeStatus;
import walsim.failover.ChildNode;
import walsim.report.text.NodeProgressText;
import walsim.server.live.NodeMonitor;

/** Shows a running node's progress on standard error, and turns signals into a shutdown request. */
final class NodeStatusLine implements NodeMonitor<NodeStatus> {
  private final Console console;
  private final boolean showsProgress;
  private final long intervalNanos;
  private final @Nullable Long parentPid = Long.getLong(ChildNode.PARENT_PROPERTY);
  private final NodeProgressText progressText = new NodeProgressText();
  private long lastUpdateNanos = System.nanoTime();

  NodeStatusLine(Console console) {
    this(console, true);
  }

  /** Without {@code showsProgress}, only log messages are printed. */
  NodeStatusLine(Console console, boolean showsProgress) {
    this.showsProgress = showsProgress;
    this.console = console;
    this.intervalNanos = TimeUnit.MILLISECONDS.toNanos(console.isTerminal() ? 250 : 1000);
    console.trapSignals();
  }

  /** A node that a failover started also stops when its parent process has exited. */
  @Override
  public boolean isStopRequested() {
    return console.wasSignalled()
        || (parentPid != null
            && ProcessHandle.current()
                .parent()
                .filter(parent -> parent.pid() == parentPid)
                .isEmpty());
  }

  @Override
  public void logMessage(String message) {
    console.log(message);
  }

  @Override
  public void reportProgress(Supplier<NodeStatus> status) {
    long nowNanos = System.nanoTime();
    if (showsProgress && parentPid == null && nowNanos - lastUpdateNanos >= intervalNanos) {
      console.printProgress(progressText.formatLine(status.get(), nowNanos - lastUpdateNanos));
      lastUpdateNanos = nowNanos;
    }
  }
}
