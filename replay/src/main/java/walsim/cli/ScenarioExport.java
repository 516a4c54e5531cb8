package walsim.cli;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.util.Objects.requireNonNull;

import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import walsim.postgres.script.ScriptExporter;
import walsim.scenario.Scenario;
import walsim.scenario.file.Dialect;
import walsim.scenario.file.Library;
import walsim.server.output.TerminalEscaper;
import walsim.wal.FileIo;
import walsim.wal.InputException;

/** {@code walsim scenario --export}. */
final class ScenarioExport {
  private static final List<String> CONFLICTING_OPTIONS =
      List.of("all", "print", "seed", "postgres", "live", "report");

  /**
   * The result of an export.
   *
   * @param note the scenario's reason why real servers do not pass it, or null
   */
  private record ExportResult(String scenario, String script, @Nullable String note) {
    String formatText() {
      return TerminalEscaper.escapeText(
              "Wrote " + script + ". Run it with PostgreSQL's bin directory as its argument.")
          + (note == null
              ? "\n"
              : "\nThe scenario is marked walsim-only: " + TerminalEscaper.escapeText(note) + "\n");
    }
  }

  private ScenarioExport() {}

  /** Writes the script, and returns the exit code. */
  static int exportScenario(Arguments arguments, Console console) {
    for (String option : CONFLICTING_OPTIONS) {
      if (arguments.has(option)) {
        throw new InputException("--export cannot be used with --" + option);
      }
    }
    Scenario scenario =
        loadScenario(arguments.getOperands()).withSettings(arguments.getValidatedAssignments());
    String script = ScriptExporter.exportScenario(scenario);
    Path file = requireNonNull(arguments.getPath("export"));
    if (Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
      throw new InputException(
          "--export does not overwrite " + file + "; delete it or choose another name");
    }
    FileIo.run(file, () -> Files.writeString(file, script, CREATE_NEW));
    // On a file system without permissions, "bash FILE" still runs the script.
    var _ = file.toFile().setExecutable(true);
    return console.printResult(
        arguments,
        new ExportResult(scenario.name(), file.toString(), scenario.walsimOnlyReason()),
        ExportResult::formatText);
  }

  private static Scenario loadScenario(List<String> names) {
    if (names.size() != 1) {
      throw new InputException("--export needs the name or the file of one scenario");
    }
    List<Scenario> scenarios = Library.find(names.getFirst(), Dialect.POSTGRES);
    if (scenarios.size() > 1) {
      throw new InputException(
          names.getFirst()
              + " is a group; specify one of "
              + scenarios.stream().map(Scenario::name).collect(Collectors.joining(", ")));
    }
    return scenarios.getFirst();
  }
}
