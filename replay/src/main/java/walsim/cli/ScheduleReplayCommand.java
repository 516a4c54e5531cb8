package walsim.cli;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import walsim.explore.ScheduleFile;
import walsim.explore.ScheduleReplayResult;
import walsim.explore.result.ExploreResult;
import walsim.explore.result.ViolationResult;
import walsim.report.trace.TraceSections;
import walsim.scenario.Scenario;
import walsim.scenario.file.Library;
import walsim.wal.InputException;

/** {@code walsim explore --schedule}. */
final class ScheduleReplayCommand {
  private ScheduleReplayCommand() {}

  /**
   * If the command line names no scenario, the settings and variants of the schedule file apply
   * too.
   */
  static ExploreResult run(Arguments arguments, Path path, Console console, ReportFile reportFile) {
    long startNanos = System.nanoTime();
    ScheduleFile file = ScheduleFile.read(path);
    boolean hasScenarioArgument = !arguments.getOperands().isEmpty();
    List<String> settings =
        Stream.concat(
                hasScenarioArgument ? Stream.empty() : file.settings().stream(),
                arguments.getAssignments().stream())
            .toList();
    if (!settings.equals(file.settings())) {
      console.log(
          path
              + " was saved with other settings or variants: "
              + (file.settings().isEmpty() ? "none" : String.join(" ", file.settings())));
    }
    List<Scenario> all =
        Library.find(
            hasScenarioArgument ? arguments.getOperands().get(0) : resolveScenario(file, path));
    Scenario scenario =
        all.stream()
            .filter(candidate -> all.size() == 1 || candidate.name().equals(file.scenario()))
            .findFirst()
            .orElseThrow(() ->
                new InputException(
                    path
                        + " is a schedule of "
                        + file.scenario()
                        + ", which is not in that group"));
    ScheduleReplayResult replay =
        ScheduleReplayResult.of(scenario.withSettings(settings), file.seed(), file.schedule());
    if (!replay.matchesSchedule()
        && replay.counterexample().isEmpty()
        && !getFileName(scenario.name()).equals(getFileName(file.scenario()))) {
      throw new InputException(
          path
              + " is a schedule of "
              + file.scenario()
              + ", and does not match "
              + scenario.name());
    }
    reportFile.addSections(() ->
        TraceSections.traceScenario(
            scenario.withSettings(settings),
            file.seed(),
            file.schedule().toStrategy(),
            ReportFile.getStepLimit(1)));
    var saved =
        new SavedSchedule(
            path, new ScheduleFile(scenario.name(), file.seed(), settings, file.schedule()));
    return ExploreResult.ReplayResult.of(
        replay,
        (System.nanoTime() - startNanos) / 1e9,
        replay.counterexample().stream()
            .map(counterexample ->
                ViolationResult.of(counterexample, scenario.name(), saved.toReproduction(), null))
            .toList());
  }

  /**
   * Returns the scenario's name or path. The fuzzer saves a scenario file in the directory of its
   * schedule, and both may have been moved since.
   */
  private static String resolveScenario(ScheduleFile file, Path path) {
    Path sibling = path.resolveSibling(getFileName(file.scenario()));
    return !Files.exists(Path.of(file.scenario()))
            && file.scenario().matches(".*\\.ya?ml")
            && Files.isRegularFile(sibling)
        ? sibling.toString()
        : file.scenario();
  }

  private static String getFileName(String scenario) {
    return scenario.substring(scenario.lastIndexOf('/') + 1);
  }
}
