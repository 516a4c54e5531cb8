package walsim.analysis.query;

import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import walsim.analysis.replay.RecordedCluster;
import walsim.cluster.catalog.ClusterCatalog;
import walsim.cluster.catalog.Database;
import walsim.engine.Engine;
import walsim.engine.Session;
import walsim.engine.error.ServerLog;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.settings.SessionSettings;
import walsim.engine.settings.Setting;
import walsim.engine.type.DatabaseEncoding;
import walsim.server.wire.StartupParameters;
import walsim.server.wire.WireHost;
import walsim.sql.executor.StatementExecutor;
import walsim.sql.executor.StatementListener;
import walsim.wal.InputException;

/** Opens read-only sessions in the databases of a replayed cluster. */
final class RecordedWireHost implements WireHost {
  /** The replay's max_connections is not a useful limit, since it must exceed every primary's. */
  private static final int MAX_SESSIONS = 100;

  private static final String DEFAULT_DATABASE = "postgres";

  private final RecordedCluster cluster;
  private final Engine engine;
  private final boolean isConcurrent;
  private final ZoneId timeZone;
  private volatile boolean hasReplayEnded;

  RecordedWireHost(RecordedCluster cluster, boolean isConcurrent, ZoneId timeZone) {
    this.cluster = cluster;
    this.engine = cluster.engine();
    this.isConcurrent = isConcurrent;
    this.timeZone = timeZone;
  }

  /** Allows sessions, even if a hot standby would not have opened yet. Replay must have ended. */
  void openFinalState() {
    hasReplayEnded = true;
    engine.sessions().acceptingConnections().set();
  }

  @Override
  public OpenSession openSession(StartupParameters parameters) {
    if (!isConcurrent && !hasReplayEnded) {
      throw new SqlException(
          SqlState.CANNOT_CONNECT_NOW,
          "the database system is starting up",
          "Replay has not reached its target.",
          true);
    }
    if (engine.sessions().list().stream().filter(Session::isClient).count() >= MAX_SESSIONS) {
      throw new SqlException(
          SqlState.TOO_MANY_CONNECTIONS, "sorry, too many clients already", "", true);
    }
    FoundDatabase found = findDatabase(parameters);
    Database database = found.database;
    Session session = engine.sessions().connect(engine, "", true, database.oid());
    SessionSettings settings = session.settings();
    int major = cluster.wal().version().major();
    settings.setInternal(Setting.SERVER_VERSION, major + ".0 (walsim)");
    settings.setInternal(Setting.SERVER_VERSION_NUM, major + "0000");
    settings.setInternal(Setting.SERVER_ENCODING, found.encoding.name());
    settings.setInternal(Setting.TIME_ZONE, formatTimeZone());
    return new OpenSession(session, database.name());
  }

  private record FoundDatabase(Database database, DatabaseEncoding encoding) {}

  private FoundDatabase findDatabase(StartupParameters parameters) {
    try (Session lookup = engine.sessions().connect(engine, "", false, 0)) {
      return lookup.runQuery(transaction -> {
        ClusterCatalog catalog =
            createServices().openCatalog(transaction, timeZone).readClusterCatalog();
        return catalog
            .findDatabase(parameters.databaseName())
            .or(() ->
                parameters.hasDefaultDatabaseName()
                    ? catalog.findDatabase(DEFAULT_DATABASE)
                    : Optional.empty())
            .map(database -> new FoundDatabase(database, catalog.open(database).getEncoding()))
            .orElseThrow(parameters::createUnknownDatabaseError);
      });
    }
  }

  /** The setting takes an offset as hours east of UTC. */
  private String formatTimeZone() {
    if (!(timeZone instanceof ZoneOffset offset)) {
      return timeZone.getId();
    }
    return offset.getTotalSeconds() == 0
        ? "UTC"
        : Double.toString(offset.getTotalSeconds() / (double) TimeUnit.HOURS.toSeconds(1));
  }

  private RecordedServices createServices() {
    return new RecordedServices(cluster, () -> hasReplayEnded);
  }

  @Override
  public StatementExecutor createExecutor(Session session) {
    return new StatementExecutor(
        createServices(), session, StatementListener.NONE, new RecordedSystemCatalog());
  }

  @Override
  public ServerLog getLog() {
    return engine.log();
  }

  /** A query changes nothing, so a damaged file fails only the sessions that read it. */
  @Override
  public void handleFailure(Throwable failure) {
    if (failure instanceof InputException) {
      getLog().write("a session ended, since " + failure.getMessage());
    } else {
      logInternalError(failure);
    }
  }
}
