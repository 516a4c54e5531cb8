package walsim.server.wire;

import java.util.Arrays;
import java.util.stream.Collectors;
import walsim.engine.Session;
import walsim.engine.error.ServerLog;
import walsim.engine.error.ServerMessage;
import walsim.sql.executor.StatementExecutor;

/** The database server behind a {@link WireServer}. Each connection's thread calls it. */
public interface WireHost {
  /** A new session, and the name of its database. */
  record OpenSession(Session session, String databaseName) {}

  /**
   * Opens the session of an authenticated client.
   *
   * @throws walsim.engine.error.SqlException if the database does not exist or refuses connections
   */
  OpenSession openSession(StartupParameters parameters);

  StatementExecutor createExecutor(Session session);

  ServerLog getLog();

  /**
   * Receives an exception other than an SQL error, after it has been sent to the client as a fatal
   * error. The host stops if the exception means that its files are unusable.
   */
  void handleFailure(Throwable failure);

  /** Writes {@code failure} and the first frames of its stack to the log. */
  default void logInternalError(Throwable failure) {
    String frames =
        Arrays.stream(failure.getStackTrace())
            .limit(20)
            .map(StackTraceElement::toString)
            .collect(Collectors.joining(" < "));
    getLog()
        .write(ServerMessage.ofLog("a session ended with an internal error: " + failure, frames));
  }
}
