package walsim.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.commons.cli.Option;
import walsim.analysis.verify.BackupResult;
import walsim.analysis.verify.RepositoryVerifier;
import walsim.analysis.verify.VerifyListener;
import walsim.analysis.verify.VerifyOptions;
import walsim.analysis.verify.VerifyResult;
import walsim.report.text.VerifyText;
import walsim.report.verify.VerifyReport;
import walsim.server.output.TerminalEscaper;
import walsim.wal.InputException;
import walsim.wal.segment.SegmentFiles;

/** {@code walsim verify}. */
final class VerifyCommand implements Command {
  private static final long FIRST_PROGRESS_DELAY_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  @Override
  public String synopsis() {
    return "WAL [OPTIONS]";
  }

  @Override
  public String summary() {
    return "Prove that backups restore, and say to which times.";
  }

  @Override
  public List<Option> options() {
    var options = new ArrayList<Option>();
    options.add(
        Command.createOption(
            "base", "DIR", "The backup or repository (default: the repository that has the WAL)."));
    options.addAll(WalOptions.listTargetOptions());
    options.add(
        Command.createFlag(
            "heapallindexed", "Also check that each row is in its table's B-trees (slower)."));
    options.add(ReportFile.createOption());
    return options;
  }

  @Override
  public int run(Arguments arguments, Console console) {
    var walOptions = new WalOptions(arguments);
    var reportFile = new ReportFile(arguments, "verify");
    VerifyResult result =
        RepositoryVerifier.verify(
            new VerifyOptions(
                arguments.getWalPaths(),
                arguments.getPath("base"),
                arguments.getInt("timeline", SegmentFiles.LATEST_TIMELINE, 1, Integer.MAX_VALUE),
                walOptions.getTarget(),
                arguments.has("heapallindexed"),
                walOptions.getOutputZone(),
                createProgressListener(console)));
    reportFile.addSections(() -> VerifyReport.buildSections(result, walOptions.getOutputZone()));
    reportFile.printResult(
        arguments, console, result, VerifyText::format, VerifyReport.createHeadline(result));
    if (result.countBackups(BackupResult.Verdict.FAILED) > 0) {
      return Main.CHECK_FAILED;
    }
    if (!result.ok()) {
      throw new InputException(
          result.backups().stream()
              .filter(backup -> !backup.ok())
              .findFirst()
              .map(backup -> "could not check " + backup.unchecked().getLast())
              .orElseThrow());
    }
    return Main.OK;
  }

  private static VerifyListener createProgressListener(Console console) {
    if (!console.isTerminal()) {
      return (_, _, _) -> {};
    }
    var bar = new ProgressBar(console, FIRST_PROGRESS_DELAY_NANOS);
    return (backupName, activity, fraction) -> {
      synchronized (bar) {
        if (bar.isDue()) {
          bar.showProgress(fraction, TerminalEscaper.escapeText(backupName) + ": " + activity);
        }
      }
    };
  }
}
