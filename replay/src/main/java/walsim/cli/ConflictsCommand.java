package walsim.cli;

import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import org.apache.commons.cli.Option;
import org.jspecify.annotations.Nullable;
import walsim.analysis.WalExtent;
import walsim.analysis.cancellation.CandidateCollector;
import walsim.analysis.cancellation.ExplanationOptions;
import walsim.analysis.cancellation.ExplanationResult;
import walsim.analysis.cancellation.LogExplainer;
import walsim.analysis.cancellation.StandbyLog;
import walsim.analysis.forecast.ConflictEventLog;
import walsim.analysis.forecast.Forecast;
import walsim.analysis.forecast.ForecastOptions;
import walsim.analysis.forecast.ForecastResult;
import walsim.analysis.forecast.Query;
import walsim.analysis.forecast.QueryFile;
import walsim.analysis.forecast.RelationNames;
import walsim.analysis.forecast.StandbyDelay;
import walsim.analysis.forecast.Verdict;
import walsim.analysis.replay.ConflictNameReplay;
import walsim.analysis.replay.ReplayOptions;
import walsim.engine.settings.Unit;
import walsim.report.forecast.CancellationSections;
import walsim.report.forecast.ConflictTimelineBuilder;
import walsim.report.forecast.ForecastHeadline;
import walsim.report.text.CancellationsText;
import walsim.report.text.ConflictsText;
import walsim.server.output.Json;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.range.RecoveryTarget;

/** {@code walsim conflicts}. */
final class ConflictsCommand implements Command {
  /** The JSON result of {@code --names-query}. */
  record NamesQuery(String query) {}

  /** Two cycles of the WAL writer, after which an asynchronous commit is also flushed. */
  private static final long DEFAULT_TRANSIT_NANOS = TimeUnit.MILLISECONDS.toNanos(400);

  @Override
  public String synopsis() {
    return "WAL [OPTIONS]";
  }

  @Override
  public String summary() {
    return "Explain a standby's cancelled queries from WAL, or forecast them for each delay.";
  }

  @Override
  public List<Option> options() {
    return List.of(
        Command.createOption(
            "log",
            "FILE",
            "Explain the cancellations in this standby log or log directory; may be repeated."),
        Command.createOption(
            "longest-query",
            "TIME",
            "With --log, the run time that the recommended delay must allow."),
        WalOptions.createBaseOption(),
        Command.createOption(
            "queries",
            "CSV",
            "Columns: name, database, duration; optionally start, every, tables (a;b, * or -)."),
        Command.createOption(
            "names", "CSV", "Without --base, the names of tables; may be repeated."),
        Command.createFlag(
            "names-query", "Print the SQL query whose psql --csv output is the --names file."),
        Command.createOption(
            "delay",
            "LIST",
            "Values of max_standby_streaming_delay, such as 0,2s,30s (default: 30s)."),
        Command.createOption(
            "fail-on",
            "VERDICT",
            "Exit with 1 if a query has this verdict or a worse one: maybe or cancelled."),
        Command.createOption(
            "transit",
            "TIME",
            "The maximum time for a commit to reach the standby (default: 400ms)."),
        Command.createOption(
            "feedback", "on|off", "Whether hot_standby_feedback was on (default: off)."),
        WalOptions.createFromOption(),
        WalOptions.createUntilOption(),
        WalOptions.createBeforeXidOption(),
        WalOptions.createTimeZoneOption(),
        Command.createTimelineOption(),
        ReportFile.createOption());
  }

  @Override
  public int run(Arguments arguments, Console console) {
    if (arguments.has("names-query")) {
      console.print(
          arguments.has("json")
              ? Json.format(new NamesQuery(RelationNames.QUERY)) + "\n"
              : RelationNames.QUERY);
      return Main.OK;
    }
    return arguments.has("log") ? explainLog(arguments, console) : runForecast(arguments, console);
  }

  private static int runForecast(Arguments arguments, Console console) {
    if (arguments.has("longest-query")) {
      throw new InputException("--longest-query needs --log");
    }
    var walOptions = new WalOptions(arguments);
    var options =
        new ForecastOptions(
            parseDelays(arguments),
            arguments.getDurationNanos("transit", DEFAULT_TRANSIT_NANOS),
            parseFeedback(arguments),
            walOptions.getOutputZone());
    Verdict failOn = parseFailOn(arguments);
    RelationNames names = readNames(arguments);
    Path file = arguments.getPath("queries");
    QueryFile queryFile = file == null ? null : new QueryFile(file, walOptions.getInputZone());
    var reportFile = new ReportFile(arguments, "conflicts");
    try (ReadableWal wal = walOptions.openWal()) {
      ConflictEventLog eventLog = readEvents(wal, walOptions, names, null, console);
      List<Query> queries = queryFile == null ? List.of() : queryFile.resolveNames(names);
      var forecast = new Forecast(eventLog, queries, names, options);
      ForecastResult result = forecast.createResult(WalExtent.of(wal, eventLog.end()));
      reportFile.addSections(() ->
          List.of(
              ConflictTimelineBuilder.buildForForecast(
                  eventLog, wal.history(), names, forecast.createTimelines(), options.zone())));
      reportFile.printResult(
          arguments, console, result, ConflictsText::format, ForecastHeadline.of(result));
      return failOn != null && result.hasVerdictAtLeast(failOn) ? Main.CHECK_FAILED : Main.OK;
    }
  }

