package walsim.cluster.catalog;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import walsim.engine.scan.Visibility;
import walsim.engine.tuple.ToastReader;
import walsim.engine.tuple.TupleDecoder;
import walsim.engine.tuple.TupleDescriptor;
import walsim.engine.type.CorruptDataException;
import walsim.engine.type.DataType;
import walsim.engine.type.DatabaseEncoding;
import walsim.engine.type.Datum;
import walsim.engine.type.TextFormat;
import walsim.wal.InputException;
import walsim.wal.RelFileLocator;

/** One database of a {@link ClusterCatalog}. Not thread-safe. */
public final class DatabaseCatalog {
  private final CatalogFiles files;
  private final Database database;
  private final Visibility committed;
  private final Visibility visibility;
  private final CatalogTables tables;
  private final RelationLinks links = new RelationLinks(this);
  private final TypeCache types = new TypeCache(this);
  private final Map<Integer, Optional<Relation>> relations = new HashMap<>();
  private final Map<Integer, String> schemaNames = new HashMap<>();
  private final Map<Integer, List<Index>> indexesByTable = new HashMap<>();
  private final Map<Integer, ToastFiles> toastFiles = new HashMap<>();
  private @Nullable DatabaseEncoding encoding;

  DatabaseCatalog(
      CatalogFiles files, Database database, Visibility committed, Visibility visibility) {
    this.files = files;
    this.database = database;
    this.committed = committed;
    this.visibility = visibility;
    this.tables = new CatalogTables(files, database.tablespace(), database.oid(), committed);
  }

  public Database database() {
    return database;
  }

  public DatabaseEncoding getEncoding() {
    if (encoding == null) {
      try {
        encoding = DatabaseEncoding.ofId(readDatabaseRow().getInt32("encoding"));
      } catch (CorruptDataException e) {
        throw createCorruptionError(String.valueOf(e.getMessage()));
      }
    }
    return encoding;
  }

  /** The database's own row of {@code pg_database}, with all columns. */
  public CatalogRow readDatabaseRow() {
    return requireRow(CatalogIndex.DATABASE_BY_OID, database.oid());
  }

  /** The relation's row of {@code pg_class}, with all columns. */
  public CatalogRow readClassRow(Relation relation) {
    return requireRow(CatalogIndex.CLASS_BY_OID, relation.oid());
  }

  public Optional<Relation> findRelation(int oid) {
    Optional<Relation> relation = relations.get(oid);
    if (relation == null) {
      CatalogRow row = tables.findRow(CatalogIndex.CLASS_BY_OID, visibility, oid);
      relation = row == null ? Optional.empty() : Optional.of(createRelation(row));
      relations.put(oid, relation);
    }
    return relation;
  }

  public Optional<Relation> findRelation(String schema, String name) {
    for (Relation relation : findRelations(name)) {
      if (relation.schema().equals(schema)) {
        return Optional.of(relation);
      }
    }
    return Optional.empty();
  }

  /** Returns the relations of this name in all schemas. */
  public List<Relation> findRelations(String name) {
    var found = new ArrayList<Relation>();
    byte[] bytes = name.getBytes(UTF_8);
    if (CatalogNames.isAscii(bytes)) {
      for (CatalogRow row : tables.findRowsByName(CatalogIndex.CLASS_BY_NAME, visibility, bytes)) {
        found.add(createRelation(row));
      }
    } else {
      scanCatalog(
          CatalogTables.PG_CLASS,
          row -> {
            if (getName(row, "relname").equals(name)) {
              found.add(createRelation(row));
            }
          });
    }
    return found;
  }

  /** RelidByRelfilenumber. */
  Optional<Relation> findRelation(RelFileLocator locator) {
    boolean isDefault = locator.tablespace() == database.tablespace();
    if (isDefault || locator.database() == 0) {
      int mappedOid =
          files.getRelationMap(locator.tablespace(), locator.database()).getOid(locator.relation());
      if (mappedOid != 0) {
        return findRelation(mappedOid);
      }
    }
    for (CatalogRow row :
        findRows(
            CatalogIndex.CLASS_BY_FILE, isDefault ? 0 : locator.tablespace(), locator.relation())) {
      // A temporary relation's file has another name, and may have the same number.
      if (Persistence.of(row.getChar("relpersistence")) != Persistence.TEMPORARY) {
        return findRelation(row.getInt32("oid"));
      }
    }
    return Optional.empty();
  }

