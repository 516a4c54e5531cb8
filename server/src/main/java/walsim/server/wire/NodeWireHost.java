package walsim.server.wire;

import java.io.UncheckedIOException;
import java.util.function.Consumer;
import walsim.engine.Session;
import walsim.engine.error.ServerLog;
import walsim.engine.error.SqlState;
import walsim.server.Server;
import walsim.server.ServerServices;
import walsim.sql.executor.StatementExecutor;
import walsim.wal.InputException;

/** Serves the clients of a live node, which has one database. */
public final class NodeWireHost implements WireHost {
  private static final String DATABASE_NAME = "postgres";

  private final Server server;
  private final ServerServices services;
  private final Consumer<Throwable> onNodeFailure;

  /** {@code onNodeFailure} stops the node without a checkpoint, as a PANIC does. */
  public NodeWireHost(Server server, Consumer<Throwable> onNodeFailure) {
    this.server = server;
    this.services = new ServerServices(server);
    this.onNodeFailure = onNodeFailure;
  }

  @Override
  public OpenSession openSession(StartupParameters parameters) {
    // A primary allows connections just before its write path is complete.
    if (!server.control().isStandby() && server.getPrimary() == null) {
      throw ProtocolErrors.createFatal(
          SqlState.CANNOT_CONNECT_NOW, "the database system is starting up");
    }
    if (!parameters.databaseName().equals(DATABASE_NAME) && !parameters.hasDefaultDatabaseName()) {
      throw parameters.createUnknownDatabaseError();
    }
    return new OpenSession(server.engine().connect(""), DATABASE_NAME);
  }

  @Override
  public StatementExecutor createExecutor(Session session) {
    return services.createExecutor(session);
  }

  @Override
  public ServerLog getLog() {
    return server.engine().log();
  }

  /** A failed or damaged file stops the node. A bug in a statement ends only its session. */
  @Override
  public void handleFailure(Throwable failure) {
    if (failure instanceof UncheckedIOException || failure instanceof InputException) {
      onNodeFailure.accept(failure);
    } else {
      logInternalError(failure);
    }
  }
}
