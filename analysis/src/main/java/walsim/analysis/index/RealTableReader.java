package walsim.analysis.index;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import walsim.check.ErrorCheck;
import walsim.check.ReaderPool;
import walsim.check.ScanCounts;
import walsim.check.Violations;
import walsim.cluster.catalog.ClusterCatalog;
import walsim.cluster.catalog.Database;
import walsim.cluster.catalog.DatabaseCatalog;
import walsim.cluster.catalog.Index;
import walsim.cluster.catalog.Persistence;
import walsim.cluster.catalog.Relation;
import walsim.engine.Engine;
import walsim.engine.Isolation;
import walsim.engine.Session;
import walsim.engine.Transaction;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.lock.LockMode;
import walsim.engine.lock.LockTag;
import walsim.engine.scan.Direction;
import walsim.engine.scan.Visibility;
import walsim.wal.ForkNumber;
import walsim.wal.InputException;
import walsim.wal.MalformedWalException;

/**
 * Queries a real cluster's tables while it is replayed, as a hot standby's client would. For one
 * thread.
 *
 * <p>Each transaction first takes AccessShareLocks on its relations and on the catalogs, and then
 * one snapshot for both. So the files that the catalog names are current, and stay so until it
 * ends.
 */
public final class RealTableReader {
  public static final String CHECK_NAME = "index-scan-matches-heap";

  /** The database of a session that reads only shared catalogs. */
  public static final int NO_DATABASE = 0;

  /** The number of tables that a session scans before the reader selects a database again. */
  private static final int TABLES_PER_SESSION = 4;

  /** One session in this many may scan system catalogs too. */
  private static final int CATALOG_SESSION_INTERVAL = 8;

  private final Engine engine;
  private final ReaderPool pool;
  private final ScanCounts counts;
  private final Violations violations;
  private final String name;
  private final RandomGenerator random;

  public RealTableReader(
      Engine engine, ReaderPool pool, ScanCounts counts, Violations violations, String name) {
    this.engine = engine;
    this.pool = pool;
    this.counts = counts;
    this.violations = violations;
    this.name = name;
    this.random = engine.runtime().createRandom(name);
  }

  /** Whether each database has the files of all its system catalogs, which a reader may scan. */
  public static boolean hasAllCatalogFiles(Engine engine, Visibility visibility) {
    var cluster = new ClusterCatalog(engine, visibility);
    try {
      List<Database> databases =
          cluster.listDatabases().stream()
              .filter(database -> IndexDefinitions.hasFiles(engine, database))
              .toList();
      return !databases.isEmpty()
          && databases.stream()
              .flatMap(database -> cluster.open(database).listRelations().stream())
              .filter(relation ->
                  relation.isSystem() && relation.persistence() == Persistence.PERMANENT)
              .flatMap(relation -> Stream.ofNullable(relation.locator()))
              .map(locator -> engine.bufferPool().getFork(locator, ForkNumber.MAIN).getFilePath(0))
              .allMatch(path -> engine.disk().size(path) >= 0);
    } catch (InputException _) {
      return false;
    }
  }

  /**
   * Scans a few random indexes of one database, 75% of them backward.
   *
   * @param sharedSession a session in {@link #NO_DATABASE}, whose termination ends the scans
   */
  public void scanRandomIndexes(Session sharedSession) {
    runGuarded(() -> {
      List<Database> databases = listDatabases(sharedSession);
      boolean includesCatalogs = random.nextInt(CATALOG_SESSION_INTERVAL) == 0;
      for (Database database : selectRandom(databases, 1)) {
        List<Index> indexes =
            listIndexes(
                database,
                tables ->
                    selectRandom(
                        includesCatalogs ? tables : selectUserTables(tables), TABLES_PER_SESSION));
        for (Index index : selectRandom(indexes, TABLES_PER_SESSION)) {
          Direction direction = random.nextInt(4) > 0 ? Direction.BACKWARD : Direction.FORWARD;
          scanIndex(index, direction, sharedSession.backend()::checkInterrupts);
        }
      }
    });
  }

  /** Scans each index of each user table backward, until {@code deadlineNanos}. */
  public void scanAllIndexes(long deadlineNanos) {
    Runnable checkDeadline =
        () -> {
          if (engine.runtime().nanoTime() >= deadlineNanos) {
            throw new SqlException(SqlState.ADMIN_SHUTDOWN, "the final scans have timed out");
          }
        };
    var databases = new ArrayList<Database>();
    runHandlingErrors(() -> {
      try (Session session = connect(NO_DATABASE)) {
        databases.addAll(listDatabases(session));
      }
    });
    var indexes = new ArrayList<Index>();
    for (Database database : databases) {
      runHandlingErrors(
          () -> indexes.addAll(listIndexes(database, RealTableReader::selectUserTables)));
    }
    for (int i = 0; i < indexes.size() && engine.runtime().nanoTime() < deadlineNanos; i++) {
      Index index = indexes.get(i);
      runHandlingErrors(() -> scanIndex(index, Direction.BACKWARD, checkDeadline));
    }
  }

