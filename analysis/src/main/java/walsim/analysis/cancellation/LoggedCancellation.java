package walsim.analysis.cancellation;

import org.jspecify.annotations.Nullable;
import walsim.analysis.forecast.Interval;
import walsim.analysis.forecast.RelationNames;
import walsim.analysis.serverlog.LogOrigin;

/**
 * A cancelled statement, a terminated session or an invalidated slot, as the log has it.
 *
 * @param location the file and the line
 * @param time the bounds that the precision of the log's timestamp gives
 * @param sessionStart {@link Interval#MIN_TIME} if it is not logged
 * @param slot the name of an invalidated slot, or empty
 * @param lockedRelation the relation that replay waited for, which only a lock deadlock names
 */
record LoggedCancellation(
    String location,
    Interval time,
    long sessionStart,
    LogOrigin origin,
    Cancellation.Outcome outcome,
    CancellationKind kind,
    String statement,
    String slot,
    RelationNames.@Nullable Id lockedRelation) {}