  /** Reads all of {@code pg_class}, and caches nothing. */
  public List<Relation> listRelations() {
    var all = new ArrayList<Relation>();
    scanCatalog(CatalogTables.PG_CLASS, row -> all.add(createRelation(row)));
    return all;
  }

  private Relation createRelation(CatalogRow row) {
    RelationKind kind = RelationKind.of(row.getChar("relkind"));
    return new Relation(
        database,
        row.getInt32("oid"),
        getSchemaName(row.getInt32("relnamespace")),
        getName(row, "relname"),
        kind,
        Persistence.of(row.getChar("relpersistence")),
        kind.hasStorage() ? tables.findFile(row) : null,
        row.getInt32("relam"),
        row.getInt32("reltoastrelid"),
        row.getInt32("relrewrite"),
        row.getInt16("relnatts"),
        row.getBoolean("relisshared"),
        row.getBoolean("relispartition"),
        row.getBoolean("relispopulated"),
        row.getBoolean("relhasrules"),
        row.getBoolean("relhastriggers"),
        row.getChar("relreplident"));
  }

  /** A schema can be renamed while its tables are written, so a committed name takes precedence. */
  public String getSchemaName(int oid) {
    String name = schemaNames.get(oid);
    if (name == null) {
      CatalogRow row = tables.findRow(CatalogIndex.NAMESPACE_BY_OID, committed, oid);
      row = row != null ? row : tables.findRow(CatalogIndex.NAMESPACE_BY_OID, visibility, oid);
      // A DROP SCHEMA that races with a CREATE can leave an object without a schema.
      name = row == null ? Integer.toUnsignedString(oid) : getName(row, "nspname");
      schemaNames.put(oid, name);
    }
    return name;
  }

  /**
   * Returns the table that an index or a TOAST table belongs to, the original of a rewrite's
   * transient relation, and any other relation itself. It is empty while DDL has created {@code
   * relation} and has not linked it yet.
   */
  public Optional<Relation> findOwner(Relation relation) {
    return links.findOwner(relation);
  }

  /** Returns the user columns in their order, dropped ones included. */
  public List<Column> listColumns(Relation relation) {
    return types.getRowType(relation).columns();
  }

  /** Returns the layout and types of the relation's tuples, with the defaults of added columns. */
  public TupleDescriptor getDescriptor(Relation relation) {
    return types.getRowType(relation).descriptor();
  }

  public DataType getType(int oid) {
    return types.getType(oid);
  }

  /** Returns the types with this {@code typname} in all schemas, by schema name. */
  public Map<String, DataType> findTypes(String name) {
    var found = new HashMap<String, DataType>();
    scanCatalog(
        CatalogIndex.TYPE_BY_OID.tableOid(),
        row -> {
          if (getName(row, "typname").equals(name)) {
            found.put(getSchemaName(row.getInt32("typnamespace")), getType(row.getInt32("oid")));
          }
        });
    return found;
  }

  /** Returns the indexes of a table, in the order of their OIDs. */
  public List<Index> listIndexes(Relation table) {
    List<Index> indexes = indexesByTable.get(table.oid());
    if (indexes == null) {
      indexes = new IndexCatalog(this).readIndexes(table);
      indexesByTable.put(table.oid(), indexes);
    }
    return indexes;
  }

  /** Returns the direct partitions or inheritance children, in the order of their OIDs. */
  public List<Relation> listChildren(Relation parent) {
    return links.listChildren(parent);
  }

  public List<Relation> listParents(Relation child) {
    return links.listParents(child);
  }

  /** Whether {@code condition} holds for a table, or for one from which it inherits. */
  public boolean matchesWithAncestors(Relation table, Predicate<Relation> condition) {
    return links.matchesWithAncestors(table, condition);
  }

  public CollationDefinition getCollation(int oid) {
    return new IndexCatalog(this).readCollation(requireRow(CatalogIndex.COLLATION_BY_OID, oid));
  }

