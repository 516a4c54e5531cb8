package walsim.sql.expression;

import static java.util.Objects.requireNonNull;
import static walsim.engine.type.DataTypes.BOOL;
import static walsim.engine.type.DataTypes.BPCHAR;
import static walsim.engine.type.DataTypes.CHAR;
import static walsim.engine.type.DataTypes.DATE;
import static walsim.engine.type.DataTypes.FLOAT4;
import static walsim.engine.type.DataTypes.FLOAT8;
import static walsim.engine.type.DataTypes.INT2;
import static walsim.engine.type.DataTypes.INT4;
import static walsim.engine.type.DataTypes.INT8;
import static walsim.engine.type.DataTypes.INTERVAL;
import static walsim.engine.type.DataTypes.NAME;
import static walsim.engine.type.DataTypes.NUMERIC;
import static walsim.engine.type.DataTypes.OID;
import static walsim.engine.type.DataTypes.TEXT;
import static walsim.engine.type.DataTypes.TIMESTAMP;
import static walsim.engine.type.DataTypes.TIMESTAMPTZ;
import static walsim.engine.type.DataTypes.VARCHAR;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.engine.type.TypeCategory;
import walsim.sql.SqlErrors;

/** PostgreSQL's rules for implicit casts, common types and overloaded functions. */
final class TypeResolver {
  /** The type of a string literal or NULL until its context gives it another. */
  static final DataType UNKNOWN = DataTypes.createUnknown(705, "unknown", TEXT.layout());

  static final DataType REGCLASS = requireNonNull(DataTypes.findBuiltIn("regclass"));

  /** Each type has an implicit cast to those after it. */
  private static final List<DataType> NUMBERS = List.of(INT2, INT4, INT8, NUMERIC, FLOAT4, FLOAT8);

  private static final List<DataType> DATETIMES = List.of(DATE, TIMESTAMP, TIMESTAMPTZ);
  private static final List<DataType> STRINGS = List.of(TEXT, VARCHAR, BPCHAR, NAME);
  private static final List<DataType> PREFERRED = List.of(TEXT, FLOAT8, OID, TIMESTAMPTZ, INTERVAL);

  private TypeResolver() {}

  static boolean isSame(DataType left, DataType right) {
    return left.equals(right) || (left.oid() == right.oid() && left.oid() != 0);
  }

  static boolean isNumber(DataType type) {
    return NUMBERS.contains(type);
  }

  static boolean isString(DataType type) {
    return STRINGS.contains(type);
  }

  static boolean isDatetime(DataType type) {
    return DATETIMES.contains(type);
  }

  /** Whether walsim knows every arithmetic and comparison operator among such types. */
  static boolean isScalar(DataType type) {
    return isNumber(type) || isString(type) || type.equals(BOOL);
  }

  static boolean isCollatable(DataType type) {
    DataType element = DataTypes.findElementType(type);
    return (element == null ? type : element).category() == TypeCategory.STRING;
  }

  static boolean hasImplicitCast(DataType source, DataType target) {
    if (source.equals(UNKNOWN) || isSame(source, target)) {
      return true;
    }
    if (isString(source) && isString(target)) {
      return !source.equals(NAME) || target.equals(TEXT);
    }
    return precedesIn(NUMBERS, source, target)
        || precedesIn(DATETIMES, source, target)
        || ((source.category() == TypeCategory.INTEGER || isOid(source)) && isOid(target))
        || ((source.equals(TEXT) || source.equals(VARCHAR)) && target.equals(REGCLASS))
        || (source.equals(CHAR) && target.equals(TEXT));
  }

  static boolean isOid(DataType type) {
    return type.equals(OID) || type.equals(REGCLASS);
  }

  /** Whether a value of {@code source} may be stored in a column of {@code target}. */
  static boolean hasAssignmentCast(DataType source, DataType target) {
    return hasImplicitCast(source, target)
        || isString(target)
        || (isNumber(source) && isNumber(target))
        || (isDatetime(source) && isDatetime(target))
        || (isOid(source) && (target.equals(INT4) || target.equals(INT8)))
        || (isJson(source) && isJson(target));
  }

  static boolean isJson(DataType type) {
    return type.equals(DataTypes.JSON) || type.equals(DataTypes.JSONB);
  }

  private static boolean precedesIn(List<DataType> types, DataType source, DataType target) {
    return types.contains(source) && types.indexOf(source) < types.indexOf(target);
  }

  /**
   * Returns the type of a construct such as CASE or COALESCE (select_common_type), or null if
   * walsim knows none.
   */
  static @Nullable DataType findCommonType(List<BoundExpression> expressions) {
    DataType common = UNKNOWN;
    for (DataType type : listBaseTypes(expressions)) {
      if (common.equals(UNKNOWN)
          || (!PREFERRED.contains(common)
              && hasImplicitCast(common, type)
              && !hasImplicitCast(type, common))) {
        common = type;
      }
    }
    for (DataType type : listBaseTypes(expressions)) {
      if (!hasImplicitCast(type, common)) {
        return null;
      }
    }
    return common.equals(UNKNOWN) ? TEXT : common;
  }

