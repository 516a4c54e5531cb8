package walsim.cluster.catalog;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import walsim.engine.Engine;
import walsim.engine.scan.Visibility;
import walsim.engine.type.DatabaseEncoding;
import walsim.wal.RelFileLocator;

/**
 * The databases and relations of a PostgreSQL cluster, as one snapshot sees them. It reads pages on
 * demand and caches what it has read. Not thread-safe.
 *
 * <p>Every method throws {@link walsim.wal.InputException} if a catalog is missing or corrupted.
 */
public final class ClusterCatalog {
  /** The OIDs of the catalogs and indexes that lookups read in each database. */
  public static final List<Integer> LOCAL_CATALOG_OIDS = CatalogIndex.listRelationOids(false);

  /** The OIDs of the shared catalogs and indexes that lookups read. */
  public static final List<Integer> SHARED_CATALOG_OIDS = CatalogIndex.listRelationOids(true);

  private final CatalogFiles files;
  private final Visibility committed;
  private final Visibility visibility;
  private final CatalogTables sharedTables;
  private final Map<Integer, Optional<Database>> databasesByOid = new HashMap<>();
  private final Map<Integer, DatabaseCatalog> databaseCatalogs = new HashMap<>();
  private final Map<RelFileLocator, Optional<Relation>> relationsByFile = new HashMap<>();

  /** Creates a catalog that shares nothing with others, for a recovery that is consistent. */
  public ClusterCatalog(Engine engine, Visibility visibility) {
    this(new CatalogFiles(engine, () -> true, Set.of()), visibility, visibility);
  }

  /** {@code visibility} sees all that {@code committed} sees, and may see running transactions. */
  ClusterCatalog(CatalogFiles files, Visibility committed, Visibility visibility) {
    this.files = files;
    this.committed = committed;
    this.visibility = visibility;
    this.sharedTables = new CatalogTables(files, RelFileLocator.GLOBAL_TABLESPACE, 0, committed);
  }

  public List<Database> listDatabases() {
    var databases = new ArrayList<Database>();
    sharedTables.scanTable(
        CatalogTables.PG_DATABASE, committed, row -> databases.add(createDatabase(row)));
    return databases;
  }

  public Optional<Database> findDatabase(String name) {
    for (Database database : listDatabases()) {
      if (database.name().equals(name)) {
        return Optional.of(database);
      }
    }
    return Optional.empty();
  }

  public Optional<Database> findDatabase(int oid) {
    Optional<Database> database = databasesByOid.get(oid);
    if (database == null) {
      CatalogRow row = sharedTables.findRow(CatalogIndex.DATABASE_BY_OID, committed, oid);
      database = row == null ? Optional.empty() : Optional.of(createDatabase(row));
      databasesByOid.put(oid, database);
    }
    return database;
  }

  /** A database's name is in the encoding of the database from which it was created. */
  private static Database createDatabase(CatalogRow row) {
    return new Database(
        row.getInt32("oid"),
        CatalogNames.decodeName(row.getNameBytes("datname"), DatabaseEncoding.UTF8),
        row.getInt32("dattablespace"));
  }

  public DatabaseCatalog open(Database database) {
    DatabaseCatalog catalog = databaseCatalogs.get(database.oid());
    if (catalog == null) {
      catalog = new DatabaseCatalog(files, database, committed, visibility);
      databaseCatalogs.put(database.oid(), catalog);
    }
    return catalog;
  }

  /** Finds a relation by its OID. A shared relation has {@code databaseOid} 0. */
  public Optional<Relation> findRelation(int databaseOid, int oid) {
    Optional<Database> database = findDatabaseOrAny(databaseOid);
    return database.isEmpty() ? Optional.empty() : open(database.get()).findRelation(oid);
  }

  /** Finds the relation that has a file. A temporary relation is not found. */
  public Optional<Relation> findRelation(RelFileLocator locator) {
    Optional<Relation> relation = relationsByFile.get(locator);
    if (relation == null) {
      Optional<Database> database = findDatabaseOrAny(locator.database());
      relation = database.isEmpty() ? Optional.empty() : open(database.get()).findRelation(locator);
      relationsByFile.put(locator, relation);
    }
    return relation;
  }

  /**
   * Each database describes the shared relations. The one with the lowest OID is rarely dropped.
   */
  private Optional<Database> findDatabaseOrAny(int oid) {
    if (oid != 0) {
      return findDatabase(oid);
    }
    Optional<Database> oldest = databasesByOid.get(0);
    if (oldest == null) {
      oldest = listDatabases().stream().min((a, b) -> Integer.compareUnsigned(a.oid(), b.oid()));
      databasesByOid.put(0, oldest);
    }
    return oldest;
  }

  int getCachedFileCount() {
    return relationsByFile.size();
  }

  /** See {@link DatabaseCatalog#findOwner}. */
  public Optional<Relation> findOwner(Relation relation) {
    return open(relation.database()).findOwner(relation);
  }
}
