package walsim.report.text;

import static walsim.report.text.SummaryFormatter.formatCount;

import java.nio.file.Path;
import java.util.List;
import java.util.StringJoiner;
import walsim.analysis.verify.BackupResult;
import walsim.analysis.verify.BackupResult.Verdict;
import walsim.analysis.verify.Problem;
import walsim.analysis.verify.VerifyResult;

/** The text output of {@code walsim verify}. */
public final class VerifyText {
  private VerifyText() {}

  public static String format(VerifyResult result) {
    var text = new StringBuilder();
    boolean showsLocations =
        result.backups().stream()
                .map(backup -> Path.of(backup.location()).getParent())
                .distinct()
                .count()
            > 1;
    for (BackupResult backup : result.backups()) {
      text.append(formatBackup(backup, showsLocations)).append('\n');
    }
    var summary = new SummaryFormatter();
    if (!result.skipped().isEmpty()) {
      summary.appendFirstLines("Skipped", result.skipped());
    }
    return text.append(summary.appendLine("Result", describeOutcome(result))).toString();
  }

  /** Such as {@code 1 of 4 backups failed}. */
  public static String describeOutcome(VerifyResult result) {
    int count = result.backups().size();
    if (result.ok()) {
      return count == 1 ? "the backup restores" : "all " + count + " backups restore";
    }
    var parts = new StringJoiner(", ");
    for (Verdict verdict : List.of(Verdict.FAILED, Verdict.NOT_CHECKED)) {
      if (result.countBackups(verdict) > 0) {
        parts.add(
            (count == 1 ? "the backup" : result.countBackups(verdict) + " of " + count + " backups")
                + (verdict == Verdict.FAILED ? " failed" : " could not be checked"));
      }
    }
    return parts.toString();
  }

  public static String describeVerdict(BackupResult backup) {
    return switch (backup.verdict()) {
      case RESTORES -> "restores";
      case FAILED -> backup.range() == null ? "does not restore" : "restores only in part";
      case NOT_CHECKED -> "not checked";
    };
  }

  public static String describeLimit(BackupResult.Limit limit) {
    return switch (limit) {
      case END_OF_WAL -> "the end of WAL";
      case TARGET -> "the target";
      case RETENTION -> "where retention has expired the WAL";
      case DAMAGED_WAL -> "where WAL is missing or corrupted";
    };
  }

  private static String formatBackup(BackupResult backup, boolean showsLocation) {
    var summary = new SummaryFormatter();
    summary.appendLine("Backup", backup.name() + " (" + backup.format() + ")");
    if (showsLocation) {
      summary.appendLine("Location", backup.location());
    }
    summary.appendLine("Verdict", describeVerdict(backup));
    BackupResult.Range range = backup.range();
    if (range != null) {
      summary.appendLine("From", backup.restorableFrom() + " (" + range.fromLsn() + ")");
      summary.appendLine(
          "Until",
          backup.restorableUntil()
              + " ("
              + range.untilLsn()
              + " on timeline "
              + range.timeline()
              + "), "
              + describeLimit(range.limit()));
    }
    if (!backup.problems().isEmpty()) {
      summary.appendFirstLines(
          "Problems", backup.problems().stream().map(VerifyText::formatProblem).toList());
    }
    if (!backup.warnings().isEmpty()) {
      summary.appendFirstLines("Warnings", backup.warnings());
    }
    BackupResult.Counts counts = backup.checked();
    if (counts.files() > 0) {
      summary.appendLine(
          "Checked",
          String.join(
              ", ",
              formatCount(counts.files(), "file") + " (" + formatSize(counts.bytes()) + ")",
              formatCount(counts.pages(), "page"),
              formatSize(counts.walBytes()) + " of WAL",
              formatCount(counts.relations(), "relation"),
              formatCount(counts.indexes(), "B-tree")));
    }
    summary.appendAllLines("Not checked", backup.unchecked());
    return summary.toString();
  }

  private static String formatProblem(Problem problem) {
    return problem.relation() == null
            || problem.kind() == Problem.Kind.INDEX
            || problem.kind() == Problem.Kind.CATALOG
        ? problem.message()
        : problem.relation() + ": " + problem.message();
  }

  static String formatSize(long bytes) {
    return bytes < 10 << 20
        ? formatCount(Math.ceilDiv(bytes, 1024)) + " kB"
        : formatCount(bytes >> 20) + " MB";
  }
}
