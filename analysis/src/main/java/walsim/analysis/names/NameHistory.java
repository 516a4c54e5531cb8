package walsim.analysis.names;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import walsim.wal.RelFileLocator;

/**
 * The name that each object had at each record that refers to it. {@link NameRecorder} fills it. A
 * new one is empty, as for WAL without a base. Each finder returns null for an unknown name.
 */
public final class NameHistory {
  /** A relation's OID in a database, which is 0 for a shared relation. */
  public record RelationId(int databaseOid, int oid) {}

  final Map<RelFileLocator, NameVersions<RelationName>> files = new HashMap<>();
  final Map<RelationId, NameVersions<RelationName>> relations = new HashMap<>();
  final Map<Integer, NameVersions<String>> databases = new HashMap<>();

  /** The transient file of a rewrite has the name of the table that it will replace. */
  public @Nullable RelationName findFileName(RelFileLocator locator, long lsn) {
    return files.isEmpty() ? null : findName(files.get(locator), lsn);
  }

  public @Nullable RelationName findRelationName(int databaseOid, int oid, long lsn) {
    return relations.isEmpty()
        ? null
        : findName(relations.get(new RelationId(databaseOid, oid)), lsn);
  }

  public @Nullable String findDatabaseName(int oid, long lsn) {
    return findName(databases.get(oid), lsn);
  }

  private static <T> @Nullable T findName(@Nullable NameVersions<T> versions, long lsn) {
    return versions == null ? null : versions.findName(lsn);
  }
}
