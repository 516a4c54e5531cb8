package walsim.postgres;

import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Generates literals of every type, mostly valid ones, with a bias towards extreme values. */
final class RandomLiterals {
  /** The types of {@link #listGenerators} that are not built in. */
  static final String SCHEMA =
      """
      create type mood as enum ('sad', 'NULL', 'a "b", {c}', '');
      alter type mood add value 'first' before 'sad';
      create domain integers as int4[];
      create type textrange as range (subtype = text);
      create type floatrange as range (subtype = float8);
      create type pair as (flag bool, dropped int8, label text, amount float8);
      alter type pair drop attribute dropped;
      create type nested as (small int2, pair pair, pairs pair[], span numrange, mood mood);
      """;

  private static final String PUNCTUATION = "\"\\,(){}[]' \t\n;:.-+/0019aeExT";

  private final Random random;
  private final int[] alphabet;

  /** {@code letters} are non-ASCII characters that the database encoding has. */
  RandomLiterals(Random random, String letters) {
    this.random = random;
    alphabet = (PUNCTUATION + "abcNULL\r\f\013\001\177" + letters).codePoints().toArray();
  }

  /** Returns a generator for each type name. */
  Map<String, Supplier<String>> listGenerators() {
    var types = new LinkedHashMap<String, Supplier<String>>();
    types.put("bool", () -> pick("t", "f", "TRUE", " no ", "on", "of", "o", "1", "0", "ye"));
    types.put("\"char\"", () -> pick("", "a", "\\101", "\\351", "word"));
    types.put("int2", () -> createInteger(16));
    types.put("int4", () -> createInteger(32));
    types.put("int8", () -> createInteger(64));
    types.put("oid", () -> createInteger(33));
    types.put("xid", () -> Integer.toUnsignedString(random.nextInt()));
    types.put("cid", () -> Integer.toUnsignedString(random.nextInt()));
    types.put("xid8", () -> Long.toUnsignedString(random.nextLong()));
    types.put("tid", () -> "(" + createBits(32) + "," + createBits(16) + ")");
    types.put("pg_lsn", () -> "%x/%X".formatted(createBits(32), createBits(32)));
    types.put(
        "float4",
        () ->
            pick(
                createDouble(), "" + Float.intBitsToFloat(random.nextInt() >>> pickInt(0, 0, 28))));
    types.put("float8", this::createDouble);
    types.put("numeric", this::createNumeric);
    for (String name : List.of("text", "varchar", "bpchar", "name")) {
      types.put(name, this::createText);
    }
    types.put(
        "bytea", () -> pick("\\x" + createHex(createLength(), ""), "a\\\\b\\001", createText()));
    types.put("date", () -> pick(createDate() + createEra(), createTimestamp()));
    types.put("time", () -> createTime() + pick("", "", " AM", " pm"));
    types.put("timetz", () -> createTime() + createOffset());
    types.put("timestamp", this::createTimestamp);
    types.put("timestamptz", this::createTimestamp);
    types.put("interval", this::createInterval);
    types.put(
        "uuid",
        () -> pick(createHex(16, ""), "{" + createHex(4, "") + "-" + createHex(12, "") + "}"));
    types.put("json", () -> createJson(3));
    types.put("jsonb", () -> createJson(3));
    types.put(
        "inet",
        () -> createAddress() + pick("", "/" + random.nextInt(33), "/" + random.nextInt(129)));
    types.put(
        "cidr",
        () -> pick(createAddress(), "10.%s/%s".formatted(createBits(8), 12 + random.nextInt(21))));
    types.put("macaddr", () -> createHex(6, pick(":", "-", "")));
    types.put("macaddr8", () -> createHex(pickInt(6, 8), pick(":", "-", "")));
    types.put("\"bit\"", this::createBitString);
    types.put("varbit", this::createBitString);
    types.put("int2vector", () -> join(random.nextInt(4), " ", () -> "" + (random.nextInt(5) - 2)));
    types.put(
        "oidvector", () -> join(random.nextInt(4), " ", () -> "" + createBits(pickInt(1, 32))));
    types.put("mood", () -> pick("sad", "NULL", "a \"b\", {c}", "", "first"));
    addOutputOnlyTypes(types);
    addContainerTypes(types);
    return types;
  }

