package walsim.cli;

import static java.util.Objects.requireNonNullElse;

import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.cli.Option;
import walsim.differential.DifferentialResult;
import walsim.differential.DifferentialSearch;
import walsim.differential.Finding;
import walsim.explore.ScheduleFile;
import walsim.postgres.Sandbox;
import walsim.report.ResultHeadline;
import walsim.report.text.DifferentialText;
import walsim.wal.InputException;

/** {@code walsim explore --postgres BINDIR}. */
final class DifferentialCommand {
  static final Option POSTGRES_OPTION =
      Command.createOption(
          "postgres",
          "BINDIR",
          "With no scenario: compare each generated one with temporary PostgreSQL servers from BINDIR.");
  static final Option KEEP_GOING_OPTION =
      Command.createFlag("keep-going", "With --postgres: report every finding, and shrink none.");

  /** A real run spends most of its time waiting for the servers' timers. */
  static final int THREADS_PER_CORE = 3;

  private final Arguments arguments;
  private final Console console;
  private final Path binDirectory;
  private final Path saveDirectory;

  DifferentialCommand(Arguments arguments, Console console, Path binDirectory) {
    if (arguments.has("schedule") || !arguments.getOperands().isEmpty()) {
      throw new InputException(
          "--postgres cannot be combined with a scenario or --schedule; \"walsim scenario --postgres\" runs one");
    }
    Sandbox.requirePrograms(binDirectory);
    this.arguments = arguments;
    this.console = console;
    this.binDirectory = binDirectory;
    this.saveDirectory = requireNonNullElse(arguments.getPath("save"), Path.of("."));
  }

  int run(FuzzCommand progress, ReportFile reportFile) {
    var search =
        new DifferentialSearch(
            binDirectory,
            progress.getOptions(),
            arguments.has("keep-going"),
            progress,
            console::log);
    console.trapSignals();
    DifferentialResult result = search.run(finding -> saveFinding(finding, search.listVariants()));
    return reportFile.printResult(
        arguments,
        console,
        result,
        DifferentialText::format,
        ResultHeadline.of(result, ResultHeadline.Loss.NONE));
  }

  /** A finding is reported even if its file cannot be written. */
  private DifferentialResult.SavedFinding saveFinding(Finding finding, List<String> variants) {
    try {
      String file =
          ScheduleFile.writeChecksumNamedFile(
                  saveDirectory, "world-" + finding.seed(), ".yaml", finding.source())
              .toString();
      return new DifferentialResult.SavedFinding(
          finding,
          file,
          finding.cause() == Finding.Cause.WALSIM
              ? SavedSchedule.formatCommand("scenario", file, variants, List.of())
              : SavedSchedule.formatCommand(
                  "scenario", file, List.of(), List.of("--postgres", binDirectory.toString())));
    } catch (UncheckedIOException _) {
      console.log(
          "the scenario cannot be saved in "
              + saveDirectory
              + "; specify another directory with --save");
      return new DifferentialResult.SavedFinding(finding, null, null);
    }
  }
}
