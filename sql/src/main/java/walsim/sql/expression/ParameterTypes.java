package walsim.sql.expression;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.type.DataType;

/** The types of a statement's parameters. Binding infers those that are not declared. */
public final class ParameterTypes {
  /** The limit of the protocol's 16-bit count. */
  private static final int MAX_PARAMETER_COUNT = 65535;

  private final List<@Nullable DataType> types;
  private final int maxCount;

  /**
   * A null element of {@code declaredTypes} is inferred.
   *
   * @param allowsMore whether the statement may have further parameters
   */
  public ParameterTypes(List<? extends @Nullable DataType> declaredTypes, boolean allowsMore) {
    this.types = new ArrayList<>(declaredTypes);
    this.maxCount = allowsMore ? MAX_PARAMETER_COUNT : declaredTypes.size();
  }

  public static ParameterTypes createEmpty() {
    return new ParameterTypes(List.of(), false);
  }

  /** Returns the type of {@code $number}, or null if it is not known yet. */
  @Nullable DataType findType(int number) {
    if (number < 1 || number > maxCount) {
      throw new SqlException(SqlState.UNDEFINED_PARAMETER, "there is no parameter $" + number);
    }
    while (types.size() < number) {
      types.add(null);
    }
    return types.get(number - 1);
  }

  void inferType(int number, DataType type) {
    DataType previous = types.set(number - 1, type);
    if (previous != null && !previous.equals(type)) {
      throw new SqlException(
              SqlState.AMBIGUOUS_PARAMETER, "inconsistent types deduced for parameter $" + number)
          .withDetail(previous + " versus " + type);
    }
  }

  /** Returns all types, or throws SQLSTATE 42P18 if one is unknown. */
  public List<DataType> toList() {
    var resolved = new ArrayList<DataType>(types.size());
    for (DataType type : types) {
      if (type == null) {
        throw new SqlException(
            SqlState.INDETERMINATE_DATATYPE,
            "could not determine data type of parameter $" + (resolved.size() + 1));
      }
      resolved.add(type);
    }
    return List.copyOf(resolved);
  }
}
