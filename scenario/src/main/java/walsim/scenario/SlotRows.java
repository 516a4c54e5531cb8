package walsim.scenario;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import walsim.logical.protocol.LogicalMessage;
import walsim.logical.protocol.TupleData;

/** Converts pgoutput messages to the rows that a {@code changes} step returns. */
public final class SlotRows {
  // The values of the first column.
  public static final String INSERT = "insert";
  public static final String UPDATE = "update";
  public static final String DELETE = "delete";
  public static final String TRUNCATE = "truncate";
  public static final String PREPARE = "prepare";
  public static final String COMMIT_PREPARED = "commit prepared";
  public static final String ROLLBACK_PREPARED = "rollback prepared";
  private static final String OLD_ROW = "old row";
  private static final String OLD_KEY = "old key";
  public static final List<String> TWO_PHASE_STEPS =
      List.of(PREPARE, COMMIT_PREPARED, ROLLBACK_PREPARED);
  public static final List<String> OLD_VALUES = List.of(OLD_ROW, OLD_KEY);

  /** The value columns of a result that names no table. */
  private static final List<String> DEFAULT_COLUMNS = List.of("id", "value");

  private final Map<Integer, String> tableNames = new HashMap<>();
  private final List<List<@Nullable String>> rows = new ArrayList<>();

  /** The columns of the tables in the result. A position with several names gets a generic one. */
  private final List<String> valueColumns = new ArrayList<>();

  private SlotRows() {}

  /**
   * Returns a row for each change, with the table name and the values, and for each two-phase step,
   * with the GID. The old key or row of an update precedes it as a row of its own. All rows are as
   * wide as the widest table.
   */
  public static Outcome of(List<LogicalMessage> messages) {
    var result = new SlotRows();
    messages.forEach(result::addMessage);
    var columns = new ArrayList<>(List.of("change", "name"));
    columns.addAll(result.tableNames.isEmpty() ? DEFAULT_COLUMNS : result.valueColumns);
    for (List<@Nullable String> row : result.rows) {
      row.addAll(Collections.nCopies(columns.size() - row.size(), null));
    }
    return new Outcome(List.of(new Outcome.Result("", columns, result.rows)), null);
  }

  private void addMessage(LogicalMessage message) {
    switch (message) {
      case LogicalMessage.Relation relation -> addRelation(relation);
      case LogicalMessage.RowChange change -> addRowChange(change);
      case LogicalMessage.Truncate truncate ->
          addRow(TRUNCATE, getTableName(truncate.relation()), null);
      case LogicalMessage.Prepared prepared -> {
        switch (prepared.step()) {
          case BEGIN_PREPARE -> {}
          case PREPARE -> addRow(PREPARE, prepared.gid(), null);
          case COMMIT_PREPARED -> addRow(COMMIT_PREPARED, prepared.gid(), null);
        }
      }
      case LogicalMessage.RollbackPrepared rollback ->
          addRow(ROLLBACK_PREPARED, rollback.gid(), null);
      // Transaction boundaries and control messages produce no row.
      case LogicalMessage.Begin _,
          LogicalMessage.Commit _,
          LogicalMessage.Keepalive _,
          LogicalMessage.Feedback _,
          LogicalMessage.Done _,
          LogicalMessage.Failure _,
          LogicalMessage.FailoverSlot _,
          LogicalMessage.SessionRequest _,
          LogicalMessage.StartStream _ -> {}
    }
  }

  private void addRelation(LogicalMessage.Relation relation) {
    tableNames.put(relation.oid(), relation.name());
    for (int index = 0; index < relation.columns().size(); index++) {
      String name = relation.columns().get(index).name();
      if (index == valueColumns.size()) {
        valueColumns.add(name);
      } else if (!valueColumns.get(index).equals(name)) {
        valueColumns.set(index, "column" + (index + 1));
      }
    }
  }

  private void addRowChange(LogicalMessage.RowChange change) {
    String tableName = getTableName(change.relation());
    TupleData newRow = change.newRow();
    if (newRow != null && change.oldRow() != null) {
      addRow(change.hasFullOldRow() ? OLD_ROW : OLD_KEY, tableName, change.oldRow());
    }
    addRow(change.operation().label(), tableName, newRow != null ? newRow : change.oldRow());
  }

  private String getTableName(int oid) {
    return requireNonNull(tableNames.get(oid));
  }

  private void addRow(String change, String name, @Nullable TupleData values) {
    List<@Nullable String> row = new ArrayList<>(List.of(change, name));
    if (values != null) {
      row.addAll(values.toValues());
    }
    rows.add(row);
  }
}
