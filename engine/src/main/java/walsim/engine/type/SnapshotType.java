package walsim.engine.type;

import walsim.wal.ByteTextBuilder;

/** pg_snapshot and txid_snapshot: a count, xmin, xmax and the running xids. */
final class SnapshotType extends OutputOnlyType {
  SnapshotType(int oid, String name) {
    super(oid, name, new TypeLayout(TypeLayout.VARLENA, 8));
  }

  @Override
  public boolean appendText(Datum value, TextFormat format, ByteTextBuilder out) {
    SnapshotValue snapshot = SnapshotValue.of(value);
    out.append(Long.toUnsignedString(snapshot.xmin())).append(':');
    out.append(Long.toUnsignedString(snapshot.xmax())).append(':');
    for (int index = 0; index < snapshot.running().size(); index++) {
      out.appendIf(index > 0, ",").append(Long.toUnsignedString(snapshot.running().get(index)));
    }
    return true;
  }
}
