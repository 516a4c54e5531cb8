package walsim.engine.replication;

import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import walsim.wal.Lsn;
import walsim.wal.Xids;

/**
 * A row of pg_stat_replication. An unknown LSN is {@code Lsn.NONE}.
 *
 * @param xmin the feedback of a standby that uses no slot, or {@code Xids.NONE}
 */
public record WalSenderStatus(
    int pid,
    String applicationName,
    Instant startTime,
    int xmin,
    State state,
    long sentLsn,
    long writtenLsn,
    long flushedLsn,
    long appliedLsn,
    @Nullable Duration writeLag,
    @Nullable Duration flushLag,
    @Nullable Duration replayLag,
    int syncPriority,
    SyncState syncState,
    @Nullable Instant replyTime) {
  /** Returns the row of a sender that does not stream yet. */
  public static WalSenderStatus ofStartup(int pid, Instant startTime) {
    return new WalSenderStatus(
        pid,
        "",
        startTime,
        Xids.NONE,
        State.STARTUP,
        Lsn.NONE,
        Lsn.NONE,
        Lsn.NONE,
        Lsn.NONE,
        null,
        null,
        null,
        0,
        SyncState.ASYNC,
        null);
  }

  public enum State {
    STARTUP,
    /** The standby lacks WAL that had been sent when it connected. It confirms no commit yet. */
    CATCHUP,
    STREAMING;

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public enum SyncState {
    /** No name in synchronous_standby_names matches. */
    ASYNC,
    /** Becomes synchronous if a standby of a higher priority disconnects. */
    POTENTIAL,
    SYNC,
    /** A candidate under {@code ANY n}. */
    QUORUM;

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
