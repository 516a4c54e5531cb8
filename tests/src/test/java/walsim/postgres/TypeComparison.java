package walsim.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static walsim.postgres.TypeTestDatabase.decodeHex;
import static walsim.postgres.TypeTestDatabase.encodeHex;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Supplier;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.tuple.ToastReader;
import walsim.engine.tuple.TupleDecoder;
import walsim.engine.tuple.TupleDescriptor;
import walsim.engine.type.DataType;
import walsim.engine.type.Datum;
import walsim.engine.type.TextFormat;

/**
 * Stores random literals of every type in a real database, and compares walsim's results with its.
 */
final class TypeComparison {
  private static final String LOAD_FUNCTIONS =
      """
      create table literals (relation text, id int, literal text);
      create table errors (relation text, id int, message text);
      create function load_literals(target text, type_name text) returns void language plpgsql as $$
      declare item record;
      begin
        execute format('create table %I (id int, prefix text, value %s, suffix int2)', target, type_name);
        for item in select * from literals where relation = target loop
          begin
            execute format('insert into %I values ($1, repeat(''x'', $1 %% 8), %L, $1 %% 100)', target, item.literal) using item.id;
          exception when others then
            insert into errors values (target, item.id, sqlstate || ' ' || sqlerrm);
          end;
        end loop;
      end $$;
      create function evaluate(expression text, a anyelement, b anycompatible) returns text language plpgsql as $$
      declare result text;
      begin
        execute format('select format(''%%s'', %s)', expression) into result using a, b;
        return result;
      exception when others then
        return sqlstate || ' ' || sqlerrm;
      end $$;
      """;

  private static final String UNSUPPORTED = SqlState.FEATURE_NOT_SUPPORTED.code();

  /** A literal, with the server's text and rank of its value, or else with the server's error. */
  static final class Sample {
    final String literal;
    final boolean isMutated;
    String expected;
    int rank;
    Datum stored;
    byte[] tuple;

    Sample(String literal, boolean isMutated) {
      this.literal = literal;
      this.isMutated = isMutated;
    }
  }

  private final TypeTestDatabase database;
  private final Random random;
  private final Map<String, List<Sample>> samplesByType = new LinkedHashMap<>();
  private final List<String> typeNames;
  private final Map<String, Integer> counts = new TreeMap<>();

  /** Stores {@code caseCount} literals of each type that matches {@code typePattern}. */
  TypeComparison(
      TypeTestDatabase database, long seed, int caseCount, String letters, String typePattern) {
    this.database = database;
    random = new Random(seed);
    var literals = new RandomLiterals(random, letters);
    literals
        .listGenerators()
        .forEach((type, generator) -> {
          for (int id = 0; type.matches(typePattern) && id < caseCount; id++) {
            boolean isMutated = id % 4 == 3;
            samplesByType
                .computeIfAbsent(type, _ -> new ArrayList<>())
                .add(
                    new Sample(
                        isMutated ? literals.mutateLiteral(generator.get()) : generator.get(),
                        isMutated));
          }
        });
    typeNames = List.copyOf(samplesByType.keySet());
    storeLiterals();
    readExpectedResults();
    readStoredValues();
  }

  String getTableName(String type) {
    return "t" + typeNames.indexOf(type);
  }

  List<Sample> getSamples(String type) {
    return samplesByType.get(type);
  }

  /** How often each kind of value and of check occurred. */
  Map<String, Integer> counts() {
    return counts;
  }

  private void incrementCount(String name) {
    counts.merge(name, 1, Integer::sum);
  }

  private void storeLiterals() {
    var script =
        new StringBuilder(LOAD_FUNCTIONS).append("copy literals from stdin (delimiter ',');\n");
    samplesByType.forEach((type, samples) -> {
      for (int id = 0; id < samples.size(); id++) {
        script.append(
            "%s,%s,%s\n"
                .formatted(
                    getTableName(type),
                    id,
                    HexFormat.of().formatHex(samples.get(id).literal.getBytes(UTF_8))));
      }
    });
    script.append(
        "\\.\nupdate literals set literal = convert_from(decode(literal, 'hex'), 'UTF8');\n");
    script.append("create index on literals (relation);\n");
    for (String type : typeNames) {
      // Servers that were built without LZ4 lack that value.
      script.append(
          "select set_config(name, enumvals[1 + %s %% cardinality(enumvals)], false) from pg_settings where name = 'default_toast_compression';\n"
              .formatted(random.nextInt(2)));
      script.append("select load_literals('%s', '%s');\n".formatted(getTableName(type), type));
    }
    database.runSql(script.toString());
  }

  private void readExpectedResults() {
    var script =
        new StringBuilder(
            "select relation, id, " + encodeHex("message") + ", 0, null from errors;\n");
    for (String type : typeNames) {
      String rank = database.getType(type).isComparable() ? "rank() over (order by value)" : "0";
      script.append(
          "select '%1$s', id, %2$s, %3$s, pg_column_compression(value) from %1$s;\n"
              .formatted(getTableName(type), encodeHex("value"), rank));
    }
    for (String[] row : database.runSql(script.toString())) {
      Sample sample =
          getSamples(typeNames.get(Integer.parseInt(row[0].substring(1))))
              .get(Integer.parseInt(row[1]));
      sample.expected = decodeHex(row[2]);
      sample.rank = Integer.parseInt(row[3]);
      if (!row[4].isEmpty()) {
        incrementCount(row[4]);
      }
    }
  }

