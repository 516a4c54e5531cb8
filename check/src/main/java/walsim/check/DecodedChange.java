package walsim.check;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.catalog.ReplicaIdentity;
import walsim.engine.catalog.Table;
import walsim.logical.protocol.LogicalMessage;
import walsim.logical.protocol.TupleData;

/**
 * One change as a slot yields it, or must yield it, with values as text.
 *
 * @param oldRow the old key or row, or empty if the change has none
 * @param newRow empty for a delete and a truncation
 */
record DecodedChange(
    History.Operation operation,
    int relation,
    List<@Nullable String> oldRow,
    List<@Nullable String> newRow) {
  static DecodedChange ofTruncation(int relation) {
    return new DecodedChange(History.Operation.TRUNCATE, relation, List.of(), List.of());
  }

  static DecodedChange of(LogicalMessage.RowChange change) {
    History.Operation operation =
        switch (change.operation()) {
          case INSERT -> History.Operation.INSERT;
          case UPDATE -> History.Operation.UPDATE;
          case DELETE -> History.Operation.DELETE;
        };
    return new DecodedChange(
        operation, change.relation(), toTexts(change.oldRow()), toTexts(change.newRow()));
  }

  private static List<@Nullable String> toTexts(@Nullable TupleData row) {
    return row == null ? List.of() : row.toValues();
  }

  /** Returns what a slot must yield for {@code change}, if its table is published. */
  static List<DecodedChange> listExpected(History.Change change) {
    Table table = change.table();
    var expected = new ArrayList<DecodedChange>();
    if (change.kind() == History.Operation.TRUNCATE) {
      expected.add(ofTruncation(table.oid()));
    }
    int rowCount = Math.max(change.oldRows().size(), change.newRows().size());
    for (int index = 0; index < rowCount; index++) {
      RowValues newRow = change.newRows().isEmpty() ? null : change.newRows().get(index);
      List<@Nullable String> oldRow =
          change.oldRows().isEmpty()
              ? List.of()
              : getOldIdentity(table, change.oldRows().get(index), newRow);
      if (newRow != null || !oldRow.isEmpty()) {
        expected.add(
            new DecodedChange(
                change.kind(),
                table.oid(),
                oldRow,
                newRow == null ? List.of() : newRow.toTexts(table)));
      }
    }
    return expected;
  }

  /** An update has its old key only if that changes, and always its old row under FULL. */
  private static List<@Nullable String> getOldIdentity(
      Table table, RowValues oldRow, @Nullable RowValues newRow) {
    int[] identityColumns = table.listIdentityColumns();
    RowValues identity = oldRow.keepColumns(identityColumns);
    boolean isOmitted =
        identityColumns.length == 0
            || (newRow != null
                && table.replicaIdentity() != ReplicaIdentity.FULL
                && identity.equals(newRow.keepColumns(identityColumns)));
    return isOmitted ? List.of() : identity.toTexts(table);
  }

  @Override
  public String toString() {
    String oldText = RowValues.formatTexts(oldRow);
    String newText = RowValues.formatTexts(newRow);
    return switch (operation) {
      case INSERT -> "the insert of " + newText;
      case UPDATE -> "the update of " + (oldRow.isEmpty() ? "" : oldText + " to ") + newText;
      case DELETE -> "the delete of " + oldText;
      case TRUNCATE -> "the truncation";
      case LOCK -> "the lock";
    };
  }
}
