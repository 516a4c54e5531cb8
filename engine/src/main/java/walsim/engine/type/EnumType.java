package walsim.engine.type;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.wal.ByteTextBuilder;

/** An enum type, with the labels that it had when it was read from the catalog. */
final class EnumType extends DataType {
  private final Map<Integer, EnumLabel> labelsByOid = new HashMap<>();

  EnumType(int oid, String name, List<EnumLabel> labels) {
    super(oid, name, new TypeLayout(4, 4), TypeCategory.ENUM);
    for (EnumLabel label : labels) {
      labelsByOid.put(label.oid(), label);
    }
  }

  @Override
  public boolean appendText(Datum value, TextFormat format, ByteTextBuilder out) {
    EnumLabel label = labelsByOid.get(value.getInt32(0));
    if (label == null) {
      return appendMarkedBytes(value, out);
    }
    out.appendUtf8(label.label());
    return true;
  }

  @Override
  public Datum parseText(String text, TextFormat format) {
    for (EnumLabel label : labelsByOid.values()) {
      if (label.label().equals(text)) {
        return Datum.ofLong(label.oid(), Integer.BYTES);
      }
    }
    throw new SqlException(
        SqlState.INVALID_TEXT_REPRESENTATION,
        "invalid input value for enum " + name() + ": \"" + text + "\"");
  }

  @Override
  public int compare(Datum left, Datum right) {
    return left.equals(right) ? 0 : Float.compare(getSortOrder(left), getSortOrder(right));
  }

  private float getSortOrder(Datum value) {
    EnumLabel label = labelsByOid.get(value.getInt32(0));
    if (label == null) {
      throw createCorruptionError(
          "pg_enum has no label with OID " + Integer.toUnsignedString(value.getInt32(0)));
    }
    return label.sortOrder();
  }
}
