package walsim.engine.scan;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import walsim.engine.page.IndexTuple;
import walsim.engine.page.Tid;
import walsim.engine.tuple.Attribute;
import walsim.engine.tuple.TupleDecoder;
import walsim.engine.tuple.TupleDescriptor;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.engine.type.Datum;
import walsim.engine.type.TextFormat;
import walsim.wal.RelFileLocator;

/**
 * The file, the columns and the order of a B-tree.
 *
 * @param descriptor the columns of its leaf entries: the keys, and then those of INCLUDE
 * @param isPartial whether it has a predicate, and so lacks some rows
 * @param hasHeapTidKey whether it is known to order equal keys by heap TID, as version 4 does
 */
public record IndexDefinition(
    String name,
    RelFileLocator locator,
    TupleDescriptor descriptor,
    List<KeyColumn> keys,
    boolean isPartial,
    boolean hasHeapTidKey) {

  /** The most columns of an index (INDEX_MAX_KEYS). */
  public static final int MAX_COLUMNS = 32;

  /**
   * One key column.
   *
   * @param tableColumn the zero-based column of the table, or {@link #EXPRESSION}
   * @param isComparable whether {@code DataType.compare} gives the order of the operator class and
   *     the collation. Only such a column can bound a scan
   * @param hasColumnOrder whether that order is the one of the column's own operators and ORDER BY
   */
  public record KeyColumn(
      int tableColumn,
      boolean isDescending,
      boolean sortsNullsFirst,
      boolean isComparable,
      boolean hasColumnOrder) {
    public static final int EXPRESSION = -1;

    /** A column of a table, in the order of its type. */
    public static KeyColumn of(int tableColumn, boolean isDescending, boolean sortsNullsFirst) {
      return new KeyColumn(tableColumn, isDescending, sortsNullsFirst, true, true);
    }
  }

  /** The lowest or the highest value of a range, whatever the direction of the column. */
  public record Bound(Datum value, boolean isInclusive) {}

  /** Defines an index that walsim writes, on columns of a table with {@code tableColumns}. */
  public static IndexDefinition of(
      String name, RelFileLocator locator, TupleDescriptor tableColumns, List<KeyColumn> keys) {
    var attributes = new ArrayList<Attribute>();
    for (KeyColumn key : keys) {
      Attribute column = tableColumns.getAttribute(key.tableColumn());
      // As with name_ops, a name is stored without its padding.
      DataType type = column.type().equals(DataTypes.NAME) ? DataTypes.CSTRING : column.type();
      attributes.add(new Attribute(column.name(), type, column.collation(), false, null));
    }
    return new IndexDefinition(
        name, locator, new TupleDescriptor(attributes), List.copyOf(keys), false, true);
  }

  /** Returns the key of a table's row. No key column may be an expression. */
  public @Nullable Datum[] extractKey(@Nullable Datum[] row) {
    @Nullable Datum[] key = new Datum[keys.size()];
    for (int column = 0; column < key.length; column++) {
      key[column] = row[keys.get(column).tableColumn()];
    }
    return key;
  }

  /** Formats a key for an error's detail, as {@code (a, b)=(1, x)} (BuildIndexValueDescription). */
  public String formatKey(@Nullable Datum[] key, TextFormat format) {
    var names = new StringJoiner(", ", "(", ")=");
    var values = new StringJoiner(", ", "(", ")");
    for (int column = 0; column < keys.size(); column++) {
      Attribute attribute = descriptor.getAttribute(column);
      Datum value = key[column];
      String name = attribute.name();
      names.add(name.matches("[a-z_][a-z0-9_]*") ? name : '"' + name.replace("\"", "\"\"") + '"');
      values.add(value == null ? "null" : attribute.type().formatText(value, format));
    }
    return names.toString() + values;
  }

  /**
   * Returns the range of the entries whose leading columns equal {@code equalValues}, and whose
   * next column is within the bounds. The range is exact, and is for one thread. A bound excludes
   * nulls. Every column that has a value or a bound must be comparable.
   *
   * @param equalValues a null element selects NULL
   */
  public IndexRange createRange(
      List<? extends @Nullable Datum> equalValues, @Nullable Bound lower, @Nullable Bound upper) {
    @Nullable Datum[] prefix = equalValues.toArray(new Datum[equalValues.size()]);
    if (lower == null && upper == null) {
      return new IndexRange(createKey(prefix, false, false), createKey(prefix, true, true));
    }
    boolean descending = keys.get(prefix.length).isDescending();
    return new IndexRange(
        createBoundKey(prefix, descending ? upper : lower, false),
        createBoundKey(prefix, descending ? lower : upper, true));
  }

  private IndexKey createBoundKey(@Nullable Datum[] prefix, @Nullable Bound bound, boolean isEnd) {
    boolean nullsAreOnThisSide = keys.get(prefix.length).sortsNullsFirst() != isEnd;
    if (bound == null && !nullsAreOnThisSide) {
      return createKey(prefix, isEnd, isEnd);
    }
    @Nullable Datum[] values = Arrays.copyOf(prefix, prefix.length + 1);
    values[prefix.length] = bound == null ? null : bound.value();
    return createKey(values, isEnd == (bound != null && bound.isInclusive()), isEnd);
  }

  /**
   * Returns the position before or after all entries whose key begins with {@code values}. The
   * start of a range is also after a pivot that has exactly these values, if only smaller keys can
   * be to its left.
   */
  private IndexKey createKey(@Nullable Datum[] values, boolean after, boolean isEnd) {
    for (int column = 0; column < values.length; column++) {
      if (!keys.get(column).isComparable()) {
        throw new IllegalArgumentException(
            "column " + column + " of " + name + " is not comparable");
      }
    }
    if (after) {
      return new IndexKey(this, values, IndexKey.AFTER_ALL);
    }
    boolean skipsPivot = hasHeapTidKey && !isEnd && values.length == keys.size();
    return new IndexKey(this, values, skipsPivot ? Tid.MIN : IndexKey.BEFORE_ALL);
  }

  /** Makes {@code decoder} read {@code tuple}, and returns the tuple's number of key columns. */
  public int selectTuple(TupleDecoder decoder, IndexTuple tuple) {
    int keyCount = tuple.getColumnCount(keys.size());
    decoder.setIndexTuple(tuple.bytes(), tuple.position(), keyCount);
    return keyCount;
  }

  /**
   * Compares two values of a key column in the order of the index. Unless one is null, the column
   * must be comparable.
   */
  public int compareValues(int column, @Nullable Datum left, @Nullable Datum right) {
    KeyColumn key = keys.get(column);
    if (left == null || right == null) {
      int order = Boolean.compare(left == null, right == null);
      return key.sortsNullsFirst() ? -order : order;
    }
    int order = Integer.signum(descriptor.getAttribute(column).type().compare(left, right));
    return key.isDescending() ? -order : order;
  }
}
