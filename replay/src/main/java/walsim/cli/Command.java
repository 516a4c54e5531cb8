package walsim.cli;

import java.util.ArrayList;
import java.util.List;
import org.apache.commons.cli.Option;
import org.jspecify.annotations.Nullable;
import walsim.check.workload.Workload;

/** One of the program's commands. */
interface Command {
  /** What follows the command's name in its usage line. */
  String synopsis();

  /** A one-line description for {@code --help}. */
  String summary();

  /** The options of this command, without the common ones that {@link #listAllOptions} adds. */
  List<Option> options();

  /** Returns the exit code. */
  int run(Arguments arguments, Console console);

  default boolean acceptsSettings() {
    return options().contains(createSetOption());
  }

  default List<Option> listAllOptions() {
    var options = new ArrayList<>(options());
    if (acceptsSettings()) {
      options.add(
          createOption(
              "variant",
              "NAME",
              "Enable a historical bug or an alternative design; \"walsim scenario\" lists them."));
    }
    options.add(createFlag("json", "Print the result as JSON."));
    options.add(createFlag("h", "help", "Print this help."));
    return options;
  }

  static Option createFlag(String name, String description) {
    return createFlag(null, name, description);
  }

  static Option createFlag(@Nullable String shortName, String name, String description) {
    return Option.builder(shortName).longOpt(name).desc(description).get();
  }

  static Option createOption(String name, String value, String description) {
    return createOption(null, name, value, description);
  }

  static Option createOption(
      @Nullable String shortName, String name, String value, String description) {
    return Option.builder(shortName).longOpt(name).hasArg().argName(value).desc(description).get();
  }

  static Option createTimelineOption() {
    return createOption("t", "timeline", "N", "Follow this timeline (default: the latest).");
  }

  static Option createDataOption() {
    return createOption("data", "DIR", "The node's directory; created if it is missing or empty.");
  }

  static Option createDurationOption() {
    return createOption(
        "duration", "TIME", "Stop after this long (default: at SIGTERM or Ctrl-C).");
  }

  static Option createSetOption() {
    return createOption("set", "NAME=VALUE", "Change a setting; may be repeated.");
  }

  static Option createSeedOption() {
    return createOption(
        "seed", "N", "Seed the random choices of clients and readers (default: random).");
  }

  static Option createWorkloadOption() {
    return createOption(
        "workload",
        "NAME",
        "The workload of the clients: "
            + Workload.formatLabels()
            + " (default: mixed, or idle if it listens).");
  }

  static Option createRateOption() {
    return createOption(
        "rate", "TPS", "Transactions per second, over all clients (default: no limit).");
  }

  static Option createReadersOption(int defaultValue) {
    return createOption(
        "readers",
        "N",
        "Query threads that scan and check (default: "
            + defaultValue
            + (defaultValue == 0 ? ")." : ", or 0 if it listens)."));
  }
}
