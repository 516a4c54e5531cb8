package walsim.cluster.catalog;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import walsim.engine.buffer.BufferPool;
import walsim.engine.buffer.RelationFork;
import walsim.engine.error.SqlException;
import walsim.engine.scan.BtreeReader;
import walsim.engine.scan.Direction;
import walsim.engine.scan.HeapScan;
import walsim.engine.scan.IndexRange;
import walsim.engine.scan.TableScan;
import walsim.engine.scan.Visibility;
import walsim.wal.ForkNumber;
import walsim.wal.InputException;
import walsim.wal.MalformedWalException;
import walsim.wal.RelFileLocator;

/**
 * Finds the files of one database's catalogs, and reads their rows (systable_beginscan). Only four
 * columns of {@code pg_attribute} and three of {@code pg_database} have built-in offsets; {@code
 * pg_attribute} describes all others.
 */
public final class CatalogTables {
  static final int PG_ATTRIBUTE = 1249;
  public static final int PG_CLASS = 1259;
  static final int PG_DATABASE = 1262;

  private final CatalogFiles files;
  private final BufferPool pool;
  private final int tablespace;
  private final int database;
  private final Visibility committed;
  private final Map<Integer, RelFileLocator> locators = new HashMap<>();

  /**
   * @param database 0 for the shared catalogs alone
   * @param committed decides where the catalogs are, since a rewrite of one swaps its heap before
   *     it rebuilds its indexes
   */
  CatalogTables(CatalogFiles files, int tablespace, int database, Visibility committed) {
    this.files = files;
    this.pool = files.engine().bufferPool();
    this.tablespace = tablespace;
    this.database = database;
    this.committed = committed;
  }

  /** Returns the rows whose leading index columns equal {@code oids}. */
  List<CatalogRow> findRows(CatalogIndex index, Visibility visibility, int... oids) {
    return findRows(index, visibility, getColumnOffsets(index.tableOid()), oids);
  }

  @Nullable CatalogRow findRow(CatalogIndex index, Visibility visibility, int... oids) {
    List<CatalogRow> rows = findRows(index, visibility, oids);
    return rows.isEmpty() ? null : rows.getLast();
  }

  List<CatalogRow> findRowsByName(CatalogIndex index, Visibility visibility, byte[] name) {
    return findRows(
        index,
        visibility,
        getColumnOffsets(index.tableOid()),
        CatalogKeys.createNameRange(name),
        row -> Arrays.equals(row.getNameBytes(index.keyColumns().getFirst()), name));
  }

  private List<CatalogRow> findRows(
      CatalogIndex index, Visibility visibility, Map<String, Integer> offsets, int... oids) {
    return findRows(
        index,
        visibility,
        offsets,
        CatalogKeys.createOidRange(oids),
        row -> {
          for (int i = 0; i < oids.length; i++) {
            if (row.getInt32(index.keyColumns().get(i)) != oids[i]) {
              return false;
            }
          }
          return true;
        });
  }

  /**
   * Before consistency, an index and its table may be of different times. A row that is found must
   * then be checked against the key, and the table is scanned if the index cannot be read.
   */
  private List<CatalogRow> findRows(
      CatalogIndex index,
      Visibility visibility,
      Map<String, Integer> offsets,
      IndexRange range,
      Predicate<CatalogRow> matchesKey) {
    var rows = new ArrayList<CatalogRow>();
    Consumer<CatalogRow> collector =
        row -> {
          if (matchesKey.test(row)) {
            rows.add(row);
          }
        };
    try {
      scanIndex(index, visibility, offsets, range, collector);
      if (isCompleteIndex(index) || (index.isUniqueKey() && !rows.isEmpty())) {
        return rows;
      }
    } catch (InputException e) {
      if (files.isConsistent() && isCompleteIndex(index)) {
        throw e;
      }
    }
    rows.clear();
    scanTable(index.tableOid(), visibility, offsets, collector);
    return rows;
  }

  private boolean isCompleteIndex(CatalogIndex index) {
    return files.isCompleteIndex(getCatalogFile(index.oid()));
  }

  private void scanIndex(
      CatalogIndex index,
      Visibility visibility,
      Map<String, Integer> offsets,
      IndexRange range,
      Consumer<CatalogRow> visitor) {
    RelationFork heap = openFile(index.tableOid());
    RelationFork indexFork = openFile(index.oid());
    var reader =
        new BtreeReader(
            files.engine().runtime(), pool, indexFork.locator(), indexFork.getFilePath(0));
    try (var scan =
        new TableScan(pool, heap, reader, range, Direction.FORWARD, visibility, _ -> {})) {
      scan.fetch(
          Integer.MAX_VALUE,
          (tuple, tid) ->
              visitor.accept(new CatalogRow(index.tableOid(), offsets, tuple.copyBytes(tid))));
    } catch (SqlException | MalformedWalException | IndexOutOfBoundsException e) {
      throw createCorruptionError(heap, e);
    }
  }

  /** Passes each visible row to {@code visitor}, which may read the catalog. */
  void scanTable(int catalogOid, Visibility visibility, Consumer<CatalogRow> visitor) {
    scanTable(catalogOid, visibility, getColumnOffsets(catalogOid), visitor);
  }

