package walsim.cli;

import java.nio.file.Path;
import java.util.List;
import org.apache.commons.cli.Option;
import walsim.check.node.WorkloadExtension;
import walsim.engine.settings.Settings;
import walsim.report.text.RewindText;
import walsim.server.live.NodeDirectory;
import walsim.server.live.NodeRewind;
import walsim.server.rewind.RewindResult;
import walsim.wal.InputException;

/** {@code walsim rewind}. */
final class RewindCommand implements Command {
  @Override
  public String synopsis() {
    return "--data DIR --source DIR";
  }

  @Override
  public String summary() {
    return "Discard what a stopped node wrote after a fork, so that it can follow the source.";
  }

  @Override
  public List<Option> options() {
    return List.of(
        Command.createOption("data", "DIR", "The node to rewind, which must be stopped."),
        Command.createOption("source", "DIR", "The node to follow, which may be running."),
        Command.createSetOption());
  }

  @Override
  public int run(Arguments arguments, Console console) {
    NodeDirectory target = arguments.getNodeDirectory();
    arguments.requireNoOperands();
    Path source = arguments.getPath("source");
    if (source == null) {
      throw new InputException(
          "rewind needs --source DIR, the node that " + target + " will follow");
    }
    RewindResult result =
        new NodeRewind(
                target,
                new NodeDirectory(source),
                arguments.getSettings(Settings.DEFAULTS),
                WorkloadExtension.withoutLoad(console::log))
            .run();
    return console.printResult(
        arguments, result, _ -> RewindText.format(result, target.path(), source));
  }
}
