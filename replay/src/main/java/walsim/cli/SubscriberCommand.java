package walsim.cli;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.cli.Option;
import walsim.check.node.NodeOptions;
import walsim.check.node.WorkloadExtension;
import walsim.engine.settings.Setting;
import walsim.engine.settings.Settings;
import walsim.logical.decode.SlotOptions;
import walsim.server.live.NodeDirectory;
import walsim.server.live.NodeProcess;
import walsim.wal.InputException;

/** {@code walsim subscriber}. */
final class SubscriberCommand implements Command {
  private static final int DEFAULT_READER_COUNT = 1;

  @Override
  public String synopsis() {
    return "--data DIR --follow DIR [OPTIONS]";
  }

  @Override
  public String summary() {
    return "Copy a primary's published tables, and apply their changes until stopped.";
  }

  @Override
  public List<Option> options() {
    var options =
        new ArrayList<>(
            List.of(
                Command.createDataOption(),
                Command.createOption("follow", "DIR", "The publisher: a primary's directory."),
                Command.createFlag(
                    "no-two-phase",
                    "A new subscription gets prepared transactions only at their commits."),
                Command.createFlag(
                    "failover", "The slot of a new subscription is synchronized to standbys."),
                Command.createDurationOption(),
                Command.createReadersOption(DEFAULT_READER_COUNT),
                Command.createSeedOption(),
                Command.createSetOption()));
    options.addAll(ClientOptions.listOptions());
    return options;
  }

  @Override
  public int run(Arguments arguments, Console console) {
    NodeDirectory directory = arguments.getNodeDirectory();
    arguments.requireNoOperands();
    Path publisher = arguments.getPath("follow");
    if (publisher == null) {
      throw new InputException("subscriber needs --follow DIR");
    }
    long durationNanos = arguments.getDurationNanos("duration", -1);
    Settings settings = arguments.getSettings(ClientOptions.selectDefaultSettings(arguments));
    boolean twoPhase = !arguments.has("no-two-phase");
    if (twoPhase
        && settings.get(Setting.MAX_PREPARED_TRANSACTIONS)
            < NodeOptions.MIN_PREPARED_TRANSACTIONS) {
      throw new InputException(
          "subscriber needs max_prepared_transactions of at least "
              + NodeOptions.MIN_PREPARED_TRANSACTIONS
              + ", or --no-two-phase");
    }
    NodeOptions load =
        NodeOptions.forSubscriber(
            arguments.getReaderCount(DEFAULT_READER_COUNT), ClientOptions.isListening(arguments));
    long seed = arguments.getSeed();
    load.validateSettings(settings);
    var publisherDirectory = new NodeDirectory(publisher);
    var process =
        new NodeProcess<>(
            directory,
            settings,
            seed,
            WorkloadExtension.forSubscriber(
                load,
                directory,
                publisherDirectory,
                SlotOptions.ofPgoutput(twoPhase, arguments.has("failover")),
                ClientOptions.isListening(arguments),
                console::log),
            new NodeStatusLine(console, !ClientOptions.isListening(arguments) || !load.isIdle()));
    process.setListenOptions(ClientOptions.parseOptions(arguments, directory.path(), publisher));
    return StartNodeCommand.printFinalStatus(
        process.runSubscriber(publisherDirectory, durationNanos), publisher, arguments, console);
  }
}
