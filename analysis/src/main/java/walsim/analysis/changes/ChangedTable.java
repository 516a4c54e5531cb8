package walsim.analysis.changes;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import walsim.cluster.catalog.Column;
import walsim.cluster.catalog.Database;
import walsim.cluster.catalog.DatabaseCatalog;
import walsim.cluster.catalog.Index;
import walsim.cluster.catalog.Relation;
import walsim.engine.tuple.TupleDecoder;
import walsim.engine.tuple.TupleDescriptor;
import walsim.engine.type.DataType;
import walsim.engine.type.TextFormat;
import walsim.sql.QuotedNames;

/**
 * A table's names and columns at the time of a change. Successive changes share an instance until
 * the catalog changes, so its identity can be the key of a cache.
 */
public final class ChangedTable implements BufferedTable {
  private final Relation relation;
  private final String schema;
  private final String name;
  private final String qualifiedName;
  private final List<StoredColumn> columns;
  private final boolean hasOnlyKnownTypes;
  private final TextFormat textFormat;
  private final TupleDecoder oldRowDecoder;
  private final TupleDecoder newRowDecoder;

  /**
   * A column that is neither dropped nor virtual.
   *
   * @param index its index for a {@link TupleDecoder}
   * @param isKey whether it is part of the primary key, or else of one unique index
   */
  public record StoredColumn(
      int index,
      String name,
      DataType type,
      boolean isKey,
      boolean isGenerated,
      boolean isAlwaysIdentity) {
    /** Whether two rows have the same bytes here. It fetches no unchanged TOAST value. */
    public boolean hasSameValue(TupleDecoder oldRow, TupleDecoder newRow) {
      return oldRow.hasSameStoredValue(newRow, index)
          || Objects.equals(oldRow.getValue(index), newRow.getValue(index));
    }
  }

  /** Reads all that it needs from {@code catalog} at once, since replay changes its pages. */
  ChangedTable(
      DatabaseCatalog catalog, Relation relation, ToastSource toast, TextFormat textFormat) {
    TupleDescriptor descriptor = catalog.getDescriptor(relation);
    List<Integer> keyNumbers = listKeyNumbers(catalog.listIndexes(relation));
    var stored = new ArrayList<StoredColumn>();
    for (Column column : catalog.listColumns(relation)) {
      if (!column.isDropped() && column.generated() != 'v') {
        stored.add(
            new StoredColumn(
                column.number() - 1,
                column.name(),
                descriptor.getAttribute(column.number() - 1).type(),
                keyNumbers.contains(column.number()),
                column.generated() != 0,
                column.identity() == 'a'));
      }
    }
    this.relation = relation;
    this.schema = relation.schema();
    this.name = relation.name();
    this.qualifiedName = QuotedNames.formatQualifiedName(schema, name);
    this.columns = List.copyOf(stored);
    this.hasOnlyKnownTypes = stored.stream().allMatch(column -> column.type().isKnown());
    this.textFormat = textFormat;
    this.oldRowDecoder = new TupleDecoder(descriptor, toast);
    this.newRowDecoder = new TupleDecoder(descriptor, toast);
  }

  private ChangedTable(ChangedTable original, String schema, String name) {
    this.relation = original.relation;
    this.schema = schema;
    this.name = name;
    this.qualifiedName = QuotedNames.formatQualifiedName(schema, name);
    this.columns = original.columns;
    this.hasOnlyKnownTypes = original.hasOnlyKnownTypes;
    this.textFormat = original.textFormat;
    this.oldRowDecoder = original.oldRowDecoder;
    this.newRowDecoder = original.newRowDecoder;
  }

  ChangedTable withNames(String newSchema, String newName) {
    return new ChangedTable(this, newSchema, newName);
  }

  private static List<Integer> listKeyNumbers(List<Index> indexes) {
    List<Integer> keyNumbers = List.of();
    for (Index index : indexes) {
      var numbers = new ArrayList<Integer>();
      for (Index.Key key : index.keys()) {
        numbers.add(key.columnNumber());
      }
      boolean isKey =
          index.isUnique() && index.isUsable() && !index.isPartial() && !numbers.contains(0);
      if (index.isPrimary() || (isKey && keyNumbers.isEmpty())) {
        keyNumbers = numbers;
      }
    }
    return keyNumbers;
  }

  public Relation relation() {
    return relation;
  }

  public String schema() {
    return schema;
  }

  public String name() {
    return name;
  }

  public Database database() {
    return relation.database();
  }

  /** The schema and the name, each quoted if SQL needs that, such as {@code public."Orders"}. */
  public String qualifiedName() {
    return qualifiedName;
  }

  public List<StoredColumn> columns() {
    return columns;
  }

  /** If so, the text of a value does not depend on the catalog, as that of an OID alias does. */
  public boolean hasOnlyKnownTypes() {
    return hasOnlyKnownTypes;
  }

  public TupleDescriptor descriptor() {
    return oldRowDecoder.descriptor();
  }

  public TextFormat textFormat() {
    return textFormat;
  }

  TupleDecoder decodeOldRow(byte[] bytes, int position, int length) {
    return oldRowDecoder.setHeapTuple(bytes, position, length);
  }

  TupleDecoder decodeNewRow(byte[] bytes, int position, int length) {
    return newRowDecoder.setHeapTuple(bytes, position, length);
  }
}
