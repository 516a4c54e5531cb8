package walsim.server.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.Field;
import org.postgresql.core.Query;
import org.postgresql.core.QueryExecutor;
import org.postgresql.core.ResultCursor;
import org.postgresql.core.ResultHandlerBase;
import org.postgresql.core.Tuple;
import org.postgresql.ds.PGSimpleDataSource;
import org.postgresql.jdbc.PreferQueryMode;
import walsim.postgres.Sandbox;
import walsim.postgres.UnixSocketFactory;

/** A connection to any server that describes each response as lines of text, for comparisons. */
final class RecordingConnection implements AutoCloseable {
  private static final int SIMPLE_QUERY_FLAGS =
      QueryExecutor.QUERY_ONESHOT
          | QueryExecutor.QUERY_EXECUTE_AS_SIMPLE
          | QueryExecutor.QUERY_SUPPRESS_BEGIN
          | QueryExecutor.QUERY_BOTH_ROWS_AND_STATUS;

  private final BaseConnection connection;

  RecordingConnection(Path socket) throws SQLException {
    var source = new PGSimpleDataSource();
    source.setSocketFactory(UnixSocketFactory.class.getName());
    source.setSocketFactoryArg(socket.toString());
    source.setDatabaseName("postgres");
    source.setUser(Sandbox.SUPERUSER);
    source.setPassword("unused");
    source.setSslMode("disable");
    source.setGssEncMode("disable");
    source.setPreferQueryMode(PreferQueryMode.SIMPLE);
    connection = source.getConnection().unwrap(BaseConnection.class);
    execute("set time zone 'UTC'");
  }

  /**
   * Returns the columns, rows, tags, notices and SQLSTATE of {@code sql}, and then the transaction
   * status. The rows are sorted unless it has an ORDER BY.
   */
  List<String> execute(String sql) {
    var lines = new ArrayList<String>();
    QueryExecutor executor = connection.getQueryExecutor();
    try {
      Query query = executor.createQuery(sql, false, false).query;
      executor.execute(
          query, null, new Recorder(lines, sql.contains("order by")), 0, 0, SIMPLE_QUERY_FLAGS);
    } catch (SQLException e) {
      lines.add("ERROR " + e.getSQLState());
    }
    lines.add("status " + executor.getTransactionState());
    return lines;
  }

  /** Returns the row count, or the SQLSTATE. */
  String copyIn(String sql, byte[] data) throws IOException {
    try {
      return "COPY " + connection.getCopyAPI().copyIn(sql, new ByteArrayInputStream(data));
    } catch (SQLException e) {
      return "ERROR " + e.getSQLState();
    }
  }

  byte[] copyOut(String sql) throws IOException, SQLException {
    var data = new ByteArrayOutputStream();
    connection.getCopyAPI().copyOut(sql, data);
    return data.toByteArray();
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }

  private static final class Recorder extends ResultHandlerBase {
    private final List<String> lines;
    private final boolean isOrdered;

    Recorder(List<String> lines, boolean isOrdered) {
      this.lines = lines;
      this.isOrdered = isOrdered;
    }

    @Override
    public void handleResultRows(
        Query query, Field[] fields, List<Tuple> tuples, @Nullable ResultCursor cursor) {
      for (Field field : fields) {
        lines.add("column " + field.getColumnLabel() + " " + field.getOID() + " " + field.getMod());
      }
      var rows = new ArrayList<String>();
      for (Tuple tuple : tuples) {
        var row = new StringJoiner("|", "row ", "");
        for (int i = 0; i < fields.length; i++) {
          byte[] value = tuple.get(i);
          row.add(value == null ? "<null>" : new String(value, UTF_8));
        }
        rows.add(row.toString());
      }
      if (!isOrdered) {
        Collections.sort(rows);
      }
      lines.addAll(rows);
    }

    @Override
    public void handleCommandStatus(String tag, long rowCount, long oid) {
      lines.add(tag);
    }

    @Override
    public void handleWarning(SQLWarning warning) {
      lines.add(warning.getMessage());
    }
  }
}
