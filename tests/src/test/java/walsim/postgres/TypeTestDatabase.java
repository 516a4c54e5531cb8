package walsim.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import walsim.engine.page.LinePointer;
import walsim.engine.page.Page;
import walsim.engine.tuple.Attribute;
import walsim.engine.tuple.CompositeType;
import walsim.engine.tuple.ToastReader;
import walsim.engine.tuple.TupleDecoder;
import walsim.engine.tuple.TupleDescriptor;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.engine.type.DatabaseEncoding;
import walsim.engine.type.EnumLabel;
import walsim.engine.type.TextFormat;
import walsim.wal.ByteWriter;
import walsim.wal.FileIo;
import walsim.wal.PostgresVersion;

/** A database of a running server, with its types, and its tuples as they are in its files. */
final class TypeTestDatabase {
  private static final TupleDescriptor TOAST_COLUMNS =
      TupleDescriptor.of(
          Attribute.of("chunk_id", DataTypes.OID),
          Attribute.of("chunk_seq", DataTypes.INT4),
          Attribute.of("chunk_data", DataTypes.BYTEA));

  private final PostgresClient client;
  private final String name;
  private final TextFormat format;
  private final Map<String, DataType> userTypes = new HashMap<>();

  TypeTestDatabase(PostgresClient client, String name, DatabaseEncoding encoding, String zone) {
    this.client = client;
    this.name = name;
    format =
        new TextFormat(
            ZoneId.of(zone), encoding, PostgresVersion.valueOf("V" + client.readMajorVersion()));
    client.runSql("create database %s template template0 encoding '%s'".formatted(name, encoding));
    runSql(RandomLiterals.SCHEMA);
    createUserTypes();
  }

  TextFormat format() {
    return format;
  }

  /** Returns the rows of {@code script}, whose values must not contain a newline or a bar. */
  List<String[]> runSql(String script) {
    String settings =
        "\\connect %s\nset client_encoding = 'UTF8'; set timezone = '%s'; set client_min_messages = error;\n";
    return client
        .runSql(settings.formatted(name, format.timeZone()) + script)
        .lines()
        .map(line -> line.split("\\|", -1))
        .toList();
  }

  /** The SQL for the text of {@code expression} as one word, which {@link #decodeHex} reverses. */
  static String encodeHex(String expression) {
    return "encode(convert_to(format('%s', " + expression + "), 'UTF8'), 'hex')";
  }

  static String decodeHex(String hex) {
    return new String(HexFormat.of().parseHex(hex), UTF_8);
  }

  private void createUserTypes() {
    List<EnumLabel> labels =
        runSql("select oid, enumsortorder, enumlabel from pg_enum").stream()
            .map(row -> new EnumLabel(Integer.parseInt(row[0]), Float.parseFloat(row[1]), row[2]))
            .toList();
    addType(DataTypes.createEnum(0, "mood", labels));
    addType(DataTypes.createDomain(0, "integers", getType("int4[]")));
    addType(DataTypes.createRange(0, "textrange", DataTypes.TEXT));
    addType(DataTypes.createRange(0, "floatrange", DataTypes.FLOAT8));
    addType(DataTypes.createMultirange(0, "textmultirange", getType("textrange")));
    addType(DataTypes.createMultirange(0, "floatmultirange", getType("floatrange")));
    addType(CompositeType.create(0, "pair", createDescriptor("bool", "-int8", "text", "float8")));
    addType(
        CompositeType.create(
            0, "nested", createDescriptor("int2", "pair", "pair[]", "numrange", "mood")));
  }

  private void addType(DataType type) {
    userTypes.put(type.name(), type);
  }

  DataType getType(String sqlName) {
    return sqlName.endsWith("[]")
        ? DataTypes.getArrayType(getType(sqlName.replace("[]", "")))
        : userTypes.getOrDefault(sqlName, DataTypes.findBuiltIn(sqlName.replace("\"", "")));
  }

  /** A type name that starts with a minus sign is a dropped column. */
  TupleDescriptor createDescriptor(String... typeNames) {
    return new TupleDescriptor(
        Stream.of(typeNames)
            .map(type ->
                type.startsWith("-")
                    ? Attribute.ofDropped(getType(type.substring(1)).layout())
                    : Attribute.of(type, getType(type)))
            .toList());
  }

  /** Runs a checkpoint, and returns the file of each relation by name, and by OID. */
  Map<String, Path> flushFiles() {
    var files = new HashMap<String, Path>();
    for (String[] row :
        runSql(
            "checkpoint; select relname, oid, pg_relation_filepath(oid) from pg_class where oid >= 16384")) {
      files.put(row[0], client.server().dataDirectory().resolve(row[2]));
      files.put(row[1], files.get(row[0]));
    }
    return files;
  }

  /** Returns the items of the pages from {@code firstBlock}. */
  static List<byte[]> readItems(Path file, int firstBlock) {
    byte[] bytes = FileIo.call(() -> Files.readAllBytes(file));
    var items = new ArrayList<byte[]>();
    for (int start = firstBlock * Page.SIZE; start < bytes.length; start += Page.SIZE) {
      var page = new Page(Arrays.copyOfRange(bytes, start, start + Page.SIZE));
      for (int offset = 1; !page.isNew() && offset <= page.maxOffset(); offset++) {
        if (LinePointer.isNormal(page.getLinePointer(offset))) {
          items.add(page.copyItem(offset));
        }
      }
    }
    return items;
  }

  static ToastReader createToastReader(Map<String, Path> files) {
    var chunksByValue = new HashMap<Integer, TreeMap<Long, byte[]>>();
    var decoder = new TupleDecoder(TOAST_COLUMNS, ToastReader.NONE);
    return pointer -> {
      if (!chunksByValue.containsKey(pointer.valueId())) {
        for (byte[] tuple : readItems(files.get(String.valueOf(pointer.toastRelationOid())), 0)) {
          decoder.setHeapTuple(tuple, 0, tuple.length);
          chunksByValue
              .computeIfAbsent(decoder.requireValue(0).getInt32(0), _ -> new TreeMap<>())
              .put(decoder.requireValue(1).toLong(), decoder.requireValue(2).toArray());
        }
      }
      var out = new ByteWriter();
      chunksByValue.get(pointer.valueId()).values().forEach(out::writeBytes);
      return out.toArray();
    };
  }
}
