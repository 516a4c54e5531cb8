package walsim.report;

import java.util.Objects;
import java.util.StringJoiner;
import walsim.analysis.replay.FailoverResult;
import walsim.analysis.replay.ReplayResult;
import walsim.check.CheckedResult;
import walsim.report.text.SummaryFormatter;

/** Derives the headline of a page from a result's violations and lost transactions. */
public final class ResultHeadline {
  /**
   * The transactions that a promotion lost.
   *
   * @param isComplete false if the counts are only lower bounds
   */
  public record Loss(long commitCount, long prepareCount, boolean isComplete) {
    public static final Loss NONE = new Loss(0, 0, true);

    static Loss of(FailoverResult.LossSummary loss) {
      return new Loss(
          Objects.requireNonNullElse(loss.lostCommits(), 0L),
          loss.lostPrepareCount(),
          loss.isComplete());
    }

    /** Returns an empty string if nothing was lost. */
    String formatText() {
      if (commitCount + prepareCount == 0) {
        return isComplete ? "" : "the number of lost commits is unknown";
      }
      var counts = new StringJoiner(" and ", isComplete ? "lost " : "lost at least ", "");
      if (commitCount > 0) {
        counts.add(SummaryFormatter.formatCount(commitCount, "commit"));
      }
      if (prepareCount > 0) {
        counts.add(SummaryFormatter.formatCount(prepareCount, "prepared transaction"));
      }
      return counts.toString();
    }
  }

  private ResultHeadline() {}

  public static Headline of(ReplayResult result) {
    return of(result, result.failover() == null ? Loss.NONE : Loss.of(result.failover().loss()));
  }

  /** A loss is the headline even if no check failed, as with asynchronous replication. */
  public static Headline of(CheckedResult result, Loss loss) {
    String lossText = loss.formatText();
    int violationCount = result.violations().size();
    if (violationCount > 0) {
      return Headline.FAILED.withDetail(
          (lossText.isEmpty() ? "" : lossText + "; ")
              + SummaryFormatter.formatCount(violationCount, "violation"));
    }
    if (lossText.isEmpty()) {
      return Headline.PASSED;
    }
    return new Headline(
        loss.commitCount + loss.prepareCount > 0 ? StyleClass.ERROR : StyleClass.WARNING, lossText);
  }
}
