package walsim.analysis.forecast;

import java.util.List;

/** The replay stalls and the query outcomes over time, under one delay. */
public record ForecastTimeline(
    StandbyDelay delay, List<ReplayStall> stalls, List<QueryTimeline> queries) {
  /**
   * The outcomes of one query.
   *
   * @param worstVerdict the worst verdict of any execution or start time
   */
  public record QueryTimeline(
      Query query, Verdict worstVerdict, List<PredictedInterval> intervals) {}

  /**
   * The verdict for one execution or, for a query without a start time, for a range of start times.
   */
  public record PredictedInterval(Interval time, Verdict verdict) {}
}
