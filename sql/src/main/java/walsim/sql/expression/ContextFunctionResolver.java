package walsim.sql.expression;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.type.DataType;
import walsim.sql.Expression;

/** Chooses among the overloads of a {@link ContextFunction}, with named and default arguments. */
final class ContextFunctionResolver {
  private final TypeCatalog catalog;
  private final Casts casts;

  ContextFunctionResolver(TypeCatalog catalog, Casts casts) {
    this.catalog = catalog;
    this.casts = casts;
  }

  List<? extends ContextFunction> listOverloads(String name) {
    return name.equals(GenerateSeries.NAME)
        ? GenerateSeries.OVERLOADS
        : catalog.listFunctions(name);
  }

  /** {@code values} are the bound arguments of {@code call}. */
  BoundFunction resolveCall(Expression.FunctionCall call, List<BoundExpression> values) {
    var candidates = new ArrayList<BoundFunction>();
    var overloads = new ArrayList<Overload>();
    for (ContextFunction function : listOverloads(call.name())) {
      int[] positions = findPositions(function, call.arguments());
      if (positions != null) {
        candidates.add(
            new BoundFunction(
                call.name(), function, arrangeArguments(function, positions, values)));
        overloads.add(
            Overload.ofUnsupported(
                call.name(),
                function.columns().getFirst().type(),
                Arrays.stream(positions)
                    .mapToObj(function.parameters()::get)
                    .toArray(DataType[]::new)));
      }
    }
    List<DataType> types = TypeResolver.listBaseTypes(values);
    List<Overload> selected = TypeResolver.selectOverloads(overloads, types, false);
    if (selected.size() != 1) {
      throw new SqlException(
          selected.isEmpty() ? SqlState.UNDEFINED_FUNCTION : SqlState.AMBIGUOUS_FUNCTION,
          "function %s(%s) %s"
              .formatted(
                  call.name(),
                  TypeResolver.formatTypes(types, ", "),
                  selected.isEmpty() ? "does not exist" : "is not unique"));
    }
    BoundFunction chosen = candidates.get(overloads.indexOf(selected.getFirst()));
    var arguments = new ArrayList<BoundExpression>();
    for (BoundExpression argument : chosen.arguments()) {
      arguments.add(casts.coerce(argument, chosen.function().parameters().get(arguments.size())));
    }
    return new BoundFunction(call.name(), chosen.function(), arguments);
  }

  /** Returns the parameter index of each argument, or null if the arguments do not fit. */
  private static int @Nullable [] findPositions(
      ContextFunction function, List<Expression> arguments) {
    int parameterCount = function.parameters().size();
    int[] positions = new int[arguments.size()];
    var supplied = new BitSet();
    for (int i = 0; i < positions.length; i++) {
      positions[i] =
          arguments.get(i) instanceof Expression.NamedArgument named
              ? function.parameterNames().indexOf(named.name())
              : i;
      if (positions[i] < 0 || positions[i] >= parameterCount || supplied.get(positions[i])) {
        return null;
      }
      supplied.set(positions[i]);
    }
    return supplied.nextClearBit(0) >= parameterCount - function.defaults().size()
        ? positions
        : null;
  }

  private static List<BoundExpression> arrangeArguments(
      ContextFunction function, int[] positions, List<BoundExpression> values) {
    var arguments = new BoundExpression[function.parameters().size()];
    int firstDefault = arguments.length - function.defaults().size();
    for (int i = firstDefault; i < arguments.length; i++) {
      arguments[i] = Casts.createUntypedLiteral(function.defaults().get(i - firstDefault));
    }
    for (int i = 0; i < positions.length; i++) {
      arguments[positions[i]] = values.get(i);
    }
    return List.of(arguments);
  }
}
