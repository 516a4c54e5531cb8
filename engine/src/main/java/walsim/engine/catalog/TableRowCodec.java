package walsim.engine.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import walsim.engine.scan.IndexDefinition.KeyColumn;
import walsim.engine.type.Datum;
import walsim.wal.ByteReader;
import walsim.wal.ByteWriter;

/**
 * The catalog rows of tables: one for the table, one for each column and one for each index. So a
 * table may be wider than a page, and concurrent transactions can each add an index. A key-value
 * table and its primary key take a single row, which begins with the table's OID instead of a tag.
 * An instance assembles tables from their rows, which it accepts in any order.
 */
final class TableRowCodec {
  private static final int TABLE = -6;
  private static final int COLUMN = -7;
  private static final int INDEX = -8;
  private static final int ABSENT = -1;

  /** The tables without the parts that have rows of their own. */
  private final List<Table> tables = new ArrayList<>();

  /** By table OID, and then by column number or index OID. */
  private final Map<Integer, Map<Integer, Column>> columns = new HashMap<>();

  private final Map<Integer, Map<Integer, Index>> indexes = new HashMap<>();

  static List<ByteWriter> encodeRows(Table table) {
    var rows = new ArrayList<ByteWriter>();
    Table keyValue = Table.ofKeyValue(table.name(), table.oid(), table.file());
    boolean isCompact =
        table.indexes().containsAll(keyValue.indexes())
            && table.isKeyValue()
            && table.replicaIdentity() == keyValue.replicaIdentity()
            && table.fillFactor() == keyValue.fillFactor();
    if (isCompact) {
      byte[] name = Arrays.copyOf(table.name().getBytes(UTF_8), Table.MAX_NAME_BYTES + 1);
      rows.add(new ByteWriter().writeInt64(table.oid()).writeInt64(table.file()).writeBytes(name));
    } else {
      ByteWriter out = beginRow(TABLE, table).writeInt32(table.file()).writeString(table.name());
      rows.add(out.writeUint8(table.replicaIdentity().code()).writeUint8(table.fillFactor()));
      for (int number = 0; number < table.columns().size(); number++) {
        rows.add(
            writeColumn(table.columns().get(number), beginRow(COLUMN, table).writeUint16(number)));
      }
    }
    for (Index index : table.indexes()) {
      if (!isCompact || index.kind() != Index.Kind.PRIMARY_KEY) {
        rows.add(writeIndex(index, beginRow(INDEX, table)));
      }
    }
    return rows;
  }

  private static ByteWriter beginRow(int tag, Table table) {
    return new ByteWriter().writeInt64(tag).writeInt32(table.oid());
  }

  private static ByteWriter writeColumn(Column column, ByteWriter out) {
    out.writeString(column.name()).writeInt32(column.type().oid());
    out.writeInt32(column.typeModifier()).writeBoolean(column.isNotNull());
    String expression = column.defaultExpression();
    Datum missingValue = column.missingValue();
    writeOptionalBytes(expression == null ? null : expression.getBytes(UTF_8), out);
    writeOptionalBytes(missingValue == null ? null : missingValue.toArray(), out);
    return out.writeInt32(column.sequence());
  }

  private static Column readColumn(ByteReader in) {
    String name = in.readString();
    int typeOid = in.readInt32();
    int typeModifier = in.readInt32();
    boolean isNotNull = in.readBoolean();
    byte[] expression = readOptionalBytes(in);
    byte[] missingValue = readOptionalBytes(in);
    return new Column(
        name,
        CatalogRowCodec.getType(typeOid),
        typeModifier,
        isNotNull,
        expression == null ? null : new String(expression, UTF_8),
        missingValue == null ? null : Datum.of(missingValue),
        in.readInt32());
  }

  private static void writeOptionalBytes(byte @Nullable [] bytes, ByteWriter out) {
    if (bytes == null) {
      out.writeInt32(ABSENT);
    } else {
      out.writeInt32(bytes.length).writeBytes(bytes);
    }
  }

  private static byte @Nullable [] readOptionalBytes(ByteReader in) {
    int length = in.readInt32();
    return length == ABSENT ? null : in.readBytes(length);
  }

  private static ByteWriter writeIndex(Index index, ByteWriter out) {
    out.writeString(index.name()).writeInt32(index.oid()).writeInt32(index.file());
    out.writeUint8(index.kind().code()).writeUint8(index.keys().size());
    for (KeyColumn key : index.keys()) {
      out.writeUint16(key.tableColumn());
      out.writeBoolean(key.isDescending()).writeBoolean(key.sortsNullsFirst());
    }
    return out.writeInt32(index.builderXid());
  }

  private static Index readIndex(ByteReader in) {
    return new Index(
        in.readString(),
        in.readInt32(),
        in.readInt32(),
        CatalogRowCodec.findByCode(in.readUint8(), Index.Kind.values(), Index.Kind::code),
        in.readList(
            in.readUint8(),
            key -> KeyColumn.of(key.readUint16(), key.readBoolean(), key.readBoolean())),
        in.readInt32());
  }

  /** Decodes the rest of a row that begins with {@code tag}. */
  void addRow(int tag, ByteReader in) {
    switch (tag) {
      case TABLE -> {
        int oid = in.readInt32();
        int file = in.readInt32();
        String name = in.readString();
        ReplicaIdentity identity =
            CatalogRowCodec.findByCode(
                in.readUint8(), ReplicaIdentity.values(), ReplicaIdentity::code);
        tables.add(new Table(name, oid, file, List.of(), List.of(), identity, in.readUint8()));
      }
      case COLUMN ->
          columns
              .computeIfAbsent(in.readInt32(), _ -> new TreeMap<>())
              .put(in.readUint16(), readColumn(in));
      case INDEX -> {
        Map<Integer, Index> ofTable = indexes.computeIfAbsent(in.readInt32(), _ -> new TreeMap<>());
        Index index = readIndex(in);
        ofTable.put(index.oid(), index);
      }
      default -> {
        int file = (int) in.readInt64();
        tables.add(Table.ofKeyValue(in.readString(), tag, file));
      }
    }
  }

  List<Table> assembleTables() {
    var assembled = new ArrayList<Table>(tables.size());
    for (Table header : tables) {
      Map<Integer, Column> ownColumns = columns.get(header.oid());
      Table table =
          ownColumns == null ? header : header.withColumns(List.copyOf(ownColumns.values()));
      Map<Integer, Index> ownIndexes = indexes.get(header.oid());
      if (ownIndexes != null) {
        var all = new ArrayList<Index>(table.indexes());
        all.addAll(ownIndexes.values());
        table = table.withIndexes(all);
      }
      assembled.add(table);
    }
    return assembled;
  }
}
