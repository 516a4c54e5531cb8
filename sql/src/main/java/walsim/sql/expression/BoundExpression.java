package walsim.sql.expression;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.engine.type.Datum;

/**
 * An expression whose names and types are resolved. It is evaluated on a row, an array in which
 * null is SQL NULL. Two expressions are equal if they have the same structure.
 */
public sealed interface BoundExpression
    permits BoundExpression.Constant,
        BoundExpression.Variable,
        BoundExpression.Relabel,
        BoundExpression.Call,
        BoundExpression.Junction,
        BoundExpression.Case,
        BoundExpression.Coalesce,
        Parameter,
        ContextDependentExpression,
        SessionCall,
        SharedOperand,
        SharedOperand.Reference {
  DataType type();

  /** Null if the type is not collatable. */
  default @Nullable Collation collation() {
    return null;
  }

  default List<BoundExpression> operands() {
    return List.of();
  }

  @Nullable Datum evaluate(@Nullable Datum[] row);

  /**
   * Returns the expression with its constant parts evaluated. It raises the errors that
   * PostgreSQL's planner would raise even for an empty table (eval_const_expressions). Only the
   * result can be evaluated, and only during the execution that {@code context} belongs to.
   */
  default BoundExpression foldConstants(EvaluationContext context) {
    return this;
  }

  /** Returns the value of an expression that reads no column. */
  default @Nullable Datum evaluateConstant(EvaluationContext context) {
    return foldConstants(context).evaluate(new Datum[0]);
  }

  /** Whether the evaluation of this folded expression accesses the session. */
  default boolean isVolatile() {
    for (BoundExpression operand : operands()) {
      if (operand.isVolatile()) {
        return true;
      }
    }
    return false;
  }

  /** Whether the value of this boolean expression is true, and neither false nor NULL. */
  default boolean isTrueFor(@Nullable Datum[] row) {
    Datum value = evaluate(row);
    return value != null && value.toBoolean();
  }

  /** Returns the index of each element of the row that it reads. */
  default BitSet collectVariables() {
    var indexes = new BitSet();
    addVariables(indexes);
    return indexes;
  }

  default void addVariables(BitSet indexes) {
    if (this instanceof Variable variable) {
      indexes.set(variable.index());
    }
    for (BoundExpression operand : operands()) {
      operand.addVariables(indexes);
    }
  }

  static List<BoundExpression> foldAll(
      List<BoundExpression> expressions, EvaluationContext context) {
    var folded = new ArrayList<BoundExpression>(expressions.size());
    for (BoundExpression expression : expressions) {
      folded.add(expression.foldConstants(context));
    }
    return folded;
  }

  static Datum[] evaluateAll(List<BoundExpression> expressions, @Nullable Datum[] row) {
    var values = new Datum[expressions.size()];
    long byteCount = 0;
    for (int i = 0; i < values.length; i++) {
      values[i] = expressions.get(i).evaluate(row);
      byteCount = ValueSizes.addSize(byteCount, values[i]);
    }
    return values;
  }

  record Constant(DataType type, @Nullable Collation collation, @Nullable Datum value)
      implements BoundExpression {
    public static final Constant TRUE = ofBoolean(true);

    static Constant ofBoolean(boolean value) {
      return new Constant(DataTypes.BOOL, null, Datum.ofBoolean(value));
    }

    @Override
    public @Nullable Datum evaluate(@Nullable Datum[] row) {
      return value;
    }
  }

  /** The element of the row at {@code index}: a column or the result of an aggregate. */
  record Variable(DataType type, @Nullable Collation collation, int index)
      implements BoundExpression {
    @Override
    public @Nullable Datum evaluate(@Nullable Datum[] row) {
      return row[index];
    }
  }

  /** The unchanged value of {@code operand}, with another type or collation (RelabelType). */
  record Relabel(DataType type, @Nullable Collation collation, BoundExpression operand)
      implements BoundExpression {
    @Override
    public List<BoundExpression> operands() {
      return List.of(operand);
    }

    @Override
    public @Nullable Datum evaluate(@Nullable Datum[] row) {
      return operand.evaluate(row);
    }

    @Override
    public BoundExpression foldConstants(EvaluationContext context) {
      BoundExpression folded = operand.foldConstants(context);
      return folded instanceof Constant constant
          ? new Constant(type, collation, constant.value())
          : new Relabel(type, collation, folded);
    }
  }

  /**
   * A call of an operator, a function or a cast.
   *
   * @param name identifies {@code body}, together with the types
   * @param isStrict whether a NULL operand makes the result NULL without a call of {@code body}
   */
  record Call(
      String name,
      DataType type,
      @Nullable Collation collation,
      List<BoundExpression> operands,
      boolean isStrict,
      Body body)
      implements BoundExpression {
    public static final String IS_NULL = "is null";

    /** Computes the result from the values of the operands. */
    @FunctionalInterface
    interface Body {
      @Nullable Datum apply(Datum[] arguments);
    }

    static Call ofPredicate(
        String name, List<BoundExpression> operands, boolean isStrict, Body body) {
      return new Call(name, DataTypes.BOOL, null, operands, isStrict, body);
    }

    @Override
    public @Nullable Datum evaluate(@Nullable Datum[] row) {
      Datum[] arguments = evaluateAll(operands, row);
      for (int i = 0; isStrict && i < arguments.length; i++) {
        if (arguments[i] == null) {
          return null;
        }
      }
      return body.apply(arguments);
    }

    @Override
    public BoundExpression foldConstants(EvaluationContext context) {
      var folded = new ArrayList<BoundExpression>();
      boolean isConstant = true;
      boolean hasNull = false;
      for (BoundExpression operand : operands) {
        folded.add(operand.foldConstants(context));
        isConstant &= folded.getLast() instanceof Constant;
        hasNull |= folded.getLast() instanceof Constant constant && constant.value() == null;
      }
      if (isStrict && hasNull) {
        return new Constant(type, collation, null);
      }
      var call = new Call(name, type, collation, folded, isStrict, body);
      if (!isConstant) {
        return call;
      }
      Datum value = call.evaluate(new Datum[0]);
      context.countConstant(value);
      return new Constant(type, collation, value);
    }

    @Override
    public boolean equals(@Nullable Object other) {
      return other instanceof Call call
          && name.equals(call.name)
          && type.oid() == call.type.oid()
          && operands.equals(call.operands);
    }

    @Override
    public int hashCode() {
      return Objects.hash(name, operands);
    }
  }

  /** AND if {@code isConjunction}, and otherwise OR. It stops at the first decisive operand. */
  record Junction(boolean isConjunction, List<BoundExpression> operands)
      implements BoundExpression {
    @Override
    public DataType type() {
      return DataTypes.BOOL;
    }

    @Override
    public @Nullable Datum evaluate(@Nullable Datum[] row) {
      boolean hasNull = false;
      for (BoundExpression operand : operands) {
        Datum value = operand.evaluate(row);
        if (value != null && value.toBoolean() != isConjunction) {
          return value;
        }
        hasNull |= value == null;
      }
      return hasNull ? null : Datum.ofBoolean(isConjunction);
    }

    @Override
    public BoundExpression foldConstants(EvaluationContext context) {
      var folded = new ArrayList<BoundExpression>();
      boolean isConstant = true;
      for (BoundExpression operand : operands) {
        BoundExpression next = operand.foldConstants(context);
        if (next instanceof Constant(_, _, Datum value) && value != null) {
          if (value.toBoolean() != isConjunction) {
            return next;
          }
        } else {
          folded.add(next);
          isConstant &= next instanceof Constant;
        }
      }
      var junction = new Junction(isConjunction, folded);
      return isConstant ? new Constant(type(), null, junction.evaluate(new Datum[0])) : junction;
    }
  }

  /**
   * A CASE.
   *
   * @param operands a condition and a result for each branch, and last the default result
   */
  record Case(DataType type, @Nullable Collation collation, List<BoundExpression> operands)
      implements BoundExpression {
    @Override
    public @Nullable Datum evaluate(@Nullable Datum[] row) {
      for (int i = 0; i + 1 < operands.size(); i += 2) {
        if (operands.get(i).isTrueFor(row)) {
          return operands.get(i + 1).evaluate(row);
        }
      }
      return operands.getLast().evaluate(row);
    }

    @Override
    public BoundExpression foldConstants(EvaluationContext context) {
      var folded = new ArrayList<BoundExpression>();
      BoundExpression defaultResult = operands.getLast();
      for (int i = 0; i + 1 < operands.size(); i += 2) {
        BoundExpression condition = operands.get(i).foldConstants(context);
        if (!(condition instanceof Constant)) {
          folded.add(condition);
          folded.add(operands.get(i + 1).foldConstants(context));
        } else if (condition.isTrueFor(new Datum[0])) {
          defaultResult = operands.get(i + 1);
          break;
        }
      }
      if (folded.isEmpty()) {
        return new Relabel(type, collation, defaultResult).foldConstants(context);
      }
      folded.add(defaultResult.foldConstants(context));
      return new Case(type, collation, folded);
    }
  }

  /** COALESCE, which stops at the first operand that is not NULL. */
  record Coalesce(DataType type, @Nullable Collation collation, List<BoundExpression> operands)
      implements BoundExpression {
    @Override
    public @Nullable Datum evaluate(@Nullable Datum[] row) {
      for (BoundExpression operand : operands) {
        Datum value = operand.evaluate(row);
        if (value != null) {
          return value;
        }
      }
      return null;
    }

    @Override
    public BoundExpression foldConstants(EvaluationContext context) {
      var folded = new ArrayList<BoundExpression>();
      for (BoundExpression operand : operands) {
        BoundExpression next = operand.foldConstants(context);
        if (!(next instanceof Constant constant)) {
          folded.add(next);
        } else if (constant.value() != null) {
          folded.add(next);
          break;
        }
      }
      return folded.isEmpty() || folded.getFirst() instanceof Constant
          ? new Constant(type, collation, new Coalesce(type, null, folded).evaluate(new Datum[0]))
          : new Coalesce(type, collation, folded);
    }
  }
}
