package walsim.logical.subscribe;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import walsim.engine.catalog.Index;
import walsim.engine.catalog.ReplicaIdentity;
import walsim.engine.catalog.Table;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.scan.IndexDefinition;
import walsim.logical.protocol.LogicalMessage;

/**
 * Matches the columns of a publisher's table to a local table's by name (LogicalRepRelMapEntry).
 */
final class RelationMapping {
  static final int NOT_REPLICATED = -1;

  private final LogicalMessage.Relation remote;
  private final Table table;

  /** The index of the remote column for each local column, or {@link #NOT_REPLICATED}. */
  private final int[] remoteColumns;

  /** Throws if {@code table} lacks a column of {@code remote}. */
  RelationMapping(LogicalMessage.Relation remote, Table table) {
    this.remote = remote;
    this.table = table;
    this.remoteColumns = new int[table.columns().size()];
    Arrays.fill(remoteColumns, NOT_REPLICATED);
    var missingNames = new ArrayList<String>();
    for (int remoteColumn = 0; remoteColumn < remote.columns().size(); remoteColumn++) {
      String name = remote.columns().get(remoteColumn).name();
      int column = table.descriptor().findColumn(name);
      if (column < 0) {
        missingNames.add("\"" + name + "\"");
      } else {
        remoteColumns[column] = remoteColumn;
      }
    }
    requireNoneMissing(missingNames);
  }

  private void requireNoneMissing(List<String> missingNames) {
    if (!missingNames.isEmpty()) {
      throw createError(
          "%s is missing replicated %s: %s"
              .formatted(
                  describeTarget(),
                  missingNames.size() == 1 ? "column" : "columns",
                  String.join(", ", missingNames)));
    }
  }

  LogicalMessage.Relation remote() {
    return remote;
  }

  Table table() {
    return table;
  }

  /** Returns the remote index of the local {@code column}, or {@link #NOT_REPLICATED}. */
  int getRemoteColumn(int column) {
    return remoteColumns[column];
  }

  /**
   * Throws unless the publisher's replica identity has the columns by which a local row is found
   * (check_relation_updatable).
   */
  void requireUpdatable() {
    Index primaryKey = table.findPrimaryKey();
    if (primaryKey == null) {
      if (remote.identity() != ReplicaIdentity.FULL) {
        throw createError(
            describeTarget()
                + " has neither REPLICA IDENTITY index nor PRIMARY KEY and published relation does not have REPLICA IDENTITY FULL");
      }
      return;
    }
    for (IndexDefinition.KeyColumn key : primaryKey.keys()) {
      int remoteColumn = remoteColumns[key.tableColumn()];
      if (remoteColumn == NOT_REPLICATED || !remote.columns().get(remoteColumn).isKey()) {
        throw createError(
            "publisher did not send replica identity column expected by the " + describeTarget());
      }
    }
  }

  private String describeTarget() {
    return "logical replication target relation \"public." + table.name() + "\"";
  }

  private static SqlException createError(String message) {
    return new SqlException(SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE, message);
  }
}
