package walsim.engine;

/**
 * The state that recovery passes to the primary that succeeds it.
 *
 * @param timeline the timeline of the last record
 * @param nextXid a full (64-bit) xid
 */
public record EndOfRecoveryInfo(
    long lastRecordLsn, long endLsn, int timeline, long nextXid, int nextOid) {}
