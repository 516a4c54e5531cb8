package walsim.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static walsim.engine.type.DataTypes.DATE;
import static walsim.engine.type.DataTypes.INTERVAL;
import static walsim.engine.type.DataTypes.JSONB;
import static walsim.engine.type.DataTypes.NUMERIC;
import static walsim.engine.type.DataTypes.TEXT;
import static walsim.engine.type.DataTypes.TIMESTAMP;
import static walsim.engine.type.DataTypes.TIMESTAMPTZ;

import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import walsim.engine.type.DataType;
import walsim.engine.type.DateTimes;
import walsim.engine.type.Datum;
import walsim.engine.type.IntervalValue;
import walsim.engine.type.JsonbValues;
import walsim.engine.type.NumericValue;
import walsim.engine.type.TextFormat;

/** An SQL expression on $1 and $2, and walsim's implementation of it. */
record TypeOperation(
    String leftType,
    String rightType,
    String expression,
    DataType resultType,
    BinaryOperator<Datum> function) {
  static List<TypeOperation> listOperations(TextFormat format) {
    ZoneId zone = format.timeZone();
    Datum key = TEXT.parseText("a", format);
    return List.of(
        ofNumerics("$1 + $2", NumericValue::add),
        ofNumerics("$1 - $2", NumericValue::subtract),
        ofNumerics("$1 * $2", NumericValue::multiply),
        ofNumerics("$1 / $2", NumericValue::divide),
        ofNumerics("$1 % $2", NumericValue::remainder),
        ofNumerics(
            "round($1, 3) + abs(round($2, -2))",
            (left, right) -> left.round(3).add(right.round(-2).abs())),
        ofUnary(
            "float8",
            "$1::numeric",
            NUMERIC,
            value -> NumericValue.ofDouble(value.toDouble()).toDatum()),
        ofUnary(
            "float4",
            "$1::numeric",
            NUMERIC,
            value -> NumericValue.ofFloat((float) value.toDouble()).toDatum()),
        ofIntervals("$1 + $2", IntervalValue::add),
        ofIntervals("$1 - $2", IntervalValue::subtract),
        ofIntervals("-$1", (left, _) -> left.negate()),
        ofIntervals("$1 * -0.25", (left, _) -> left.multiply(-0.25)),
        ofIntervals("$1 / 7", (left, _) -> left.divide(7)),
        new TypeOperation(
            "timestamptz",
            "interval",
            "$1 + $2",
            TIMESTAMPTZ,
            (left, right) ->
                Datum.ofLong(
                    DateTimes.addInterval(left.toLong(), IntervalValue.of(right), zone), 8)),
        ofUnary(
            "timestamptz",
            "$1::timestamp",
            TIMESTAMP,
            value -> Datum.ofLong(DateTimes.convertToLocal(value.toLong(), zone), 8)),
        ofUnary(
            "timestamp",
            "$1::timestamptz",
            TIMESTAMPTZ,
            value -> Datum.ofLong(DateTimes.convertToInstant(value.toLong(), zone), 8)),
        ofUnary(
            "timestamp",
            "$1::date",
            DATE,
            value -> Datum.ofLong(DateTimes.convertTimestampToDate(value.toLong()), 4)),
        ofUnary(
            "date",
            "$1::timestamp",
            TIMESTAMP,
            value -> Datum.ofLong(DateTimes.convertDateToTimestamp((int) value.toLong()), 8)),
        ofUnary("jsonb", "$1 -> 'a'", JSONB, value -> JsonbValues.getField(value, key)),
        ofUnary("jsonb", "$1 -> 0", JSONB, value -> JsonbValues.getElement(value, 0)),
        ofUnary(
            "jsonb",
            "$1 ->> -1",
            TEXT,
            value ->
                Optional.ofNullable(JsonbValues.getElement(value, -1))
                    .map(last -> JsonbValues.toText(last, format))
                    .orElse(null)));
  }

  private static TypeOperation ofUnary(
      String type, String expression, DataType resultType, Function<Datum, Datum> function) {
    return new TypeOperation(
        type, type, expression, resultType, (value, _) -> function.apply(value));
  }

  private static TypeOperation ofNumerics(
      String expression, BinaryOperator<NumericValue> function) {
    return new TypeOperation(
        "numeric",
        "numeric",
        expression,
        NUMERIC,
        (left, right) -> function.apply(NumericValue.of(left), NumericValue.of(right)).toDatum());
  }

  private static TypeOperation ofIntervals(
      String expression, BinaryOperator<IntervalValue> function) {
    return new TypeOperation(
        "interval",
        "interval",
        expression,
        INTERVAL,
        (left, right) -> function.apply(IntervalValue.of(left), IntervalValue.of(right)).toDatum());
  }

  /** Applies the operation to consecutive stored values, in the server and in walsim. */
  List<String> findDifferences(TypeTestDatabase database, TypeComparison comparison) {
    String result =
        TypeTestDatabase.encodeHex("evaluate($$" + expression + "$$, a.value, b.value)");
    List<String[]> rows =
        database.runSql(
            "select a.id, %s from %s a join %s b on b.id = a.id + 1"
                .formatted(
                    result, comparison.getTableName(leftType), comparison.getTableName(rightType)));
    assertThat(rows).isNotEmpty();
    var differences = new ArrayList<String>();
    for (String[] row : rows) {
      TypeComparison.Sample left = comparison.getSamples(leftType).get(Integer.parseInt(row[0]));
      TypeComparison.Sample right =
          comparison.getSamples(rightType).get(Integer.parseInt(row[0]) + 1);
      String actual =
          TypeComparison.evaluate(() ->
              Optional.ofNullable(function.apply(left.stored, right.stored))
                  .map(value -> resultType.formatText(value, database.format()))
                  .orElse(""));
      TypeComparison.addDifference(
          expression,
          left.expected + " and " + right.expected,
          TypeTestDatabase.decodeHex(row[1]),
          actual,
          differences);
    }
    return differences;
  }
}
