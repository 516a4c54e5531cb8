package walsim.sql.expression;

import static java.nio.charset.StandardCharsets.UTF_8;
import static walsim.engine.type.DataTypes.BOOL;
import static walsim.engine.type.DataTypes.BPCHAR;
import static walsim.engine.type.DataTypes.INT4;
import static walsim.engine.type.DataTypes.NAME;
import static walsim.engine.type.DataTypes.TEXT;
import static walsim.engine.type.DataTypes.VARCHAR;
import static walsim.sql.SqlErrors.createUnsupportedError;
import static walsim.sql.expression.TypeResolver.UNKNOWN;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.engine.type.Datum;
import walsim.engine.type.TypeCategory;
import walsim.sql.ColumnDefinition;
import walsim.sql.Expression.TypeName;
import walsim.sql.expression.BoundExpression.Call;
import walsim.sql.expression.BoundExpression.Constant;

/** Converts expressions to other types, and derives the collations of the results. */
final class Casts {

  private static final int INET_OID = 869;

  private final TypeCatalog catalog;
  private final CallContext context;

  private final ParameterTypes parameters;

  Casts(TypeCatalog catalog, ParameterTypes parameters) {
    this.parameters = parameters;
    this.catalog = catalog;
    this.context = new CallContext(catalog.getTextFormat(), Collation.C);
  }

  /** Returns a string literal or NULL. Until it has a type, its value is its text in UTF-8. */
  static Constant createUntypedLiteral(@Nullable String text) {
    return new Constant(UNKNOWN, null, text == null ? null : Datum.of(text.getBytes(UTF_8)));
  }

  static @Nullable Collation mergeCollations(List<BoundExpression> operands) {
    Collation merged = null;
    for (BoundExpression operand : operands) {
      merged = Collation.merge(merged, operand.collation());
    }
    return merged;
  }

  /** Returns the collation of a result of type {@code type} that is computed from operands. */
  @Nullable Collation deriveCollation(DataType type, List<BoundExpression> operands) {
    // The order of jsonb values depends on the default collation.
    if (!TypeResolver.isCollatable(type) && !type.equals(DataTypes.JSONB)) {
      return null;
    }
    Collation merged = mergeCollations(operands);
    return merged != null
        ? merged
        : type.equals(NAME) ? Collation.C : catalog.getDefaultCollation();
  }

  List<BoundExpression> coerceAll(List<BoundExpression> expressions, DataType target) {
    var coerced = new ArrayList<BoundExpression>();
    for (BoundExpression expression : expressions) {
      coerced.add(coerce(expression, target));
    }
    return coerced;
  }

  /** Converts to {@code target}, which is not a domain, with an implicit or an explicit cast. */
  BoundExpression coerce(BoundExpression operand, DataType target) {
    if (TypeResolver.isSame(operand.type(), target)) {
      return operand;
    }
    DataType source = operand.type().getBaseType();
    Collation collation = deriveCollation(target, List.of(operand));
    if (operand instanceof Parameter parameter && source.equals(UNKNOWN)) {
      parameters.inferType(parameter.number(), target);
      return new Parameter(target, collation, parameter.number());
    }
    BoundExpression relationCast = findRelationNameCast(operand, source, target);
    if (relationCast != null) {
      return relationCast;
    }
    if (source.equals(UNKNOWN)) {
      Datum text = operand.evaluate(new Datum[0]);
      return new Constant(
          target,
          collation,
          text == null
              ? null
              : target.parseText(new String(text.toArray(), UTF_8), context.format()));
    }
    if (TypeResolver.isSame(source, target)
        || ((source.equals(TEXT) || source.equals(VARCHAR))
            && (target.equals(TEXT) || target.equals(VARCHAR)))) {
      return new BoundExpression.Relabel(target, collation, operand);
    }
    return createCall("cast", operand, target, selectConversion(source, target));
  }

  /** Returns the cast between a string and regclass if the catalog has its function, or null. */
  private @Nullable BoundExpression findRelationNameCast(
      BoundExpression operand, DataType source, DataType target) {
    boolean isInput =
        target.equals(TypeResolver.REGCLASS)
            && (source.equals(UNKNOWN) || TypeResolver.isString(source));
    if (!isInput && !(source.equals(TypeResolver.REGCLASS) && TypeResolver.isString(target))) {
      return null;
    }
    String name = isInput ? "regclassin" : "regclassout";
    List<? extends ContextFunction> functions = catalog.listFunctions(name);
    if (functions.isEmpty()) {
      return null;
    }
    List<BoundExpression> arguments = List.of(isInput ? coerce(operand, TEXT) : operand);
    return coerce(
        new BoundFunction(name, functions.getFirst(), arguments).toExpression(this), target);
  }

  private Call createCall(
      String name, BoundExpression operand, DataType target, UnaryOperator<Datum> conversion) {
    List<BoundExpression> operands = List.of(operand);
    return new Call(
        name,
        target,
        deriveCollation(target, operands),
        operands,
        true,
        values -> conversion.apply(values[0]));
  }

