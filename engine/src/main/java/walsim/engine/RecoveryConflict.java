package walsim.engine;

import java.util.Arrays;
import java.util.Optional;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;

/** The reason for which replay cancels a query. */
public enum RecoveryConflict {
  SNAPSHOT("snapshot", "User query might have needed to see row versions that must be removed."),
  LOCK("lock", "User was holding a relation lock for too long."),
  BUFFER_PIN("buffer pin", "User was holding shared buffer pin for too long."),
  BUFFER_DEADLOCK("buffer deadlock", "User transaction caused buffer deadlock with recovery."),
  DATABASE("database", "User was connected to a database that must be dropped.");

  private final String label;
  private final String detail;

  RecoveryConflict(String label, String detail) {
    this.label = label;
    this.detail = detail;
  }

  /** The name of this kind of conflict in text output. */
  public String label() {
    return label;
  }

  /** Returns the conflict that caused {@code error}; empty for any other error. */
  public static Optional<RecoveryConflict> of(SqlException error) {
    return error instanceof RecoveryConflictException cancellation
        ? Optional.of(cancellation.conflict)
        : Optional.empty();
  }

  /**
   * Decodes the DETAIL field of an error that a client received. It is the only field in which
   * PostgreSQL reports the reason (errdetail_recovery_conflict).
   */
  public static Optional<RecoveryConflict> ofErrorDetail(String detail) {
    return Arrays.stream(values()).filter(conflict -> conflict.detail.equals(detail)).findFirst();
  }

  SqlException createError(SqlState state, boolean fatal) {
    return new RecoveryConflictException(this, state, detail, fatal);
  }
}
