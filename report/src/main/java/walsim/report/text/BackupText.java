package walsim.report.text;

import java.nio.file.Path;
import walsim.server.live.NodeBackup;
import walsim.server.output.LsnValue;

/** Formats the result of {@code walsim backup}. */
public final class BackupText {
  private BackupText() {}

  public static String format(NodeBackup.Result result, Path outputDirectory) {
    return new SummaryFormatter()
        .appendLine("Backup", outputDirectory + ", on timeline " + result.timeline())
        .appendLine("Recovery", describeRecovery(result.checkpointLsn(), result.consistentLsn()))
        .toString();
  }

  static String describeRecovery(LsnValue checkpointLsn, LsnValue consistentLsn) {
    return "from the checkpoint at " + checkpointLsn + ", consistent at " + consistentLsn;
  }
}