  private void addOutputOnlyTypes(Map<String, Supplier<String>> types) {
    Map.of("point", 2, "lseg", 4, "box", 4, "circle", 3, "line", 4, "polygon", 6)
        .entrySet()
        .stream()
        .sorted(Map.Entry.comparingByKey())
        .forEach(
            type -> types.put(type.getKey(), () -> join(type.getValue(), ",", this::createDouble)));
    types.put(
        "path",
        () ->
            pick("[%s]", "(%s)")
                .formatted(
                    join(1 + random.nextInt(3), ",", () -> "(" + types.get("point").get() + ")")));
    types.put(
        "tsvector",
        () -> join(random.nextInt(5), " ", () -> createLexeme() + pick("", ":1", ":3A,7B,16383C")));
    types.put("tsquery", () -> createTextQuery(3));
    types.put("pg_snapshot", () -> pick("10:20:", "10:20:10,14,15", "1:9999999999:4294967297"));
    types.put(
        "xml",
        () ->
            pick(
                    "",
                    "<?xml version='1.0'?>",
                    "<?xml version=\"1.1\" encoding='UTF-8' ?>",
                    "<?xml version='1.0' standalone='no'?>")
                + pick("", "\n", "\n\n")
                + pick("<a b='c'>d</a>", "text", "<?xml-stylesheet x?><a/>"));
  }

  private void addContainerTypes(Map<String, Supplier<String>> types) {
    for (String range :
        List.of(
            "int4:int4",
            "int8:int8",
            "num:numeric",
            "date:date",
            "ts:timestamp",
            "tstz:timestamptz",
            "text:text",
            "float:float8")) {
      String[] names = range.split(":", -1);
      Supplier<String> ranges = () -> createRange(types.get(names[1]));
      types.put(names[0] + "range", ranges);
      types.put(names[0] + "multirange", () -> "{" + join(random.nextInt(4), ",", ranges) + "}");
    }
    types.put("integers", () -> createArray(types.get("int4"), ","));
    types.put("pair", () -> createRecord(types, "bool", "text", "float8"));
    types.put("nested", () -> createRecord(types, "int2", "pair", "pair[]", "numrange", "mood"));
    for (String name : List.copyOf(types.keySet())) {
      types.put(name + "[]", () -> createArray(types.get(name), name.equals("box") ? ";" : ","));
    }
  }

  /** Deletes, inserts or replaces one character. */
  String mutateLiteral(String literal) {
    int index =
        literal.offsetByCodePoints(
            0, random.nextInt(literal.codePointCount(0, literal.length()) + 1));
    int end =
        index < literal.length() && random.nextBoolean()
            ? literal.offsetByCodePoints(index, 1)
            : index;
    return literal.substring(0, index)
        + pick("", "" + PUNCTUATION.charAt(random.nextInt(PUNCTUATION.length())))
        + literal.substring(end);
  }