  private void runHandlingErrors(Runnable action) {
    try {
      runGuarded(action);
    } catch (SqlException e) {
      pool.handleError(e);
    }
  }

  /**
   * A damaged heap page or catalog fails a query, as it would in PostgreSQL, and not the replay.
   */
  private void runGuarded(Runnable action) {
    try {
      action.run();
    } catch (InputException | MalformedWalException e) {
      violations.add(ErrorCheck.NAME, "a query failed: " + e.getMessage());
    }
  }

  private List<Database> listDatabases(Session session) {
    return session.runQuery(transaction -> openCatalog(transaction).listDatabases());
  }

  private List<Index> listIndexes(Database database, UnaryOperator<List<Relation>> selectTables) {
    try (Session session = connect(database.oid())) {
      return session.runQuery(transaction ->
          readDatabase(
                  transaction,
                  catalog -> {
                    List<Relation> tables =
                        catalog.listRelations().stream()
                            .filter(IndexDefinitions::isRecoveredTable)
                            .filter(table -> table.accessMethod() == Relation.HEAP_ACCESS_METHOD)
                            .toList();
                    return Optional.of(
                        selectTables.apply(tables).stream()
                            .flatMap(table -> catalog.listIndexes(table).stream())
                            .filter(IndexDefinitions::isScannable)
                            .toList());
                  })
              .orElse(List.of()));
    }
  }

  private void scanIndex(Index index, Direction direction, Runnable checkStop) {
    Relation relation = index.relation();
    try (Session session = connect(relation.database().oid())) {
      session.begin(Isolation.REPEATABLE_READ);
      Optional<IndexQuery> query =
          session.runQuery(transaction -> {
            int lockDatabase = relation.isShared() ? NO_DATABASE : relation.database().oid();
            lockRelations(transaction, lockDatabase, List.of(index.tableOid(), relation.oid()));
            return readDatabase(
                transaction,
                catalog -> IndexQuery.find(engine, catalog, index.tableOid(), relation.oid()));
          });
      if (query.isPresent()) {
        String failure = query.get().run(session, direction, checkStop);
        counts.recordCompletion(direction);
        if (failure != null) {
          violations.add(CHECK_NAME, failure);
        }
      }
    }
  }

  /** Applies {@code reader} to the session's database. Returns empty if that was dropped. */
  private <T> Optional<T> readDatabase(
      Transaction transaction, Function<DatabaseCatalog, Optional<T>> reader) {
    int oid = transaction.backend().database();
    lockRelations(transaction, oid, ClusterCatalog.LOCAL_CATALOG_OIDS);
    ClusterCatalog catalog = openCatalog(transaction);
    return catalog
        .findDatabase(oid)
        .filter(database -> IndexDefinitions.hasFiles(engine, database))
        .map(catalog::open)
        .flatMap(reader);
  }

  private ClusterCatalog openCatalog(Transaction transaction) {
    lockRelations(transaction, NO_DATABASE, ClusterCatalog.SHARED_CATALOG_OIDS);
    return new ClusterCatalog(engine, transaction.createVisibility());
  }

  /** NOWAIT, because a transaction at the end of the WAL holds its locks indefinitely. */
  private static void lockRelations(Transaction transaction, int database, List<Integer> oids) {
    for (int oid : oids) {
      if (!transaction.acquireLock(
          LockTag.ofRelation(database, oid), LockMode.ACCESS_SHARE, false)) {
        throw new SqlException(
            SqlState.LOCK_NOT_AVAILABLE,
            "could not obtain lock on relation " + Integer.toUnsignedString(oid));
      }
    }
  }

  private Session connect(int database) {
    return engine.sessions().connect(engine, name, false, database);
  }

  private static List<Relation> selectUserTables(List<Relation> tables) {
    return tables.stream().filter(table -> !table.isSystem()).toList();
  }

  /** Draws {@code count} elements with replacement, or none from an empty list. */
  private <T> List<T> selectRandom(List<T> elements, int count) {
    return elements.isEmpty()
        ? List.of()
        : random.ints(count, 0, elements.size()).mapToObj(elements::get).toList();
  }
}
