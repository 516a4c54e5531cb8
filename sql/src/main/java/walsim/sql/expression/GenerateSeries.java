package walsim.sql.expression;

import static java.util.Objects.requireNonNull;
import static walsim.engine.type.DataTypes.INT4;
import static walsim.engine.type.DataTypes.INT8;
import static walsim.engine.type.DataTypes.TIMESTAMPTZ;

import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.engine.type.DateTimes;
import walsim.engine.type.Datum;
import walsim.engine.type.IntervalValue;
import walsim.engine.type.NumericValue;
import walsim.engine.type.TextFormat;
import walsim.sql.ColumnDefinition;

/** generate_series, whose rows are computed as they are read. */
record GenerateSeries(List<DataType> parameters) implements ContextFunction {
  static final String NAME = "generate_series";

  static final List<ContextFunction> OVERLOADS =
      List.of(
          new GenerateSeries(List.of(INT4, INT4)),
          new GenerateSeries(List.of(INT4, INT4, INT4)),
          new GenerateSeries(List.of(INT8, INT8)),
          new GenerateSeries(List.of(INT8, INT8, INT8)),
          new GenerateSeries(List.of(DataTypes.NUMERIC, DataTypes.NUMERIC)),
          new GenerateSeries(List.of(DataTypes.NUMERIC, DataTypes.NUMERIC, DataTypes.NUMERIC)),
          new GenerateSeries(List.of(DataTypes.TIMESTAMP, DataTypes.TIMESTAMP, DataTypes.INTERVAL)),
          new GenerateSeries(List.of(TIMESTAMPTZ, TIMESTAMPTZ, DataTypes.INTERVAL)));

  private static final int ROWS_PER_INTERRUPT_CHECK = 1024;

  @Override
  public List<ColumnDefinition> columns() {
    return List.of(new ColumnDefinition(NAME, parameters.getFirst()));
  }

  @Override
  public boolean returnsSet() {
    return true;
  }

  @Override
  public Iterator<Datum[]> call(EvaluationContext context, Datum[] arguments) {
    DataType type = parameters.getFirst();
    DataType stepType = parameters.getLast();
    Datum step = arguments.length == 3 ? arguments[2] : stepType.parseText("1", TextFormat.DEFAULT);
    int direction = stepType.compare(step, stepType.parseText("0", TextFormat.DEFAULT));
    if (direction == 0) {
      throw new SqlException(SqlState.INVALID_PARAMETER_VALUE, "step size cannot equal zero");
    }
    if (type.equals(DataTypes.NUMERIC)
        && !Arrays.stream(arguments).allMatch(value -> NumericValue.of(value).isFinite())) {
      throw new SqlException(
          SqlState.INVALID_PARAMETER_VALUE, "start, stop and step cannot be NaN or infinity");
    }
    ZoneId zone = type.equals(TIMESTAMPTZ) ? context.getTextFormat().timeZone() : ZoneOffset.UTC;
    return new Iterator<>() {
      private @Nullable Datum next = arguments[0];
      private int rowCount;

      @Override
      public boolean hasNext() {
        return next != null
            && Integer.signum(type.compare(next, arguments[1])) != Integer.signum(direction);
      }

      @Override
      public Datum[] next() {
        if (++rowCount % ROWS_PER_INTERRUPT_CHECK == 0) {
          context.checkInterrupts();
        }
        Datum value = requireNonNull(next);
        next = addStep(value, step, zone);
        return new Datum[] {value};
      }
    };
  }

  /** Returns null if an integer would leave the range of its type. */
  private @Nullable Datum addStep(Datum value, Datum step, ZoneId zone) {
    DataType type = parameters.getFirst();
    if (type.equals(DataTypes.NUMERIC)) {
      return NumericValue.of(value).add(NumericValue.of(step)).toDatum();
    }
    if (TypeResolver.isDatetime(type)) {
      return Datum.ofLong(
          DateTimes.addInterval(value.toLong(), IntervalValue.of(step), zone), Long.BYTES);
    }
    Datum sum = Datum.ofLong(value.toLong() + step.toLong(), type.layout().length());
    return (sum.toLong() > value.toLong()) == (step.toLong() > 0) ? sum : null;
  }
}
