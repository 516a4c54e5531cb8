package walsim.analysis.cancellation;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import walsim.analysis.WalExtent;
import walsim.analysis.forecast.ForecastResult;
import walsim.server.output.LsnValue;

/**
 * The result of {@code walsim conflicts --log}. Component names are JSON keys.
 *
 * @param ok whether every cancellation is explained
 * @param recorded the first and the last timestamp in the WAL, or null if it has none
 * @param skippedCount the number of cancellations outside the range that the options select
 */
public record ExplanationResult(
    boolean ok,
    LsnValue fromLsn,
    LsnValue endLsn,
    ForecastResult.@Nullable TimeBounds recorded,
    List<Cancellation> cancellations,
    long skippedCount,
    Recommendation recommendation,
    List<String> notes,
    WalExtent wal) {

  /**
   * One set of changes that prevents as many of the cancellations as settings can.
   *
   * @param settings the standby's parameters to change
   * @param statements the SQL to run on the primary
   * @param maxLagMillis the longest time for which replay then waits for queries; null if that is
   *     unlimited, or the delay remains at a value that is not known
   * @param costs the effects on lag and on the primary, in words
   */
  public record Recommendation(
      Map<String, String> settings,
      List<Statement> statements,
      long savedCount,
      @Nullable Long maxLagMillis,
      List<String> costs) {}

  /** SQL to run in one database. */
  public record Statement(String database, String sql) {}

  public long countExplained() {
    return cancellations.stream()
        .filter(cancellation -> cancellation.status() == Cancellation.Status.EXPLAINED)
        .count();
  }
}
