package walsim.cli;

import java.nio.file.Path;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Objects;
import org.apache.commons.cli.Option;
import org.jspecify.annotations.Nullable;
import walsim.cluster.backup.BackupSelector;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.Xids;
import walsim.wal.range.RecoveryTarget;
import walsim.wal.range.WalStart;
import walsim.wal.time.TimeValue;
import walsim.wal.time.TimeZones;
import walsim.wal.time.TimestampParser;

/**
 * The options that all commands that read recorded WAL share. A command declares those that apply
 * to it; the others have their defaults. The constructor validates the values.
 */
final class WalOptions {
  private final Arguments arguments;
  private final String fromOption;
  private final String untilOption;
  private final @Nullable ZoneId inputZone;
  private final WalStart start;
  private final RecoveryTarget target;

  WalOptions(Arguments arguments) {
    this(arguments, "from", "until");
  }

  /** For {@code dump}, which has pg_waldump's names for the two options. */
  WalOptions(Arguments arguments, String fromOption, String untilOption) {
    this.arguments = arguments;
    this.fromOption = fromOption;
    this.untilOption = untilOption;
    this.inputZone = parseZone(arguments.getString("time-zone"));
    this.start = parseStart();
    this.target = parseTarget();
    if (start.isAfter(target)) {
      throw new InputException("--" + untilOption + " is before --" + fromOption);
    }
  }

  static Option createBaseOption() {
    return Command.createOption(
        "base", "DIR", "The backup, backup repository or stopped cluster that the WAL continues.");
  }

  static Option createFromOption() {
    return Command.createOption("from", "LSN|TIME", "Start at this LSN or time.");
  }

  static Option createUntilOption() {
    return Command.createOption(
        "until", "LSN|TIME", "Stop before this LSN, or at this time as recovery_target_time does.");
  }

  static Option createBeforeXidOption() {
    return Command.createOption(
        "before-xid", "XID", "Stop just before this transaction commits or aborts.");
  }

  static Option createTimeZoneOption() {
    return Command.createOption(
        "time-zone", "ZONE", "The zone of times without one, and of the output (default: UTC).");
  }

  /** Lists {@code --until}, {@code --before-xid}, {@code --time-zone} and {@code --timeline}. */
  static List<Option> listTargetOptions() {
    return List.of(
        createUntilOption(),
        createBeforeXidOption(),
        createTimeZoneOption(),
        Command.createTimelineOption());
  }

  ReadableWal openWal() {
    return arguments.openWal();
  }

  @Nullable Path getBaseDirectory() {
    return arguments.getPath("base");
  }

  WalStart getStart() {
    return start;
  }

  /**
   * Returns the base for the state at the target; null without {@code --base}. Of a repository, it
   * selects the newest backup before the target, and logs which.
   */
  @Nullable Path selectBase(ReadableWal wal, Console console) {
    Path base = arguments.getPath("base");
    return base == null
        ? null
        : logSelection(BackupSelector.selectNewest(base, wal, target), console);
  }

  /** Like {@link #selectBase}, for a command that reports the WAL from {@code --from} on. */
  @Nullable Path selectBaseForRange(ReadableWal wal, Console console) {
    Path base = arguments.getPath("base");
    return base == null
        ? null
        : logSelection(BackupSelector.selectForRange(base, wal, start, target), console);
  }

  static Path logSelection(BackupSelector.Selection selection, Console console) {
    if (selection.explanation() != null) {
      console.log(selection.explanation());
    }
    return selection.location();
  }

  RecoveryTarget getTarget() {
    return target;
  }

  /** The zone for output. */
  ZoneId getOutputZone() {
    return Objects.requireNonNullElse(inputZone, ZoneOffset.UTC);
  }

  /** The zone for times without one; null without {@code --time-zone}. */
  @Nullable ZoneId getInputZone() {
    return inputZone;
  }

  /**
   * Returns the LSN of {@code --from}, or {@link Lsn#NONE} without it. For a time, this reads
   * {@code wal} up to that time.
   */
  long findFromLsn(ReadableWal wal) {
    return start.findLsn(wal);
  }

  private static @Nullable ZoneId parseZone(@Nullable String name) {
    try {
      return name == null ? null : TimeZones.parseZone(name);
    } catch (InputException e) {
      throw createValueError("time-zone", e);
    }
  }

  private WalStart parseStart() {
    TimeValue time = parseTime(fromOption);
    return time != null
        ? new WalStart.AtTime(time)
        : new WalStart.AtLsn(arguments.getLsn(fromOption, Lsn.NONE));
  }

  private RecoveryTarget parseTarget() {
    String xid = arguments.getString("before-xid");
    if (xid != null && arguments.has(untilOption)) {
      throw new InputException("give only one target: --" + untilOption + " or --before-xid");
    }
    if (xid != null) {
      return new RecoveryTarget.BeforeXid(parseXid(xid));
    }
    if (!arguments.has(untilOption)) {
      return RecoveryTarget.END_OF_WAL;
    }
    TimeValue time = parseTime(untilOption);
    return time != null
        ? new RecoveryTarget.AtTime(time)
        // Lsn.MAX means no stop LSN, so an explicit target must be lower.
        : new RecoveryTarget.AtLsn(Math.min(arguments.getLsn(untilOption, Lsn.MAX), Lsn.MAX - 1));
  }

  /** Drops the epoch of a value from pg_current_xact_id(), as recovery_target_xid does. */
  private static int parseXid(String text) {
    int xid = text.strip().matches("\\d{1,18}") ? (int) Long.parseLong(text.strip()) : Xids.NONE;
    if (!Xids.isNormal(xid)) {
      throw new InputException(
          "invalid value for --before-xid: \"" + text + "\" is not a transaction id such as 735");
    }
    return xid;
  }

  /** Returns null if {@code option} is absent or has the form of an LSN. */
  private @Nullable TimeValue parseTime(String option) {
    String value = arguments.getString(option);
    if (value == null || value.matches("\\s*\\w*/\\w*\\s*")) {
      return null;
    }
    if (!value.contains(":") && !value.matches(".*\\d{4}([-/.]\\d|\\d{4}T).*")) {
      throw new InputException(
          "invalid value for --"
              + option
              + ": \""
              + value
              + "\" is not an LSN such as 0/16B3748, or a time such as 2026-03-01T02:30:00Z");
    }
    try {
      return new TimeValue(TimestampParser.parseTimestamp(value, inputZone), getOutputZone());
    } catch (InputException e) {
      throw createValueError(option, e);
    }
  }

  private static InputException createValueError(String option, InputException cause) {
    return new InputException("invalid value for --" + option + ": " + cause.getMessage(), cause);
  }
}
