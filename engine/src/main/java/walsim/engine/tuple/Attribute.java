package walsim.engine.tuple;

import org.jspecify.annotations.Nullable;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.engine.type.Datum;
import walsim.engine.type.TypeLayout;

/**
 * A column of a table, an index or a composite type (pg_attribute).
 *
 * @param collation attcollation, which is 0 if the type is not collatable
 * @param missingValue the value in tuples that were written before the column was added
 *     (attmissingval), or null if it is NULL there
 */
public record Attribute(
    String name, DataType type, int collation, boolean isDropped, @Nullable Datum missingValue) {
  public static Attribute of(String name, DataType type) {
    return new Attribute(name, type, 0, false, null);
  }

  /** A dropped column, which still occupies space in older tuples. */
  public static Attribute ofDropped(TypeLayout layout) {
    return new Attribute("", DataTypes.createUnknown(0, "dropped", layout), 0, true, null);
  }
}
