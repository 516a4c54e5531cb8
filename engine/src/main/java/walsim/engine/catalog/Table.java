package walsim.engine.catalog;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.scan.IndexDefinition;
import walsim.engine.scan.IndexDefinition.KeyColumn;
import walsim.engine.tuple.Attribute;
import walsim.engine.tuple.TupleDescriptor;
import walsim.engine.type.DataTypes;
import walsim.wal.RelFileLocator;
import walsim.wal.Xids;

/** One version of the definition of a table, with its columns and indexes. Immutable. */
public final class Table implements CatalogEntry, Relation {
  /** The one database: {@code postgres} in a new cluster. */
  public static final int DATABASE = 5;

  public static final int MAX_NAME_BYTES = 63;

  /** MaxHeapAttributeNumber. */
  public static final int MAX_COLUMNS = 1600;

  public static final int DEFAULT_FILL_FACTOR = 100;

  private static final List<Column> KEY_VALUE_COLUMNS =
      List.of(Column.of("id", DataTypes.INT8).withNotNull(), Column.of("value", DataTypes.INT8));
  private static final List<KeyColumn> KEY_VALUE_KEYS = List.of(KeyColumn.of(0, false, false));

  private final String name;
  private final int oid;
  private final int file;
  private final List<Column> columns;
  private final List<Index> indexes;
  private final ReplicaIdentity replicaIdentity;
  private final int fillFactor;

  private final RelFileLocator heapLocator;
  private final TupleDescriptor descriptor;
  private final IndexDefinition[] definitions;

  /**
   * Creates a definition.
   *
   * @param oid the id in lock tags; unchanged when TRUNCATE assigns new files
   * @param file the relfilenode of the heap
   * @param indexes in order of OID
   * @param fillFactor the percentage of a heap page that inserts may fill
   */
  public Table(
      String name,
      int oid,
      int file,
      List<Column> columns,
      List<Index> indexes,
      ReplicaIdentity replicaIdentity,
      int fillFactor) {
    this.name = name;
    this.oid = oid;
    this.file = file;
    this.columns = List.copyOf(columns);
    this.indexes = List.copyOf(indexes);
    this.replicaIdentity = replicaIdentity;
    this.fillFactor = fillFactor;
    heapLocator = createLocator(file);
    var attributes = new ArrayList<Attribute>(columns.size());
    for (Column column : columns) {
      attributes.add(column.toAttribute());
    }
    descriptor = new TupleDescriptor(attributes);
    definitions = new IndexDefinition[indexes.size()];
    for (int i = 0; i < definitions.length; i++) {
      Index index = indexes.get(i);
      definitions[i] = IndexDefinition.of(index.name(), index.locator(), descriptor, index.keys());
    }
  }

  /**
   * Returns a key-value table: {@code (id bigint primary key, value bigint)}. Its index has the
   * next OID and the next file.
   */
  public static Table ofKeyValue(String name, int oid, int file) {
    var primaryKey =
        new Index(
            name + "_pkey", oid + 1, file + 1, Index.Kind.PRIMARY_KEY, KEY_VALUE_KEYS, Xids.NONE);
    return new Table(
        name,
        oid,
        file,
        KEY_VALUE_COLUMNS,
        List.of(primaryKey),
        ReplicaIdentity.DEFAULT,
        DEFAULT_FILL_FACTOR);
  }

  public static RelFileLocator createLocator(int file) {
    return new RelFileLocator(RelFileLocator.DEFAULT_TABLESPACE, DATABASE, file);
  }

  public String name() {
    return name;
  }

  @Override
  public int oid() {
    return oid;
  }

  public int file() {
    return file;
  }

  public List<Column> columns() {
    return columns;
  }

  public List<Index> indexes() {
    return indexes;
  }

  public ReplicaIdentity replicaIdentity() {
    return replicaIdentity;
  }

  public int fillFactor() {
    return fillFactor;
  }

  public TupleDescriptor descriptor() {
    return descriptor;
  }

  public RelFileLocator heapLocator() {
    return heapLocator;
  }

  /** Returns the file and the key order of one of {@link #indexes}. */
  public IndexDefinition getDefinition(Index index) {
    for (int i = 0; i < definitions.length; i++) {
      if (indexes.get(i).oid() == index.oid()) {
        return definitions[i];
      }
    }
    throw new IllegalArgumentException("table " + name + " has no index " + index.name());
  }

  public @Nullable Index findIndex(String indexName) {
    for (Index index : indexes) {
      if (index.name().equals(indexName)) {
        return index;
      }
    }
    return null;
  }

  public @Nullable Index findPrimaryKey() {
    for (Index index : indexes) {
      if (index.kind() == Index.Kind.PRIMARY_KEY) {
        return index;
      }
    }
    return null;
  }

  /** Returns the primary key of a table that must have one. */
  public Index getPrimaryKey() {
    Index primaryKey = findPrimaryKey();
    if (primaryKey == null) {
      throw new IllegalStateException("table " + name + " has no primary key");
    }
    return primaryKey;
  }

  /** Returns the files of the heap and of each index. */
  public List<RelFileLocator> listLocators() {
    var locators = new ArrayList<RelFileLocator>(List.of(heapLocator));
    indexes.forEach(index -> locators.add(index.locator()));
    return locators;
  }

  /** Returns the columns of the replica identity in ascending order, or none if it has none. */
  public int[] listIdentityColumns() {
    boolean[] isIdentity = new boolean[columns.size()];
    Index primaryKey = replicaIdentity == ReplicaIdentity.DEFAULT ? findPrimaryKey() : null;
    if (primaryKey != null) {
      primaryKey.keys().forEach(key -> isIdentity[key.tableColumn()] = true);
    }
    int[] identity = new int[isIdentity.length];
    int count = 0;
    for (int column = 0; column < isIdentity.length; column++) {
      if (isIdentity[column] || replicaIdentity == ReplicaIdentity.FULL) {
        identity[count++] = column;
      }
    }
    return Arrays.copyOf(identity, count);
  }

  /** Whether it has the columns and the primary key of {@link #ofKeyValue}. */
  public boolean isKeyValue() {
    Index primaryKey = findPrimaryKey();
    return columns.equals(KEY_VALUE_COLUMNS)
        && primaryKey != null
        && primaryKey.keys().equals(KEY_VALUE_KEYS);
  }

  public Table withColumns(List<Column> newColumns) {
    return new Table(name, oid, file, newColumns, indexes, replicaIdentity, fillFactor);
  }

  public Table withIndexes(List<Index> newIndexes) {
    return withFiles(file, newIndexes);
  }

  public Table withFiles(int heapFile, List<Index> newIndexes) {
    return new Table(name, oid, heapFile, columns, newIndexes, replicaIdentity, fillFactor);
  }

  public Table withOptions(ReplicaIdentity newIdentity, int newFillFactor) {
    return new Table(name, oid, file, columns, indexes, newIdentity, newFillFactor);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other == this
        || (other instanceof Table table
            && oid == table.oid
            && file == table.file
            && name.equals(table.name)
            && columns.equals(table.columns)
            && indexes.equals(table.indexes)
            && replicaIdentity == table.replicaIdentity
            && fillFactor == table.fillFactor);
  }

  @Override
  public int hashCode() {
    return 31 * oid + file;
  }

  @Override
  public String toString() {
    return "Table[name=" + name + ", oid=" + oid + ", file=" + file + "]";
  }
}