  /** Returns the collations of this name, in any schema, that apply to the database's encoding. */
  public List<CollationDefinition> findCollations(String name) {
    return new IndexCatalog(this).findCollations(name);
  }

  public OperatorClass getOperatorClass(int oid) {
    CatalogRow row = requireRow(CatalogIndex.OPERATOR_CLASS_BY_OID, oid);
    return new OperatorClass(
        oid, getName(row, "opcname"), row.getInt32("opcintype"), row.getBoolean("opcdefault"));
  }

  /**
   * Returns a reader of this database's TOAST values, deleted ones included until their pruning.
   */
  public ToastReader createToastReader() {
    return new ToastFetcher(files.engine(), this::getToastFiles);
  }

  /**
   * Returns the files of the TOAST table {@code toastOid}.
   *
   * @throws CorruptDataException if there is none, since the OID may come from a TOAST pointer
   */
  public ToastFiles getToastFiles(int toastOid) {
    ToastFiles toast = toastFiles.get(toastOid);
    if (toast == null) {
      toast = new IndexCatalog(this).readToastFiles(toastOid);
      toastFiles.put(toastOid, toast);
    }
    return toast;
  }

  /** Returns the settings for the text of this database's values. */
  public TextFormat createTextFormat(ZoneId timeZone) {
    return new TextFormat(timeZone, getEncoding(), files.version());
  }

  /** Passes each row of a system catalog to {@code visitor}, which may call other methods. */
  public void scanCatalog(int catalogOid, Consumer<CatalogRow> visitor) {
    tables.scanTable(catalogOid, visibility, visitor);
  }

  /** Decodes a column of type {@code name}. */
  public String getName(CatalogRow row, String column) {
    return decodeName(row.getNameBytes(column));
  }

  String decodeName(byte[] name) {
    return CatalogNames.isAscii(name)
        ? new String(name, US_ASCII)
        : CatalogNames.decodeName(name, getEncoding());
  }

  /**
   * Reads any column of a catalog's row. Returns null for a null, or if there is no such column.
   */
  public @Nullable Datum readValue(CatalogRow row, String column) {
    TupleDescriptor descriptor = getDescriptor(requireRelation(row.catalogOid()));
    int index = descriptor.findColumn(column);
    try {
      return index < 0
          ? null
          : new TupleDecoder(descriptor, createToastReader())
              .setHeapTuple(row.bytes(), 0, row.bytes().length)
              .getValue(index);
    } catch (CorruptDataException e) {
      throw createCorruptionError("column " + column + " is invalid: " + e.getMessage());
    }
  }

  /** Reads a catalog's column of type {@code text} or {@code pg_node_tree}, like readValue. */
  public @Nullable String readText(CatalogRow row, String column) {
    if (row.hasFixedColumn(column)) {
      return getName(row, column);
    }
    Datum value = readValue(row, column);
    return value == null ? null : decodeName(value.toArray());
  }

  boolean isCompleteIndex(RelFileLocator index) {
    return files.isCompleteIndex(index);
  }

  List<CatalogRow> findRows(CatalogIndex index, int... oids) {
    return tables.findRows(index, visibility, oids);
  }

  List<CatalogRow> findCommittedRows(CatalogIndex index, int oid) {
    return tables.findRows(index, committed, oid);
  }

  @Nullable CatalogRow findRow(CatalogIndex index, int oid) {
    return tables.findRow(index, visibility, oid);
  }

  CatalogRow requireRow(CatalogIndex index, int oid) {
    CatalogRow row = findRow(index, oid);
    if (row == null) {
      throw createCorruptionError(
          "the system catalog "
              + index.tableOid()
              + " has no row for OID "
              + Integer.toUnsignedString(oid));
    }
    return row;
  }

  Relation requireRelation(int oid) {
    return findRelation(oid)
        .orElseThrow(() ->
            createCorruptionError("pg_class has no row for OID " + Integer.toUnsignedString(oid)));
  }

  InputException createCorruptionError(String problem) {
    return new InputException(
        "the catalog of database "
            + database.name()
            + " cannot be read: "
            + problem
            + (files.isConsistent()
                ? "; use another base"
                : "; the base is not consistent yet, so use an older one"));
  }
}
