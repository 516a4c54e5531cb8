package walsim.engine.type;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import walsim.engine.error.SqlException;
import walsim.wal.ByteTextBuilder;
import walsim.wal.ByteWriter;
import walsim.wal.PostgresVersion;

/** The expected texts and errors are those of PostgreSQL. */
class DataTypesTest {
  private static final TextFormat FORMAT =
      new TextFormat(ZoneId.of("America/New_York"), DatabaseEncoding.UTF8, PostgresVersion.V15);

  private static DataType getType(String name) {
    return name.endsWith("[]")
        ? DataTypes.getArrayType(getType(name.replace("[]", "")))
        : DataTypes.findBuiltIn(name);
  }

  /** Returns the literal's output text, or the SQLSTATE and the message of its error. */
  private static String convertLiteral(DataType type, String literal, TextFormat format) {
    try {
      return type.formatText(type.parseText(literal, format), format);
    } catch (SqlException e) {
      return e.state().code() + " " + e.getMessage();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          float8 | 1e23 | 9.999999999999999e+22
          float8 | 4.9e-324 | 5e-324
          float8 | 100000000000000 | 100000000000000
          float8 | 1e15 | 1e+15
          float8 | 0.00001 | 1e-05
          float4 | 1000000 | 1e+06
          numeric | -0.000 | 0.000
          numeric | 1.5e3 | 1500
          timestamptz | 1800-01-01 00:00Z | 1799-12-31 19:03:58-04:56:02
          timestamptz | 2021-03-14 02:30 | 2021-03-14 03:30:00-04
          timestamptz | 2021-11-07 01:30 | 2021-11-07 01:30:00-05
          timestamptz | 200000-07-01 12:00 | 200000-07-01 12:00:00-04
          timestamp | 0044-03-15 12:00:00.50 BC | 0044-03-15 12:00:00.5 BC
          interval | -1 mon 1 day -1.5 s | -1 mons +1 day -00:00:01.5
          inet | 0:0:0:0:0:ffff:102:304 | ::ffff:1.2.3.4
          jsonb | {"bb":1,"c":[1.0,"\\u0001"],"bb":2} | {"c": [1.0, "\\u0001"], "bb": 2}
          text[] | [0:2]={ a b ,null,"null"} | [0:2]={"a b",NULL,"null"}
          int4multirange | {(1,3],[4,6),empty} | {[2,6)}
          int2 | 32768 | 22003 value "32768" is out of range for type smallint
          int4 | 1.5 | 22P02 invalid input syntax for type integer: "1.5"
          date | 2021-02-29 | 22008 date/time field value out of range: "2021-02-29"
          timestamp | abc | 22007 invalid input syntax for type timestamp: "abc"
          int4[] | {{1},2} | 22P02 malformed array literal: "{{1},2}"
          int4range | [2,1] | 22000 range lower bound must be less than or equal to range upper bound
          """)
  void literalIsConvertedAsByPostgres(String type, String literal, String expected) {
    assertThat(convertLiteral(getType(type), literal, FORMAT)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "pg_lsn, 1/A, V18, 1/A",
    "pg_lsn, 1/A, V19, 1/0000000A",
    "int4, 0x1_0, V16, 16",
    "interval, -infinity, V17, -infinity",
    "interval, 0.5 years, V14, 6 mons",
    "interval, 0.99 years, V15, 1 year"
  })
  void textDependsOnTheVersion(
      String type, String literal, PostgresVersion version, String expected) {
    var format = new TextFormat(ZoneOffset.UTC, DatabaseEncoding.UTF8, version);
    assertThat(convertLiteral(getType(type), literal, format)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "timestamptz, now",
    "date, J2451187",
    "interval, 1-2",
    "regclass, pg_class",
    "point, '(1,2)'"
  })
  void unsupportedLiteralIsRefusedAsSuch(String type, String literal) {
    assertThat(convertLiteral(getType(type), literal, FORMAT)).startsWith("0A000");
  }

  @Test
  void unknownTypeIsMarkedInsideAnArray() {
    DataType array =
        DataTypes.createArray(0, DataTypes.createUnknown(0, "citext", DataTypes.TEXT.layout()));
    var out = new ByteTextBuilder();
    assertThat(array.appendText(getType("text[]").parseText("{Ab,NULL}", FORMAT), FORMAT, out))
        .isFalse();
    assertThat(out).hasToString("{\"<citext \\\\x4162>\",NULL}");
    assertThat(array.isKnown()).isFalse();
    assertThat(array.isComparable()).isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "SQL_ASCII, 61e9",
    "UTF8, eda080",
    "UTF8, c080",
    "UTF8, f4908080",
    "UTF8, 6100",
    "WIN1252, 6181",
    "EUC_JP, 618fb0",
    "LATIN6, a1"
  })
  void textWithoutUtf8FormIsMarked(DatabaseEncoding encoding, String hex) {
    var format = new TextFormat(ZoneOffset.UTC, encoding, PostgresVersion.V15);
    var out = new ByteTextBuilder();
    assertThat(DataTypes.TEXT.appendText(Datum.of(HexFormat.of().parseHex(hex)), format, out))
        .isFalse();
    assertThat(out).hasToString("<text \\x" + hex + ">");
  }

  @Test
  void objectAliasIsMarkedUnlessItsNameIsKnown() {
    var format =
        new TextFormat(
            ZoneOffset.UTC,
            DatabaseEncoding.UTF8,
            PostgresVersion.V15,
            (_, oid) -> oid == 1259 ? "pg_class" : null);
    assertThat(convertLiteral(getType("regclass[]"), "{0,1259,1}", format))
        .isEqualTo("{-,pg_class,\"<regclass \\\\x01000000>\"}");
  }

  @Test
  void typeNestingIsLimited() {
    assertThatThrownBy(
            () -> {
              DataType type = DataTypes.INT4;
              for (int depth = 0; depth <= DataType.MAX_NESTING_DEPTH; depth++) {
                type = DataTypes.createRange(0, "r", type);
              }
            })
        .hasMessage("type r is nested more than 64 levels deep");
  }

  @Test
  void deepJsonbNeedsNoCallStack() {
    int depth = 100_000;
    var out = new ByteWriter();
    for (int level = depth - 1; level > 0; level--) {
      out.writeInt32(JsonbCursor.ARRAY_FLAG | 1)
          .writeInt32(JsonbCursor.CONTAINER_ENTRY | (8 * level - 4));
    }
    Datum value = Datum.of(out.writeInt32(JsonbCursor.ARRAY_FLAG).toArray());
    String text = DataTypes.JSONB.formatText(value, FORMAT);
    assertThat(text).isEqualTo("[".repeat(depth) + "]".repeat(depth));
    assertThat(DataTypes.JSONB.compare(value, value.copy())).isZero();
    assertThat(convertLiteral(DataTypes.JSONB, text, FORMAT)).startsWith("54000");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "int4",
        "oid",
        "numeric",
        "float8",
        "timestamptz",
        "interval",
        "inet",
        "macaddr8",
        "tid",
        "jsonb",
        "int4[]",
        "name"
      })
  void longLiteralNeedsNoDeepStackOrQuadraticTime(String type) {
    for (String unit : List.of("1", "1_", "1 ", "1:", "{", "a ")) {
      assertThat(convertLiteral(getType(type), unit.repeat(100_000), FORMAT)).isNotEmpty();
    }
  }
}
