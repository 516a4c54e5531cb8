package walsim.cli;

import java.nio.file.Path;
import java.util.List;
import org.apache.commons.cli.Option;
import walsim.check.node.WorkloadExtension;
import walsim.engine.runtime.live.SingleThreadedRuntime;
import walsim.engine.settings.Settings;
import walsim.report.text.BackupText;
import walsim.server.live.NodeBackup;
import walsim.server.live.NodeDirectory;

/** {@code walsim backup}. */
final class BackupCommand implements Command {
  @Override
  public String synopsis() {
    return "DIR OUT";
  }

  @Override
  public String summary() {
    return "Copy a node, running or not, to a new directory that starts as a standby.";
  }

  @Override
  public List<Option> options() {
    return List.of(Command.createSetOption());
  }

  @Override
  public int run(Arguments arguments, Console console) {
    List<Path> paths =
        arguments.getPathOperands(2, 2, "a node directory and a directory to write to");
    NodeBackup.Result result =
        new NodeBackup(
                new NodeDirectory(paths.get(0)),
                new NodeDirectory(paths.get(1)),
                new SingleThreadedRuntime(),
                arguments.getSettings(Settings.DEFAULTS),
                WorkloadExtension.withoutLoad(console::log))
            .run();
    return console.printResult(arguments, result, _ -> BackupText.format(result, paths.get(1)));
  }
}
