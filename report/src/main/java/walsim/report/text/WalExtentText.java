package walsim.report.text;

import java.util.ArrayList;
import org.jspecify.annotations.Nullable;
import walsim.analysis.WalExtent;
import walsim.wal.WalEnd;
import walsim.wal.time.TimeValue;

/**
 * Formats the summary lines that give the timeline that was read, and where and why the WAL ended.
 */
public final class WalExtentText {
  private WalExtentText() {}

  public static String format(WalExtent extent) {
    var summary = new SummaryFormatter();
    appendTo(summary, extent);
    return summary.toString();
  }

  static void appendTo(SummaryFormatter summary, WalExtent extent) {
    summary.appendLine("Timeline", Integer.toString(extent.timeline()));
    var forks = new ArrayList<String>();
    for (WalExtent.Fork fork : extent.forks()) {
      forks.add(describeFork(fork));
    }
    summary.appendAllLines("Forks", forks);
    summary.appendLine(
        extent.endReason() == WalEnd.Reason.TARGET
                || extent.endReason() == WalEnd.Reason.INTERRUPTED
            ? "Stopped"
            : "WAL ends",
        extent.toWalEnd().describe());
    if (!extent.ignoredFiles().isEmpty()) {
      summary.appendFirstLines("Ignored", extent.ignoredFiles());
    }
  }

  /** The times are exact, so that they can be given as targets. */
  static void appendTimeRange(
      SummaryFormatter summary, @Nullable TimeValue first, @Nullable TimeValue last) {
    summary.appendLine(
        "Times",
        first == null
            ? "none: only commits, aborts and a few other records have one"
            : first + " to " + last + ", from commits, aborts and checkpoints");
  }

  private static String describeFork(WalExtent.Fork fork) {
    return "timeline "
        + fork.timeline()
        + (fork.lsn() != null
            ? " from " + fork.parent() + " at " + fork.lsn()
            : " at an unknown LSN")
        + (fork.followed()
            ? ", followed; --timeline " + fork.parent() + " stays on the parent"
            : ", not followed; --timeline " + fork.timeline() + " follows it");
  }
}
