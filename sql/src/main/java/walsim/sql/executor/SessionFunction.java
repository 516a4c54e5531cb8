package walsim.sql.executor;

import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.engine.type.Datum;
import walsim.sql.ColumnDefinition;
import walsim.sql.expression.ContextFunction;
import walsim.sql.expression.EvaluationContext;

/**
 * A function that reads or changes the state of the session or the node. It is never folded into a
 * plan. Instances are immutable, and plans share them among sessions and nodes.
 *
 * @param columns the result: one column for a scalar, and several for a record
 * @param returnsSet whether it may return any number of rows, and not exactly one
 * @param isStrict whether a NULL argument gives NULL, or an empty set, without a call of the body
 * @param isVolatile false if all calls with equal arguments in one statement have one result
 * @param parameterNames for calls such as {@code f(wait => false)}; empty if they have no names
 * @param defaults the text of the default values of the last parameters
 */
public record SessionFunction(
    String name,
    List<DataType> parameters,
    List<ColumnDefinition> columns,
    boolean returnsSet,
    boolean isStrict,
    boolean isVolatile,
    List<String> parameterNames,
    List<String> defaults,
    Body body)
    implements ContextFunction {
  /** The result type of a function that returns no value. */
  public static final DataType VOID = DataTypes.createDomain(2278, "void", DataTypes.TEXT);

  /** The only value of {@link #VOID}, which prints as an empty string. */
  public static final Datum VOID_VALUE = Datum.of(new byte[0]);

  /** Computes the result rows. A null element of an argument list or a row is SQL NULL. */
  @FunctionalInterface
  public interface Body {
    List<Datum[]> apply(StatementContext context, Datum[] arguments);
  }

  /** Computes a scalar result. */
  @FunctionalInterface
  public interface ScalarBody {
    @Nullable Datum apply(StatementContext context, Datum[] arguments);
  }

  /** Creates a strict, volatile function that returns one value. */
  public static SessionFunction ofScalar(
      String name, List<DataType> parameters, DataType result, ScalarBody body) {
    return ofRows(
        name,
        parameters,
        List.of(new ColumnDefinition(name, result)),
        false,
        (context, arguments) -> List.<Datum[]>of(new Datum[] {body.apply(context, arguments)}));
  }

  /** Creates a strict, volatile function that returns one record or a set. */
  public static SessionFunction ofRows(
      String name,
      List<DataType> parameters,
      List<ColumnDefinition> columns,
      boolean returnsSet,
      Body body) {
    return new SessionFunction(
        name, parameters, columns, returnsSet, true, true, List.of(), List.of(), body);
  }

  @Override
  public Iterator<Datum[]> call(EvaluationContext context, Datum[] arguments) {
    return body.apply((StatementContext) context, arguments).iterator();
  }

  public SessionFunction toNonStrict() {
    return new SessionFunction(
        name, parameters, columns, returnsSet, false, isVolatile, parameterNames, defaults, body);
  }

  public SessionFunction toStable() {
    return new SessionFunction(
        name, parameters, columns, returnsSet, isStrict, false, parameterNames, defaults, body);
  }

  /** Names all parameters, and gives the last ones the values of {@code defaultTexts}. */
  public SessionFunction withParameterNames(List<String> names, List<String> defaultTexts) {
    return new SessionFunction(
        name, parameters, columns, returnsSet, isStrict, isVolatile, names, defaultTexts, body);
  }
}
