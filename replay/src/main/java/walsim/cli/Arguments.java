package walsim.cli;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.apache.commons.cli.CommandLine;
import org.apache.commons.cli.DefaultParser;
import org.apache.commons.cli.MissingArgumentException;
import org.apache.commons.cli.Option;
import org.apache.commons.cli.Options;
import org.apache.commons.cli.ParseException;
import org.apache.commons.cli.UnrecognizedOptionException;
import org.jspecify.annotations.Nullable;
import walsim.analysis.replay.WalOpener;
import walsim.check.node.NodeOptions;
import walsim.check.workload.Workload;
import walsim.engine.error.NameSuggester;
import walsim.engine.settings.Settings;
import walsim.engine.settings.Unit;
import walsim.server.live.NodeDirectory;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.segment.SegmentFiles;

/**
 * A command's parsed options and operands. Each getter throws {@link InputException} for an invalid
 * value.
 */
final class Arguments {
  private static final int MAX_READERS = 1000;

  private final String commandName;
  private final CommandLine commandLine;

  Arguments(String name, Command command, String[] arguments) {
    this.commandName = name;
    var options = new Options();
    var names = new ArrayList<String>();
    for (Option option : command.listAllOptions()) {
      options.addOption(option);
      names.add("--" + option.getLongOpt());
    }
    try {
      commandLine =
          DefaultParser.builder()
              .setAllowPartialMatching(false)
              .setStripLeadingAndTrailingQuotes(false)
              .get()
              .parse(options, arguments);
    } catch (UnrecognizedOptionException e) {
      throw new InputException(
          name
              + " has no option "
              + e.getOption()
              + NameSuggester.formatSuggestion(e.getOption(), names),
          e);
    } catch (MissingArgumentException e) {
      throw new InputException(
          "--" + e.getOption().getLongOpt() + " needs a value: " + e.getOption().getArgName(), e);
    } catch (ParseException e) {
      throw new InputException(String.valueOf(e.getMessage()), e);
    }
  }

  boolean has(String option) {
    return commandLine.hasOption(option);
  }

  @Nullable String getString(String option) {
    String[] values = commandLine.getOptionValues(option);
    if (values != null && values.length > 1) {
      throw new InputException("--" + option + " is given more than once");
    }
    return values == null ? null : values[0];
  }

  @Nullable Path getPath(String option) {
    String value = getString(option);
    return value == null ? null : toPath(value, "--" + option);
  }

  private static Path toPath(String value, String description) {
    if (value.isEmpty()) {
      throw new InputException(description + " is an empty path");
    }
    return Path.of(value);
  }

  NodeDirectory getNodeDirectory() {
    Path path = getPath("data");
    if (path == null) {
      throw new InputException(commandName + " needs --data DIR");
    }
    return new NodeDirectory(path);
  }

  /** The operands, of which there must be from {@code min} to {@code max}. */
  List<Path> getPathOperands(int min, int max, String expected) {
    List<String> operands = commandLine.getArgList();
    if (operands.size() < min) {
      throw new InputException(commandName + " needs " + expected);
    }
    if (operands.size() > max) {
      throw new InputException(commandName + " does not expect \"" + operands.get(max) + "\"");
    }
    var paths = new ArrayList<Path>();
    for (String operand : operands) {
      paths.add(toPath(operand, "an operand"));
    }
    return paths;
  }

  /** The operands as they were typed. */
  List<String> getOperands() {
    return commandLine.getArgList();
  }

  void requireNoOperands() {
    getPathOperands(0, 0, "nothing");
  }

  List<Path> getWalPaths() {
    return getPathOperands(
        1,
        Integer.MAX_VALUE,
        "WAL to read: a node directory, a pg_wal or archive directory, or segment files");
  }

  ReadableWal openWal() {
    return WalOpener.open(
        getWalPaths(), getInt("timeline", SegmentFiles.LATEST_TIMELINE, 1, Integer.MAX_VALUE));
  }

  long getLsn(String option, long defaultValue) {
    String value = getString(option);
    try {
      return value == null ? defaultValue : Lsn.parse(value);
    } catch (InputException e) {
      throw new InputException("invalid value for --" + option + ": " + e.getMessage(), e);
    }
  }

  /** Returns a duration in nanoseconds. A number without a unit is in seconds. */
  long getDurationNanos(String option, long defaultValue) {
    String value = getString(option);
    return value == null ? defaultValue : Unit.SECONDS.parse(value, 0, "--" + option);
  }

  /** A node that serves clients has no readers by default. */
  int getReaderCount(int defaultValue) {
    return getInt("readers", ClientOptions.isListening(this) ? 0 : defaultValue, 0, MAX_READERS);
  }

  int getInt(String option, int defaultValue, int min, int max) {
    String value = getString(option);
    long count = value == null ? defaultValue : Unit.COUNT.parse(value, min, "--" + option);
    if (count > max) {
      throw new InputException("--" + option + " takes at most " + max);
    }
    return (int) count;
  }

  long getSeed() {
    return getSeed(System.nanoTime() & 0xFFFFFF);
  }

  long getSeed(long defaultValue) {
    return parseOption("seed", Long::parseLong, "a whole number").orElse(defaultValue);
  }

  /** An option's value as parsed by a method that throws {@link NumberFormatException}. */
  <T> Optional<T> parseOption(String option, Function<String, T> parser, String expected) {
    String value = getString(option);
    try {
      return value == null ? Optional.empty() : Optional.of(parser.apply(value.strip()));
    } catch (NumberFormatException e) {
      throw new InputException(
          "invalid value for --" + option + ": \"" + value + "\" is not " + expected, e);
    }
  }

  NodeOptions getNodeOptions(int initialReaders) {
    Optional<Double> rate = parseOption("rate", Double::parseDouble, "a number");
    if (rate.isPresent() && !(rate.get() >= 0.001 && rate.get() <= 1e9)) {
      throw new InputException("--rate must be from 0.001 to 1000000000");
    }
    Workload defaultWorkload = ClientOptions.isListening(this) ? Workload.IDLE : Workload.MIXED;
    return new NodeOptions(
        Workload.parse(Objects.requireNonNullElse(getString("workload"), defaultWorkload.label())),
        rate.orElse(0.0),
        getReaderCount(initialReaders),
        false,
        ClientOptions.isListening(this));
  }

  /** The settings, and then the variants, as {@code name=value}. */
  List<String> getAssignments() {
    var assignments = new ArrayList<>(getValues("set"));
    for (String variant : getValues("variant")) {
      assignments.add(Settings.VARIANT + "=" + variant);
    }
    return assignments;
  }

  /** Returns {@link #getAssignments}, after refusing an unknown name or an invalid value. */
  List<String> getValidatedAssignments() {
    List<String> assignments = getAssignments();
    Settings.DEFAULTS.with(assignments);
    return assignments;
  }

  /** Returns the name of the variant that {@code assignment} enables; empty for a setting. */
  static Optional<String> findVariantName(String assignment) {
    return assignment.startsWith(Settings.VARIANT + "=")
        ? Optional.of(assignment.substring(Settings.VARIANT.length() + 1))
        : Optional.empty();
  }

  List<String> getValues(String option) {
    return has(option) ? List.of(commandLine.getOptionValues(option)) : List.of();
  }

  Settings getSettings(Settings defaultValue) {
    return defaultValue.with(getAssignments());
  }
}
