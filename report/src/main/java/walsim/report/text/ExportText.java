package walsim.report.text;

import java.nio.file.Path;
import walsim.server.status.ExportResult;

/** Formats the result of {@code walsim export}. */
public final class ExportText {
  private ExportText() {}

  public static String format(ExportResult result, Path outputDirectory) {
    return new SummaryFormatter()
        .appendLine(
            "Exported",
            result.startLsn()
                + " to "
                + result.endLsn()
                + ", as "
                + SummaryFormatter.formatCount(result.segments(), "segment")
                + " in "
                + outputDirectory)
        .toString();
  }
}
