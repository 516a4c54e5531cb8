package walsim.cluster.catalog;

import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import walsim.engine.Engine;
import walsim.wal.PostgresVersion;
import walsim.wal.RelFileLocator;
import walsim.wal.record.RelationMapUpdate;

/**
 * What the catalogs of one cluster share across invalidations: the relation maps, the column
 * offsets, and the set of files that were read. Not thread-safe.
 */
final class CatalogFiles {
  private static final int FILTER_MASK = 0xFFFF;

  private final Engine engine;
  private final BooleanSupplier isConsistent;
  private final Set<RelFileLocator> incompleteIndexes;
  private final Map<String, RelationMap> relationMaps = new HashMap<>();

  /** By catalog OID and column name. They depend only on the version. */
  final Map<Integer, Map<String, Integer>> columnOffsets = new HashMap<>();

  private final Set<RelFileLocator> readFiles = new HashSet<>();

  /** The low bits of their file numbers, which reject most other files without hashing. */
  private final BitSet readFileFilter = new BitSet();

  CatalogFiles(Engine engine, BooleanSupplier isConsistent, Set<RelFileLocator> incompleteIndexes) {
    this.incompleteIndexes = incompleteIndexes;
    this.engine = engine;
    this.isConsistent = isConsistent;
  }

  Engine engine() {
    return engine;
  }

  PostgresVersion version() {
    return engine.bufferPool().version();
  }

  boolean isConsistent() {
    return isConsistent.getAsBoolean();
  }

  /** Whether the index has an entry for every row, so that a miss needs no scan of the table. */
  boolean isCompleteIndex(RelFileLocator index) {
    return !incompleteIndexes.contains(index);
  }

  /** Returns the map of a database, or the shared map for database 0. */
  RelationMap getRelationMap(int tablespace, int database) {
    String path = RelationMapUpdate.getPath(tablespace, database, version());
    RelationMap map = relationMaps.get(path);
    if (map == null) {
      map = RelationMap.parse(engine.disk().readAll(path), version().catalogLayout(), path);
      relationMaps.put(path, map);
    }
    return map;
  }

  void invalidateRelationMaps() {
    relationMaps.clear();
  }

  void markRead(RelFileLocator locator) {
    readFiles.add(locator);
    readFileFilter.set(locator.relation() & FILTER_MASK);
  }

  boolean wasRead(RelFileLocator locator) {
    return readFileFilter.get(locator.relation() & FILTER_MASK) && readFiles.contains(locator);
  }
}
