package walsim.sql.expression;

import static java.util.Objects.requireNonNull;
import static walsim.engine.type.DataTypes.BPCHAR;
import static walsim.engine.type.DataTypes.FLOAT8;
import static walsim.engine.type.DataTypes.INT4;
import static walsim.engine.type.DataTypes.NAME;
import static walsim.engine.type.DataTypes.TEXT;
import static walsim.engine.type.DataTypes.VARCHAR;
import static walsim.engine.type.DataTypes.XID;
import static walsim.sql.expression.TypeResolver.UNKNOWN;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.type.ArrayValue;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.engine.type.Datum;
import walsim.engine.type.TypeCategory;
import walsim.sql.SqlErrors;
import walsim.sql.expression.BoundExpression.Call;
import walsim.sql.expression.BoundExpression.Junction;

/** Binds the comparison operators, and the constructs that are defined by them. */
final class Comparisons {
  private static final DataType INET = requireNonNull(DataTypes.findBuiltIn("inet"));
  private static final DataType CIDR = requireNonNull(DataTypes.findBuiltIn("cidr"));

  private final Casts casts;

  Comparisons(Casts casts) {
    this.casts = casts;
  }

  Call bindComparison(ComparisonOperator operator, BoundExpression left, BoundExpression right) {
    DataType leftType = left.type().getBaseType();
    DataType rightType = right.type().getBaseType();
    DataType type = selectOperandType(operator, leftType, rightType);
    // DataType.compare accepts integers of different sizes, and floats too. An index needs that.
    boolean isCrossType =
        leftType.category() == rightType.category()
            && (type.category() == TypeCategory.INTEGER || type.category() == TypeCategory.FLOAT);
    List<BoundExpression> operands =
        isCrossType || (leftType.equals(XID) && rightType.equals(INT4))
            ? List.of(left, right)
            : List.of(casts.coerce(left, type), casts.coerce(right, type));
    Collation collation = Casts.mergeCollations(operands);
    Comparator<Datum> order =
        operator == ComparisonOperator.EQUAL || operator == ComparisonOperator.NOT_EQUAL
            ? ValueOrder.requireEquality(type, collation)
            : ValueOrder.requireOrder(type, collation);
    return Call.ofPredicate(
        operator.symbol(),
        operands,
        true,
        values -> Datum.ofBoolean(operator.accepts(order.compare(values[0], values[1]))));
  }

  /** Returns the type in which PostgreSQL's operator for these operands compares them. */
  private static DataType selectOperandType(
      ComparisonOperator operator, DataType left, DataType right) {
    if (left.equals(UNKNOWN) || right.equals(UNKNOWN) || TypeResolver.isSame(left, right)) {
      DataType known = left.equals(UNKNOWN) ? right : left;
      return known.equals(UNKNOWN) || known.equals(VARCHAR) ? TEXT : known;
    }
    List<DataType> types = List.of(left, right);
    if (TypeResolver.isString(left) && TypeResolver.isString(right)) {
      return types.contains(TEXT) || types.contains(NAME) ? TEXT : BPCHAR;
    }
    if (left.equals(XID) && right.equals(INT4)) {
      return XID;
    }
    if (types.contains(TypeResolver.REGCLASS)
        && TypeResolver.hasImplicitCast(left, DataTypes.OID)
        && TypeResolver.hasImplicitCast(right, DataTypes.OID)) {
      return DataTypes.OID;
    }
    DataType type =
        TypeResolver.hasImplicitCast(left, right)
            ? right
            : TypeResolver.hasImplicitCast(right, left) ? left : null;
    if (type == null) {
      throw TypeResolver.createMissingOperatorError(operator.symbol(), types);
    }
    return type.category() == TypeCategory.FLOAT ? FLOAT8 : type;
  }

  BoundExpression bindDistinctTest(BoundExpression left, BoundExpression right) {
    Call equality = bindComparison(ComparisonOperator.EQUAL, left, right);
    return Call.ofPredicate(
        "is distinct from",
        equality.operands(),
        false,
        values ->
            Datum.ofBoolean(
                values[0] == null || values[1] == null
                    ? (values[0] == null) != (values[1] == null)
                    : !isTrue(equality.body().apply(values))));
  }

