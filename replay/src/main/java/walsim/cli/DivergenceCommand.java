package walsim.cli;

import static java.util.Objects.requireNonNull;

import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import org.apache.commons.cli.Option;
import org.jspecify.annotations.Nullable;
import walsim.analysis.divergence.Divergence;
import walsim.analysis.divergence.DivergenceResult;
import walsim.analysis.replay.WalOpener;
import walsim.cluster.backup.BackupSelector;
import walsim.report.divergence.DivergenceReport;
import walsim.report.text.DivergenceText;
import walsim.wal.FileIo;
import walsim.wal.InputException;
import walsim.wal.ReadableWal;
import walsim.wal.TimelineHistory;
import walsim.wal.range.RecoveryTarget;
import walsim.wal.segment.SegmentFiles;

/** {@code walsim divergence}. */
final class DivergenceCommand implements Command {
  @Override
  public String synopsis() {
    return "OLD NEW [OPTIONS]";
  }

  @Override
  public String summary() {
    return "List what a failover lost, from the old and the new primary's WAL.";
  }

  @Override
  public List<Option> options() {
    return List.of(
        Command.createOption(
            "base", "DIR", "A backup from before the fork, instead of the old primary's files."),
        Command.createOption("sql", "FILE", "Write the lost changes as a script for psql."),
        Command.createOption(
            "old-timeline", "N", "The old primary's timeline (default: the latest in OLD)."),
        Command.createOption(
            "new-timeline", "N", "The new primary's timeline (default: the latest in NEW)."),
        WalOptions.createTimeZoneOption(),
        ReportFile.createOption());
  }

  @Override
  public int run(Arguments arguments, Console console) {
    List<Path> paths =
        arguments.getPathOperands(
            2, 2, "the old and the new primary: each a data directory, a pg_wal or an archive");
    ZoneId zone = new WalOptions(arguments).getOutputZone();
    var reportFile = new ReportFile(arguments, "divergence");
    Path scriptFile = getScriptFile(arguments);
    Path base = arguments.getPath("base");
    try (ReadableWal newWal =
            WalOpener.open(
                paths.subList(1, 2),
                getTimeline(arguments, "new-timeline", SegmentFiles.LATEST_TIMELINE));
        ReadableWal oldWal =
            WalOpener.open(
                paths.subList(0, 1),
                getTimeline(arguments, "old-timeline", getDefaultOldTimeline(paths, newWal)))) {
      DivergenceResult result =
          Divergence.analyze(
              new Divergence.Request(
                  new Divergence.Source(paths.get(0), ProgressReportingWal.of(oldWal, console)),
                  new Divergence.Source(paths.get(1), ProgressReportingWal.of(newWal, console)),
                  base == null
                      ? null
                      : forkLsn ->
                          WalOptions.logSelection(
                              BackupSelector.selectNewest(
                                  base, oldWal, new RecoveryTarget.AtLsn(forkLsn)),
                              console),
                  scriptFile,
                  zone));
      console.printResult(arguments, result, DivergenceText::format);
      reportFile.addSections(() -> DivergenceReport.buildSections(result, zone));
      reportFile.write(
          console,
          DivergenceReport.createHeadline(result),
          () -> DivergenceText.formatSummary(result));
      return result.hasLostWork() ? Main.CHECK_FAILED : Main.OK;
    }
  }

  private static int getTimeline(Arguments arguments, String option, int defaultValue) {
    return arguments.getInt(option, defaultValue, 1, Integer.MAX_VALUE);
  }

  /** In a shared archive, the old primary's timeline is the parent of the new one's. */
  private static int getDefaultOldTimeline(List<Path> paths, ReadableWal newWal) {
    List<TimelineHistory.Ancestor> ancestors = newWal.history().ancestors();
    boolean isShared =
        Files.exists(paths.get(0))
            && FileIo.call(() -> Files.isSameFile(paths.get(0), paths.get(1)));
    return isShared && !ancestors.isEmpty()
        ? ancestors.getLast().timeline()
        : SegmentFiles.LATEST_TIMELINE;
  }

  /** Validates the path before the analysis, which can be long. */
  private static @Nullable Path getScriptFile(Arguments arguments) {
    Path file = arguments.getPath("sql");
    if (file == null) {
      return null;
    }
    if (Files.exists(file, LinkOption.NOFOLLOW_LINKS)
        && !Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
      throw new InputException("--sql needs a regular file, not " + file);
    }
    Path directory = requireNonNull(file.toAbsolutePath().getParent());
    if (!Files.isDirectory(directory) || !Files.isWritable(directory)) {
      throw new InputException(
          "--sql cannot write " + file + ": " + directory + " is not a writable directory");
    }
    return file;
  }
}
