package walsim.cli;

import walsim.explore.Coverage;
import walsim.explore.Explorer;
import walsim.report.text.SummaryFormatter;

/**
 * Shows the progress of a search on a terminal, and stops the search on SIGINT, SIGTERM or SIGHUP.
 */
final class SearchProgress implements Explorer.ProgressListener {

  private final Console console;
  private final ProgressBar progressBar;

  SearchProgress(Console console) {
    this.console = console;
    this.progressBar = new ProgressBar(console);
    console.trapSignals();
  }

  @Override
  public void onProgress(Explorer.Result partialResult, double elapsedFraction) {
    if (progressBar.isDue()) {
      progressBar.showProgress(
          elapsedFraction,
          SummaryFormatter.formatCount(partialResult.getScheduleCount(), "schedule")
              + ", "
              + SummaryFormatter.formatCount(
                  (long) (partialResult.getScheduleCount() / partialResult.seconds()))
              + "/s, "
              + partialResult.coverage().stream().filter(Coverage::isExhausted).count()
              + " of "
              + partialResult.coverage().size()
              + " exhausted");
    }
  }

  @Override
  public boolean isStopRequested() {
    return console.wasSignalled();
  }
}
