package walsim.sql.system;

import static walsim.sql.QuotedNames.formatName;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.StringJoiner;
import walsim.engine.catalog.CatalogSnapshot;
import walsim.engine.catalog.Column;
import walsim.engine.catalog.Index;
import walsim.engine.catalog.Publication;
import walsim.engine.catalog.Table;
import walsim.engine.scan.IndexDefinition.KeyColumn;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.sql.system.SystemObjectFactory.Row;

/** The rows of the queries by which psql describes one table. */
final class TableDescription {
  /** The length of a varlena header, which type modifiers include. */
  private static final int MODIFIER_OFFSET = 4;

  private TableDescription() {}

  static List<Row> describeTable(Table table) {
    return List.of(
        Row.of(
            0,
            "r",
            !table.indexes().isEmpty(),
            false,
            false,
            false,
            false,
            false,
            false,
            "",
            0,
            "",
            "p",
            table.replicaIdentity().code(),
            "heap"));
  }

  static List<Row> describeColumns(Table table) {
    return table.columns().stream()
        .map(column ->
            Row.of(
                column.name(),
                formatType(column),
                column.defaultExpression(),
                column.isNotNull(),
                null,
                "",
                ""))
        .toList();
  }

  /** The last value, conperiod, is read only by psql 18 and later. */
  static List<Row> describeIndexes(Table table) {
    var indexes = new ArrayList<>(table.indexes());
    indexes.sort(
        Comparator.comparing((Index index) -> index.kind() != Index.Kind.PRIMARY_KEY)
            .thenComparing(Index::name));
    var rows = new ArrayList<Row>();
    for (Index index : indexes) {
      boolean isPrimary = index.kind() == Index.Kind.PRIMARY_KEY;
      boolean isConstraint = index.isConstraint();
      rows.add(
          Row.of(
              index.name(),
              isPrimary,
              index.isUnique(),
              false,
              true,
              formatIndex(table, index, ""),
              isConstraint
                  ? (isPrimary ? "PRIMARY KEY " : "UNIQUE ") + formatKeys(table, index)
                  : null,
              isConstraint ? (isPrimary ? "p" : "u") : null,
              isConstraint ? false : null,
              isConstraint ? false : null,
              false,
              0,
              false));
    }
    return rows;
  }

  static List<Row> listPublications(CatalogSnapshot catalog, Table table) {
    return catalog
        .streamEntries(Publication.class)
        .filter(publication -> catalog.isPublished(publication, table))
        .map(Publication::name)
        .sorted()
        .map(name -> Row.of(name, null, null))
        .toList();
  }

  /** pg_get_indexdef. */
  static String formatIndex(Table table, Index index, String schemaPrefix) {
    return (index.isUnique() ? "CREATE UNIQUE INDEX " : "CREATE INDEX ")
        + formatName(index.name())
        + " ON "
        + schemaPrefix
        + formatName(table.name())
        + " USING btree "
        + formatKeys(table, index);
  }

  private static String formatKeys(Table table, Index index) {
    var keys = new StringJoiner(", ", "(", ")");
    for (KeyColumn key : index.keys()) {
      String nullOrder = key.sortsNullsFirst() ? " NULLS FIRST" : " NULLS LAST";
      keys.add(
          formatName(table.columns().get(key.tableColumn()).name())
              + (key.isDescending() ? " DESC" : "")
              + (key.sortsNullsFirst() == key.isDescending() ? "" : nullOrder));
    }
    return keys.toString();
  }

  /** format_type. */
  private static String formatType(Column column) {
    DataType type = column.type();
    int modifier = column.typeModifier();
    if (modifier == Column.NO_TYPE_MODIFIER) {
      return type.equals(DataTypes.BPCHAR) ? "bpchar" : type.name();
    }
    int value = modifier - MODIFIER_OFFSET;
    if (type.equals(DataTypes.NUMERIC)) {
      // The scale is a signed field of 11 bits.
      return "numeric(" + (value >>> 16) + "," + (value << 21 >> 21) + ")";
    }
    return type.equals(DataTypes.VARCHAR) || type.equals(DataTypes.BPCHAR)
        ? type.name() + "(" + value + ")"
        : type.name().replaceFirst("^\\w+", "$0(" + modifier + ")");
  }
}
