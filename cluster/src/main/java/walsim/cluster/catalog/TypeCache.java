package walsim.cluster.catalog;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import walsim.engine.tuple.Attribute;
import walsim.engine.tuple.CompositeType;
import walsim.engine.tuple.TupleDescriptor;
import walsim.engine.type.ArrayValue;
import walsim.engine.type.CorruptDataException;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.engine.type.Datum;
import walsim.engine.type.EnumLabel;
import walsim.engine.type.TypeLayout;
import walsim.wal.InputException;

/** Builds and caches the types and tuple descriptors of one database (typcache, relcache). */
final class TypeCache {
  /** The columns of a relation, as catalog rows and as a descriptor. */
  record RowType(List<Column> columns, TupleDescriptor descriptor) {}

  /** The {@code typsubscript} of a true array type (array_subscript_handler). */
  static final int ARRAY_SUBSCRIPT_HANDLER = 6179;

  private final DatabaseCatalog catalog;
  private final Map<Integer, DataType> types = new HashMap<>();
  private final Map<Integer, RowType> rowTypes = new HashMap<>();
  private int depth;

  TypeCache(DatabaseCatalog catalog) {
    this.catalog = catalog;
  }

  RowType getRowType(Relation relation) {
    RowType rowType = rowTypes.get(relation.oid());
    if (rowType == null) {
      try {
        rowType = readRowType(relation);
      } catch (CorruptDataException e) {
        throw catalog.createCorruptionError(
            "a column of " + relation.name() + " is invalid: " + e.getMessage());
      }
      rowTypes.put(relation.oid(), rowType);
    }
    return rowType;
  }

  private RowType readRowType(Relation relation) {
    var rows = new TreeMap<Integer, CatalogRow>();
    for (CatalogRow row : catalog.findRows(CatalogIndex.ATTRIBUTE_BY_RELATION, relation.oid())) {
      rows.put(row.getInt16("attnum"), row);
    }
    var columns = new ArrayList<Column>();
    var attributes = new ArrayList<Attribute>();
    for (int number = 1; number <= relation.columnCount(); number++) {
      CatalogRow row = rows.get(number);
      if (row == null) {
        throw catalog.createCorruptionError(
            "pg_attribute has no row for column " + number + " of " + relation.name());
      }
      var column =
          new Column(
              number,
              catalog.getName(row, "attname"),
              row.getInt32("atttypid"),
              row.getInt32("atttypmod"),
              row.getInt32("attcollation"),
              row.getBoolean("attisdropped"),
              row.getBoolean("attnotnull"),
              row.getChar("attidentity"),
              row.getChar("attgenerated"));
      columns.add(column);
      attributes.add(createAttribute(relation, column, row));
    }
    return new RowType(List.copyOf(columns), new TupleDescriptor(attributes));
  }

  private Attribute createAttribute(Relation relation, Column column, CatalogRow row) {
    TypeLayout layout = TypeLayout.of(row.getInt16("attlen"), row.getChar("attalign"));
    if (column.isDropped()) {
      return Attribute.ofDropped(layout);
    }
    DataType type = getType(column.typeOid());
    if (!type.layout().equals(layout)) {
      type = DataTypes.createUnknown(type.oid(), type.name(), layout);
    }
    // Reading a missing value needs the descriptor of pg_attribute, which has none.
    boolean hasMissingValue =
        row.getBoolean("atthasmissing") && relation.oid() != CatalogTables.PG_ATTRIBUTE;
    return new Attribute(
        column.name(),
        type,
        column.collationOid(),
        false,
        hasMissingValue ? readMissingValue(row, layout) : null);
  }

  /** The value is stored as an array of one element. */
  private @Nullable Datum readMissingValue(CatalogRow row, TypeLayout layout) {
    Datum array = catalog.readValue(row, "attmissingval");
    List<@Nullable Datum> elements =
        array == null ? List.of() : ArrayValue.readElements(array, layout);
    return elements.isEmpty() ? null : elements.getFirst();
  }

  DataType getType(int oid) {
    DataType type = DataTypes.findBuiltIn(oid);
    type = type != null ? type : types.get(oid);
    if (type != null) {
      return type;
    }
    if (depth >= DataType.MAX_NESTING_DEPTH) {
      throw new InputException(
          "type "
              + Integer.toUnsignedString(oid)
              + " of database "
              + catalog.database().name()
              + " is nested more than "
              + DataType.MAX_NESTING_DEPTH
              + " levels deep, which is walsim's limit");
    }
    depth++;
    try {
      type = readType(oid);
    } finally {
      depth--;
    }
    types.put(oid, type);
    return type;
  }

  private DataType readType(int oid) {
    CatalogRow row = catalog.requireRow(CatalogIndex.TYPE_BY_OID, oid);
    String name = catalog.getName(row, "typname");
    return switch (row.getChar("typtype")) {
      case 'd' -> DataTypes.createDomain(oid, name, getType(row.getInt32("typbasetype")));
      case 'e' -> DataTypes.createEnum(oid, name, readEnumLabels(oid));
      case 'c' ->
          CompositeType.create(
              oid,
              name,
              getRowType(catalog.requireRelation(row.getInt32("typrelid"))).descriptor());
      case 'r' ->
          DataTypes.createRange(
              oid,
              name,
              getType(catalog.requireRow(CatalogIndex.RANGE_BY_TYPE, oid).getInt32("rngsubtype")));
      case 'm' ->
          DataTypes.createMultirange(
              oid,
              name,
              getType(
                  catalog
                      .requireRow(CatalogIndex.RANGE_BY_MULTIRANGE_TYPE, oid)
                      .getInt32("rngtypid")));
      default ->
          row.getInt32("typsubscript") == ARRAY_SUBSCRIPT_HANDLER
              ? DataTypes.createArray(oid, getType(row.getInt32("typelem")))
              : DataTypes.createUnknown(
                  oid, name, TypeLayout.of(row.getInt16("typlen"), row.getChar("typalign")));
    };
  }

  /** A label can be renamed while rows are written, so a committed name takes precedence. */
  private List<EnumLabel> readEnumLabels(int typeOid) {
    var rows = new ArrayList<>(catalog.findRows(CatalogIndex.ENUM_BY_TYPE, typeOid));
    rows.addAll(catalog.findCommittedRows(CatalogIndex.ENUM_BY_TYPE, typeOid));
    var labels = new LinkedHashMap<Integer, EnumLabel>();
    for (CatalogRow row : rows) {
      int oid = row.getInt32("oid");
      float sortOrder = Float.intBitsToFloat(row.getInt32("enumsortorder"));
      labels.put(oid, new EnumLabel(oid, sortOrder, catalog.getName(row, "enumlabel")));
    }
    return List.copyOf(labels.values());
  }
}
