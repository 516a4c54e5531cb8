package walsim.report.forecast;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import walsim.analysis.forecast.ForecastResult;
import walsim.report.Headline;
import walsim.report.StyleClass;

/** Summarizes a forecast in one line. */
public final class ForecastHeadline {
  private ForecastHeadline() {}

  public static Headline of(ForecastResult result) {
    if (!result.forecasts().isEmpty()) {
      return summarizeOutcomes(result.delays(), result.forecasts().size() / result.delays().size());
    }
    return result.hazards().isEmpty()
        ? Headline.PASSED.withDetail("no record can cancel a query")
        : new Headline(
            StyleClass.WARNING, "this WAL can cancel queries; --queries forecasts which");
  }

  /**
   * Names the delay with the worst outcome, and the first delay under which all queries survive.
   */
  static Headline summarizeOutcomes(List<ForecastResult.DelayOutcome> outcomes, int queryCount) {
    ForecastResult.DelayOutcome worst =
        Collections.max(
            outcomes,
            Comparator.comparingLong(ForecastResult.DelayOutcome::cancelledCount)
                .thenComparingLong(ForecastResult.DelayOutcome::maybeCount));
    if (worst.isSafe()) {
      return Headline.PASSED.withDetail("no query is cancelled");
    }
    String total = " of " + queryCount + (queryCount == 1 ? " query" : " queries");
    String delays =
        " with a delay of "
            + worst.delay()
            + outcomes.stream()
                .filter(ForecastResult.DelayOutcome::isSafe)
                .findFirst()
                .map(outcome -> "; none with " + outcome.delay())
                .orElse("");
    if (worst.cancelledCount() == 0) {
      return new Headline(
          StyleClass.WARNING, worst.maybeCount() + total + " may be cancelled" + delays);
    }
    String upperBound =
        worst.maybeCount() == 0 ? "" : " to " + (worst.cancelledCount() + worst.maybeCount());
    return Headline.FAILED.withDetail(
        worst.cancelledCount() + upperBound + total + " cancelled" + delays);
  }
}
