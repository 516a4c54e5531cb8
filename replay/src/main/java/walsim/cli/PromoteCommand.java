package walsim.cli;

import java.util.List;
import java.util.Optional;
import org.apache.commons.cli.Option;
import walsim.check.node.NodeStatus;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.live.SingleThreadedRuntime;
import walsim.report.text.NodeStatusText;
import walsim.server.live.ControlRequest;
import walsim.server.live.NodeDirectory;
import walsim.server.status.NodeRole;
import walsim.wal.InputException;

/** {@code walsim promote}. */
final class PromoteCommand implements Command {
  @Override
  public String synopsis() {
    return "--data DIR";
  }

  @Override
  public String summary() {
    return "Promote a running standby to a primary on a new timeline, and wait for the promotion.";
  }

  @Override
  public List<Option> options() {
    return List.of(Command.createOption("data", "DIR", "The standby's directory."));
  }

  @Override
  public int run(Arguments arguments, Console console) {
    NodeDirectory node = arguments.getNodeDirectory();
    arguments.requireNoOperands();
    Optional<NodeStatus> before = StatusCommand.requestStatus(node);
    if (before.isEmpty()) {
      node.requireNode();
      throw new InputException(
          node + " is not running, and only a running standby can be promoted");
    }
    if (before.get().server().role() != NodeRole.STANDBY) {
      throw new InputException(node + " is not in standby mode: it is a primary already");
    }
    NodeStatus promoted =
        ControlRequest.PROMOTE
            .send(node, new SingleThreadedRuntime(), NodeRuntime.NO_DEADLINE, NodeStatus::read)
            .orElseThrow(() -> new InputException(node + " stopped before its promotion was done"));
    return console.printResult(arguments, promoted, NodeStatusText::format);
  }
}
