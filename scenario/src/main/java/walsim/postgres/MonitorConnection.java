package walsim.postgres;

import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The connection on which a driver queries a node's state. Any thread may use it. */
public final class MonitorConnection {
  private final Path socketPath;
  private final BooleanSupplier isAcceptingConnections;
  private final Set<DriverSql> preparedQueries = EnumSet.noneOf(DriverSql.class);
  private @Nullable SimpleQueryConnection connection;

  public MonitorConnection(Path socketPath, BooleanSupplier isAcceptingConnections) {
    this.socketPath = socketPath;
    this.isAcceptingConnections = isAcceptingConnections;
  }

  /**
   * Returns the rows of {@code sql}, with an empty string for NULL. Returns empty if the node does
   * not accept connections, or if it cancelled the query, as a recovery conflict can.
   */
  public synchronized Optional<List<List<String>>> tryQuery(String sql) {
    try {
      if (connection == null) {
        if (!isAcceptingConnections.getAsBoolean()) {
          return Optional.empty();
        }
        connection = new SimpleQueryConnection(socketPath, SimpleQueryConnection.DRIVER_NAME);
        connection.execute("set synchronous_commit = local");
      }
      return Optional.of(connection.queryRows(sql));
    } catch (StepFailure e) {
      close();
      if (!e.failure().state().matches("(08|40|57).*")) {
        throw e;
      }
      return Optional.empty();
    }
  }

  /** Does {@link #tryQuery} with a statement that the server parses and plans only once. */
  synchronized Optional<List<List<String>>> tryPreparedQuery(DriverSql query) {
    if (!preparedQueries.contains(query)) {
      if (tryQuery("prepare " + query.name() + " as " + query.format()).isEmpty()) {
        return Optional.empty();
      }
      preparedQueries.add(query);
    }
    return tryQuery("execute " + query.name());
  }

  /** Evaluates the SQL {@code condition}. Returns false if the node cannot be queried now. */
  public boolean evaluateCondition(String condition) {
    return tryQuery("select " + condition).equals(Optional.of(List.of(List.of("t"))));
  }

  /** The next query connects again. */
  public synchronized void close() {
    if (connection != null) {
      connection.close();
      connection = null;
      preparedQueries.clear();
    }
  }
}
