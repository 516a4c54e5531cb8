package walsim.sql.executor;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import walsim.engine.Session;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.type.DataType;
import walsim.engine.type.Datum;
import walsim.engine.type.TextFormat;
import walsim.sql.Sql;
import walsim.sql.SqlParser;
import walsim.sql.Statement;

/**
 * Executes the statements of one session, and owns its portals and prepared statements. One thread
 * at a time may call it. The caller opens and closes the session.
 *
 * <p>A method that throws {@link SqlException} has aborted the transaction, or failed its block.
 */
public final class StatementExecutor {
  private static final int MAX_CACHED_STATEMENT_COUNT = 256;
  private static final int MAX_CACHED_TEXT_LENGTH = 2048;

  private final SessionState state;
  private final Session session;
  private final Portals portals;
  private final PreparedStatements preparedStatements;
  private final TransactionExecutor transactions;
  private final ReplicationExecutor replication;
  private final PortalRunner runner;

  /** The parse trees, and so the plans, of the texts that {@link #prepare} has had lately. */
  private final Map<String, List<Statement>> parsedTexts = new HashMap<>();

  public StatementExecutor(
      NodeServices node, Session session, StatementListener listener, SqlExtension extension) {
    this.state = new SessionState(node, session, listener, extension);
    this.session = session;
    this.portals = new Portals(session);
    this.preparedStatements = new PreparedStatements(state, portals);
    this.transactions = new TransactionExecutor(state);
    this.replication = new ReplicationExecutor(node, session, listener);
    var commands =
        new CommandExecutor(state, portals, preparedStatements, transactions, replication);
    this.runner = new PortalRunner(state, portals, preparedStatements, commands);
  }

  /** Executes {@code statement} in the open transaction block, or else in its own transaction. */
  public StatementResult execute(Statement statement) {
    var collector = new ResultCollector();
    session.beginStatement(statement.text());
    try {
      executeStatement(statement, true, collector);
    } catch (SqlException error) {
      throw abortAndReturn(error);
    } finally {
      session.endStatement();
    }
    return collector.getResult();
  }

  /**
   * Executes the statements of a Query message. Several statements run in an implicit transaction
   * block.
   */
  public void executeQuery(String text, ResultSink sink) {
    session.beginStatement(text);
    try {
      List<Statement> statements = parseText(text);
      preparedStatements.removeStatement("");
      portals.closePortal("");
      state.hasSeveralStatements = statements.size() > 1;
      for (int i = 0; i < statements.size(); i++) {
        if (i > 0) {
          session.beginStatement(text);
        }
        executeStatement(statements.get(i), i == statements.size() - 1, sink);
      }
      if (statements.isEmpty()) {
        transactions.commitImplicitBlock();
        sink.completeEmptyQuery();
      }
    } catch (SqlException error) {
      throw abortAndReturn(error);
    } finally {
      state.hasSeveralStatements = false;
      session.endStatement();
    }
  }

  private List<Statement> parseText(String text) {
    Sql.Utility fixedQuery = state.extension.findFixedQuery(text);
    return fixedQuery == null
        ? SqlParser.parseClientQuery(text)
        : List.of(new Statement(text, fixedQuery));
  }

  /** The tag of the last statement follows the commit, so that it can acknowledge it. */
  private void executeStatement(Statement statement, boolean isLast, ResultSink sink) {
    transactions.prepareForStatement();
    if (state.hasSeveralStatements) {
      session.beginImplicitBlock();
    }
    String commandTag = runner.runPortal(Portal.of(statement), Long.MAX_VALUE, sink);
    if (isLast) {
      transactions.commitImplicitBlock();
    }
    discardEndedPortals();
    sink.completeCommand(requireNonNull(commandTag));
  }

  private void discardEndedPortals() {
    if (!session.isInBlock()) {
      portals.endTransaction();
    }
  }

  /**
   * Parses and describes {@code text}, and stores it under {@code name}, which is empty for the
   * unnamed statement. A null or missing element of {@code declaredTypes} is inferred.
   */
  public PreparedStatement prepare(
      String name, String text, List<@Nullable DataType> declaredTypes) {
    session.beginStatement(text);
    try {
      if (name.isEmpty()) {
        preparedStatements.removeStatement(name);
      }
      List<Statement> statements = getOrParseText(text);
      if (statements.size() > 1) {
        throw new SqlException(
            SqlState.SYNTAX_ERROR, "cannot insert multiple commands into a prepared statement");
      }
      transactions.prepareForStatement();
      return preparedStatements.prepareStatement(
          name, statements.isEmpty() ? null : statements.getFirst(), declaredTypes);
    } catch (SqlException error) {
      throw abortAndReturn(error);
    } finally {
      session.endStatement();
    }
  }

