package walsim.logical.subscribe;

import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;

/** A replication worker received a change to a table that does not exist on the subscriber. */
public final class MissingTargetRelationException extends SqlException {
  private static final long serialVersionUID = 1L;

  MissingTargetRelationException(String tableName) {
    super(
        SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE,
        "logical replication target relation \"public." + tableName + "\" does not exist");
  }
}
