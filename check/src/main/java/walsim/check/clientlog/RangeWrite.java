package walsim.check.clientlog;

import java.util.List;
import walsim.engine.scan.KeyRange;
import walsim.wal.ByteReader;
import walsim.wal.ByteWriter;

/** One statement's effect on a key range of the table whose heap file number is {@code file}. */
public record RangeWrite(Kind kind, int file, KeyRange ids, long amount) {
  /** The operation on each id in the range. */
  public enum Kind {
    /** Inserts a row whose value is {@code amount}. */
    INSERT,
    /** Adds {@code amount} to the value of an existing row. */
    ADD,
    DELETE
  }

  /** The index of a kind in this list is its code in the file. */
  private static final List<Kind> KINDS = List.of(Kind.INSERT, Kind.ADD, Kind.DELETE);

  static RangeWrite read(ByteReader in) {
    return new RangeWrite(
        KINDS.get(in.readUint8()),
        in.readInt32(),
        new KeyRange(in.readInt64(), in.readInt64()),
        in.readInt64());
  }

  void write(ByteWriter out) {
    out.writeUint8(KINDS.indexOf(kind))
        .writeInt32(file)
        .writeInt64(ids.low())
        .writeInt64(ids.high())
        .writeInt64(amount);
  }
}
