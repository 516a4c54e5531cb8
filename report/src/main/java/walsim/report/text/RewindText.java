package walsim.report.text;

import java.nio.file.Path;
import walsim.server.rewind.RewindResult;

/** Formats the result of {@code walsim rewind}. */
public final class RewindText {
  private RewindText() {}

  public static String format(RewindResult result, Path target, Path source) {
    var summary = new SummaryFormatter();
    String size = VerifyText.formatSize(result.copiedBytes());
    switch (result.method()) {
      case NONE -> summary.appendLine("Rewind", "not required: " + target + " has not diverged");
      case CHANGED_BLOCKS ->
          summary
              .appendLine("Diverged", "at " + result.forkLsn())
              .appendLine("Copied", size + " of relation files");
      case ALL_FILES ->
          summary.appendLine(
              "Copied", "all " + size + " of relation files, after an interrupted rewind");
    }
    if (result.method() != RewindResult.Method.NONE) {
      summary.appendLine(
          "Recovery", BackupText.describeRecovery(result.checkpointLsn(), result.minRecoveryLsn()));
    }
    return summary
        .appendLine("Next", "walsim standby --data %s --follow %s".formatted(target, source))
        .toString();
  }
}
