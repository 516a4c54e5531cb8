package walsim.engine.runtime;

import java.util.function.BooleanSupplier;

/** A wait between two continuations. It ends when {@code condition} holds, or at the deadline. */
public record Suspension(
    ConditionVariable conditionVariable,
    BooleanSupplier condition,
    long deadline,
    Continuation next) {
  public Suspension(
      ConditionVariable conditionVariable, BooleanSupplier condition, Continuation next) {
    this(conditionVariable, condition, NodeRuntime.NO_DEADLINE, next);
  }
}