  private void scanTable(
      int catalogOid,
      Visibility visibility,
      Map<String, Integer> offsets,
      Consumer<CatalogRow> visitor) {
    RelationFork heap = openFile(catalogOid);
    var rows = new ArrayList<CatalogRow>();
    for (int block = 0; block < pool.getBlockCount(heap); block++) {
      try {
        HeapScan.forEachOnPage(
            pool,
            heap,
            block,
            visibility,
            (tuple, tid) -> rows.add(new CatalogRow(catalogOid, offsets, tuple.copyBytes(tid))));
      } catch (SqlException | MalformedWalException | IndexOutOfBoundsException e) {
        throw createCorruptionError(heap, e);
      }
      rows.forEach(visitor);
      rows.clear();
    }
  }

  private static InputException createCorruptionError(RelationFork heap, RuntimeException cause) {
    return new InputException(
        "the system catalog in "
            + heap.getFilePath(0)
            + " cannot be read: "
            + cause.getMessage()
            + "; restore its files, or use another base",
        cause);
  }

  private RelFileLocator getCatalogFile(int catalogOid) {
    RelFileLocator locator = locators.get(catalogOid);
    if (locator == null) {
      locator = locateCatalog(catalogOid);
      locators.put(catalogOid, locator);
      files.markRead(locator);
    }
    return locator;
  }

  private RelationFork openFile(int catalogOid) {
    RelFileLocator locator = getCatalogFile(catalogOid);
    pool.completeDeferredEdits();
    RelationFork fork = pool.getFork(locator, ForkNumber.MAIN);
    if (pool.getBlockCount(fork) == 0 && files.engine().disk().size(fork.getFilePath(0)) < 0) {
      throw new InputException(
          "the file "
              + fork.getFilePath(0)
              + " of the system catalog "
              + catalogOid
              + " is missing: restore it, or use a full backup as the base");
    }
    return fork;
  }

  private RelFileLocator locateCatalog(int oid) {
    RelFileLocator mapped = findMappedFile(oid);
    if (mapped != null) {
      return mapped;
    }
    boolean mustBeMapped =
        database == 0
            || oid == PG_CLASS
            || oid == PG_ATTRIBUTE
            || oid == CatalogIndex.CLASS_BY_OID.oid()
            || oid == CatalogIndex.ATTRIBUTE_BY_RELATION.oid();
    CatalogRow row = mustBeMapped ? null : findRow(CatalogIndex.CLASS_BY_OID, committed, oid);
    RelFileLocator locator = row == null ? null : findFile(row);
    if (locator == null) {
      throw new InputException(
          "database "
              + Integer.toUnsignedString(database)
              + " has no file for the system catalog "
              + oid
              + ": its catalog is corrupted, so use another base");
    }
    return locator;
  }

  /** Returns the file of a row of {@code pg_class}, or null if it has none. */
  @Nullable RelFileLocator findFile(CatalogRow row) {
    int fileNumber = row.getInt32("relfilenode");
    if (fileNumber == 0) {
      return findMappedFile(row.getInt32("oid"));
    }
    int ownTablespace = row.getInt32("reltablespace");
    return new RelFileLocator(
        ownTablespace == 0 ? tablespace : ownTablespace, database, fileNumber);
  }

  private @Nullable RelFileLocator findMappedFile(int oid) {
    int shared = files.getRelationMap(RelFileLocator.GLOBAL_TABLESPACE, 0).getFileNumber(oid);
    if (shared != 0) {
      return new RelFileLocator(RelFileLocator.GLOBAL_TABLESPACE, 0, shared);
    }
    int local = database == 0 ? 0 : files.getRelationMap(tablespace, database).getFileNumber(oid);
    return local == 0 ? null : new RelFileLocator(tablespace, database, local);
  }

  private Map<String, Integer> getColumnOffsets(int catalogOid) {
    if (database == 0) {
      int tablespaceOffset = files.version().catalogLayout().databaseTablespaceOffset();
      return Map.of("oid", 0, "datname", Integer.BYTES, "dattablespace", tablespaceOffset);
    }
    Map<String, Integer> offsets = files.columnOffsets.get(catalogOid);
    if (offsets == null) {
      offsets = readColumnOffsets(catalogOid);
      if (offsets.isEmpty()) {
        throw new InputException(
            "pg_attribute of database "
                + Integer.toUnsignedString(database)
                + " does not describe the system catalog "
                + catalogOid
                + ": it is corrupted, so use another base");
      }
      files.columnOffsets.put(catalogOid, offsets);
    }
    return offsets;
  }

  /** In a catalog, a type of fixed length is aligned to its length, except for a name. */
  private Map<String, Integer> readColumnOffsets(int catalogOid) {
    int numberOffset = files.version().catalogLayout().attributeNumberOffset();
    Map<String, Integer> builtInOffsets =
        Map.of(
            "attrelid",
            0,
            "attname",
            Integer.BYTES,
            "attlen",
            numberOffset - Short.BYTES,
            "attnum",
            numberOffset);
    var columns = new TreeMap<Integer, CatalogRow>();
    for (CatalogRow row :
        findRows(CatalogIndex.ATTRIBUTE_BY_RELATION, committed, builtInOffsets, catalogOid)) {
      columns.put(row.getInt16("attnum"), row);
    }
    var offsets = new HashMap<String, Integer>();
    int offset = 0;
    for (int number = 1; ; number++) {
      CatalogRow column = columns.get(number);
      int length = column == null ? 0 : column.getInt16("attlen");
      if (column == null || length <= 0) {
        return offsets;
      }
      offset = length == CatalogRow.NAME_SIZE ? offset : Math.ceilDiv(offset, length) * length;
      offsets.put(new String(column.getNameBytes("attname"), US_ASCII), offset);
      offset += length;
    }
  }
}
