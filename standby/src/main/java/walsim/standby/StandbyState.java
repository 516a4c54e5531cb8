package walsim.standby;

import com.fasterxml.jackson.annotation.JsonValue;

/**
 * What recovery knows about the primary's transactions (HotStandbyState). The state advances in
 * declaration order, and returns to {@link #DISABLED} at the end of recovery.
 */
public enum StandbyState {
  /** Crash recovery, or the end of recovery: no transactions or locks are tracked. */
  DISABLED("DISABLED"),
  /** Locks are tracked, but no running-xacts record has been replayed. */
  INITIALIZED("INITIALIZED"),
  /** A running-xacts record omitted subtransactions or locks, so queries are not yet safe. */
  SNAPSHOT_PENDING("SNAPSHOT_PENDING"),
  /** Snapshots can be taken. Queries also require that recovery has reached consistency. */
  SNAPSHOT_READY("SNAPSHOT_READY");

  private final String label;

  StandbyState(String label) {
    this.label = label;
  }

  /** The value of the JSON key {@code standbyState}. */
  @JsonValue
  public String label() {
    return label;
  }
}
