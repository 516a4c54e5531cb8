package walsim.engine.replication;

import walsim.engine.error.SqlException;

/**
 * An upstream's response to a standby that asks to stream through a slot. The upstream replaces a
 * refusal as soon as its cause ends, so the standby does not have to ask again.
 *
 * @param ownerPid the process that has acquired the slot, if the outcome is {@link Outcome#ACTIVE}
 */
public record SlotAdmission(Outcome outcome, int ownerPid) {

  public enum Outcome {
    PENDING,
    ACCEPTED,
    MISSING,
    ACTIVE,
    LOGICAL,
    WAL_REMOVED,
    IDLE_TIMEOUT
  }

  public static final SlotAdmission PENDING = of(Outcome.PENDING);
  public static final SlotAdmission ACCEPTED = of(Outcome.ACCEPTED);

  public static SlotAdmission of(Outcome outcome) {
    return new SlotAdmission(outcome, 0);
  }

  public boolean isAccepted() {
    return outcome == Outcome.ACCEPTED;
  }

  /** Returns PostgreSQL's error message for a refusal, and otherwise an empty string. */
  public String formatError(String slotName) {
    return switch (outcome) {
      case PENDING, ACCEPTED -> "";
      case MISSING -> "replication slot \"" + slotName + "\" does not exist";
      case ACTIVE -> "replication slot \"" + slotName + "\" is active for PID " + ownerPid;
      case LOGICAL -> "cannot use a logical replication slot for physical replication";
      case WAL_REMOVED -> formatError(InvalidationCause.WAL_REMOVED.createError(slotName));
      case IDLE_TIMEOUT -> formatError(InvalidationCause.IDLE_TIMEOUT.createError(slotName));
    };
  }

  private static String formatError(SqlException error) {
    return error.getMessage() + "\nDETAIL:  " + error.detail();
  }
}
