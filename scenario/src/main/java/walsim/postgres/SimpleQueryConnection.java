package walsim.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.copy.CopyOut;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.Field;
import org.postgresql.core.Query;
import org.postgresql.core.QueryExecutor;
import org.postgresql.core.ResultCursor;
import org.postgresql.core.ResultHandlerBase;
import org.postgresql.core.TransactionState;
import org.postgresql.core.Tuple;
import org.postgresql.ds.PGSimpleDataSource;
import org.postgresql.jdbc.PreferQueryMode;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;
import walsim.engine.error.SqlState;
import walsim.scenario.Outcome;
import walsim.sql.Sql;

/**
 * A connection that uses the simple query protocol, as psql does, for one thread at a time. It
 * calls the driver's {@link QueryExecutor}, because JDBC hides command tags. Every error is a
 * {@link StepFailure}.
 */
final class SimpleQueryConnection implements AutoCloseable {
  private static final int SIMPLE_QUERY_FLAGS =
      QueryExecutor.QUERY_ONESHOT
          | QueryExecutor.QUERY_EXECUTE_AS_SIMPLE
          | QueryExecutor.QUERY_SUPPRESS_BEGIN
          | QueryExecutor.QUERY_BOTH_ROWS_AND_STATUS;

  /** The application_name of the driver's own connections. No session can have this name. */
  static final String DRIVER_NAME = "walsim driver";

  /** The SQLSTATE that a server may send before a crash closes the connection. */
  private static final String CRASH_SHUTDOWN = "57P02";

  private final BaseConnection connection;
  private final QueryExecutor executor;

  /** {@code applicationName} identifies the connection in pg_stat_activity. */
  SimpleQueryConnection(PostgresProcess server, String applicationName) {
    this(server.getSocketPath(), applicationName);
  }

  SimpleQueryConnection(Path socketPath, String applicationName) {
    var source = new PGSimpleDataSource();
    source.setSocketFactory(UnixSocketFactory.class.getName());
    source.setSocketFactoryArg(socketPath.toString());
    source.setDatabaseName("postgres");
    source.setUser(Sandbox.SUPERUSER);
    // The server never requests this password. Setting one stops the driver from reading the user's
    // password file.
    source.setPassword("unused");
    source.setSslMode("disable");
    source.setGssEncMode("disable");
    source.setApplicationName(applicationName);
    source.setAssumeMinServerVersion("14");
    source.setPreferQueryMode(PreferQueryMode.SIMPLE);
    try {
      this.connection = source.getConnection().unwrap(BaseConnection.class);
    } catch (SQLException e) {
      throw toStepFailure(e, SqlState.UNABLE_TO_CONNECT, "could not connect to server");
    }
    this.executor = connection.getQueryExecutor();
  }

  /** Sends one statement. */
  Outcome.Result execute(String sql) {
    var collector = new ResultCollector();
    try {
      executor.execute(
          executor.createQuery(sql, false, false).query, null, collector, 0, 0, SIMPLE_QUERY_FLAGS);
    } catch (SQLException e) {
      throw toStepFailure(
          e, SqlState.CONNECTION_FAILURE, "server closed the connection unexpectedly");
    }
    return collector.result;
  }

  /** Sends a COPY TO STDOUT, and returns each row of its data without the line break. */
  Outcome.Result executeCopyTo(String sql) {
    try {
      var copy = (CopyOut) requireNonNull(executor.startCopy(sql, true));
      var rows = new ArrayList<List<@Nullable String>>();
      for (byte[] line = copy.readFromCopy(); line != null; line = copy.readFromCopy()) {
        rows.add(List.of(new String(line, 0, line.length - 1, UTF_8)));
      }
      return new Outcome.Result(
          "COPY " + copy.getHandledRowCount(), List.of(Sql.CopyTo.COLUMN_NAME), rows);
    } catch (SQLException e) {
      throw toStepFailure(
          e, SqlState.CONNECTION_FAILURE, "server closed the connection unexpectedly");
    }
  }

  /** Runs {@code sql}, and returns its rows with an empty string for NULL. */
  List<List<String>> queryRows(String sql) {
    return execute(sql).rows().stream()
        .map(row -> row.stream().map(value -> requireNonNullElse(value, "")).toList())
        .toList();
  }

  /** Runs {@code sql}, and returns the first value of the first row. */
  String queryValue(String sql) {
    return queryRows(sql).getFirst().getFirst();
  }

  /** Wraps the server's error, or {@code state} and {@code message} for a lost connection. */
  private static StepFailure toStepFailure(SQLException e, SqlState state, String message) {
    ServerErrorMessage error =
        e instanceof PSQLException psqlException ? psqlException.getServerErrorMessage() : null;
    return new StepFailure(
        error == null || CRASH_SHUTDOWN.equals(e.getSQLState())
            ? new Outcome.Failure(state.code(), message, "", true)
            : new Outcome.Failure(
                e.getSQLState(),
                requireNonNullElse(error.getMessage(), ""),
                requireNonNullElse(error.getDetail(), ""),
                !"ERROR".equals(error.getSeverity())));
  }

  int getBackendPid() {
    return executor.getBackendPID();
  }

  /** Reports the transaction status of the last ReadyForQuery message. */
  boolean isInTransaction() {
    return executor.getTransactionState() != TransactionState.IDLE;
  }

  /** Any thread may call this, even while a statement is running. */
  @Override
  public void close() {
    executor.abort();
    try {
      connection.close();
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  private static final class ResultCollector extends ResultHandlerBase {
    private Outcome.Result result = Outcome.Result.of("");

    @Override
    public void handleResultRows(
        Query query, Field[] fields, List<Tuple> tuples, @Nullable ResultCursor cursor) {
      result =
          new Outcome.Result(
              "",
              Stream.of(fields).map(Field::getColumnLabel).toList(),
              tuples.stream().map(tuple -> decodeValues(fields, tuple)).toList());
    }

    @Override
    public void handleCommandStatus(String tag, long rowCount, long oid) {
      result = new Outcome.Result(tag, result.columns(), result.rows());
    }

    /** Discards notices, which transcripts do not show. */
    @Override
    public void handleWarning(SQLWarning warning) {}

    private static List<@Nullable String> decodeValues(Field[] fields, Tuple tuple) {
      var values = new ArrayList<@Nullable String>();
      for (int i = 0; i < fields.length; i++) {
        byte[] value = fields[i].getOID() == Outcome.Result.VOID_TYPE ? null : tuple.get(i);
        values.add(value == null ? null : new String(value, UTF_8));
      }
      return values;
    }
  }
}
