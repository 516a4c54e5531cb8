package walsim.engine.type;

import walsim.wal.ByteTextBuilder;

/** A type whose functions walsim does not have, such as an extension's. */
final class UnknownType extends OutputOnlyType {
  UnknownType(int oid, String name, TypeLayout layout) {
    super(oid, name, layout);
  }

  @Override
  public boolean isKnown() {
    return false;
  }

  @Override
  public boolean appendText(Datum value, TextFormat format, ByteTextBuilder out) {
    return appendMarkedBytes(value, out);
  }
}
