package walsim.engine.catalog;

import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import walsim.engine.buffer.BufferPool;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.lock.LockTag;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.SharedLong;
import walsim.engine.runtime.SharedReference;
import walsim.engine.scan.HeapScan;
import walsim.wal.RelFileLocator;

/**
 * Looks up tables, publications and subscriptions. A commit that changes the catalog invalidates
 * the cache after it becomes visible and before it releases its locks, so the next holder of such a
 * lock rereads the catalog.
 */
public final class Catalog {
  /** The catalog's own OID and file: the first after initdb's. */
  public static final int OID = 16384;

  public static final RelFileLocator LOCATOR = Table.createLocator(OID);

  /** The OIDs of pg_publication and pg_subscription, which the locks on their objects name. */
  private static final int PG_PUBLICATION_OID = 6104;

  private static final int PG_SUBSCRIPTION_OID = 6100;

  private record Cache(long version, CatalogSnapshot snapshot) {}

  private final BufferPool pool;
  private final SharedLong version;
  private final SharedReference<Cache> cache;
  private volatile Predicate<String> isReservedName = _ -> false;
  private volatile @Nullable String reservedPublication;
  private volatile boolean isExternal;

  public Catalog(NodeRuntime runtime, BufferPool pool) {
    this.pool = pool;
    this.version = runtime.createSharedLong(0);
    this.cache = runtime.createSharedReference();
  }

  public void invalidate() {
    version.add(1);
  }

  /** Returns a number that each {@link #invalidate} increases. */
  public long getVersion() {
    return version.get();
  }

  /** Returns the committed catalog. Calls {@code reader} only if the cache is invalid. */
  public CatalogSnapshot getOrLoad(Supplier<CatalogSnapshot> reader) {
    long current = version.get();
    Cache cached = cache.get();
    if (cached == null || cached.version != current) {
      cached = new Cache(current, reader.get());
      cache.set(cached);
    }
    return cached.snapshot;
  }

  /** Reads the catalog rows that {@code visible} accepts. */
  public CatalogSnapshot read(HeapScan.Filter visible) {
    if (isExternal) {
      throw new SqlException(
          SqlState.FEATURE_NOT_SUPPORTED,
          "walsim does not support this statement on a PostgreSQL cluster");
    }
    var rows = new CatalogRowCodec();
    HeapScan.forEach(pool, LOCATOR, visible, rows::addRow);
    return rows.createSnapshot();
  }

  /** Makes every read fail, because the files are those of a PostgreSQL cluster. */
  public void markExternal() {
    isExternal = true;
  }

  /** Reserves the table names that {@code isReserved} accepts for the built-in workload. */
  public void reserveNames(Predicate<String> isReserved) {
    isReservedName = isReserved;
  }

  /** Reserves the publication {@code name} for the built-in workload. */
  public void reservePublication(String name) {
    reservedPublication = name;
  }

  public Optional<String> findReservedPublication() {
    return Optional.ofNullable(reservedPublication);
  }

  /** Refuses a client's statement that would create, alter or drop the reserved publication. */
  public void requireUnreservedPublication(String name) {
    if (name.equals(reservedPublication)) {
      throw new SqlException(
              SqlState.INSUFFICIENT_PRIVILEGE, "must be owner of publication " + name)
          .withDetail("The publication belongs to the built-in workload.");
    }
  }

  /** Refuses a client's statement that would create, change or drop a reserved table. */
  public void requireUnreserved(String tableName) {
    if (isReservedName.test(tableName)) {
      throw new SqlException(
          SqlState.INSUFFICIENT_PRIVILEGE,
          "permission denied for table " + tableName,
          "The table belongs to the built-in workload. Clients may only read it.",
          false);
    }
  }

  /**
   * Replaces a unique index on names: a second creator of {@code name} waits for the first to end.
   */
  public static LockTag createNameLockTag(String name) {
    return LockTag.ofObject(Table.DATABASE, OID, name.hashCode());
  }

  public static LockTag createPublicationLockTag(String name) {
    return LockTag.ofObject(Table.DATABASE, PG_PUBLICATION_OID, name.hashCode());
  }

  public static LockTag createSubscriptionLockTag(String name) {
    return LockTag.ofObject(Table.DATABASE, PG_SUBSCRIPTION_OID, name.hashCode());
  }

  /** The lock that serializes the assignment of origin ids to new subscriptions. */
  public static LockTag createOriginsLockTag() {
    return LockTag.ofObject(0, PG_SUBSCRIPTION_OID, 0);
  }
}
