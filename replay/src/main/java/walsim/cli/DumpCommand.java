package walsim.cli;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.commons.cli.Option;
import org.jspecify.annotations.Nullable;
import walsim.analysis.WalExtent;
import walsim.analysis.dump.Grouping;
import walsim.analysis.dump.JsonListingWriter;
import walsim.analysis.dump.RecordFilter;
import walsim.analysis.dump.RecordListingWriter;
import walsim.analysis.dump.RecordStatistics;
import walsim.analysis.dump.ValueFormatter;
import walsim.analysis.names.NameHistory;
import walsim.analysis.names.RelationSelector;
import walsim.analysis.replay.NameReplay;
import walsim.analysis.replay.RecordedCluster;
import walsim.engine.settings.Unit;
import walsim.report.text.DumpStatisticsText;
import walsim.report.text.WalExtentText;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.RelFileLocator;
import walsim.wal.Rmgr;
import walsim.wal.WalEnd;
import walsim.wal.WalRecord;
import walsim.wal.range.RecoveryTarget;

/** {@code walsim dump}. */
final class DumpCommand implements Command {
  private static final int DEFAULT_TEXT_GROUPS = 20;
  private static final int DEFAULT_TEXT_MINUTES = 120;
  private static final int DEFAULT_JSON_GROUPS = 100_000;
  private static final int MAX_GROUPS = 1_000_000;

  /** The names in the WAL, and the condition of {@code --relation}. */
  private record Relations(NameHistory names, RecordFilter.@Nullable FileCondition condition) {}

  @Override
  public String synopsis() {
    return "WAL [OPTIONS]";
  }

  @Override
  public String summary() {
    return "List WAL records as pg_waldump does; with --json, one object per line.";
  }

  @Override
  public List<Option> options() {
    return List.of(
        Command.createOption(
            "s", "start", "LSN|TIME", "Start at the first record at or after this LSN or time."),
        Command.createOption(
            "e",
            "end",
            "LSN|TIME",
            "Stop before the first record that ends after this LSN, or at this time."),
        WalOptions.createBeforeXidOption(),
        Command.createOption("n", "limit", "N", "Stop after this many records."),
        Command.createOption(
            "r", "rmgr", "NAME", "Only this resource manager's records; may be repeated."),
        Command.createOption("x", "xid", "XID", "Only this transaction's records."),
        Command.createOption(
            "R",
            "relation",
            "RELATION",
            "Only records of this file, as 1663/5/16384, or with --base of this name."),
        Command.createOption("base", "DIR", "Show names, from this backup or stopped cluster."),
        WalOptions.createTimeZoneOption(),
        Command.createTimelineOption(),
        FollowOption.createOption(),
        Command.createFlag(
            "z", "stats", "Print the counts and sizes of each record type instead of the records."),
        Command.createOption(
            "by", "GROUP", "With --stats: count by relation, transaction or minute."),
        Command.createOption(
            "top", "N", "With --by: show the N largest groups, and sum the others."));
  }

  @Override
  public int run(Arguments arguments, Console console) {
    var options = new WalOptions(arguments, "start", "end");
    Set<String> rmgrs = parseRmgrNames(arguments);
    long xid =
        arguments.has("xid")
            ? Unit.XID.parse(requireNonNull(arguments.getString("xid")), 0, "--xid")
            : -1;
    int limit = arguments.getInt("limit", -1, 1, Integer.MAX_VALUE);
    Grouping grouping = parseGrouping(arguments);
    int groupLimit = parseGroupLimit(arguments, grouping);
    RecoveryTarget target = options.getTarget();
    // An LSN has pg_waldump's meaning, which differs from that of a recovery target.
    long endLsn = target instanceof RecoveryTarget.AtLsn end ? end.lsn() : Lsn.MAX;
    if (arguments.has("follow") && arguments.has("base")) {
      throw new InputException(
          "--follow cannot show names, which need a pass of their own: omit --base");
    }
    try (ReadableWal wal = FollowOption.openWal(arguments, console, false)) {
      long startLsn = options.findFromLsn(wal);
      if (endLsn <= startLsn) {
        throw new InputException("--end is not after --start");
      }
      Relations relations = readRelations(arguments, options, wal, startLsn, console);
      var filter =
          new RecordFilter(
              startLsn, endLsn, limit, new RecordFilter.Criteria(rmgrs, xid, relations.condition));
      ReadableWal range = endLsn == Lsn.MAX ? target.limit(wal) : wal;
      if (arguments.has("stats")) {
        var statistics = new RecordStatistics(wal.version(), options.getOutputZone());
        if (grouping != null) {
          statistics.setGrouping(grouping, groupLimit, relations.names);
        }
        WalEnd end = filter.scan(ProgressReportingWal.of(range, console), statistics);
        requireRangeInWal(arguments, target, wal, filter, end);
        return console.printResult(
            arguments, statistics.createResult(WalExtent.of(wal, end)), DumpStatisticsText::format);
      }
      var values = new ValueFormatter(relations.names, options.getOutputZone());
      WalEnd end =
          arguments.has("json")
              ? JsonListingWriter.writeJson(range, filter, values, console.getOutputStream())
              : RecordListingWriter.writeText(range, filter, values, console.getOutputStream());
      requireRangeInWal(arguments, target, wal, filter, end);
      // As with pg_waldump, standard output contains only records.
      WalExtent extent = WalExtent.of(wal, end);
      if (extent.hasWarnings()) {
        WalExtentText.format(extent).lines().forEach(console::log);
      }
    }
    return Main.OK;
  }

