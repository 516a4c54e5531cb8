package walsim.engine.settings;

import java.util.List;

/** What a commit waits for (synchronous_commit). */
public enum SynchronousCommitLevel {
  OFF("off", 0),
  LOCAL("local", 1),
  REMOTE_WRITE("remote_write", 2),
  ON("on", 3),
  REMOTE_APPLY("remote_apply", 4);

  private static final List<SynchronousCommitLevel> BY_RANK = List.of(values());

  private final String label;
  private final long rank;

  SynchronousCommitLevel(String label, long rank) {
    this.label = label;
    this.rank = rank;
  }

  static SynchronousCommitLevel ofRank(long rank) {
    return BY_RANK.get((int) rank);
  }

  /** The value of synchronous_commit that selects this level. */
  public String label() {
    return label;
  }

  long rank() {
    return rank;
  }

  /** Returns the level for a PREPARE or a ROLLBACK PREPARED, which never wait for replay. */
  public SynchronousCommitLevel limitToFlush() {
    return this == REMOTE_APPLY ? ON : this;
  }

  public boolean isRemote() {
    return rank > LOCAL.rank;
  }
}
