package walsim.engine.type;

import walsim.wal.ByteTextBuilder;

/** json, which stores the text of its input. It has no equality. */
final class JsonType extends OutputOnlyType {
  JsonType(int oid) {
    super(oid, "json", TypeLayout.INT_ALIGNED_VARLENA);
  }

  @Override
  public boolean appendText(Datum value, TextFormat format, ByteTextBuilder out) {
    return format.encoding().appendUtf8(value, out) || appendMarkedBytes(value, out);
  }
}