  private static int explainLog(Arguments arguments, Console console) {
    var walOptions = new WalOptions(arguments);
    ExplanationOptions options = parseExplanationOptions(arguments, walOptions);
    RelationNames names = readNames(arguments);
    var reportFile = new ReportFile(arguments, "conflicts");
    try (ReadableWal wal = walOptions.openWal()) {
      StandbyLog log = readLog(arguments, walOptions, console);
      var collector = new CandidateCollector(log, wal.version());
      ConflictEventLog eventLog = readEvents(wal, walOptions, names, collector, console);
      ExplanationResult result =
          new LogExplainer(log, collector, eventLog, names, options)
              .createResult(WalExtent.of(wal, eventLog.end()));
      reportFile.addSections(() -> CancellationSections.buildSections(result, options.zone()));
      reportFile.addSections(() ->
          List.of(
              ConflictTimelineBuilder.buildForForecast(
                  eventLog, wal.history(), names, List.of(), options.zone())));
      reportFile.printResult(
          arguments,
          console,
          result,
          CancellationsText::format,
          CancellationSections.createHeadline(result));
      return result.ok() ? Main.OK : Main.CHECK_FAILED;
    }
  }

  private static ExplanationOptions parseExplanationOptions(
      Arguments arguments, WalOptions walOptions) {
    if (arguments.has("queries") || arguments.has("fail-on")) {
      throw new InputException(
          "--queries and --fail-on are for a forecast: give them without --log");
    }
    List<StandbyDelay> delays = parseDelays(arguments);
    if (delays.size() > 1) {
      throw new InputException("with --log, --delay takes the one value that the standby had");
    }
    return new ExplanationOptions(
        arguments.has("delay") ? delays.getFirst().nanos() : null,
        arguments.getDurationNanos("transit", DEFAULT_TRANSIT_NANOS),
        parseFeedback(arguments),
        arguments.has("longest-query") ? arguments.getDurationNanos("longest-query", 0) : null,
        walOptions.getStart(),
        walOptions.getTarget(),
        walOptions.getOutputZone());
  }

  private static StandbyLog readLog(Arguments arguments, WalOptions walOptions, Console console) {
    var bar = new ProgressBar(console);
    return StandbyLog.read(
        arguments.getValues("log").stream().map(Path::of).toList(),
        walOptions.getInputZone(),
        (file, fraction) -> {
          if (bar.isDue()) {
            bar.showProgress(fraction, "reading " + file.getFileName());
          }
        });
  }

  /** Adds the names of the base and of the events to {@code names}. */
  private static ConflictEventLog readEvents(
      ReadableWal wal,
      WalOptions walOptions,
      RelationNames names,
      ConflictEventLog.@Nullable RecordObserver observer,
      Console console) {
    RecoveryTarget target = walOptions.getTarget();
    long fromLsn = walOptions.findFromLsn(wal);
    Path base = walOptions.selectBaseForRange(wal, console);
    if (base != null) {
      long baseLsn =
          ConflictNameReplay.recordNames(
              ProgressReportingWal.of(wal, console), base, target, names);
      // Retention leaves gaps before the oldest backup that is kept.
      fromLsn =
          fromLsn == Lsn.NONE && wal.findGapLsn(wal.readStartLsn()) < baseLsn ? baseLsn : fromLsn;
    }
    ConflictEventLog eventLog =
        ConflictEventLog.read(
            target.limit(ProgressReportingWal.of(wal, console)),
            ReplayOptions.createDefaultSettings(),
            fromLsn,
            observer);
    target.requireReached(wal, eventLog.end());
    names.registerWalObjects(eventLog);
    return eventLog;
  }

  private static RelationNames readNames(Arguments arguments) {
    return new RelationNames(arguments.getValues("names").stream().map(Path::of).toList());
  }

  private static List<StandbyDelay> parseDelays(Arguments arguments) {
    return StandbyDelay.parseList(
        arguments.has("delay") ? String.join(",", arguments.getValues("delay")) : "30s");
  }

  private static boolean parseFeedback(Arguments arguments) {
    String value = arguments.getString("feedback");
    return value != null && Unit.BOOLEAN.parse(value, 0, "--feedback") != 0;
  }

  private static @Nullable Verdict parseFailOn(Arguments arguments) {
    String value = arguments.getString("fail-on");
    if (value == null) {
      return null;
    }
    Verdict verdict =
        switch (value.toLowerCase(Locale.ROOT)) {
          case "cancelled", "canceled" -> Verdict.CANCELLED;
          case "maybe" -> Verdict.MAYBE;
          default ->
              throw new InputException("--fail-on takes cancelled or maybe, not \"" + value + "\"");
        };
    if (!arguments.has("queries")) {
      throw new InputException("--fail-on needs --queries");
    }
    return verdict;
  }
}
