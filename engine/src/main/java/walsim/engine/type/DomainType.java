package walsim.engine.type;

import walsim.wal.ByteTextBuilder;

/** A domain, whose values are those of its base type. */
final class DomainType extends DerivedType {
  DomainType(int oid, String name, DataType base) {
    super(oid, name, base.layout(), base.category(), base.getBaseType());
  }

  @Override
  public DataType getBaseType() {
    return component;
  }

  @Override
  public boolean appendText(Datum value, TextFormat format, ByteTextBuilder out) {
    return component.appendText(value, format, out);
  }

  @Override
  public Datum parseText(String text, TextFormat format) {
    return component.parseText(text, format);
  }

  @Override
  public int compare(Datum left, Datum right) {
    return component.compare(left, right);
  }
}
