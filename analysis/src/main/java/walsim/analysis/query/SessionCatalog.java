package walsim.analysis.query;

import java.time.ZoneId;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import walsim.analysis.replay.RecordedCluster;
import walsim.cluster.catalog.ClusterCatalog;
import walsim.cluster.catalog.Database;
import walsim.cluster.catalog.Relation;
import walsim.engine.Transaction;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.lock.LockMode;
import walsim.engine.lock.LockTag;
import walsim.engine.type.DataType;
import walsim.engine.type.TextFormat;
import walsim.sql.QualifiedName;
import walsim.sql.expression.Collation;
import walsim.sql.query.QueryCatalog;
import walsim.sql.query.QueryTable;

/**
 * A replayed database as one statement of a client's session sees it.
 *
 * <p>While replay runs, the statement locks the catalogs and its relations as on a hot standby, and
 * takes its snapshots after those locks, so the files that it reads stay current. After replay it
 * takes no lock: nothing changes, and a transaction that is open at the target never releases its
 * locks.
 */
final class SessionCatalog implements QueryCatalog {
  private final RecordedCluster cluster;
  private final Transaction transaction;
  private final @Nullable ClusterCatalog finalCatalog;
  private final ZoneId timeZone;
  private final Set<LockTag> lockedTags = new HashSet<>();
  private @Nullable RecordedDatabase database;

  /** {@code finalCatalog} is null while replay runs. */
  SessionCatalog(
      RecordedCluster cluster,
      Transaction transaction,
      @Nullable ClusterCatalog finalCatalog,
      ZoneId timeZone) {
    this.cluster = cluster;
    this.transaction = transaction;
    this.finalCatalog = finalCatalog;
    this.timeZone = timeZone;
  }

  /** Returns the databases and relations, as of now. */
  ClusterCatalog readClusterCatalog() {
    if (finalCatalog != null) {
      return finalCatalog;
    }
    int databaseOid = transaction.backend().database();
    ClusterCatalog.SHARED_CATALOG_OIDS.forEach(oid -> acquireLock(LockTag.ofRelation(0, oid)));
    if (databaseOid != 0) {
      ClusterCatalog.LOCAL_CATALOG_OIDS.forEach(
          oid -> acquireLock(LockTag.ofRelation(databaseOid, oid)));
    }
    return new ClusterCatalog(cluster.engine(), transaction.createLatestVisibility());
  }

  RecordedDatabase getDatabase() {
    if (database == null) {
      ClusterCatalog catalog = readClusterCatalog();
      Database found =
          catalog
              .findDatabase(transaction.backend().database())
              .orElseThrow(() ->
                  new SqlException(
                      SqlState.DATABASE_DROPPED, "the session's database was dropped", "", true));
      database =
          new RecordedDatabase(
              cluster,
              catalog.open(found),
              finalCatalog != null ? cluster.takeSnapshot() : transaction.createVisibility(),
              transaction,
              timeZone);
    }
    return database;
  }

  /** Returns whether this statement did not have the lock yet. */
  private boolean acquireLock(LockTag tag) {
    // A session in no database is not yet known to the server, so nothing could end its wait.
    boolean mayWait = transaction.backend().database() != 0;
    if (!lockedTags.add(tag)) {
      return false;
    }
    if (!transaction.acquireLock(tag, LockMode.ACCESS_SHARE, mayWait)) {
      throw new SqlException(
          SqlState.LOCK_NOT_AVAILABLE, "could not obtain lock on a shared system catalog");
    }
    return true;
  }

  private boolean acquireLocks(List<Relation> relations) {
    boolean hasNewLock = false;
    for (Relation relation : relations) {
      int databaseOid = relation.isShared() ? 0 : relation.database().oid();
      hasNewLock |= acquireLock(LockTag.ofRelation(databaseOid, relation.oid()));
    }
    return hasNewLock;
  }

  /** Repeats the lookup until it finds only locked relations (RangeVarGetRelidExtended). */
  @Override
  public QueryTable openTable(QualifiedName name, boolean only) {
    while (finalCatalog == null && acquireLocks(getDatabase().listReadRelations(name, only))) {
      database = null;
    }
    for (Relation heap : getDatabase().listHeaps(name, only)) {
      cluster.requireCompleteFile(heap.requireLocator());
    }
    return getDatabase().openTable(name, only);
  }

  @Override
  public TextFormat getTextFormat() {
    return getDatabase().getTextFormat();
  }

  @Override
  public @Nullable DataType findType(QualifiedName name) {
    return getDatabase().findType(name);
  }

  @Override
  public @Nullable Collation findCollation(QualifiedName name) {
    return getDatabase().findCollation(name);
  }

  @Override
  public Collation getDefaultCollation() {
    return getDatabase().getDefaultCollation();
  }
}
