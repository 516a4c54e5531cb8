package walsim.sql.query;

import walsim.engine.page.Tid;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.engine.type.Datum;
import walsim.sql.SqlErrors;
import walsim.wal.ByteWriter;

/** The columns that every table has. */
public enum SystemColumn {
  CTID("ctid"),
  XMIN("xmin"),
  XMAX("xmax"),
  CMIN("cmin"),
  CMAX("cmax"),
  TABLEOID("tableoid");

  private final String label;

  SystemColumn(String label) {
    this.label = label;
  }

  public QueryTable.Column toColumn() {
    return new QueryTable.Column(label, getType(), null, true);
  }

  private DataType getType() {
    return switch (this) {
      case CTID -> DataTypes.TID;
      case XMIN, XMAX, CMIN, CMAX -> DataTypes.XID;
      case TABLEOID -> DataTypes.OID;
    };
  }

  public Datum readValue(int tableOid, long tid, int xmin, int xmax) {
    return switch (this) {
      case CTID ->
          Datum.of(
              new ByteWriter(Tid.SIZE)
                  .writeUint16(Tid.block(tid) >>> Short.SIZE)
                  .writeUint16(Tid.block(tid))
                  .writeUint16(Tid.offset(tid))
                  .toArray());
      case XMIN -> Datum.ofLong(xmin, Integer.BYTES);
      case XMAX -> Datum.ofLong(xmax, Integer.BYTES);
      case CMIN, CMAX ->
          throw SqlErrors.createUnsupportedError("the column " + label, "it is not in WAL");
      case TABLEOID -> Datum.ofLong(tableOid, Integer.BYTES);
    };
  }
}
