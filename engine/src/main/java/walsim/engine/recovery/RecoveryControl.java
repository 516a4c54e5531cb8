package walsim.engine.recovery;

import java.util.OptionalLong;

/** The recovery control and information functions of one node (xlogfuncs.c). Thread-safe. */
public interface RecoveryControl {
  /** The results of {@code pg_get_wal_replay_pause_state}. */
  enum PauseState {
    NOT_PAUSED("not paused"),
    /** Replay is finishing a batch. */
    PAUSE_REQUESTED("pause requested"),
    PAUSED("paused");

    private final String label;

    PauseState(String label) {
      this.label = label;
    }

    public String label() {
      return label;
    }
  }

  /**
   * Requests a pause, or resumes replay. Returns false if a promotion request has ended a pause.
   */
  boolean setPaused(boolean paused);

  PauseState getPauseState();

  boolean hasStartedAsStandby();

  /** The end LSN of the WAL that was streamed and flushed; 0 if the node has streamed none. */
  long getReceivedLsn();

  /** The end LSN of the replayed WAL. It no longer changes after the end of recovery. */
  long getReplayedLsn();

  /** The timestamp of the last replayed commit or abort, in microseconds from the year 2000. */
  OptionalLong getLastTransactionTimestamp();

  /**
   * Requests promotion, and returns immediately. The runtime's remote activity event is signalled
   * when the node has become a primary.
   */
  void promote();

  boolean isPromotionRequested();

  ArchiverStatistics getArchiverStatistics();
}
