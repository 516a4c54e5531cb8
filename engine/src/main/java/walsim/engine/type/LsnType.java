package walsim.engine.type;

import walsim.wal.ByteTextBuilder;

/** pg_lsn. */
final class LsnType extends UnsignedType {
  LsnType(int oid) {
    super(oid, "pg_lsn", Long.BYTES, true);
  }

  @Override
  public boolean appendText(Datum value, TextFormat format, ByteTextBuilder out) {
    out.appendLsn("", value.getInt64(0), format.hasRule(TextRule.PADDED_LSN) ? 8 : 1);
    return true;
  }

  @Override
  public Datum parseText(String text, TextFormat format) {
    if (!text.matches("\\p{XDigit}{1,8}/\\p{XDigit}{1,8}")) {
      throw createSyntaxError(text);
    }
    int slash = text.indexOf('/');
    long high = Long.parseLong(text, 0, slash, 16);
    return Datum.ofLong(
        high << Integer.SIZE | Long.parseLong(text, slash + 1, text.length(), 16), Long.BYTES);
  }
}