  private UnaryOperator<Datum> selectConversion(DataType source, DataType target) {
    if (TypeResolver.isNumber(source) && TypeResolver.isNumber(target)) {
      return value -> NumberCasts.convertNumber(value, source, target);
    }
    if (TypeResolver.isDatetime(source) && TypeResolver.isDatetime(target)) {
      return value ->
          DatetimeFunctions.convertDatetime(value, source, target, context.format().timeZone());
    }
    if (source.equals(BOOL) && target.equals(INT4)) {
      return value -> Datum.ofLong(value.toBoolean() ? 1 : 0, Integer.BYTES);
    }
    if (source.equals(INT4) && target.equals(BOOL)) {
      return value -> Datum.ofBoolean(value.toLong() != 0);
    }
    if ((TypeResolver.isOid(source) && (target.equals(INT4) || TypeResolver.isOid(target)))
        || (TypeResolver.isOid(target) && (source.equals(INT4) || source.equals(DataTypes.INT2)))) {
      return value -> Datum.ofLong(value.toLong(), Integer.BYTES);
    }
    if (source.equals(DataTypes.INT8) && TypeResolver.isOid(target)) {
      return value -> {
        if (value.toLong() >>> Integer.SIZE != 0) {
          throw new SqlException(SqlState.NUMERIC_VALUE_OUT_OF_RANGE, "OID out of range");
        }
        return Datum.ofLong(value.toLong(), Integer.BYTES);
      };
    }
    if (TypeResolver.isOid(source) && target.equals(DataTypes.INT8)) {
      return value -> Datum.ofLong(Integer.toUnsignedLong(value.getInt32(0)), Long.BYTES);
    }
    if (TypeResolver.isString(target)
        || TypeResolver.isString(source)
        || (TypeResolver.isJson(source) && TypeResolver.isJson(target))) {
      return value -> target.parseText(formatForCast(value, source, target), context.format());
    }
    if ((TypeResolver.isScalar(source) || TypeResolver.isDatetime(source))
        && (TypeResolver.isScalar(target) || TypeResolver.isDatetime(target))) {
      throw new SqlException(
          SqlState.CANNOT_COERCE, "cannot cast type " + source + " to " + target);
    }
    throw createUnsupportedError("the cast from " + source + " to " + target);
  }

  /** Returns the output of the source type, except where PostgreSQL has a cast function. */
  private String formatForCast(Datum value, DataType source, DataType target) {
    String text = context.formatValue(source, value);
    if (source.equals(BPCHAR) && (TypeResolver.isString(target) || target.equals(DataTypes.CHAR))) {
      int length = text.length();
      while (length > 0 && text.charAt(length - 1) == ' ') {
        length--;
      }
      return text.substring(0, length);
    }
    if (source.category() == TypeCategory.BOOLEAN && !target.equals(NAME)) {
      return String.valueOf(value.toBoolean());
    }
    if (source.oid() == INET_OID && !target.equals(NAME) && !text.contains("/")) {
      return text + (text.contains(":") ? "/128" : "/32");
    }
    if (source.equals(DataTypes.findBuiltIn("xml"))) {
      throw createUnsupportedError("casts from xml");
    }
    return text;
  }

  DataType resolveType(TypeName name) {
    DataType named = catalog.findType(name.name());
    if (named == null) {
      throw new SqlException(
          SqlState.UNDEFINED_OBJECT, "type \"" + name.name() + "\" does not exist");
    }
    if (!named.getBaseType().equals(named)) {
      throw createUnsupportedError("casts to a domain", "cast to " + named.getBaseType());
    }
    return name.array() ? DataTypes.getArrayType(named) : named;
  }

  BoundExpression bindExplicitCast(BoundExpression operand, TypeName name) {
    DataType type = resolveType(name);
    return applyModifier(
        coerce(operand, type), TypeModifiers.encodeModifier(type, name.modifiers()), true);
  }

  /** Converts {@code value} for storage in {@code column} (transformAssignedExpr). */
  BoundExpression coerceForAssignment(BoundExpression value, ColumnDefinition column) {
    if (!TypeResolver.hasAssignmentCast(value.type().getBaseType(), column.type())) {
      throw new SqlException(
              SqlState.DATATYPE_MISMATCH,
              "column \"%s\" is of type %s but expression is of type %s"
                  .formatted(column.name(), column.type(), value.type()))
          .withHint("You will need to rewrite or cast the expression.");
    }
    return applyModifier(coerce(value, column.type()), column.typeModifier(), false);
  }

  private BoundExpression applyModifier(BoundExpression operand, int modifier, boolean isExplicit) {
    DataType type = operand.type();
    return modifier == TypeModifiers.NONE
        ? operand
        : createCall(
            "cast " + modifier,
            operand,
            type,
            value -> TypeModifiers.applyModifier(value, type, modifier, isExplicit, context));
  }
}
