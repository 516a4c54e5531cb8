package walsim.analysis.replay;

/** Serves queries on the cluster of a {@link Replay}. The replay's thread calls every method. */
public interface ReplayServer {
  /** Whether queries run during the replay, and not only after it. */
  boolean isConcurrent();

  /** Called before the first record is replayed. */
  void start(RecordedCluster cluster);

  /** Called after the last record. Returns at the user's request, when all sessions have ended. */
  void serveFinalState();

  /** Called before the cluster is closed, also after a failure or without {@link #start}. */
  void stop();
}
