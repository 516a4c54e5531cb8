package walsim.cli;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.commons.cli.Option;
import walsim.explore.Counterexample;
import walsim.explore.Explorer;
import walsim.explore.ScheduleFile;
import walsim.explore.result.ExploreResult;
import walsim.explore.result.ViolationResult;
import walsim.report.ResultHeadline;
import walsim.report.text.ExploreText;
import walsim.report.trace.TraceSections;
import walsim.scenario.Action;
import walsim.scenario.Scenario;
import walsim.scenario.file.Library;
import walsim.sim.runtime.SchedulingStrategy;
import walsim.wal.InputException;

/** {@code walsim explore}. */
final class ExploreCommand implements Command {
  private static final int DEFAULT_PREEMPTION_BOUND = 2;
  private static final int MAX_OPTION_VALUE = 1000;

  @Override
  public String synopsis() {
    return "[NAME or FILE] [OPTIONS]";
  }

  @Override
  public String summary() {
    return "Search a scenario's interleavings for a failed check, or search generated scenarios.";
  }

  @Override
  public List<Option> options() {
    return List.of(
        Command.createOption(
            "time",
            "TIME",
            "Search for this long (default: until the bound is exhausted, at most 60s)."),
        Command.createOption(
            "preemptions",
            "N",
            "The preemption bound of the exhaustive search (default: "
                + DEFAULT_PREEMPTION_BOUND
                + ")."),
        Command.createOption(
            "schedule", "FILE", "Run this saved schedule once, and print its trace."),
        Command.createOption(
            "save",
            "DIR",
            "The directory for a violation's schedule (default: the current directory)."),
        Command.createOption(
            "threads",
            "N",
            "The number of worker threads (default: one per core; three with --postgres)."),
        Command.createOption(
            "seed",
            "N",
            "The seed of the randomized schedules, or of the first generated scenario (default: 0)."),
        FuzzCommand.OPTIONS.get(0),
        FuzzCommand.OPTIONS.get(1),
        DifferentialCommand.POSTGRES_OPTION,
        DifferentialCommand.KEEP_GOING_OPTION,
        ReportFile.createOption(),
        Command.createSetOption());
  }

  @Override
  public int run(Arguments arguments, Console console) {
    Path schedule = arguments.getPath("schedule");
    arguments.getPathOperands(0, 1, "a scenario's name or file");
    List<String> settings = arguments.getValidatedAssignments();
    var reportFile =
        new ReportFile(arguments, "explore " + String.join(" ", arguments.getOperands()));
    Path binDirectory = arguments.getPath("postgres");
    if (binDirectory != null) {
      return new DifferentialCommand(arguments, console, binDirectory)
          .run(new FuzzCommand(arguments, console, parseThreadCount(arguments)), reportFile);
    }
    if (arguments.has("keep-going")) {
      throw new InputException("--keep-going needs --postgres");
    }
    ExploreResult result;
    if (schedule == null && arguments.getOperands().isEmpty()) {
      result = new FuzzCommand(arguments, console, parseThreadCount(arguments)).run(reportFile);
    } else {
      FuzzCommand.rejectFuzzOptions(arguments);
      result =
          schedule == null
              ? searchScenarios(arguments, settings, console, reportFile)
              : ScheduleReplayCommand.run(arguments, schedule, console, reportFile);
    }
    return reportFile.printResult(
        arguments,
        console,
        result,
        ExploreText::format,
        ResultHeadline.of(result, ResultHeadline.Loss.NONE));
  }

  private static ExploreResult searchScenarios(
      Arguments arguments, List<String> settings, Console console, ReportFile reportFile) {
    List<Scenario> all = Library.find(arguments.getOperands().get(0));
    // A scenario without a race has only one schedule, so it is skipped if the group has races.
    List<Scenario> races =
        all.stream().filter(scenario -> scenario.hasAction(Action.Race.class)).toList();
    if (races.isEmpty()) {
      console.log(arguments.getOperands().get(0) + " has no race, so it has only one schedule");
    }
    List<Scenario> scenarios = races.isEmpty() ? all : races;
    var options =
        new Explorer.SearchOptions(
            arguments.getInt("preemptions", DEFAULT_PREEMPTION_BOUND, 0, MAX_OPTION_VALUE),
            arguments.getDurationNanos("time", -1),
            arguments.getSeed(0),
            parseThreadCount(arguments));
    var saver = new ScheduleSaver(arguments, console);
    var progress = new SearchProgress(console);
    Explorer.Result result =
        Explorer.explore(applySettings(scenarios, settings), options, progress);
    var violations = new ArrayList<ViolationResult>();
    int maxSteps = ReportFile.getStepLimit(result.counterexamples().size());
    for (Counterexample counterexample : result.counterexamples()) {
      Scenario scenario = counterexample.scenario();
      Optional<SavedSchedule> saved =
          saver.save(_ ->
              new ScheduleFile(
                  scenario.name(), options.seed(), settings, counterexample.schedule()));
      violations.add(
          ViolationResult.of(
              counterexample,
              scenario.name(),
              saved.map(SavedSchedule::toReproduction).orElse(null),
              null));
      reportFile.addSections(() ->
          TraceSections.traceScenario(
              scenario, options.seed(), counterexample.schedule().toStrategy(), maxSteps));
    }
    if (!violations.isEmpty()) {
      return ExploreResult.SearchResult.of(result, violations, null);
    }
    reportFile.addSections(() ->
        TraceSections.traceScenario(
            scenarios.getFirst().withSettings(settings),
            options.seed(),
            SchedulingStrategy.DEFAULT,
            maxSteps));
    List<String> settingsWithoutVariants =
        settings.stream().filter(setting -> Arguments.findVariantName(setting).isEmpty()).toList();
    boolean comparesMetrics =
        !settingsWithoutVariants.equals(settings)
            && scenarios.stream().anyMatch(scenario -> !scenario.metrics().isEmpty());
    var defaultPlan =
        new Explorer.SearchOptions(
            options.preemptionBound(), -1, options.seed(), options.threadCount());
    return ExploreResult.SearchResult.of(
        result,
        violations,
        comparesMetrics
            ? Explorer.explore(
                applySettings(scenarios, settingsWithoutVariants), defaultPlan, progress)
            : null);
  }

  private static List<Scenario> applySettings(List<Scenario> scenarios, List<String> settings) {
    return scenarios.stream().map(scenario -> scenario.withSettings(settings)).toList();
  }

  private static int parseThreadCount(Arguments arguments) {
    int threadsPerCore = arguments.has("postgres") ? DifferentialCommand.THREADS_PER_CORE : 1;
    return arguments.getInt(
        "threads",
        threadsPerCore * Runtime.getRuntime().availableProcessors(),
        1,
        MAX_OPTION_VALUE);
  }
}