  /** The result has the type of the left parameter of PostgreSQL's equality operator. */
  BoundExpression bindNullIf(BoundExpression left, BoundExpression right) {
    Call equality = bindComparison(ComparisonOperator.EQUAL, left, right);
    DataType leftType = left.type().getBaseType();
    boolean hasCrossTypeOperators =
        TypeResolver.isDatetime(leftType)
            || leftType.equals(NAME)
            || leftType.equals(DataTypes.FLOAT4);
    BoundExpression result = hasCrossTypeOperators ? left : equality.operands().getFirst();
    // A cidr has only the operators of inet.
    DataType type = result.type().getBaseType().equals(CIDR) ? INET : result.type().getBaseType();
    return new Call(
        "nullif",
        type,
        casts.deriveCollation(type, equality.operands()),
        List.of(result, equality),
        false,
        values -> isTrue(values[1]) ? null : values[0]);
  }

  /** Binds GREATEST or LEAST, which ignore NULL and keep the first of equal values. */
  BoundExpression bindExtreme(boolean isGreatest, List<BoundExpression> arguments) {
    String name = isGreatest ? "GREATEST" : "LEAST";
    DataType type = TypeResolver.requireCommonType(name, arguments);
    List<BoundExpression> operands = casts.coerceAll(arguments, type);
    Collation collation = casts.deriveCollation(type, operands);
    Comparator<Datum> order = ValueOrder.requireOrder(type, collation);
    Comparator<Datum> bestFirst = Comparator.nullsLast(isGreatest ? order.reversed() : order);
    return new Call(
        name,
        type,
        collation,
        operands,
        false,
        values -> {
          Datum best = values[0];
          for (Datum value : values) {
            best = bestFirst.compare(value, best) < 0 ? value : best;
          }
          return best;
        });
  }

  /**
   * Binds IN as a disjunction. If several elements have no columns, they first get one type in
   * common with the operand (transformAExprIn).
   */
  BoundExpression bindInList(BoundExpression operand, List<BoundExpression> elements) {
    var constants = new ArrayList<>(List.of(operand));
    elements.stream()
        .filter(element -> element.collectVariables().isEmpty())
        .forEach(constants::add);
    DataType common = constants.size() > 2 ? TypeResolver.findCommonType(constants) : null;
    var tests = new ArrayList<BoundExpression>();
    for (BoundExpression element : elements) {
      boolean isConstant = element.collectVariables().isEmpty();
      tests.add(
          bindComparison(
              ComparisonOperator.EQUAL,
              operand,
              common != null && isConstant ? casts.coerce(element, common) : element));
    }
    return new Junction(false, tests);
  }

  /** Binds {@code left operator ALL (array)} if {@code all}, and otherwise ANY. */
  BoundExpression bindArrayComparison(
      ComparisonOperator operator, BoundExpression left, BoundExpression array, boolean all) {
    DataType leftType = left.type().getBaseType();
    BoundExpression typedArray =
        array.type().equals(UNKNOWN)
            ? casts.coerce(
                array, DataTypes.getArrayType(selectOperandType(operator, leftType, UNKNOWN)))
            : array;
    DataType elementType = DataTypes.findElementType(typedArray.type());
    if (elementType == null) {
      throw TypeResolver.isScalar(array.type())
          ? new SqlException(
              SqlState.WRONG_OBJECT_TYPE, "op ANY/ALL (array) requires array on right side")
          : SqlErrors.createUnsupportedError("ANY or ALL of the type " + array.type());
    }
    BoundExpression typedLeft = leftType.equals(UNKNOWN) ? casts.coerce(left, elementType) : left;
    Call test =
        bindComparison(
            operator,
            new BoundExpression.Variable(typedLeft.type(), typedLeft.collation(), 0),
            new BoundExpression.Variable(elementType, typedArray.collation(), 1));
    return Call.ofPredicate(
        operator.symbol() + (all ? " all" : " any"),
        List.of(typedLeft, typedArray),
        false,
        values ->
            values[1] == null
                ? null
                : compareWithEach(
                    test,
                    values[0],
                    ArrayValue.readElements(values[1], elementType.layout()),
                    all));
  }

  /** Evaluates ALL or ANY of {@code test}, which reads rows of {@code left} and one element. */
  static @Nullable Datum compareWithEach(
      Call test, @Nullable Datum left, List<@Nullable Datum> elements, boolean all) {
    boolean hasNull = false;
    for (Datum element : elements) {
      Datum result = test.evaluate(new Datum[] {left, element});
      if (result != null && result.toBoolean() != all) {
        return result;
      }
      hasNull |= result == null;
    }
    return hasNull ? null : Datum.ofBoolean(all);
  }

  private static boolean isTrue(@Nullable Datum value) {
    return value != null && value.toBoolean();
  }
}
