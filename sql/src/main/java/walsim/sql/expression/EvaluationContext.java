package walsim.sql.expression;

import org.jspecify.annotations.Nullable;
import walsim.engine.type.Datum;
import walsim.engine.type.TextFormat;

/** What differs between executions of one bound statement. */
public interface EvaluationContext {
  /** Returns the value of the parameter with the zero-based {@code index}. */
  @Nullable Datum getParameter(int index);

  TextFormat getTextFormat();

  /** Receives each constant that folding computes, and throws if they take too much memory. */
  default void countConstant(@Nullable Datum value) {}

  /** Throws if the statement is cancelled. Loops that read no page call it. */
  default void checkInterrupts() {}
}
