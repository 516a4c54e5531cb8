package walsim.analysis.cancellation;

import com.fasterxml.jackson.annotation.JsonValue;

/** The kinds of recovery conflict, as the columns of pg_stat_database_conflicts count them. */
public enum CancellationKind {
  SNAPSHOT("snapshot", "row versions that must be removed", "snapshot"),
  LOCK("lock", "holding a relation lock", "lock"),
  PIN("pin", "holding shared buffer pin", "buffer pin"),
  DEADLOCK("deadlock", "deadlock with recovery", "buffer deadlock"),
  TABLESPACE("tablespace", "tablespace that must be dropped", "tablespace"),
  DATABASE("database", "database that must be dropped", "database"),
  SLOT("slot", "logical replication slot that must be", "replication slot"),
  /** The log has no DETAIL, as with log_error_verbosity = terse. */
  UNKNOWN("unknown", "", "");

  private final String label;
  private final String detailFragment;
  private final String waitReason;

  CancellationKind(String label, String detailFragment, String waitReason) {
    this.label = label;
    this.detailFragment = detailFragment;
    this.waitReason = waitReason;
  }

  @JsonValue
  public String label() {
    return label;
  }

  /** Whether replay waits for max_standby_streaming_delay before it cancels. */
  boolean waitsForDelay() {
    return switch (this) {
      case SNAPSHOT, LOCK, PIN, TABLESPACE, UNKNOWN -> true;
      case DEADLOCK, DATABASE, SLOT -> false;
    };
  }

  /** Decodes the output of errdetail_recovery_conflict. */
  static CancellationKind ofDetail(String detail) {
    for (CancellationKind kind : values()) {
      if (detail.contains(kind.detailFragment)) {
        return kind;
      }
    }
    return UNKNOWN;
  }

  /** Decodes what follows "recovery conflict on" in the output of get_recovery_conflict_desc. */
  static CancellationKind ofWaitReason(String reason) {
    for (CancellationKind kind : values()) {
      if (kind.waitReason.equals(reason)) {
        return kind;
      }
    }
    return UNKNOWN;
  }
}
