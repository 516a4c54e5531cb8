package walsim.report;

import walsim.standby.StandbyState;

/** The state of a node, as a timeline shows it. */
public enum NodeState {
  DOWN("down", StyleClass.ERROR),
  PRIMARY("primary", StyleClass.NEUTRAL),
  COPYING_BASE_BACKUP("starting from a base backup", StyleClass.WARNING),
  AWAITING_RUNNING_XACTS("waiting for a running-xacts record", StyleClass.WARNING),
  SNAPSHOT_PENDING(
      "waiting for transactions with overflowed subtransactions to end", StyleClass.WARNING),
  AWAITING_CONSISTENCY("waiting for a consistent state", StyleClass.WARNING),
  RECOVERING("recovering, without hot standby", StyleClass.WARNING),
  ACCEPTING_QUERIES("accepting read-only queries", StyleClass.SUCCESS);

  private final String label;
  private final StyleClass styleClass;

  NodeState(String label, StyleClass styleClass) {
    this.label = label;
    this.styleClass = styleClass;
  }

  public static NodeState ofStandby(StandbyState state, boolean acceptsConnections) {
    if (acceptsConnections) {
      return ACCEPTING_QUERIES;
    }
    return switch (state) {
      case INITIALIZED -> AWAITING_RUNNING_XACTS;
      case SNAPSHOT_PENDING -> SNAPSHOT_PENDING;
      case SNAPSHOT_READY -> AWAITING_CONSISTENCY;
      case DISABLED -> RECOVERING;
    };
  }

  public String label() {
    return label;
  }

  public StyleClass styleClass() {
    return styleClass;
  }
}