  private void readStoredValues() {
    Map<String, Path> files = database.flushFiles();
    for (String type : typeNames) {
      var decoder =
          new TupleDecoder(createDescriptor(type), TypeTestDatabase.createToastReader(files));
      for (byte[] tuple : TypeTestDatabase.readItems(files.get(getTableName(type)), 0)) {
        int id = (int) decoder.setHeapTuple(tuple, 0, tuple.length).requireValue(0).toLong();
        assertThat(decoder.requireValue(3).toLong()).isEqualTo(id % 100);
        getSamples(type).get(id).stored = decoder.requireValue(2);
        getSamples(type).get(id).tuple = tuple;
        incrementCount(decoder.findToastPointer(2) == null ? "inline" : "external");
      }
    }
  }

  /** Returns a line for each difference in text output, text input or order. */
  List<String> findDifferences(TextFormat format) {
    var differences = new ArrayList<String>();
    samplesByType.forEach((name, samples) -> {
      DataType type = database.getType(name);
      for (Sample sample : samples) {
        compareSample(type, sample, format, differences);
      }
      if (type.isComparable()) {
        compareOrder(type, samples, differences);
      }
    });
    return differences;
  }

  private void compareSample(
      DataType type, Sample sample, TextFormat format, List<String> differences) {
    String parsed = evaluate(() -> type.formatText(type.parseText(sample.literal, format), format));
    if (parsed.startsWith(UNSUPPORTED)) {
      incrementCount("unsupported literals");
    } else if (sample.isMutated && parsed.matches("(?s)(22|54)\\w{3} .*")) {
      // The server ignores some trailing garbage, and may report another of several errors.
      incrementCount(
          parsed.equals(sample.expected)
              ? "equal errors"
              : sample.stored == null ? "other errors" : "stricter errors");

    } else {
      incrementCount(sample.stored == null ? "equal errors" : "equal literals");
      // Of equal bounds such as 0 and -0, a multirange keeps an unspecified one.
      if (!(type.name().contains("multirange")
          && sample.stored != null
          && evaluate(
                  () -> "" + type.compare(type.parseText(sample.literal, format), sample.stored))
              .equals("0"))) {
        addDifference("input of " + type, sample.literal, sample.expected, parsed, differences);
      }
    }
    if (sample.stored == null) {
      return;
    }
    addDifference(
        "output of " + type,
        sample.literal,
        sample.expected,
        evaluate(() -> type.formatText(sample.stored, format)),
        differences);
    if (type.isComparable()) {
      String order =
          evaluate(() -> "" + type.compare(type.parseText(sample.expected, format), sample.stored));
      addDifference("round trip of " + type, sample.expected, "0", order, differences);
    }
  }

  private void compareOrder(DataType type, List<Sample> samples, List<String> differences) {
    List<Sample> sorted =
        samples.stream()
            .filter(sample -> sample.stored != null)
            .sorted(Comparator.comparingInt(sample -> sample.rank))
            .toList();
    for (int index = 1; index < sorted.size(); index++) {
      Sample left = sorted.get(index);
      for (Sample right :
          List.of(sorted.get(index - 1), sorted.get(random.nextInt(sorted.size())))) {
        incrementCount("comparisons");
        addDifference(
            "order of " + type,
            left.expected + " and " + right.expected,
            "" + Integer.signum(left.rank - right.rank),
            "" + Integer.signum(type.compare(left.stored, right.stored)),
            differences);
      }
    }
  }

  /** Gives each literal, stored value and tuple to {@code fuzzer}. */
  void fuzzSamples(ValueFuzzer fuzzer) {
    samplesByType.forEach((name, samples) -> {
      var decoder = new TupleDecoder(createDescriptor(name), ToastReader.NONE);
      for (Sample sample : samples) {
        fuzzer.fuzzLiteral(database.getType(name), sample.literal);
        if (sample.stored != null) {
          fuzzer.fuzzValue(database.getType(name), sample.stored);
          fuzzer.fuzzTuple(decoder, sample.tuple);
        }
      }
    });
  }

  private TupleDescriptor createDescriptor(String type) {
    return database.createDescriptor("int4", "text", type, "int2");
  }

  /** Returns the result, or the SQLSTATE and the message of the error. */
  static String evaluate(Supplier<String> operation) {
    try {
      return operation.get();
    } catch (SqlException e) {
      return e.state().code() + " " + e.getMessage();
    }
  }

  static void addDifference(
      String subject, String input, String expected, String actual, List<String> differences) {
    if (!expected.equals(actual)) {
      differences.add(
          "%s <%.200s>: expected <%.200s>, actual <%.200s>"
              .formatted(subject, input, expected, actual)
              .replace("\n", "\\n"));
    }
  }
}
