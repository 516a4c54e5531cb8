package walsim.analysis.query;

import static walsim.sql.SqlErrors.createUnsupportedError;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import walsim.analysis.replay.RecordedCluster;
import walsim.analysis.replay.SelectiveReplay;
import walsim.cluster.catalog.CatalogObjectNames;
import walsim.cluster.catalog.Column;
import walsim.cluster.catalog.DatabaseCatalog;
import walsim.cluster.catalog.Index;
import walsim.cluster.catalog.Persistence;
import walsim.cluster.catalog.Relation;
import walsim.cluster.catalog.RelationKind;
import walsim.engine.Transaction;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.scan.Visibility;
import walsim.engine.tuple.Attribute;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.engine.type.TextFormat;
import walsim.sql.QualifiedName;
import walsim.sql.expression.Collation;
import walsim.sql.query.QueryCatalog;
import walsim.sql.query.QueryTable;
import walsim.sql.query.SystemColumn;

/** One database of a recovered cluster, as a superuser sees it. */
final class RecordedDatabase implements QueryCatalog {
  private static final String SYSTEM_SCHEMA = QualifiedName.SYSTEM_SCHEMA;

  private final RecordedCluster cluster;
  private final DatabaseCatalog catalog;
  private final Visibility snapshot;
  private final @Nullable Transaction transaction;
  private final List<String> searchPath;
  private final TextFormat format;
  private final Collations collations;

  /** {@code transaction} is that of a client's session, which can be interrupted; or null. */
  RecordedDatabase(
      RecordedCluster cluster,
      DatabaseCatalog catalog,
      Visibility snapshot,
      @Nullable Transaction transaction,
      ZoneId timeZone) {
    this.cluster = cluster;
    this.catalog = catalog;
    this.snapshot = snapshot;
    this.transaction = transaction;
    this.searchPath =
        transaction == null
            ? SearchPath.DEFAULT
            : SearchPath.listSchemas(transaction.backend().settings());
    this.format = CatalogObjectNames.createTextFormat(catalog, timeZone, searchPath);
    this.collations = new Collations(catalog);
  }

  @Override
  public TextFormat getTextFormat() {
    return format;
  }

  private List<String> listSchemas(QualifiedName name) {
    String schema = name.schema();
    return schema == null ? searchPath : List.of(schema);
  }

  @Override
  public @Nullable DataType findType(QualifiedName name) {
    DataType builtIn = DataTypes.findBuiltIn(name.name());
    if (builtIn != null && listSchemas(name).contains(SYSTEM_SCHEMA)) {
      return builtIn;
    }
    Map<String, DataType> typesBySchema = catalog.findTypes(name.name());
    for (String schema : listSchemas(name)) {
      if (typesBySchema.containsKey(schema)) {
        return typesBySchema.get(schema);
      }
    }
    return null;
  }

  @Override
  public @Nullable Collation findCollation(QualifiedName name) {
    return collations.findByName(name.name());
  }

  @Override
  public Collation getDefaultCollation() {
    return collations.getByOid(Collation.DEFAULT_OID);
  }

  @Override
  public QueryTable openTable(QualifiedName name, boolean only) {
    Relation table = requireRelation(name);
    List<Relation> heaps = listHeaps(name, only);
    var columns = new ArrayList<QueryTable.Column>();
    for (Attribute attribute : catalog.getDescriptor(table).attributes()) {
      if (!attribute.isDropped()) {
        Collation collation =
            attribute.collation() == 0 ? null : collations.getByOid(attribute.collation());
        columns.add(new QueryTable.Column(attribute.name(), attribute.type(), collation, false));
      }
    }
    for (SystemColumn column : SystemColumn.values()) {
      columns.add(column.toColumn());
    }
    var parts = new ArrayList<RecordedHeap>();
    for (Relation heap : heaps) {
      parts.add(new RecordedHeap(cluster.engine(), catalog, snapshot, transaction, heap, columns));
    }
    return new QueryTable(table.schema(), table.name(), columns, listPrimaryKey(table), parts);
  }

  /**
   * Returns the indexes among the columns that are not dropped. A deferrable key does not count.
   */
  private List<Integer> listPrimaryKey(Relation table) {
    List<Integer> liveNumbers =
        catalog.listColumns(table).stream()
            .filter(column -> !column.isDropped())
            .map(Column::number)
            .toList();
    for (Index index : catalog.listIndexes(table)) {
      if (index.isPrimary() && index.isImmediate()) {
        return index.keys().stream().map(key -> liveNumbers.indexOf(key.columnNumber())).toList();
      }
    }
    return List.of();
  }

  /** Returns the relations that store the table's rows, in the order of a sequential scan. */
  List<Relation> listHeaps(QualifiedName name, boolean only) {
    Relation table = requireRelation(name);
    requireReadable(table);
    var heaps = new ArrayList<Relation>();
    for (Relation member : only ? List.of(table) : new TableHierarchy(catalog).listMembers(table)) {
      // A temporary child belongs to another session, so PostgreSQL omits it.
      if (member.persistence() != Persistence.TEMPORARY) {
        requireReadable(member);
        if (member.locator() != null) {
          heaps.add(member);
        }
      }
    }
    return heaps;
  }

  /** Returns the table and every relation whose pages a query of it may read. */
  List<Relation> listReadRelations(QualifiedName name, boolean only) {
    var relations = new ArrayList<>(List.of(requireRelation(name)));
    for (Relation heap : listHeaps(name, only)) {
      relations.addAll(SelectiveReplay.listStorageRelations(catalog, heap));
    }
    return relations;
  }

  DatabaseCatalog catalog() {
    return catalog;
  }

  private Relation requireRelation(QualifiedName name) {
    List<Relation> candidates = catalog.findRelations(name.name());
    for (String schema : listSchemas(name)) {
      Optional<Relation> found =
          candidates.stream().filter(relation -> relation.schema().equals(schema)).findFirst();
      if (found.isPresent()) {
        return found.get();
      }
    }
    throw new SqlException(
        SqlState.UNDEFINED_TABLE,
        "relation \"" + name + "\" does not exist",
        candidates.isEmpty()
            ? "in database " + catalog.database().name() + " at the target"
            : "schema " + candidates.getFirst().schema() + " has one of that name",
        false);
  }

  private static void requireReadable(Relation relation) {
    String description = relation.kind().label() + " \"" + relation.name() + "\"";
    switch (relation.kind()) {
      case TABLE, PARTITIONED_TABLE, MATERIALIZED_VIEW, TOAST_TABLE, SEQUENCE -> {}
      case VIEW -> throw createUnsupportedError("reading the " + description, "query its tables");
      case FOREIGN_TABLE, OTHER -> throw createUnsupportedError("reading the " + description);
      case INDEX, PARTITIONED_INDEX, COMPOSITE_TYPE ->
          throw new SqlException(SqlState.WRONG_OBJECT_TYPE, "cannot open the " + description);
    }
    if (relation.persistence() != Persistence.PERMANENT) {
      throw new SqlException(
          SqlState.FEATURE_NOT_SUPPORTED,
          "cannot access temporary or unlogged relations during recovery",
          "the rows of the " + description + " are not in WAL",
          false);
    }
    if (!relation.isPopulated()) {
      throw new SqlException(
          SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE, description + " has not been populated");
    }
    if (relation.locator() != null
        && relation.kind() != RelationKind.SEQUENCE
        && relation.accessMethod() != Relation.HEAP_ACCESS_METHOD) {
      throw createUnsupportedError("the access method of the " + description);
    }
  }
}
