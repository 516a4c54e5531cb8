package walsim.logical.decode;

import org.jspecify.annotations.Nullable;
import walsim.engine.runtime.Disk;
import walsim.logical.protocol.LoggedTupleEncoder;
import walsim.logical.protocol.TupleData;
import walsim.wal.ByteReader;
import walsim.wal.ByteWriter;
import walsim.wal.Xids;

/**
 * One transaction's changes in WAL order: the older ones in a spill file, and the rest in memory.
 */
public final class ChangeQueue {
  /** The kind, xid, relation and key of an entry, and the lengths of its two tuples. */
  private static final int HEADER_SIZE = 21;

  private static final String DIRECTORY = "pg_replspill";
  private static final int INITIAL_CAPACITY = 192;

  /** Larger than any entry, whose tuples each fit into a page. */
  private static final int READ_CHUNK_BYTES = 64 << 10;

  /** The type of an entry, which determines the meaning of its {@code relation} and {@code key}. */
  enum Kind {
    /**
     * As for {@code UPDATE} and {@code DELETE}, {@code relation} is a heap file number, and {@code
     * key} is the record's LSN. Only these three have tuples.
     */
    INSERT,
    UPDATE,
    DELETE,
    /** {@code relation} is a table's OID, and {@code key} is the record's LSN. */
    TRUNCATE,
    /** As for {@code CATALOG_DELETE}, {@code key} is the TID of a catalog row. */
    CATALOG_INSERT,
    CATALOG_DELETE,
    /** {@code key} is the historic snapshot for the entries that follow. */
    SNAPSHOT,
    /** {@code relation} is a table's OID, or {@code Invalidation.ALL_RELATIONS}. */
    INVALIDATION
  }

  private static final Kind[] KINDS = Kind.values();

  /** The current entry of an iteration. It is overwritten by the next. */
  static final class Entry {
    Kind kind = Kind.INSERT;
    int xid;
    int relation;
    long key;
    private byte[] bytes = {};
    private int oldOffset;
    private int oldLength;
    private int newLength;

    /** Returns the old key or tuple, or null if the entry has none. */
    @Nullable TupleData encodeOldTuple(LoggedTupleEncoder encoder) {
      return encoder.encode(bytes, oldOffset, oldLength);
    }

    /** Returns the new tuple, or null if the entry has none. */
    @Nullable TupleData encodeNewTuple(LoggedTupleEncoder encoder) {
      return encoder.encode(bytes, oldOffset + oldLength, newLength);
    }

    /** Reads the next entry. Returns false if {@code in} does not contain all of it. */
    private boolean read(ByteReader in) {
      if (in.remaining() < HEADER_SIZE) {
        return false;
      }
      kind = KINDS[in.readUint8()];
      xid = in.readInt32();
      relation = in.readInt32();
      key = in.readInt64();
      oldLength = in.readUint16();
      newLength = in.readUint16();
      if (in.remaining() < oldLength + newLength) {
        return false;
      }
      bytes = in.array();
      oldOffset = in.consumeBytes(oldLength + newLength);
      return true;
    }
  }

  /** Receives the entries in order. The iteration stops when it returns false. */
  interface Visitor {
    boolean visit(Entry entry);
  }

  private final Disk disk;
  private final String slotName;
  private final int topXid;
  private ByteWriter buffer = new ByteWriter(INITIAL_CAPACITY);
  private long spilledBytes;

  ChangeQueue(Disk disk, String slotName, int topXid) {
    this.disk = disk;
    this.slotName = slotName;
    this.topXid = topXid;
  }

  /** Deletes the spill files that remain after a crash. */
  public static void removeSpillFiles(Disk disk) {
    disk.list(DIRECTORY).forEach(name -> disk.delete(DIRECTORY + "/" + name));
  }

  /** Appends an entry without tuples, and returns its size. */
  int add(Kind kind, int xid, int relation, long key) {
    writeHeader(kind, xid, relation, key).writeInt32(0);
    return HEADER_SIZE;
  }

  /**
   * Appends an entry with the remaining bytes of {@code oldTuple} and {@code newTuple}, which have
   * the format of WAL or are empty. Returns its size.
   */
  int add(Kind kind, int xid, int relation, long key, ByteReader oldTuple, ByteReader newTuple) {
    writeHeader(kind, xid, relation, key)
        .writeUint16(oldTuple.remaining())
        .writeUint16(newTuple.remaining());
    appendTuple(oldTuple);
    appendTuple(newTuple);
    return HEADER_SIZE + oldTuple.remaining() + newTuple.remaining();
  }

  private void appendTuple(ByteReader tuple) {
    if (tuple.remaining() > 0) {
      buffer.writeBytes(tuple.array(), tuple.position(), tuple.remaining());
    }
  }

  @SuppressWarnings("EnumOrdinal") // No file outlives the process.
  private ByteWriter writeHeader(Kind kind, int xid, int relation, long key) {
    return buffer.writeUint8(kind.ordinal()).writeInt32(xid).writeInt32(relation).writeInt64(key);
  }

  int getBytesInMemory() {
    return buffer.length();
  }

  /** Appends the entries in memory to the spill file, and returns the bytes of memory freed. */
  int spill() {
    disk.write(getSpillFilePath(), spilledBytes, buffer.toArray());
    spilledBytes += buffer.length();
    return releaseMemory();
  }

  void forEach(Visitor visitor) {
    for (long offset = 0; offset < spilledBytes; ) {
      byte[] chunk = new byte[(int) Math.min(READ_CHUNK_BYTES, spilledBytes - offset)];
      disk.read(getSpillFilePath(), offset, chunk);
      int visitedBytes = visitEntries(chunk, chunk.length, visitor);
      if (visitedBytes < 0) {
        return;
      }
      assert visitedBytes > 0 : "partial entry at offset " + offset + " of " + getSpillFilePath();
      offset += visitedBytes;
    }
    visitEntries(buffer.array(), buffer.length(), visitor);
  }

  /** Returns the size of the complete entries in {@code bytes}, or -1 if the visitor stopped. */
  private static int visitEntries(byte[] bytes, int length, Visitor visitor) {
    var in = new ByteReader(bytes, 0, length);
    var entry = new Entry();
    int visitedBytes = 0;
    while (entry.read(in)) {
      if (!visitor.visit(entry)) {
        return -1;
      }
      visitedBytes = in.position();
    }
    return visitedBytes;
  }

  /** Deletes all entries, and returns the bytes of memory freed. */
  int discard() {
    if (spilledBytes > 0) {
      disk.delete(getSpillFilePath());
    }
    spilledBytes = 0;
    return releaseMemory();
  }

  private int releaseMemory() {
    int freedBytes = buffer.length();
    buffer = new ByteWriter(0);
    return freedBytes;
  }

  private String getSpillFilePath() {
    return DIRECTORY + "/" + slotName + "." + Xids.format(topXid);
  }
}
