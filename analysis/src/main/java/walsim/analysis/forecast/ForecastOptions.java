package walsim.analysis.forecast;

import java.time.ZoneId;
import java.util.List;

/**
 * The standby that a forecast is for, and the zone of its output.
 *
 * @param transitNanos the maximum time to flush and send a commit, in nanoseconds
 * @param hasFeedback whether hot_standby_feedback was on while the WAL was written, so that no
 *     record removes what the standby's snapshots need
 */
public record ForecastOptions(
    List<StandbyDelay> delays, long transitNanos, boolean hasFeedback, ZoneId zone) {}
