package walsim.sql.executor;

import static java.util.Objects.requireNonNull;
import static walsim.sql.SqlErrors.createUnsupportedError;

import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import walsim.engine.Session;
import walsim.engine.Transaction;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.type.Datum;
import walsim.sql.ColumnDefinition;
import walsim.sql.Sql;
import walsim.sql.Statement;
import walsim.sql.query.RowSource;
import walsim.wal.Xids;

/** Starts the portals of one session, and sends their rows. */
final class PortalRunner {
  private final SessionState state;
  private final Session session;
  private final Portals portals;
  private final PreparedStatements preparedStatements;
  private final CommandExecutor commands;

  PortalRunner(
      SessionState state,
      Portals portals,
      PreparedStatements preparedStatements,
      CommandExecutor commands) {
    this.state = state;
    this.session = state.session;
    this.portals = portals;
    this.preparedStatements = preparedStatements;
    this.commands = commands;
  }

  /**
   * Runs {@code portal} for up to {@code maxRowCount} rows. It may leave an implicit block open.
   *
   * @return the command tag, or null if the portal is suspended
   */
  @Nullable String runPortal(Portal portal, long maxRowCount, ResultSink sink) {
    Statement statement = requireNonNull(portal.prepared.statement());
    Sql sql = statement.sql();
    if (portal.isStarted()) {
      if (portal.getColumns() == null || portal.hasFailed()) {
        throw new SqlException(SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE, "portal cannot be run");
      }
      return new Transfer(portal, maxRowCount, sink).sendRows(null);
    }
    if (sql instanceof Sql.Select select) {
      return sendQueryRows(portal, select, maxRowCount, sink);
    }
    if (sql instanceof Sql.Fetch fetch) {
      return new Transfer(portal, maxRowCount, sink).sendRows(_ -> startFetch(portal, fetch));
    }
    if (sql instanceof Sql.CopyTo copy) {
      var writer = new CopyWriter(copy, sink, state);
      Portal query = Portal.of(statement);
      String queryTag = requireNonNull(sendQueryRows(query, copy.select(), Long.MAX_VALUE, writer));
      writer.completeCommand(queryTag);
      portal.startOutput(CommandOutput.ofTag(queryTag.replace("SELECT", "COPY")));
      return portal.formatCommandTag(0);
    }
    if (sql instanceof Sql.Execute execute) {
      session.beginImplicitBlock();
      session.runWithSnapshot(() -> {
        preparedStatements.resolveExecute(execute, portal);
        return portal;
      });
      return runPortal(portal, maxRowCount, sink);
    }
    portal.startOutput(commands.executeCommand(statement, portal, sink));
    return portal.getColumns() == null
        ? portal.formatCommandTag(0)
        : new Transfer(portal, maxRowCount, sink).sendRows(null);
  }

  private @Nullable String sendQueryRows(
      Portal portal, Sql.Select select, long maxRowCount, ResultSink sink) {
    return session.runWithSnapshot(() ->
        new Transfer(portal, maxRowCount, sink)
            .sendRows(transaction ->
                portal.startQuery(
                    select, new StatementExecution(state, transaction, portal.parameters))));
  }

  private void startFetch(Portal portal, Sql.Fetch fetch) {
    Portal cursor = portals.getPortal(fetch.cursor(), "cursor");
    List<ColumnDefinition> columns = cursor.getColumns();
    if (!cursor.isStarted() || columns == null) {
      throw createUnsupportedError("FETCH from a portal that has not returned rows yet");
    }
    if (cursor.hasFailed()) {
      throw new SqlException(
          SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE,
          "portal \"" + fetch.cursor() + "\" cannot be run");
    }
    portal.fetchedCursor = cursor;
    long[] remainingCount = {fetch.count()};
    RowSource rows = () -> remainingCount[0] > 0 ? cursor.nextRow(remainingCount[0]--) : null;
    if (!fetch.isMove()) {
      portal.startRows("FETCH", columns, rows);
      return;
    }
    long rowCount = 0;
    while (rows.nextRow() != null) {
      rowCount++;
    }
    portal.startOutput(CommandOutput.ofTag("MOVE " + rowCount));
  }

  /**
   * One fetch from a portal. It holds the session lock while it fills the sink's buffer, and
   * releases it while the client reads, so that a slow client cannot delay a recovery conflict.
   */
  private final class Transfer {
    private final Portal portal;
    private final long maxRowCount;
    private final ResultSink sink;
    private long rowCount;
    private boolean hasStartedRows;
    private boolean isExhausted;

    Transfer(Portal portal, long maxRowCount, ResultSink sink) {
      this.portal = portal;
      this.maxRowCount = maxRowCount;
      this.sink = sink;
    }

    /** {@code starter} starts the portal, unless it is null. Returns the tag, or null. */
    @Nullable String sendRows(@Nullable Consumer<Transaction> starter) {
      try {
        portals.checkMemoryLimit();
        if (starter == null && !portal.usesSession()) {
          fillBuffer();
        } else {
          session.execute(transaction -> {
            if (starter != null) {
              starter.accept(transaction);
            }
            fillBuffer();
            // A commit of an xid must be reported to the listener, which the caller does.
            if (!isExhausted || transaction.topXid() != Xids.NONE) {
              session.keepTransactionOpen();
            }
          });
        }
        while (!isExhausted && rowCount < maxRowCount) {
          sink.flush();
          session.execute(_ -> fillBuffer());
        }
      } catch (SqlException error) {
        // A fetch that a failed block refuses has not moved the portal.
        if (error.state() != SqlState.IN_FAILED_SQL_TRANSACTION) {
          portal.markFailed();
          portal.discardRows();
        }
        throw error;
      }
      return isExhausted ? portal.formatCommandTag(rowCount) : null;
    }

    private void fillBuffer() {
      List<ColumnDefinition> columns = portal.getColumns();
      if (columns != null && !hasStartedRows) {
        hasStartedRows = true;
        sink.startRows(columns);
      }
      do {
        Datum[] row = portal.nextRow(maxRowCount - rowCount);
        if (row == null) {
          isExhausted = true;
          portal.closeScans();
          return;
        }
        sink.addRow(row);
      } while (++rowCount < maxRowCount && !sink.isFull());
    }
  }
}
