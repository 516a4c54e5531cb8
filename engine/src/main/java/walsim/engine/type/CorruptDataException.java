package walsim.engine.type;

import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;

/**
 * Stored bytes are not a valid tuple or value (SQLSTATE XX001). The message states only the cause;
 * the catcher adds the relation and the TID or LSN.
 */
public final class CorruptDataException extends SqlException {
  private static final long serialVersionUID = 1L;

  public CorruptDataException(String cause) {
    super(SqlState.DATA_CORRUPTED, cause);
  }
}
