package walsim.engine.catalog;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import walsim.engine.page.HeapTuple;
import walsim.engine.type.CorruptDataException;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.engine.type.Datum;
import walsim.wal.ByteReader;
import walsim.wal.ByteWriter;

/**
 * Encodes catalog entries as rows of bigints. A row begins with a negative type tag, or with the
 * OID of a key-value table. The remaining columns are packed bytes. An instance decodes the rows of
 * one snapshot.
 */
public final class CatalogRowCodec {
  private static final int PUBLICATION = -1;
  private static final int PUBLISHED_TABLE = -2;
  private static final int SUBSCRIPTION = -3;
  private static final int SUBSCRIBED_TABLE = -4;
  private static final int SEQUENCE = -5;

  private final TableRowCodec tables = new TableRowCodec();
  private final List<CatalogEntry> entries = new ArrayList<>();
  private final Map<Datum, Long> tids = new HashMap<>();

  CatalogRowCodec() {}

  /** Returns the column bytes of each row of {@code entry}. No two rows of a catalog are equal. */
  public static List<Datum> encodeRows(CatalogEntry entry) {
    var rows = new ArrayList<Datum>();
    for (ByteWriter row : writeRows(entry)) {
      rows.add(Datum.of(row.align().toArray()));
    }
    return rows;
  }

  private static List<ByteWriter> writeRows(CatalogEntry entry) {
    var out = new ByteWriter();
    switch (entry) {
      case Table table -> {
        return TableRowCodec.encodeRows(table);
      }
      case Sequence sequence -> {
        Sequence.Options options = sequence.options();
        out.writeInt64(SEQUENCE).writeString(sequence.name()).writeInt32(sequence.oid());
        out.writeInt32(sequence.file()).writeInt32(sequence.ownerTable());
        out.writeInt32(options.type().oid()).writeInt64(options.start());
        out.writeInt64(options.increment()).writeInt64(options.minimum());
        out.writeInt64(options.maximum()).writeBoolean(options.cycles());
      }
      case Publication publication -> {
        out.writeInt64(PUBLICATION).writeInt32(publication.oid()).writeString(publication.name());
        out.writeBoolean(publication.allTables());
      }
      case Publication.Member member ->
          out.writeInt64(PUBLISHED_TABLE)
              .writeInt32(member.publication())
              .writeInt32(member.table());
      case Subscription subscription -> {
        out.writeInt64(SUBSCRIPTION)
            .writeInt32(subscription.oid())
            .writeString(subscription.name());
        out.writeString(subscription.publisher()).writeUint16(subscription.publications().size());
        subscription.publications().forEach(out::writeString);
        out.writeUint16(subscription.origin()).writeBoolean(subscription.enabled());
        out.writeUint8(subscription.twoPhase().code()).writeBoolean(subscription.failover());
      }
      case Subscription.Member member -> {
        out.writeInt64(SUBSCRIBED_TABLE)
            .writeInt32(member.subscription())
            .writeInt32(member.table());
        out.writeUint8(member.state().code()).writeInt64(member.lsn());
      }
    }
    return List.of(out);
  }

  void addRow(HeapTuple row, long tid) {
    ByteReader data = row.data();
    byte[] bytes = data.readBytes(data.remaining());
    tids.put(Datum.of(bytes), tid);
    var in = new ByteReader(bytes);
    int tag = (int) in.readInt64();
    CatalogEntry entry = readEntry(tag, in);
    if (entry == null) {
      tables.addRow(tag, in);
    } else {
      entries.add(entry);
    }
  }

  CatalogSnapshot createSnapshot() {
    return new CatalogSnapshot(tables.assembleTables(), entries, tids);
  }

  /** Returns null for a row of a table. */
  private static @Nullable CatalogEntry readEntry(int tag, ByteReader in) {
    return switch (tag) {
      case SEQUENCE ->
          new Sequence(
              in.readString(),
              in.readInt32(),
              in.readInt32(),
              in.readInt32(),
              new Sequence.Options(
                  getType(in.readInt32()),
                  in.readInt64(),
                  in.readInt64(),
                  in.readInt64(),
                  in.readInt64(),
                  in.readBoolean()));
      case PUBLICATION -> new Publication(in.readInt32(), in.readString(), in.readBoolean());
      case PUBLISHED_TABLE -> new Publication.Member(in.readInt32(), in.readInt32());
      case SUBSCRIPTION ->
          new Subscription(
              in.readInt32(),
              in.readString(),
              in.readString(),
              List.copyOf(in.readList(in.readUint16(), ByteReader::readString)),
              in.readUint16(),
              in.readBoolean(),
              findByCode(
                  in.readUint8(), Subscription.TwoPhase.values(), Subscription.TwoPhase::code),
              // An older row ends here, or has zeros as padding.
              in.remaining() > 0 && in.readBoolean());
      case SUBSCRIBED_TABLE ->
          new Subscription.Member(
              in.readInt32(),
              in.readInt32(),
              findByCode(
                  in.readUint8(), Subscription.TableState.values(), Subscription.TableState::code),
              in.readInt64());
      default -> null;
    };
  }

  static DataType getType(int oid) {
    DataType type = DataTypes.findBuiltIn(oid);
    if (type == null) {
      throw new CorruptDataException("a catalog row refers to the unknown type OID " + oid);
    }
    return type;
  }

  static <T> T findByCode(int code, T[] values, Function<T, Character> codeOf) {
    return Arrays.stream(values)
        .filter(value -> codeOf.apply(value) == code)
        .findFirst()
        .orElseThrow();
  }
}
