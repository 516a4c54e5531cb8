package walsim.analysis.cancellation;

import java.time.ZoneId;
import org.jspecify.annotations.Nullable;
import walsim.wal.range.RecoveryTarget;
import walsim.wal.range.WalStart;

/**
 * What the user states about a standby. A reload in the log overrides the delay and the feedback.
 *
 * @param delayNanos max_standby_streaming_delay; negative for no limit, and null if not known
 * @param transitNanos the maximum time to flush and send a commit, which also bounds the difference
 *     between the two servers' clocks
 * @param longestQueryNanos the run time of the longest query to save; null if not known
 * @param start with {@code target}, the range outside which cancellations are skipped
 */
public record ExplanationOptions(
    @Nullable Long delayNanos,
    long transitNanos,
    boolean hasFeedback,
    @Nullable Long longestQueryNanos,
    WalStart start,
    RecoveryTarget target,
    ZoneId zone) {}
