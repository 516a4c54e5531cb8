package walsim.cli;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.commons.cli.Option;
import walsim.analysis.replay.StoppedNode;
import walsim.check.node.NodeStatus;
import walsim.engine.runtime.live.SingleThreadedRuntime;
import walsim.report.text.NodeStatusText;
import walsim.server.live.ControlRequest;
import walsim.server.live.NodeDirectory;
import walsim.wal.InputException;

/** {@code walsim status}. */
final class StatusCommand implements Command {
  private static final long RESPONSE_TIMEOUT_SECONDS = 60;

  @Override
  public String synopsis() {
    return "--data DIR";
  }

  @Override
  public String summary() {
    return "Show a running or stopped node's role, position, locks and prepared transactions.";
  }

  @Override
  public List<Option> options() {
    return List.of(Command.createOption("data", "DIR", "The node's directory."));
  }

  @Override
  public int run(Arguments arguments, Console console) {
    NodeDirectory node = arguments.getNodeDirectory();
    arguments.requireNoOperands();
    return console.printResult(
        arguments,
        requestStatus(node).orElseGet(() -> StoppedNode.readStatus(node)),
        NodeStatusText::format);
  }

  /** Returns empty if {@code node} is not running. */
  static Optional<NodeStatus> requestStatus(NodeDirectory node) {
    var runtime = new SingleThreadedRuntime();
    Optional<NodeStatus> status =
        ControlRequest.STATUS.send(
            node,
            runtime,
            runtime.computeDeadline(TimeUnit.SECONDS.toNanos(RESPONSE_TIMEOUT_SECONDS)),
            NodeStatus::read);
    if (status.isEmpty() && node.isRunning()) {
      throw new InputException(
          "the process that owns "
              + node
              + " did not answer within "
              + RESPONSE_TIMEOUT_SECONDS
              + " s");
    }
    return status;
  }
}
