package walsim.sql.executor;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.ErrorField;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.type.Datum;
import walsim.sql.ColumnDefinition;
import walsim.sql.Sql;
import walsim.sql.Statement;
import walsim.sql.query.BoundSelect;
import walsim.sql.query.PlannedQuery;
import walsim.sql.query.RowSource;

/**
 * A statement with its parameter values and the position in its result. It exists until its
 * transaction ends.
 */
public final class Portal {
  /** EXECUTE replaces it with the statement that it names, and {@link #parameters} too. */
  PreparedStatement prepared;

  @Nullable Datum[] parameters;

  /** The number of savepoints below the transaction level that owns the portal. */
  int savepointDepth;

  private @Nullable List<ColumnDefinition> columns;
  private @Nullable RowSource rows;

  /** Null if reading {@link #rows} uses no scan. */
  private @Nullable StatementExecution execution;

  /** The whole tag, or its first word if {@link #countsRows}. Null until the portal starts. */
  private @Nullable String commandTag;

  private boolean countsRows;

  /** The execution whose constants and sorts {@link #rows} retains, or null. */
  private @Nullable StatementExecution memoryOwner;

  /** The cursor that this portal's FETCH or MOVE advances, or null. */
  @Nullable Portal fetchedCursor;

  private boolean hasFailed;

  Portal(PreparedStatement prepared, @Nullable Datum[] parameters) {
    this.prepared = prepared;
    this.parameters = parameters;
    this.columns = prepared.columns();
  }

  /** Creates the portal of a statement that has no parameters and was not described. */
  static Portal of(Statement statement) {
    return new Portal(
        new PreparedStatement(statement, List.of(), null), StatementExecution.NO_PARAMETERS);
  }

  /** Returns the result columns, or null if the statement returns no rows. */
  public @Nullable List<ColumnDefinition> getColumns() {
    return columns;
  }

  /** Locks the tables of {@code sql}, and returns a plan with the described result columns. */
  StatementPlan acquirePlan(Sql.Plannable sql, StatementExecution planExecution) {
    StatementPlan plan =
        StatementPlan.getOrBind(sql, prepared.parameterTypes(), false, planExecution);
    if (prepared.columns() != null && !prepared.columns().equals(plan.getColumns())) {
      // The JDBC driver recognizes this error by its routine, and prepares the statement again.
      throw new SqlException(
              SqlState.FEATURE_NOT_SUPPORTED, "cached plan must not change result type")
          .withField(ErrorField.ROUTINE, "RevalidateCachedQuery");
    }
    memoryOwner = planExecution;
    return plan;
  }

  /** Takes the snapshot of {@code select}, and opens its scans. Session lock held. */
  void startQuery(Sql.Select select, StatementExecution queryExecution) {
    queryExecution.prefersIdKey = select.isInScenario();
    BoundSelect bound = requireNonNull(acquirePlan(select, queryExecution).select());
    RowSource result =
        PlannedQuery.plan(bound, queryExecution).openRows(queryExecution.getWorkMemory());
    startRows("SELECT", bound.columns(), result);
    execution = queryExecution;
  }

  /** Starts a result whose tag is {@code commandName} and the number of rows. */
  void startRows(String commandName, List<ColumnDefinition> resultColumns, RowSource result) {
    startOutput(new CommandOutput(commandName, resultColumns, result));
    countsRows = true;
  }

  void startOutput(CommandOutput output) {
    commandTag = output.commandTag();
    columns = output.columns();
    rows = output.rows();
  }

  boolean isStarted() {
    return commandTag != null;
  }

  /** Records an error during a fetch, after which the position in the result is undefined. */
  void markFailed() {
    hasFailed = true;
    if (fetchedCursor != null) {
      fetchedCursor.markFailed();
    }
  }

  boolean hasFailed() {
    return hasFailed;
  }

  /** Returns the estimated heap size of its parameters, constants, sorts and groups. */
  long getRetainedBytes() {
    long byteCount = rows == null || memoryOwner == null ? 0 : memoryOwner.getRetainedBytes();
    for (Datum parameter : parameters) {
      byteCount += parameter == null ? 0 : parameter.length();
    }
    return byteCount;
  }

  /** Whether reading or closing it needs the session lock. */
  boolean usesSession() {
    return countsRows && rows != null;
  }

  /** Returns the next row, or null. {@code rowDemand} includes that row. */
  Datum @Nullable [] nextRow(long rowDemand) {
    if (execution != null) {
      execution.rowDemand = rowDemand;
    }
    return rows == null ? null : rows.nextRow();
  }

  String formatCommandTag(long rowCount) {
    return countsRows ? commandTag + " " + rowCount : requireNonNull(commandTag);
  }

  /** Closes its scans, and then does {@link #discardRows}. Session lock held. */
  void closeScans() {
    if (execution != null) {
      execution.closeCursors();
    }
    discardRows();
  }

  /** Deletes its temporary files. The end of its transaction level closes its scans. */
  void discardRows() {
    if (rows != null) {
      rows.close();
    }
    rows = null;
    execution = null;
    memoryOwner = null;
  }
}
