package walsim.engine.replication;

import java.time.Instant;
import java.util.Locale;

/**
 * The row of pg_stat_wal_receiver.
 *
 * @param startLsn the LSN at which streaming started
 * @param timeline the timeline of the latest WAL that was received
 * @param slotName empty if the standby uses no slot
 * @param isAheadOfUpstream whether the upstream has not yet reached the end of the local WAL
 */
public record WalReceiverStatus(
    int pid,
    State state,
    long startLsn,
    int startTimeline,
    long writtenLsn,
    long flushedLsn,
    int timeline,
    Instant lastMessageTime,
    String slotName,
    String upstreamName,
    boolean isAheadOfUpstream) {
  public enum State {
    /** The upstream has not yet responded to the request for a slot. */
    STARTING,
    STREAMING;

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