  private List<Statement> getOrParseText(String text) {
    if (text.length() > MAX_CACHED_TEXT_LENGTH) {
      return parseText(text);
    }
    if (parsedTexts.size() == MAX_CACHED_STATEMENT_COUNT) {
      parsedTexts.clear();
    }
    return parsedTexts.computeIfAbsent(text, this::parseText);
  }

  /** Returns a statement of {@link #prepare} or of PREPARE, or throws SQLSTATE 26000. */
  public PreparedStatement getPreparedStatement(String name) {
    try {
      return preparedStatements.getStatement(name);
    } catch (SqlException error) {
      throw abortAndReturn(error);
    }
  }

  public void closePreparedStatement(String name) {
    preparedStatements.removeStatement(name);
  }

  /** Creates the portal {@code name}, which is empty for the unnamed portal. */
  public Portal bind(String name, PreparedStatement prepared, @Nullable Datum[] parameters) {
    try {
      if (name.isEmpty()) {
        portals.closePortal(name);
      }
      portals.requireUnusedName(name);
    } catch (SqlException error) {
      throw abortAndReturn(error);
    }
    Statement statement = prepared.statement();
    var portal =
        new Portal(
            statement != null && statement.sql() instanceof Sql.Fetch fetch
                ? new PreparedStatement(
                    statement, prepared.parameterTypes(), preparedStatements.describeCommand(fetch))
                : prepared,
            parameters);
    portals.addPortal(name, portal);
    return portal;
  }

  /** Returns a portal of {@link #bind} or of DECLARE, or throws SQLSTATE 34000. */
  public Portal getPortal(String name) {
    try {
      return portals.getPortal(name, "portal");
    } catch (SqlException error) {
      throw abortAndReturn(error);
    }
  }

  public void closePortal(String name) {
    portals.closePortal(name);
  }

  /**
   * Runs {@code portal} until it completes or has returned {@code maxRowCount} rows. Outside a
   * transaction block, its transaction lasts until {@link #sync}.
   *
   * @param maxRowCount 0 for no limit
   * @return false if the portal is suspended, and {@code sink} has received no command tag
   */
  public boolean executePortal(Portal portal, long maxRowCount, ResultSink sink) {
    Statement statement = portal.prepared.statement();
    if (statement == null) {
      sink.completeEmptyQuery();
      return true;
    }
    session.beginStatement(statement.text());
    try {
      transactions.prepareForStatement();
      if (!runsOutsideBlock(statement.sql())) {
        session.beginImplicitBlock();
      }
      String commandTag =
          runner.runPortal(portal, maxRowCount <= 0 ? Long.MAX_VALUE : maxRowCount, sink);
      discardEndedPortals();
      if (commandTag != null) {
        sink.completeCommand(commandTag);
      }
      return commandTag != null;
    } catch (SqlException error) {
      throw abortAndReturn(error);
    } finally {
      session.endStatement();
    }
  }

  private static boolean runsOutsideBlock(Sql sql) {
    return sql instanceof Sql.WriteCommand && !(sql instanceof Sql.TransactionalWrite);
  }

  /** Commits the implicit transaction of the extended protocol, if one is open. */
  public void sync() {
    if (session.isInImplicitBlock()) {
      // The commit can wait for a synchronous standby, and a cancel request ends that wait.
      session.beginStatement(session.backend().activity().status().query());
      try {
        transactions.commitImplicitBlock();
      } catch (SqlException error) {
        throw abortAndReturn(error);
      } finally {
        session.endStatement();
      }
    }
    discardEndedPortals();
  }

  /** Aborts the transaction for an error outside the executor, such as an invalid parameter. */
  public void abortTransaction(SqlException error) {
    if (session.hasTransaction() ? !session.hasFailed() || error.isFatal() : error.isFatal()) {
      session.abortStatement(error);
    }
    discardEndedPortals();
  }

  private SqlException abortAndReturn(SqlException error) {
    abortTransaction(error);
    return error;
  }

  /** Returns the format of the session's text input and output. */
  public TextFormat getTextFormat() {
    return state.getTextFormat();
  }

  /** Returns what the running statement can be waiting for. Any thread may call this method. */
  public WaitEvent getWaitEvent() {
    return switch (session.backend().activity().waitEvent()) {
      case PG_SLEEP -> WaitEvent.PG_SLEEP;
      case WAL_FOR_SLOT -> WaitEvent.RUNNING_XACTS;
      case SLOT_SYNC_RETRY -> WaitEvent.SLOT_SYNC;
      case null, default ->
          replication.isInSubscriptionCommand() ? WaitEvent.PUBLISHER : WaitEvent.NONE;
    };
  }
}
