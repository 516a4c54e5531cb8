package walsim.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import walsim.engine.tuple.Attribute;
import walsim.engine.tuple.ToastReader;
import walsim.engine.tuple.TupleDecoder;
import walsim.engine.tuple.TupleDescriptor;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.engine.type.DatabaseEncoding;
import walsim.engine.type.Datum;
import walsim.engine.type.TextFormat;
import walsim.engine.type.TypeLayout;

/**
 * Compares the type system and the tuple decoder with a real server. {@code -Dwalsim.cases}, {@code
 * -Dwalsim.seed} and {@code -Dwalsim.bin} select other literals and another version.
 */
@NeedsPostgres
class PostgresTypesTest {
  private static final int CASE_COUNT = Integer.getInteger("walsim.cases", 40);
  private static final long SEED = Long.getLong("walsim.seed", 1);

  private static Sandbox sandbox;
  private static PostgresClient client;
  private static TypeTestDatabase database;
  private static TypeComparison comparison;

  @BeforeAll
  static void storeRandomValues() {
    sandbox = new Sandbox(PostgresInstallation.getSelectedBinDirectory());
    client =
        new PostgresClient(
            sandbox,
            sandbox
                .initdb("types")
                .setParameter("fsync", "off")
                .setParameter("autovacuum", "off")
                .start());
    database = new TypeTestDatabase(client, "unicode", DatabaseEncoding.UTF8, "America/New_York");
    boolean hasXml =
        database
            .runSql("select setting from pg_config where name = 'CONFIGURE'")
            .getFirst()[0]
            .contains("with-libxml");
    comparison =
        new TypeComparison(database, SEED, CASE_COUNT, "éß日本😀", hasXml ? ".*" : "(?!xml).*");
  }

  @AfterAll
  static void stopServer() {
    sandbox.close();
  }

  private static void assertNoDifference(List<String> differences) {
    assertThat(differences.stream().limit(20))
        .as("-Dwalsim.seed=%s -Dwalsim.cases=%s", SEED, CASE_COUNT)
        .isEmpty();
  }

  @Test
  void textAndOrderOfEveryTypeMatchTheServer() {
    assertNoDifference(comparison.findDifferences(database.format()));
    assertThat(comparison.counts())
        .containsKeys("pglz", "external", "equal literals", "equal errors", "comparisons");
  }

  @Test
  void comparisonDetectsAWrongTimeZoneAndEncoding() {
    var format =
        new TextFormat(ZoneOffset.UTC, DatabaseEncoding.LATIN1, database.format().version());
    assertThat(comparison.findDifferences(format))
        .anyMatch(line -> line.startsWith("output of timestamp with time zone"))
        .anyMatch(line -> line.startsWith("input of timestamp with time zone"))
        .anyMatch(line -> line.startsWith("output of nested"));
  }

  @ParameterizedTest
  @CsvSource({"UTF8", "EUC_TW"})
  void mutatedInputCausesOnlyDocumentedExceptions(DatabaseEncoding encoding) {
    var fuzzer =
        new ValueFuzzer(
            SEED,
            new TextFormat(database.format().timeZone(), encoding, database.format().version()));
    for (int round = Integer.getInteger("walsim.rounds", 1); round > 0; round--) {
      comparison.fuzzSamples(fuzzer);
    }
    assertThat(fuzzer.rejectedCount()).isPositive();
    assertThat(fuzzer.acceptedCount()).isPositive();
  }

  @Test
  void operationsMatchTheServer() {
    assertNoDifference(
        TypeOperation.listOperations(database.format()).stream()
            .flatMap(operation -> operation.findDifferences(database, comparison).stream())
            .toList());
  }

  @ParameterizedTest
  @CsvSource({"LATIN1, éßÿ, Asia/Kolkata", "EUC_JP, 日本ｱé～, Australia/Lord_Howe"})
  void valuesInOtherEncodingsAndZonesMatchTheServer(
      DatabaseEncoding encoding, String letters, String zone) {
    var other =
        new TypeTestDatabase(client, encoding.name().toLowerCase(Locale.ROOT), encoding, zone);
    String types = "text.*|name|bpchar|bytea|jsonb?|tsvector|tsquery|nested|timestamptz";
    assertNoDifference(
        new TypeComparison(other, SEED, CASE_COUNT, letters, types)
            .findDifferences(other.format()));
  }

