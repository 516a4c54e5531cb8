package walsim.engine;

import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;

/** The error of a statement or session that replay has cancelled or terminated. */
final class RecoveryConflictException extends SqlException {
  private static final long serialVersionUID = 1L;

  final RecoveryConflict conflict;

  RecoveryConflictException(
      RecoveryConflict conflict, SqlState state, String detail, boolean fatal) {
    super(
        state,
        (fatal ? "terminating connection" : "canceling statement")
            + " due to conflict with recovery",
        detail,
        fatal);
    this.conflict = conflict;
    if (fatal) {
      withHint(
          "In a moment you should be able to reconnect to the database and repeat your command.");
    }
  }
}
