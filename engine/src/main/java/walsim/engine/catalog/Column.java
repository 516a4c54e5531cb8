package walsim.engine.catalog;

import java.util.Set;
import org.jspecify.annotations.Nullable;
import walsim.engine.tuple.Attribute;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.engine.type.Datum;

/**
 * A column of a table (pg_attribute and pg_attrdef).
 *
 * @param typeModifier atttypmod, or {@link #NO_TYPE_MODIFIER}
 * @param defaultExpression the default as SQL text, or null if there is none
 * @param missingValue the value in rows that were written before the column was added
 * @param sequence the OID of a serial column's sequence, or {@link #NO_SEQUENCE}
 */
public record Column(
    String name,
    DataType type,
    int typeModifier,
    boolean isNotNull,
    @Nullable String defaultExpression,
    @Nullable Datum missingValue,
    int sequence) {
  public static final int NO_TYPE_MODIFIER = -1;
  public static final int NO_SEQUENCE = 0;

  /** In the definition of a new table: the sequence that is created with it. */
  public static final int NEW_SEQUENCE = -1;

  /** The OID of the database's default collation, which is C. */
  private static final int DEFAULT_COLLATION = 100;

  /** The types of variable length whose values cannot have a 1-byte header. */
  private static final Set<String> PLAIN_TYPES =
      Set.of("cstring", "int2vector", "oidvector", "tsquery");

  /** A nullable column without a default. */
  public static Column of(String name, DataType type) {
    return new Column(name, type, NO_TYPE_MODIFIER, false, null, null, NO_SEQUENCE);
  }

  /** A serial column of an integer {@code type}, for the definition of a new table. */
  public static Column ofSerial(String name, DataType type) {
    return new Column(name, type, NO_TYPE_MODIFIER, true, null, null, NEW_SEQUENCE);
  }

  public Column withNotNull() {
    return new Column(name, type, typeModifier, true, defaultExpression, missingValue, sequence);
  }

  /** Returns this column with a default that calls nextval on {@code owned}. */
  public Column withSequence(Sequence owned) {
    String expression = formatNextvalPrefix(owned) + "::regclass)";
    return new Column(name, type, typeModifier, isNotNull, expression, missingValue, owned.oid());
  }

  /** Whether the default calls nextval on {@code other}. */
  public boolean dependsOn(Sequence other) {
    return defaultExpression != null && defaultExpression.contains(formatNextvalPrefix(other));
  }

  private static String formatNextvalPrefix(Sequence sequence) {
    String name = sequence.name();
    String identifier =
        name.matches("[a-z_][a-z0-9_]*") ? name : '"' + name.replace("\"", "\"\"") + '"';
    return "nextval('" + identifier.replace("'", "''") + "'";
  }

  /** Whether the type is built in, and walsim writes it as PostgreSQL does. */
  public boolean hasStorableType() {
    return DataTypes.findBuiltIn(type.oid()) != null && !PLAIN_TYPES.contains(type.name());
  }

  Attribute toAttribute() {
    int collation = type.dependsOnCollation() ? DEFAULT_COLLATION : 0;
    return new Attribute(name, type, collation, false, missingValue);
  }
}
