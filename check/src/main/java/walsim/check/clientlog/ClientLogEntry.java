package walsim.check.clientlog;

import java.util.List;
import walsim.engine.Durability;
import walsim.wal.ByteReader;
import walsim.wal.ByteWriter;
import walsim.wal.Bytes;

/**
 * An intent, which is logged before the client requests a commit or prepare, or an outcome, which
 * is logged after the response. An intent without an outcome is in doubt.
 *
 * @param lsn the end of the WAL when the entry was logged
 * @param standbyNames the standbys that had flushed a replicated outcome at that time; empty if
 *     they are not known
 */
public record ClientLogEntry(
    Kind kind,
    int xid,
    long lsn,
    Durability durability,
    List<RangeWrite> writes,
    List<String> standbyNames) {
  /** The type of an entry. */
  public enum Kind {
    INTENT("intent"),
    PREPARED("prepared"),
    COMMITTED("committed"),
    ROLLED_BACK("rolled back");

    private final String label;

    Kind(String label) {
      this.label = label;
    }

    public String label() {
      return label;
    }
  }

  /** The index of a value in these lists is its code in the file. */
  private static final List<Kind> KINDS =
      List.of(Kind.INTENT, Kind.PREPARED, Kind.COMMITTED, Kind.ROLLED_BACK);

  private static final List<Durability> DURABILITIES =
      List.of(Durability.NONE, Durability.LOCAL, Durability.REPLICATED, Durability.REMOTE_WRITTEN);

  public ClientLogEntry(
      Kind kind, int xid, long lsn, Durability durability, List<RangeWrite> writes) {
    this(kind, xid, lsn, durability, writes, List.of());
  }

  /** Whether the outcome must survive a crash of the node that acknowledged it. */
  public boolean isFlushed() {
    return durability != Durability.NONE;
  }

  /** Whether the outcome must survive the promotion of the standby {@code standbyName}. */
  public boolean isReplicatedTo(String standbyName) {
    return durability == Durability.REPLICATED
        && (standbyNames.isEmpty() || standbyNames.contains(standbyName));
  }

  /** The size in bytes of an entry's header: the length and the CRC of its body. */
  static final int HEADER_SIZE = 8;

  static ClientLogEntry read(ByteReader in) {
    return new ClientLogEntry(
        KINDS.get(in.readUint8()),
        in.readInt32(),
        in.readInt64(),
        DURABILITIES.get(in.readUint8()),
        in.readList(in.readInt32(), RangeWrite::read),
        in.remaining() == 0 ? List.of() : in.readList(in.readInt32(), ByteReader::readString));
  }

  void writeFramed(ByteWriter out) {
    int body = out.writeZeros(HEADER_SIZE).length();
    out.writeUint8(KINDS.indexOf(kind))
        .writeInt32(xid)
        .writeInt64(lsn)
        .writeUint8(DURABILITIES.indexOf(durability))
        .writeInt32(writes.size());
    writes.forEach(write -> write.write(out));
    if (!standbyNames.isEmpty()) {
      out.writeInt32(standbyNames.size());
      standbyNames.forEach(out::writeString);
    }
    int length = out.length() - body;
    Bytes.putInt32(out.array(), body - HEADER_SIZE, length);
    Bytes.putInt32(out.array(), body - Integer.BYTES, Bytes.computeCrc(out.array(), body, length));
  }
}