  static DataType requireCommonType(String construct, List<BoundExpression> expressions) {
    DataType common = findCommonType(expressions);
    if (common != null) {
      return common;
    }
    List<DataType> types =
        listBaseTypes(expressions).stream()
            .filter(type -> !type.equals(UNKNOWN))
            .distinct()
            .toList();
    String description = construct + " types " + formatTypes(types, " and ");
    throw types.stream().allMatch(type -> isScalar(type) || isDatetime(type))
        ? new SqlException(SqlState.DATATYPE_MISMATCH, description + " cannot be matched")
        : SqlErrors.createUnsupportedError("mixing the " + description, "add a cast");
  }

  /**
   * Returns the overloads that fit the arguments best (func_select_candidate): none, one, or
   * several if the call is ambiguous.
   */
  static List<Overload> selectOverloads(
      List<Overload> overloads, List<DataType> arguments, boolean isOperator) {
    for (Overload overload : overloads) {
      if (overload.parameters().equals(arguments)) {
        return new ArrayList<>(List.of(overload));
      }
    }
    List<Overload> candidates = new ArrayList<>();
    for (Overload overload : overloads) {
      if (overload.parameters().size() == arguments.size()
          && countMatches(overload, arguments, TypeResolver::hasImplicitCast) == arguments.size()) {
        candidates.add(overload);
      }
    }
    if (isOperator && arguments.size() == 2 && arguments.contains(UNKNOWN)) {
      DataType known = arguments.get(arguments.getFirst().equals(UNKNOWN) ? 1 : 0);
      for (Overload candidate : candidates) {
        if (candidate.parameters().equals(List.of(known, known))) {
          return new ArrayList<>(List.of(candidate));
        }
      }
    }
    candidates = keepBest(candidates, arguments, TypeResolver::isSame);
    candidates =
        keepBest(
            candidates,
            arguments,
            (argument, parameter) ->
                argument.equals(parameter)
                    || (!argument.equals(UNKNOWN) && PREFERRED.contains(parameter)));
    for (int i = 0; i < arguments.size(); i++) {
      if (arguments.get(i).equals(UNKNOWN)) {
        candidates = keepPreferredAt(candidates, i);
      }
    }
    return candidates;
  }

  /** An untyped literal becomes text, or else the preferred type of the only possible category. */
  private static List<Overload> keepPreferredAt(List<Overload> candidates, int index) {
    List<DataType> types =
        candidates.stream().map(candidate -> candidate.parameters().get(index)).toList();
    DataType preferred =
        types.stream().allMatch(NUMBERS::contains)
            ? FLOAT8
            : types.stream().allMatch(DATETIMES::contains) ? TIMESTAMPTZ : TEXT;
    return types.contains(preferred)
        ? candidates.stream()
            .filter(candidate -> candidate.parameters().get(index).equals(preferred))
            .toList()
        : candidates;
  }

  private static List<Overload> keepBest(
      List<Overload> candidates,
      List<DataType> arguments,
      BiPredicate<DataType, DataType> matcher) {
    var best = new ArrayList<Overload>();
    int bestCount = 0;
    for (Overload candidate : candidates) {
      int count = countMatches(candidate, arguments, matcher);
      if (count > bestCount) {
        best.clear();
        bestCount = count;
      }
      if (count == bestCount) {
        best.add(candidate);
      }
    }
    return best;
  }

  private static int countMatches(
      Overload overload, List<DataType> arguments, BiPredicate<DataType, DataType> matcher) {
    int count = 0;
    for (int i = 0; i < arguments.size(); i++) {
      count += matcher.test(arguments.get(i), overload.parameters().get(i)) ? 1 : 0;
    }
    return count;
  }

  static List<DataType> listBaseTypes(List<BoundExpression> expressions) {
    var types = new ArrayList<DataType>();
    for (BoundExpression expression : expressions) {
      types.add(expression.type().getBaseType());
    }
    return types;
  }

  static String formatTypes(List<DataType> types, String separator) {
    return String.join(separator, types.stream().map(DataType::name).toList());
  }

  /** Returns the error for an operator that walsim has no overload of. */
  static SqlException createMissingOperatorError(String operator, List<DataType> operands) {
    String signature =
        operands.size() == 1
            ? operator + " " + operands.getFirst()
            : formatTypes(operands, " " + operator + " ");
    boolean isPatternMatch = operator.matches("!?~~\\*?");
    return (isPatternMatch || operator.matches("[-+*/%=&|#^]|<[=>]?|>=?|\\|\\|"))
            && (operands.size() == 2 || operator.matches("[-+]"))
            && operands.stream()
                .allMatch(type ->
                    isScalar(type) || isDatetime(type) || (isPatternMatch && type.equals(UNKNOWN)))
        ? new SqlException(SqlState.UNDEFINED_FUNCTION, "operator does not exist: " + signature)
            .withHint(
                "No operator matches the given name and argument types. You might need to add"
                    + " explicit type casts.")
        : SqlErrors.createUnsupportedError("the operator " + signature);
  }
}