  /** A command that follows the WAL ends at a signal, wherever that is. */
  private static void requireRangeInWal(
      Arguments arguments,
      RecoveryTarget target,
      ReadableWal wal,
      RecordFilter filter,
      WalEnd end) {
    if (arguments.has("follow") || end.reason() == WalEnd.Reason.TARGET) {
      return;
    }
    if (arguments.has("start") && !filter.hasReadRecord()) {
      throw new InputException(
          wal.name() + " has no record at or after " + arguments.getString("start"));
    }
    if (target instanceof RecoveryTarget.AtLsn) {
      throw new InputException(
          "--end "
              + arguments.getString("end")
              + " was not reached: "
              + wal.name()
              + " ends "
              + end.describe());
    }
    target.requireReached(wal, end);
  }

  /** With a base, replays its catalog up to the target. */
  private static Relations readRelations(
      Arguments arguments, WalOptions options, ReadableWal wal, long startLsn, Console console) {
    String relation = arguments.getString("relation");
    boolean isName = relation != null && arguments.has("base") && !relation.matches("[\\s\\d/]*");
    RelFileLocator file =
        isName
            ? null
            : arguments
                .parseOption(
                    "relation",
                    DumpCommand::parseRelation,
                    "of the form 1663/5/16384; a name needs --base")
                .orElse(null);
    RecordFilter.FileCondition condition = file == null ? null : (other, _) -> other.equals(file);
    Path base = options.selectBaseForRange(wal, console);
    if (base == null) {
      return new Relations(new NameHistory(), condition);
    }
    try (RecordedCluster cluster =
        RecordedCluster.open(ProgressReportingWal.of(wal, console), base)) {
      long baseLsn = cluster.start().lsn();
      if (startLsn < baseLsn
          && wal.readFirstRecord(startLsn, WalRecord::lsn).orElse(baseLsn) < baseLsn) {
        console.log(
            base
                + " starts at "
                + Lsn.format(baseLsn)
                + ", so earlier records have no names; --start "
                + Lsn.format(baseLsn)
                + " omits them");
      }
      NameHistory names = NameReplay.readNames(cluster, options.getTarget());
      return new Relations(
          names,
          relation != null && isName
              ? new RelationSelector(relation, names, NameReplay.createLookup(cluster))::isSelected
              : condition);
    }
  }

  private static @Nullable Grouping parseGrouping(Arguments arguments) {
    String value = arguments.getString("by");
    if (value != null && !arguments.has("stats")) {
      throw new InputException("--by needs --stats");
    }
    return value == null ? null : Grouping.parse(value);
  }

  private static int parseGroupLimit(Arguments arguments, @Nullable Grouping grouping) {
    if (grouping == null && arguments.has("top")) {
      throw new InputException("--top needs --stats and --by");
    }
    int textLimit = grouping == Grouping.MINUTE ? DEFAULT_TEXT_MINUTES : DEFAULT_TEXT_GROUPS;
    return arguments.getInt(
        "top", arguments.has("json") ? DEFAULT_JSON_GROUPS : textLimit, 1, MAX_GROUPS);
  }

  private static Set<String> parseRmgrNames(Arguments arguments) {
    var rmgrs = new HashSet<String>();
    for (String name : arguments.getValues("rmgr")) {
      rmgrs.add(parseRmgrName(name.strip().toLowerCase(Locale.ROOT)));
    }
    return rmgrs;
  }

  private static String parseRmgrName(String name) {
    List<String> known =
        Arrays.stream(Rmgr.values()).filter(rmgr -> rmgr != Rmgr.CUSTOM).map(Rmgr::label).toList();
    if (!name.matches("custom\\d{3}") && known.stream().noneMatch(name::equalsIgnoreCase)) {
      throw new InputException(
          "there is no resource manager \""
              + name
              + "\", only "
              + String.join(", ", known)
              + " and custom128 to custom255");
    }
    return name;
  }

  private static RelFileLocator parseRelation(String text) {
    String[] parts = text.split("/", -1);
    if (parts.length != 3) {
      throw new NumberFormatException();
    }
    return new RelFileLocator(
        Integer.parseUnsignedInt(parts[0]),
        Integer.parseUnsignedInt(parts[1]),
        Integer.parseUnsignedInt(parts[2]));
  }
}
