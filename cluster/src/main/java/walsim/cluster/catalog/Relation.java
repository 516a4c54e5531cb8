package walsim.cluster.catalog;

import org.jspecify.annotations.Nullable;
import walsim.wal.RelFileLocator;

/**
 * A row of {@code pg_class}, with its names and its file.
 *
 * @param database the database whose catalog was read. A shared relation is in all of them
 * @param locator null if the kind has no storage
 * @param accessMethod the OID in {@code pg_am}, or 0
 * @param toastOid the OID of its TOAST table, or 0
 * @param rewriteOid for the transient relation of a rewrite, the OID of the original; otherwise 0
 * @param columnCount the number of user columns, dropped ones included
 * @param isPopulated false for a materialized view that was created WITH NO DATA
 * @param replicaIdentity the value of {@code relreplident}
 */
public record Relation(
    Database database,
    int oid,
    String schema,
    String name,
    RelationKind kind,
    Persistence persistence,
    @Nullable RelFileLocator locator,
    int accessMethod,
    int toastOid,
    int rewriteOid,
    int columnCount,
    boolean isShared,
    boolean isPartition,
    boolean isPopulated,
    boolean hasRules,
    boolean hasTriggers,
    char replicaIdentity) {
  public static final int HEAP_ACCESS_METHOD = 2;
  public static final int BTREE_ACCESS_METHOD = 403;

  /** FirstNormalObjectId. Lower OIDs and file numbers were assigned by initdb. */
  public static final int FIRST_USER_OID = 16384;

  /** Whether initdb assigned an OID or a file number. */
  public static boolean isSystemOid(int oid) {
    return Integer.compareUnsigned(oid, FIRST_USER_OID) < 0;
  }

  /** Whether initdb created it. */
  public boolean isSystem() {
    return isSystemOid(oid);
  }

  /** Returns the file of a relation whose kind has storage. */
  public RelFileLocator requireLocator() {
    if (locator == null) {
      throw new IllegalStateException(kind.label() + " " + name + " has no storage");
    }
    return locator;
  }
}
