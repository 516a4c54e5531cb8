package walsim.analysis.query;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import walsim.cluster.catalog.DatabaseCatalog;
import walsim.cluster.catalog.Relation;
import walsim.engine.type.CorruptDataException;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.engine.type.Datum;

/**
 * The position of a partition among its siblings, from the node tree in {@code relpartbound}: its
 * lower bound, its least list value, or its modulus and remainder. Text is ordered by its bytes,
 * and values that walsim cannot compare are ties.
 */
record PartitionBound(List<Key> keys) implements Comparable<PartitionBound> {
  private static final Pattern HASH_BOUND =
      Pattern.compile(":strategy h .*?:modulus (\\d{1,10}) :remainder (\\d{1,10})");

  /** MINVALUE or MAXVALUE, or a constant with its type and, unless it is null, its bytes. */
  private static final Pattern VALUE =
      Pattern.compile(":kind (-?1) |:consttype (\\d{1,10}) [^\\[}]*+(?:\\[ ([-\\d ]*+)\\])?");

  private static final Pattern BYTE = Pattern.compile("-?\\d{1,3}");

  /** The classes of bounds, in their order. */
  enum Kind {
    MINVALUE,
    VALUE,
    MAXVALUE,
    NULL,
    DEFAULT
  }

  /** One column of a bound. Only {@link Kind#VALUE} has a type and a value. */
  record Key(Kind kind, @Nullable DataType type, @Nullable Datum value) implements Comparable<Key> {
    static Key of(Kind kind) {
      return new Key(kind, null, null);
    }

    static Key ofNumber(String digits) {
      return new Key(Kind.VALUE, DataTypes.INT8, Datum.ofLong(Long.parseLong(digits), Long.BYTES));
    }

    @Override
    public int compareTo(Key other) {
      return type != null && value != null && other.value != null && type.isComparable()
          ? type.compare(value, other.value)
          : kind.compareTo(other.kind);
    }
  }

  static PartitionBound read(DatabaseCatalog catalog, Relation partition) {
    String tree = catalog.readText(catalog.readClassRow(partition), "relpartbound");
    if (tree == null || tree.contains(":is_default true")) {
      return new PartitionBound(List.of(Key.of(Kind.DEFAULT)));
    }
    Matcher hash = HASH_BOUND.matcher(tree);
    if (hash.find()) {
      return new PartitionBound(List.of(Key.ofNumber(hash.group(1)), Key.ofNumber(hash.group(2))));
    }
    // A range's upper bound follows its lower bound, which alone decides the order.
    var keys = new ArrayList<Key>();
    for (Matcher value = VALUE.matcher(tree); value.find(); ) {
      keys.add(readKey(catalog, value));
    }
    if (keys.isEmpty()) {
      throw new CorruptDataException("the partition \"" + partition.name() + "\" has no bound");
    }
    return new PartitionBound(tree.contains(":strategy l") ? List.of(Collections.min(keys)) : keys);
  }

  private static Key readKey(DatabaseCatalog catalog, Matcher value) {
    if (value.group(1) != null) {
      return Key.of(value.group(1).equals("1") ? Kind.MAXVALUE : Kind.MINVALUE);
    }
    if (value.group(3) == null) {
      return Key.of(Kind.NULL);
    }
    List<String> numbers = BYTE.matcher(value.group(3)).results().map(r -> r.group()).toList();
    byte[] bytes = new byte[numbers.size()];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = (byte) Integer.parseInt(numbers.get(i));
    }
    DataType type = catalog.getType((int) Long.parseLong(value.group(2)));
    Datum stored = Datum.of(bytes);
    return new Key(
        Kind.VALUE, type, type.layout().readValue(stored, 0, type.layout().findEnd(stored, 0)));
  }

  @Override
  public int compareTo(PartitionBound other) {
    for (int i = 0; i < Math.min(keys.size(), other.keys.size()); i++) {
      int order = keys.get(i).compareTo(other.keys.get(i));
      if (order != 0) {
        return order;
      }
    }
    return 0;
  }
}
