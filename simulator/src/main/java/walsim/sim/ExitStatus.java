package walsim.sim;

import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;

/** Why a simulated node last exited, and whether a step has observed that. */
final class ExitStatus {
  private final SimNode node;

  /** The error message of the last unexpected exit, or an empty string. */
  private String reason = "";

  private boolean isReported = true;
  private boolean exitedOnlyAfterDivergence = true;

  ExitStatus(SimNode node) {
    this.node = node;
  }

  void recordStart() {
    reason = "";
  }

  /**
   * Records an exit.
   *
   * @param exitReason empty if the exit was requested
   * @param hasDiverged whether the node had left, or could leave, its upstream's timeline history
   */
  void recordExit(String exitReason, boolean hasDiverged) {
    reason = exitReason;
    isReported &= exitReason.isEmpty();
    exitedOnlyAfterDivergence &= exitReason.isEmpty() || hasDiverged;
  }

  /**
   * Returns the exit reason and marks it as reported, so that the {@code node-stays-up} check
   * ignores this exit.
   */
  String consumeReason() {
    isReported = true;
    return reason.isEmpty()
        ? node.name() + " is not running"
        : node.name() + " has stopped: " + reason;
  }

  SqlException createConnectionRefusedError() {
    return new SqlException(SqlState.UNABLE_TO_CONNECT, consumeReason(), "", true);
  }

  SqlException createConnectionLostError() {
    return new SqlException(
        SqlState.CONNECTION_FAILURE,
        "connection lost: "
            + (node.currentIncarnation() == null ? consumeReason() : node.name() + " was stopped"),
        "",
        true);
  }

  void ignoreExitsAfterDivergence() {
    isReported |= exitedOnlyAfterDivergence;
  }

  boolean hasUnreportedExit() {
    return !isReported;
  }
}
