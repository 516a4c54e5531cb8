package walsim.report.text;

import java.util.List;
import walsim.scenario.SuiteResult;
import walsim.scenario.TranscriptResult;
import walsim.scenario.file.LibraryListing;
import walsim.server.output.TerminalEscaper;

/** The output of {@code walsim scenario}, other than the transcripts. */
public final class ScenarioText {
  private ScenarioText() {}

  public static String formatListing(LibraryListing listing) {
    var text = new StringBuilder("Scenarios (the name of a group runs every scenario in it)\n");
    for (LibraryListing.ScenarioEntry scenario : listing.scenarios()) {
      text.append(formatEntry(scenario.name(), scenario.description()));
    }
    String group = "";
    for (LibraryListing.VariantEntry variant : listing.variants()) {
      if (!group.equals(variant.scenario())) {
        group = variant.scenario();
        text.append("\nVariants of ").append(group).append('\n');
      }
      text.append(formatEntry(variant.name(), variant.description()));
    }
    return text.toString();
  }

  private static String formatEntry(String name, String description) {
    return String.format("  %-36s  %s\n", name, description);
  }

  /** Returns the line that replaces the transcript of a skipped scenario. */
  public static String formatSkipped(TranscriptResult result) {
    return TerminalEscaper.escapeText("skipped: " + result.name() + ": " + result.skipped()) + "\n";
  }

  /** Returns the line after the last transcript, or an empty string for a single scenario. */
  public static String formatTotal(SuiteResult suite) {
    List<TranscriptResult> results = suite.scenarios();
    if (results.size() == 1) {
      return "";
    }
    List<String> failedNames =
        results.stream()
            .filter(result -> !result.ok())
            .map(result -> TerminalEscaper.escapeText(result.name()))
            .toList();
    long skippedCount = results.stream().filter(TranscriptResult::isSkipped).count();
    return "\n"
        + SummaryFormatter.formatCount(results.size(), "scenario")
        + ": "
        + (skippedCount == 0 ? "" : skippedCount + " skipped, ")
        + (failedNames.isEmpty() ? "none failed" : "FAILED " + String.join(", ", failedNames))
        + "\n";
  }
}
