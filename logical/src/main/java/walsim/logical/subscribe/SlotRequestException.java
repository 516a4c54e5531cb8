package walsim.logical.subscribe;

import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;

/**
 * A failed request to create or alter a slot on the publisher. As in PostgreSQL, its SQLSTATE is
 * 08P01 for every cause, so it records whether the cause was transient.
 */
final class SlotRequestException extends SqlException {
  private static final long serialVersionUID = 1L;

  private final boolean isTransient;

  SlotRequestException(String failure, SqlException cause) {
    super(SqlState.PROTOCOL_VIOLATION, failure + ": " + cause.getMessage());
    this.isTransient = cause.isTransient();
  }

  @Override
  public boolean isTransient() {
    return isTransient;
  }
}
