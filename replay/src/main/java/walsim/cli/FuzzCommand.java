package walsim.cli;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.cli.Option;
import walsim.check.Violations;
import walsim.explore.Counterexample;
import walsim.explore.ScenarioFuzzer;
import walsim.explore.ScheduleFile;
import walsim.explore.result.ExploreResult;
import walsim.explore.result.ViolationResult;
import walsim.report.text.SummaryFormatter;
import walsim.report.trace.TraceSections;
import walsim.wal.InputException;

/** {@code walsim explore} with no scenario. */
final class FuzzCommand implements ScenarioFuzzer.ProgressListener {
  static final List<Option> OPTIONS =
      List.of(
          Command.createOption(
              "worlds", "N", "With no scenario: generate this many scenarios, starting at --seed."),
          Command.createOption(
              "shard", "I/N", "With no scenario: take the I-th of every N seeds."));

  private static final long DEFAULT_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(60);
  private static final Pattern SHARD = Pattern.compile("(\\d{1,9})/(\\d{1,9})");

  private final Arguments arguments;
  private final Console console;
  private final ScenarioFuzzer.FuzzOptions options;
  private final ProgressBar progressBar;
  private final ScheduleSaver saver;

  FuzzCommand(Arguments arguments, Console console, int threadCount) {
    if (arguments.has("preemptions")) {
      throw new InputException(
          "--preemptions needs a scenario, because the search of generated scenarios has no bound");
    }
    this.arguments = arguments;
    this.console = console;
    this.progressBar = new ProgressBar(console);
    this.saver = new ScheduleSaver(arguments, console);
    this.options =
        new ScenarioFuzzer.FuzzOptions(
            parseSeedRange(arguments),
            arguments.getDurationNanos(
                "time", arguments.has("worlds") ? Long.MAX_VALUE : DEFAULT_TIMEOUT_NANOS),
            threadCount,
            arguments.getAssignments());
  }

  ScenarioFuzzer.FuzzOptions getOptions() {
    return options;
  }

  static void rejectFuzzOptions(Arguments arguments) {
    for (Option option : OPTIONS) {
      if (arguments.has(option.getLongOpt())) {
        throw new InputException(
            "--" + option.getLongOpt() + " cannot be combined with a scenario or --schedule");
      }
    }
  }

  private static ScenarioFuzzer.SeedRange parseSeedRange(Arguments arguments) {
    String text = requireNonNullElse(arguments.getString("shard"), "1/1");
    Matcher matcher = SHARD.matcher(text);
    int shard = matcher.matches() ? Integer.parseInt(matcher.group(1)) : 0;
    if (shard < 1 || shard > Integer.parseInt(matcher.group(2))) {
      throw new InputException(
          "invalid value for --shard: \"" + text + "\" is not I/N, with I from 1 to N");
    }
    long count =
        arguments.has("worlds")
            ? arguments.getInt("worlds", 0, 1, Integer.MAX_VALUE)
            : Long.MAX_VALUE;
    return ScenarioFuzzer.SeedRange.ofShard(
        arguments.getSeed(0), count, shard, Integer.parseInt(matcher.group(2)));
  }

  ExploreResult run(ReportFile reportFile) {
    console.trapSignals();
    ScenarioFuzzer.Result result = ScenarioFuzzer.run(options, this);
    List<ViolationResult> violations = result.failure().stream().map(this::saveFailure).toList();
    result
        .failure()
        .ifPresent(failure ->
            reportFile.addSections(() ->
                TraceSections.traceScenario(
                    failure.counterexample().scenario(),
                    failure.seed(),
                    failure.counterexample().schedule().toStrategy(),
                    ReportFile.getStepLimit(1))));
    return ExploreResult.FuzzResult.of(result, arguments.getSeed(0), violations);
  }

  private ViolationResult saveFailure(ScenarioFuzzer.MinimizedFailure minimizedFailure) {
    Counterexample counterexample = minimizedFailure.counterexample();
    Optional<SavedSchedule> saved =
        saver.save(directory ->
            new ScheduleFile(
                minimizedFailure.saveScenario(directory).toString(),
                minimizedFailure.seed(),
                options.settings(),
                counterexample.schedule()));
    return ViolationResult.of(
        counterexample,
        saved.map(schedule -> schedule.file().scenario()).orElse(counterexample.scenario().name()),
        saved.map(SavedSchedule::toReproduction).orElse(null),
        new ViolationResult.GeneratedSource(minimizedFailure.seed(), minimizedFailure.yaml()));
  }

  @Override
  public void onProgress(long scenarioCount, double seconds) {
    if (progressBar.isDue()) {
      double completedFraction =
          Math.max(
              seconds * 1e9 / options.timeoutNanos(),
              (double) scenarioCount / options.seeds().count());
      progressBar.showProgress(
          completedFraction,
          SummaryFormatter.formatCount(scenarioCount, "scenario")
              + ", "
              + SummaryFormatter.formatCount((long) (scenarioCount / seconds))
              + "/s");
    }
  }

  @Override
  public void onShrinkStart(long seed, Violations.Violation violation) {
    console.log("the scenario of seed " + seed + " fails " + violation.check() + "; shrinking it");
  }

  @Override
  public boolean isStopRequested() {
    return console.wasSignalled();
  }
}