  private String pick(String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private int pickInt(int... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private static String join(int count, String separator, Supplier<String> generator) {
    return Stream.generate(generator).limit(count).collect(Collectors.joining(separator));
  }

  private long createBits(int maxBitCount) {
    return random.nextLong()
        >>> (Long.SIZE - pickInt(maxBitCount, 1 + random.nextInt(maxBitCount)));
  }

  /** A long length makes the server compress a value, or store it out of line. */
  private int createLength() {
    return random.nextInt(60) == 0 ? random.nextInt(9000) : random.nextInt(pickInt(3, 12, 12, 140));
  }

  private String createInteger(int bitCount) {
    long limit = -1L << (bitCount - 1);
    return random.nextInt(8) == 0
        ? pick(
            "" + limit,
            "" + ~limit,
            Long.toUnsignedString(-limit),
            " +7 ",
            "0x1F",
            "1_000",
            "-0b11")
        : pick("", "-") + createBits(bitCount - 1);
  }

  private String createDigits(int count) {
    return join(count, "", () -> pick("0", "9", "" + random.nextInt(10)));
  }

  private String createDouble() {
    return switch (random.nextInt(8)) {
      case 0 ->
          pick(
              "NaN", "-inf", "Infinity", "-0", "0", "1e23", "5e-324", "1e-400", "0x1.8p1", "1e309");
      case 1, 2 -> "" + Double.longBitsToDouble(random.nextLong());
      case 3 -> "" + Math.scalb(1.0, random.nextInt(2098) - 1074);
      case 4 -> "" + createBits(63);
      default -> pick("", "-") + createBits(pickInt(4, 20, 56)) + "e" + (random.nextInt(50) - 24);
    };
  }

  private String createNumeric() {
    return switch (random.nextInt(8)) {
      case 0 ->
          pick(
              "NaN",
              "-inf",
              "Infinity",
              "-0.00",
              "0",
              "1",
              "1.0",
              "1e-16384",
              "1e131072",
              ".5",
              "5.",
              "1_0.2_5",
              "0xFF");
      case 1 -> createBits(20) + "e" + (random.nextInt(700) - 350);
      default ->
          pick("", "-")
              + createDigits(1 + random.nextInt(pickInt(2, 20)))
              + "."
              + createDigits(createLength());
    };
  }

  private String createText() {
    String text =
        join(
            createLength(),
            "",
            () -> Character.toString(alphabet[random.nextInt(alphabet.length)]));
    return random.nextInt(10) == 0
        ? pick("null", "", "a", "a ", text.repeat(9000 / (text.length() + 1)))
        : text;
  }

  private String createLexeme() {
    return "'w" + createText().replace("\\", "\\\\").replace("'", "''") + "'";
  }

  private String createTextQuery(int depth) {
    String expression =
        depth == 0 || random.nextInt(4) == 0
            ? createLexeme() + pick("", "", ":*", ":AD", ":*BC")
            : "("
                + join(2, pick(" & ", " | ", " <-> ", " <3> "), () -> createTextQuery(depth - 1))
                + ")";
    return pick("", "", "!", "!!") + expression;
  }

  private String createHex(int byteCount, String separator) {
    return join(
        byteCount,
        separator,
        () -> pick("00", "Ff", HexFormat.of().toHexDigits((byte) random.nextInt())));
  }

  private String createBitString() {
    return random.nextBoolean()
        ? "x" + createHex(random.nextInt(4), "")
        : join(createLength(), "", () -> pick("0", "1"));
  }

  private String createAddress() {
    String ipv4 = join(4, ".", () -> pick("0", "10", "" + createBits(8)));
    return pick(
        ipv4,
        pick("::", "::ffff:", "1::") + ipv4,
        join(8, ":", () -> pick("0", "0", "0", "1", "ffff", createHex(2, ""))));
  }

  private String createDate() {
    int year =
        pickInt(
            1 + random.nextInt(5000),
            1850 + random.nextInt(200),
            1990 + random.nextInt(50),
            2020,
            294_276,
            (int) createBits(23));
    int month = 1 + random.nextInt(12);
    int day = 1 + random.nextInt(29);
    return random.nextInt(8) == 0
        ? pick(
            "2021-03-14",
            "2021-11-07",
            "4714-11-24",
            "294276-12-31",
            "Feb 3, 2001",
            "3 march 2001",
            "2/3/2001",
            "20010203")
        : "%04d-%02d-%02d".formatted(year, month, day);
  }

  private String createEra() {
    return random.nextInt(8) == 0 ? " BC" : "";
  }

  private String createTime() {
    return random.nextInt(8) == 0
        ? pick("24:00:00", "23:59:60", "00:00", "01:30", "02:30", "23:59:59.9999995")
        : "%02d:%02d:%02d%s"
            .formatted(
                random.nextInt(24),
                random.nextInt(60),
                random.nextInt(60),
                pick("", "." + createDigits(1 + random.nextInt(7))));
  }

  private String createOffset() {
    return pick(
        "+00", "-08", "+05:30", "-0330", "+15:59:59", "-00:00:01", "Z", " UTC", " CET", " pdt");
  }

  private String createTimestamp() {
    return random.nextInt(16) == 0
        ? pick("infinity", "-infinity", "epoch", createDate())
        : createDate()
            + pick(" ", " ", "T")
            + createTime()
            + pick("", "", createOffset(), " America/New_York")
            + createEra();
  }

  private String createInterval() {
    Supplier<String> number =
        () ->
            pick("", "-") + createBits(pickInt(2, 8, 24)) + pick("", "", "", "." + createDigits(3));
    return switch (random.nextInt(6)) {
      case 0 ->
          pick(
              "0",
              "1 mon",
              "30 days",
              "720 hours",
              "infinity",
              "-infinity",
              "2147483647 days",
              "-2147483648 mons",
              "@ 1 min ago",
              "1 2:03");
      case 1 -> "P%sY%sM%sDT%sH%sS".formatted(Stream.generate(number).limit(5).toArray());
      case 2 -> number.get() + pick(" us", "ms", " s", " minutes", "h", " weeks", " decades", " c");
      default ->
          pick("", number.get() + " years ")
              + pick("", number.get() + " mons ")
              + pick("", number.get() + " days ")
              + pick("", "-", "+")
              + createTime();
    };
  }

  private String createJson(int depth) {
    int count = random.nextInt(depth == 3 ? pickInt(3, 3, 70) : 4);
    return switch (random.nextInt(depth == 0 ? 3 : 7)) {
      case 0 -> pick("null", "true", "false", "[]", "{}", "\"\\u0041\\b\\/\"");
      case 1 -> pick("0", "-1.50", "1e3", "1E-70", "" + random.nextLong());
      case 2 -> createJsonString(createText());
      case 3, 4 -> "[" + join(count, ",", () -> createJson(depth - 1)) + "]";
      default ->
          "{"
              + join(
                  count,
                  " ,",
                  () ->
                      createJsonString(pick("a", "b", createDigits(3), createText()))
                          + ": "
                          + createJson(depth - 1))
              + "}";
    };
  }

  private static String createJsonString(String text) {
    return Pattern.compile("[\\x00-\\x1f]")
        .matcher(quoteText(text))
        .replaceAll(match -> "\\\\u%04x".formatted((int) match.group().charAt(0)));
  }

  private static String quoteText(String text) {
    return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }

  private String createField(Supplier<String> generator) {
    return random.nextInt(5) == 0 ? "" : quoteText(generator.get());
  }

  private String createRange(Supplier<String> bounds) {
    Supplier<String> bound = () -> createField(bounds);
    String lower = bound.get();
    return random.nextInt(12) == 0
        ? "empty"
        : pick("[", "(")
            + pick(lower, lower, "")
            + ","
            + pick(lower, bound.get(), bound.get())
            + pick("]", ")");
  }

  private String createRecord(Map<String, Supplier<String>> types, String... fieldTypes) {
    return Stream.of(fieldTypes)
        .map(type -> createField(types.get(type)))
        .collect(Collectors.joining(",", "(", ")"));
  }

  private String createArray(Supplier<String> elements, String delimiter) {
    if (random.nextInt(12) == 0) {
      return "{}";
    }
    Supplier<String> list = () -> random.nextInt(4) == 0 ? "NULL" : quoteText(elements.get());
    var bounds = new StringBuilder();
    for (int dimension = pickInt(1, 1, 1, 2, 3); dimension > 0; dimension--) {
      int length = pickInt(1, 1, 2, 2, bounds.isEmpty() ? 9 : 1);
      int lower = random.nextInt(4) - 1;
      Supplier<String> inner = list;
      list = () -> "{" + join(length, delimiter, inner) + "}";
      bounds.insert(0, "[" + lower + ":" + (lower + length - 1) + "]");
    }
    return pick("", "", bounds + "=") + list.get();
  }
}