  @Test
  void builtInTypesMatchTheCatalog() {
    int knownCount = 0;
    for (String[] row :
        database.runSql(
            "select oid, typlen, typalign, format_type(oid, null) from pg_type where oid < 16384")) {
      DataType type = DataTypes.findBuiltIn(Integer.parseInt(row[0]));
      if (type != null) {
        assertThat(type.name()).isEqualTo(row[3]);
        assertThat(type.layout())
            .as(row[3])
            .isEqualTo(TypeLayout.of(Integer.parseInt(row[1]), row[2].charAt(0)));
        knownCount++;
      }
    }
    assertThat(knownCount).isGreaterThan(140);
  }

  /**
   * Every code of the single-byte encodings; of the others, all only with {@code -Dwalsim.cases}.
   */
  @Test
  void characterConversionsMatchTheServer() {
    List<String[]> rows =
        database.runSql(
            """
            create function try_convert(bytes bytea, source name, target name) returns bytea language plpgsql as $$
            begin return convert(bytes, source, target); exception when others then return null; end $$;
            select encoding, code, encode(utf8, 'hex'), encode(try_convert(utf8, 'UTF8', encoding), 'hex')
            from (
              select pg_encoding_to_char(id) as encoding, to_hex(byte) as code
              from generate_series(8, 34) id, generate_series(128, 255) byte where id not in (13, 15)
              union all
              select encoding, prefix || to_hex(first) || to_hex(second)
              from (values ('EUC_JP', ''), ('EUC_JP', '8f'), ('EUC_CN', ''), ('EUC_KR', ''), ('EUC_TW', ''), ('EUC_TW', '8ea2'))
                sets (encoding, prefix), generate_series(161, 254) first, generate_series(161, 254) second
              where first in (161, 162, 167, 173, 243, 249) or %s
              union all
              select 'EUC_JP', '8e' || to_hex(byte) from generate_series(161, 254) byte
            ) codes, try_convert(decode(code, 'hex'), encoding, 'UTF8') utf8
            """
                .formatted(System.getProperty("walsim.cases") != null));
    var differences = new ArrayList<String>();
    for (String[] row : rows) {
      var encoding = DatabaseEncoding.valueOf(row[0]);
      String text =
          Objects.toString(encoding.decodeText(Datum.of(HexFormat.of().parseHex(row[1]))), "");
      TypeComparison.addDifference(
          "from " + encoding, row[1], TypeTestDatabase.decodeHex(row[2]), text, differences);
      String code =
          TypeComparison.evaluate(() -> HexFormat.of().formatHex(encoding.encodeText(text)));
      TypeComparison.addDifference("to " + encoding, row[1], row[3], code, differences);
    }
    assertThat(rows).hasSizeGreaterThan(6000);
    assertNoDifference(differences);
  }

  @Test
  void oldTuplesHaveDroppedColumnsAndLackAddedOnes() {
    database.runSql(
        """
        create table altered (a text, b int8, c int2);
        insert into altered values ('one', 1, 2);
        alter table altered drop column b, add column d text default 'missing', add column e int4;
        insert into altered values (null, 3, null, 4);
        """);
    var attributes =
        new ArrayList<>(database.createDescriptor("text", "-int8", "int2", "int4").attributes());
    attributes.add(
        3, new Attribute("d", DataTypes.TEXT, 0, false, Datum.of("missing".getBytes(UTF_8))));
    var decoder = new TupleDecoder(new TupleDescriptor(attributes), ToastReader.NONE);
    assertThat(TypeTestDatabase.readItems(database.flushFiles().get("altered"), 0))
        .map(tuple -> formatRow(decoder.setHeapTuple(tuple, 0, tuple.length)))
        .containsExactly("one,2,missing,NULL", "NULL,3,NULL,4");
  }

  @Test
  void indexTuplesHaveNullsCompressedKeysAndUnpaddedNames() {
    database.runSql(
        """
        create table keyed (a name, b text, c int8);
        insert into keyed values ('first', repeat('ab', 2000), 1), ('second', null, -2), (null, 'c', null);
        create index keyed_index on keyed (a, b, c);
        """);
    var decoder =
        new TupleDecoder(database.createDescriptor("cstring", "text", "int8"), ToastReader.NONE);
    assertThat(TypeTestDatabase.readItems(database.flushFiles().get("keyed_index"), 1))
        .map(tuple -> formatRow(decoder.setIndexTuple(tuple, 0, 3)))
        .containsExactly("first," + "ab".repeat(2000) + ",1", "second,NULL,-2", "NULL,c,NULL");
  }

  private static String formatRow(TupleDecoder decoder) {
    return IntStream.of(decoder.descriptor().listLiveColumns())
        .mapToObj(column ->
            decoder.isNull(column)
                ? "NULL"
                : decoder
                    .descriptor()
                    .getAttribute(column)
                    .type()
                    .formatText(decoder.requireValue(column), TextFormat.DEFAULT))
        .collect(Collectors.joining(","));
  }
}
