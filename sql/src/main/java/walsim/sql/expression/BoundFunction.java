package walsim.sql.expression;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.engine.type.Datum;
import walsim.engine.type.TextFormat;

/** A call of a {@link ContextFunction}, whose arguments have the types of its parameters. */
public record BoundFunction(
    String name, ContextFunction function, List<BoundExpression> arguments) {
  /** Calls the function with arguments that read no column. */
  public Iterator<Datum[]> openRows(EvaluationContext context) {
    var values = new Datum[arguments.size()];
    boolean hasNull = false;
    for (int i = 0; i < values.length; i++) {
      values[i] = arguments.get(i).evaluateConstant(context);
      hasNull |= values[i] == null;
    }
    if (!hasNull || !function.isStrict()) {
      return function.call(context, values);
    }
    return function.returnsSet()
        ? Collections.emptyIterator()
        : List.<Datum[]>of(new Datum[function.columns().size()]).iterator();
  }

  /** Returns the call as a value. The function must not return a set. A record becomes text. */
  BoundExpression toExpression(Casts casts) {
    boolean isRecord = function.columns().size() > 1;
    DataType type = isRecord ? DataTypes.TEXT : function.columns().getFirst().type();
    Collation collation = casts.deriveCollation(type, arguments);
    return new ContextDependentExpression(
        name,
        type,
        collation,
        arguments,
        (context, operands) -> {
          var call =
              new BoundExpression.Call(
                  name,
                  type,
                  collation,
                  operands,
                  function.isStrict(),
                  values -> {
                    Datum[] row = function.call(context, values).next();
                    return isRecord ? formatRecord(row, context.getTextFormat()) : row[0];
                  });
          return function.isVolatile()
                  || !operands.stream().allMatch(BoundExpression.Constant.class::isInstance)
              ? new SessionCall(call)
              : call.foldConstants(context);
        });
  }

  /** record_out. */
  private Datum formatRecord(@Nullable Datum[] row, TextFormat format) {
    var fields = new StringJoiner(",", "(", ")");
    for (int i = 0; i < row.length; i++) {
      Datum value = row[i];
      String text = value == null ? "" : function.columns().get(i).type().formatText(value, format);
      fields.add(
          value == null || text.matches("[^\\s\"\\\\(),]+")
              ? text
              : '"' + text.replaceAll("[\"\\\\]", "$0$0") + '"');
    }
    return Datum.of(fields.toString().getBytes(UTF_8));
  }
}
