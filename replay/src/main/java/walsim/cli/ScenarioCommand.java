package walsim.cli;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.apache.commons.cli.Option;
import org.jspecify.annotations.Nullable;
import walsim.explore.Explorer;
import walsim.explore.trace.TraceRecorder;
import walsim.explore.trace.TracedRun;
import walsim.live.LiveScenarioRunner;
import walsim.postgres.PostgresScenarioRunner;
import walsim.postgres.Sandbox;
import walsim.report.Headline;
import walsim.report.ResultHeadline;
import walsim.report.StyleClass;
import walsim.report.text.ScenarioText;
import walsim.report.trace.TraceSections;
import walsim.scenario.Scenario;
import walsim.scenario.SuiteResult;
import walsim.scenario.Transcript;
import walsim.scenario.TranscriptResult;
import walsim.scenario.TranscriptText;
import walsim.scenario.file.Dialect;
import walsim.scenario.file.Library;
import walsim.scenario.file.LibraryListing;
import walsim.sim.Simulation;
import walsim.sim.runtime.SchedulingStrategy;
import walsim.wal.InputException;

/** {@code walsim scenario}. */
final class ScenarioCommand implements Command {
  /** The result of {@code --print}. */
  private record ScenarioSource(String source) {}

  @Override
  public String synopsis() {
    return "[NAME or FILE ...] [OPTIONS]";
  }

  @Override
  public String summary() {
    return "Run scenarios once and print their transcripts; with no name, list the built-in ones.";
  }

  @Override
  public List<Option> options() {
    return List.of(
        Command.createFlag("all", "Run every built-in scenario."),
        Command.createFlag(
            "print", "Print a built-in scenario's YAML, as a template for a new one."),
        Command.createOption(
            "seed", "N", "Seed for random preemptions in races (default: no preemption)."),
        Command.createOption(
            "postgres",
            "BINDIR",
            "Run on temporary PostgreSQL servers, using the programs in BINDIR."),
        Command.createFlag("live", "Run on temporary live nodes, each in a JVM of its own."),
        Command.createOption(
            "export", "FILE.sh", "Write the scenario as a script that needs only PostgreSQL."),
        ReportFile.createOption(),
        Command.createSetOption());
  }

  @Override
  public int run(Arguments arguments, Console console) {
    if (arguments.has("export")) {
      return ScenarioExport.exportScenario(arguments, console);
    }
    List<String> names =
        Stream.concat(
                arguments.has("all") ? Library.names().stream() : Stream.empty(),
                arguments.getOperands().stream())
            .toList();
    List<String> settings = arguments.getValidatedAssignments();
    var reportFile =
        new ReportFile(arguments, "scenario " + String.join(" ", arguments.getOperands()));
    if (reportFile.isRequested() && (arguments.has("print") || names.isEmpty())) {
      throw new InputException("--report needs a scenario to run");
    }
    if (arguments.has("print")) {
      return printSource(names, arguments, console);
    }
    if (names.isEmpty()) {
      return console.printResult(arguments, LibraryListing.load(), ScenarioText::formatListing);
    }
    Dialect dialect = arguments.has("postgres") ? Dialect.POSTGRES : Dialect.WALSIM;
    List<Scenario> scenarios =
        names.stream()
            .flatMap(name -> Library.find(name, dialect).stream())
            .map(scenario -> scenario.withSettings(settings))
            .toList();
    Path binDirectory = arguments.getPath("postgres");
    boolean isLive = arguments.has("live");
    if (isLive && binDirectory != null) {
      throw new InputException("--live cannot be used with --postgres");
    }
    if (arguments.has("seed") && (isLive || binDirectory != null)) {
      throw new InputException(
          isLive
              ? "--seed cannot be used with --live: a run on live nodes is not deterministic"
              : "--seed cannot be used with --postgres: a run on real servers is not deterministic");
    }
    if (binDirectory != null) {
      Sandbox.requirePrograms(binDirectory);
    }
    var results = new ArrayList<TranscriptResult>();
    var texts = new StringJoiner("\n");
    int stepLimit = ReportFile.getStepLimit(scenarios.size());
    for (Scenario scenario : scenarios) {
      Optional<String> skipReason = findSkipReason(scenario, binDirectory, isLive);
      TranscriptResult result;
      String text;
      if (skipReason.isPresent()) {
        result = TranscriptResult.ofSkipped(scenario, skipReason.get());
        text = ScenarioText.formatSkipped(result);
      } else {
        Transcript transcript =
            binDirectory == null && !isLive
                ? runSimulated(scenario, arguments, reportFile, stepLimit)
                : runExternally(scenario, binDirectory, reportFile);
        result = TranscriptResult.of(transcript);
        text = TranscriptText.of(transcript);
      }
      if (!arguments.has("json")) {
        console.print((results.isEmpty() ? "" : "\n") + text);
      }
      results.add(result);
      texts.add(text);
    }
    SuiteResult suite = SuiteResult.of(results);
    int exitCode = console.printResult(arguments, suite, ScenarioText::formatTotal);
    reportFile.write(console, createHeadline(suite), () -> texts + ScenarioText.formatTotal(suite));
    return exitCode;
  }

  private static Transcript runSimulated(
      Scenario scenario, Arguments arguments, ReportFile reportFile, int stepLimit) {
    long seed = arguments.getSeed(0);
    SchedulingStrategy strategy =
        arguments.has("seed")
            ? Explorer.createRandomStrategy(scenario, seed)
            : SchedulingStrategy.DEFAULT;
    if (!reportFile.isRequested()) {
      return Simulation.run(scenario, seed, strategy);
    }
    TracedRun tracedRun =
        TraceRecorder.recordRun(scenario, seed, strategy, TraceRecorder.Scope.WHOLE_RUN);
    reportFile.addSections(() -> TraceSections.of(tracedRun, stepLimit));
    return tracedRun.transcript();
  }

  private static Optional<String> findSkipReason(
      Scenario scenario, @Nullable Path binDirectory, boolean isLive) {
    if (binDirectory != null) {
      return PostgresScenarioRunner.findSkipReason(scenario, binDirectory);
    }
    return isLive ? LiveScenarioRunner.findSkipReason(scenario) : Optional.empty();
  }

  /** Runs on the real servers of {@code binDirectory}, or on live nodes if that is null. */
  private static Transcript runExternally(
      Scenario scenario, @Nullable Path binDirectory, ReportFile reportFile) {
    Transcript transcript =
        binDirectory == null
            ? LiveScenarioRunner.run(scenario)
            : PostgresScenarioRunner.run(scenario, binDirectory);
    reportFile.addSections(() -> TraceSections.of(transcript));
    return transcript;
  }

  private static int printSource(List<String> names, Arguments arguments, Console console) {
    if (names.size() != 1) {
      throw new InputException("--print needs the name of one scenario");
    }
    return console.printResult(
        arguments,
        new ScenarioSource(Library.readSource(names.getFirst())),
        ScenarioSource::source);
  }

  private static Headline createHeadline(SuiteResult suite) {
    return suite.scenarios().stream().allMatch(TranscriptResult::isSkipped)
        ? new Headline(StyleClass.WARNING, "skipped")
        : ResultHeadline.of(suite, ResultHeadline.Loss.NONE);
  }
}
