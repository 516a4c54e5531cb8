package walsim.analysis.index;

import java.util.ArrayList;
import java.util.Set;
import walsim.cluster.catalog.Database;
import walsim.cluster.catalog.DatabaseCatalog;
import walsim.cluster.catalog.Index;
import walsim.cluster.catalog.OperatorClass;
import walsim.cluster.catalog.Persistence;
import walsim.cluster.catalog.Relation;
import walsim.cluster.catalog.RelationKind;
import walsim.engine.Engine;
import walsim.engine.scan.IndexDefinition;
import walsim.engine.scan.IndexDefinition.KeyColumn;
import walsim.engine.tuple.TupleDescriptor;
import walsim.engine.type.DataType;

/** Derives the order of a B-tree from its operator classes and collations. */
public final class IndexDefinitions {
  private static final int NAME = 19;
  private static final int REGPROC = 24;
  private static final int TEXT = 25;
  private static final int OID = 26;
  private static final int CIDR = 650;
  private static final int INET = 869;
  private static final int VARCHAR = 1043;
  private static final int CSTRING = 2275;

  /** The OIDs of record, anyarray, anyenum, anyrange and anymultirange. */
  private static final Set<Integer> POLYMORPHIC_TYPES = Set.of(2249, 2277, 3500, 3831, 4537);

  /** The operator classes that compare bytes, whatever the collation. */
  private static final Set<String> PATTERN_CLASSES =
      Set.of("text_pattern_ops", "varchar_pattern_ops", "bpchar_pattern_ops");

  private IndexDefinitions() {}

  /** Whether {@code index} is a B-tree that recovery maintains and that queries may use. */
  public static boolean isScannable(Index index) {
    Relation relation = index.relation();
    return index.isUsable()
        && relation.accessMethod() == Relation.BTREE_ACCESS_METHOD
        && relation.persistence() == Persistence.PERMANENT
        && relation.locator() != null;
  }

  /** Whether {@code relation} has rows that recovery restores, and can have indexes. */
  static boolean isRecoveredTable(Relation relation) {
    return relation.locator() != null
        && relation.persistence() == Persistence.PERMANENT
        && relation.kind() != RelationKind.INDEX
        && relation.kind() != RelationKind.SEQUENCE;
  }

  /**
   * Whether a database has its files. DROP DATABASE removes them before its commit, so that WAL can
   * end with a database that is only in {@code pg_database}.
   */
  static boolean hasFiles(Engine engine, Database database) {
    String directory =
        engine.bufferPool().getDatabaseDirectory(database.tablespace(), database.oid());
    return engine.disk().size(directory + "/pg_filenode.map") >= 0;
  }

  /** Returns the definition of an index of {@code table} that {@link #isScannable}. */
  public static IndexDefinition create(DatabaseCatalog catalog, Relation table, Index index) {
    TupleDescriptor tableColumns = catalog.getDescriptor(table);
    TupleDescriptor indexColumns = catalog.getDescriptor(index.relation());
    var keys = new ArrayList<KeyColumn>();
    for (Index.Key key : index.keys()) {
      DataType type = indexColumns.getAttribute(keys.size()).type().getBaseType();
      OperatorClass operatorClass = catalog.getOperatorClass(key.operatorClassOid());
      boolean acceptsType = acceptsType(operatorClass, type.oid());
      boolean isDefault = acceptsType && operatorClass.isDefault();
      boolean isComparable =
          acceptsType
              && Relation.isSystemOid(operatorClass.oid())
              && type.isComparable()
              && (isDefault
                  ? !type.dependsOnCollation() || isByteOrder(catalog, key)
                  : PATTERN_CLASSES.contains(operatorClass.name()));
      int column = key.columnNumber() > 0 ? key.columnNumber() - 1 : KeyColumn.EXPRESSION;
      keys.add(
          new KeyColumn(
              column,
              key.isDescending(),
              key.sortsNullsFirst(),
              isComparable,
              isDefault
                  && column != KeyColumn.EXPRESSION
                  && tableColumns.getAttribute(column).collation() == key.collationOid()));
    }
    Relation relation = index.relation();
    return new IndexDefinition(
        relation.name(), relation.requireLocator(), indexColumns, keys, index.isPartial(), false);
  }

  /** A binary coercion can also give a column the order of another type, such as oid_ops. */
  private static boolean acceptsType(OperatorClass operatorClass, int type) {
    int input = operatorClass.inputTypeOid();
    return input == type
        || POLYMORPHIC_TYPES.contains(input)
        || (input == TEXT && type == VARCHAR)
        || (input == OID && type == REGPROC)
        || (input == INET && type == CIDR)
        || (input == NAME && type == CSTRING);
  }

  private static boolean isByteOrder(DatabaseCatalog catalog, Index.Key key) {
    return key.collationOid() != 0 && catalog.getCollation(key.collationOid()).isByteOrder();
  }
}
