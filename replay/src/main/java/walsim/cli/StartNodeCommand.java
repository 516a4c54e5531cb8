package walsim.cli;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.commons.cli.Option;
import org.jspecify.annotations.Nullable;
import walsim.check.node.NodeOptions;
import walsim.check.node.NodeStatus;
import walsim.check.node.WorkloadExtension;
import walsim.engine.settings.Settings;
import walsim.failover.ScratchDirectory;
import walsim.report.text.NodeStatusText;
import walsim.server.live.NodeDirectory;
import walsim.server.live.NodeProcess;
import walsim.wal.InputException;

/** {@code walsim primary} and {@code walsim standby}, which differ only in how the node starts. */
record StartNodeCommand(boolean standby) implements Command {
  @Override
  public String synopsis() {
    return standby ? "--data DIR --follow DIR [OPTIONS]" : "--data DIR [OPTIONS]";
  }

  @Override
  public String summary() {
    return standby
        ? "Follow a node, replay its WAL and serve queries; continue as a primary after promotion."
        : "Create or recover a node, and write WAL until stopped.";
  }

  @Override
  public List<Option> options() {
    var options = new ArrayList<Option>();
    options.add(Command.createDataOption());
    if (standby) {
      options.add(
          Command.createOption(
              "follow",
              "DIR",
              "The upstream node. Without it, an existing standby replays what it has."));
    } else {
      options.add(
          Command.createOption(
              "drop-slot", "NAME", "Drop the slot of a removed subscriber; may be repeated."));
    }
    options.addAll(
        List.of(
            Command.createDurationOption(),
            Command.createReadersOption(getDefaultReaderCount()),
            Command.createWorkloadOption(),
            Command.createRateOption(),
            Command.createSeedOption(),
            Command.createSetOption()));
    options.addAll(ClientOptions.listOptions());
    return options;
  }

  private int getDefaultReaderCount() {
    return standby ? 2 : 0;
  }

  @Override
  public int run(Arguments arguments, Console console) {
    try (var _ = ScratchDirectory.openInherited()) {
      return runNode(arguments, console);
    }
  }

  private int runNode(Arguments arguments, Console console) {
    NodeDirectory directory = arguments.getNodeDirectory();
    arguments.requireNoOperands();
    long durationNanos = arguments.getDurationNanos("duration", -1);
    Settings settings = arguments.getSettings(ClientOptions.selectDefaultSettings(arguments));
    NodeOptions load = arguments.getNodeOptions(getDefaultReaderCount());
    long seed = arguments.getSeed();
    load.validateSettings(settings);
    var process =
        new NodeProcess<>(
            directory,
            settings,
            seed,
            new WorkloadExtension(load, console::log),
            new NodeStatusLine(console, !ClientOptions.isListening(arguments) || !load.isIdle()));
    Path upstream = standby ? arguments.getPath("follow") : null;
    process.setListenOptions(ClientOptions.parseOptions(arguments, directory.path(), upstream));
    if (!standby) {
      return console.printResult(
          arguments,
          process.runPrimary(arguments.getValues("drop-slot"), durationNanos),
          NodeStatusText::format);
    }
    if (upstream == null && !directory.isNode()) {
      throw new InputException(
          "standby needs --follow DIR, since " + directory + " is not a node yet");
    }
    return printFinalStatus(
        process.runStandby(upstream == null ? null : new NodeDirectory(upstream), durationNanos),
        upstream,
        arguments,
        console);
  }

  /** {@code status} is empty if the node was stopped while it waited for {@code upstream}. */
  static int printFinalStatus(
      Optional<NodeStatus> status, @Nullable Path upstream, Arguments arguments, Console console) {
    if (status.isPresent()) {
      return console.printResult(arguments, status.get(), NodeStatusText::format);
    }
    console.log("stopped while waiting for a node to start in " + upstream);
    return console.printResult(arguments, new NotStartedStatus(false), _ -> "");
  }

  private record NotStartedStatus(boolean running) {}
}
