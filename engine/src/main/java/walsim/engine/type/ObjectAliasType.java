package walsim.engine.type;

import walsim.wal.ByteTextBuilder;

/** regclass and the other OID alias types, whose text is the name of a catalog object. */
final class ObjectAliasType extends UnsignedType {
  private final String zeroText;

  ObjectAliasType(int oid, String name) {
    super(oid, name, Integer.BYTES, true);
    zeroText = name.startsWith("regoper") ? "0" : "-";
  }

  @Override
  public boolean isKnown() {
    return false;
  }

  @Override
  public boolean appendText(Datum value, TextFormat format, ByteTextBuilder out) {
    int objectOid = value.getInt32(0);
    String text = objectOid == 0 ? zeroText : format.objectNames().findName(this, objectOid);
    if (text == null) {
      return appendMarkedBytes(value, out);
    }
    out.appendUtf8(text);
    return true;
  }

  @Override
  public Datum parseText(String text, TextFormat format) {
    if (text.equals(zeroText) || text.matches("\\d+")) {
      return DataTypes.OID.parseText(text.equals(zeroText) ? "0" : text, format);
    }
    Integer objectOid = format.objectNames().findOid(this, text);
    if (objectOid == null) {
      throw Literals.createUnsupportedError(text, name(), "the OID");
    }
    return Datum.ofLong(objectOid, Integer.BYTES);
  }
}
