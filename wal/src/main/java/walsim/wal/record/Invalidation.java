package walsim.wal.record;

import java.util.List;
import walsim.wal.ByteReader;
import walsim.wal.ByteWriter;
import walsim.wal.RecordBuilder;
import walsim.wal.RecordType;
import walsim.wal.WalRecord;

/** A cache invalidation message. walsim writes only relation cache messages. */
public record Invalidation(int kind, int database, int relation) {
  public static final int CATALOG = -1;
  public static final int RELATION_CACHE = -2;
  public static final int STORAGE = -3;
  public static final int RELATION_MAP = -4;
  public static final int SNAPSHOT = -5;
  public static final int RELATION_SYNC = -6;

  /** The {@code relation} value that invalidates all relations. */
  public static final int ALL_RELATIONS = 0;

  /** Decodes the messages that a running transaction logged for logical decoding. */
  public static List<Invalidation> readAll(WalRecord record) {
    ByteReader in = record.main();
    return in.readList(in.readInt32(), Invalidation::read);
  }

  public RecordBuilder toRecord() {
    var out = new ByteWriter().writeInt32(1);
    write(out);
    return new RecordBuilder(RecordType.INVALIDATIONS, out);
  }

  /** Whether it is a catalog, relation cache, snapshot or relsync message for one relation. */
  public boolean hasRelation() {
    return relation != ALL_RELATIONS
        && (kind == CATALOG || kind == RELATION_CACHE || kind == SNAPSHOT || kind == RELATION_SYNC);
  }

  public static Invalidation ofRelation(int database, int relation) {
    return new Invalidation(RELATION_CACHE, database, relation);
  }

  public static Invalidation read(ByteReader in) {
    var message = new Invalidation((byte) in.readUint8(), in.skip(3).readInt32(), in.readInt32());
    in.skip(4);
    return message;
  }

  void write(ByteWriter out) {
    out.writeUint8(kind).writeZeros(3).writeInt32(database).writeInt32(relation).writeZeros(4);
  }
}
