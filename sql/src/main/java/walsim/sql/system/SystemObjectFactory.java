package walsim.sql.system;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import walsim.engine.type.ArrayValue;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.engine.type.Datum;
import walsim.engine.type.IntervalValue;
import walsim.engine.type.TextFormat;
import walsim.sql.ColumnDefinition;
import walsim.sql.executor.SessionFunction;
import walsim.sql.executor.StatementContext;
import walsim.sql.executor.StatementResult;
import walsim.sql.executor.VirtualTable;
import walsim.wal.Lsn;
import walsim.wal.Xids;
import walsim.wal.record.XlogRecords;

/**
 * Defines views and functions from their SQL signatures, and converts their Java values to datums.
 * Types have their catalog names, such as {@code int4}, {@code pg_lsn} and {@code text[]}.
 */
final class SystemObjectFactory {
  /** A row of values that {@link #toDatum} converts; null is SQL NULL. */
  record Row(List<@Nullable Object> values) {
    static Row of(@Nullable Object... values) {
      return new Row(Arrays.asList(values));
    }
  }

  /** Computes a value that {@link #toDatum} converts. */
  @FunctionalInterface
  interface FunctionBody {
    @Nullable Object apply(StatementContext context, Datum[] arguments);
  }

  private SystemObjectFactory() {}

  /** {@code columnList} has the form {@code pid int4, query text}. */
  static VirtualTable createView(
      String name, String columnList, Function<StatementContext, List<Row>> reader) {
    List<ColumnDefinition> columns = parseColumns(columnList);
    return new VirtualTable(name, columns, context -> toDatums(columns, reader.apply(context)));
  }

  /**
   * Creates a strict, volatile function. {@code parameterTypes} has the form {@code int4, text}.
   */
  static SessionFunction createFunction(
      String name, String parameterTypes, String resultType, FunctionBody body) {
    var parameters = new ArrayList<DataType>();
    if (!parameterTypes.isEmpty()) {
      for (String typeName : parameterTypes.split(", ", -1)) {
        parameters.add(getType(typeName));
      }
    }
    DataType result = getType(resultType);
    return SessionFunction.ofScalar(
        name,
        parameters,
        result,
        (context, arguments) -> toDatum(result, body.apply(context, arguments)));
  }

  static List<ColumnDefinition> parseColumns(String columnList) {
    var columns = new ArrayList<ColumnDefinition>();
    for (String element : columnList.split(",", -1)) {
      String column = element.strip();
      int separatorIndex = column.lastIndexOf(' ');
      columns.add(
          new ColumnDefinition(
              column.substring(0, separatorIndex), getType(column.substring(separatorIndex + 1))));
    }
    return List.copyOf(columns);
  }

  static DataType getType(String name) {
    if (name.endsWith("[]")) {
      return DataTypes.getArrayType(getType(name.substring(0, name.length() - 2)));
    }
    return name.equals("void")
        ? SessionFunction.VOID
        : requireNonNull(DataTypes.findBuiltIn(name), name);
  }

  static StatementResult createRowSet(
      String commandTag, List<ColumnDefinition> columns, List<Row> rows) {
    var lists = new ArrayList<List<@Nullable Datum>>();
    for (Datum[] row : toDatums(columns, rows)) {
      lists.add(Arrays.asList(row));
    }
    return new StatementResult.RowSet(commandTag, columns, lists.iterator());
  }

  static List<Datum[]> toDatums(List<ColumnDefinition> columns, List<Row> rows) {
    var converted = new ArrayList<Datum[]>(rows.size());
    for (Row row : rows) {
      assert row.values.size() == columns.size() : row + " does not match " + columns;
      var datums = new Datum[columns.size()];
      for (int index = 0; index < datums.length; index++) {
        datums[index] = toDatum(columns.get(index).type(), row.values.get(index));
      }
      converted.add(datums);
    }
    return converted;
  }

  /**
   * Converts an Integer or a Long to an integer type, an OID, a xid, an LSN or a timestamp; a list
   * to an array; and the text of any other object to {@code type}.
   */
  private static @Nullable Datum toDatum(DataType type, @Nullable Object value) {
    return switch (value) {
      case null -> null;
      case Datum datum -> datum;
      case Boolean flag -> Datum.ofBoolean(flag);
      case Number number -> Datum.ofLong(number.longValue(), type.layout().length());
      case Instant time -> Datum.ofLong(XlogRecords.toTimestamp(time), Long.BYTES);
      case Duration duration ->
          new IntervalValue(0, 0, TimeUnit.MICROSECONDS.convert(duration)).toDatum();
      case List<?> list -> {
        DataType elementType = requireNonNull(DataTypes.findElementType(type));
        var elements = new ArrayList<@Nullable Datum>();
        list.forEach(element -> elements.add(toDatum(elementType, element)));
        yield ArrayValue.encodeList(elementType, elements);
      }
      default -> type.parseText(value.toString(), TextFormat.DEFAULT);
    };
  }

  /** Returns the value of an argument of type text. */
  static String toText(Datum argument) {
    return DataTypes.TEXT.formatText(argument, TextFormat.DEFAULT);
  }

  /** Returns the value of an argument of type name. */
  static String toName(Datum argument) {
    return DataTypes.NAME.formatText(argument, TextFormat.DEFAULT);
  }

  static @Nullable Long toNullableLsn(long lsn) {
    return lsn == Lsn.NONE ? null : lsn;
  }

  static @Nullable Integer toNullableXid(int xid) {
    return xid == Xids.NONE ? null : xid;
  }

  static @Nullable String toNullableText(String text) {
    return text.isEmpty() ? null : text;
  }
}
