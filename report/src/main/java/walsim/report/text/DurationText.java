package walsim.report.text;

import java.math.BigDecimal;
import java.math.RoundingMode;
import walsim.analysis.forecast.ForecastResult;

/** Formats the durations of a forecast, in seconds. WAL gives times to about 0.1 s at best. */
final class DurationText {
  private DurationText() {}

  static String formatBounds(ForecastResult.DurationBounds bounds) {
    if (bounds.atLeastMillis() == null) {
      return "unlimited";
    }
    String min = formatMillis(bounds.atLeastMillis(), RoundingMode.DOWN);
    if (bounds.atMostMillis() == null) {
      return "at least " + min;
    }
    String max = formatMillis(bounds.atMostMillis(), RoundingMode.UP);
    return min.equals(max) ? min : min + " to " + max;
  }

  static String formatMillis(long millis, RoundingMode rounding) {
    return BigDecimal.valueOf(millis, 3)
            .setScale(millis < 10_000 ? 1 : 0, rounding)
            .stripTrailingZeros()
            .toPlainString()
        + " s";
  }
}
