package walsim.sql.expression;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The B-tree operators, and {@code <>}. */
public enum ComparisonOperator {
  LESS("<"),
  LESS_OR_EQUAL("<="),
  EQUAL("="),
  GREATER_OR_EQUAL(">="),
  GREATER(">"),
  NOT_EQUAL("<>");

  private static final List<ComparisonOperator> ALL = List.of(values());

  private final String symbol;

  ComparisonOperator(String symbol) {
    this.symbol = symbol;
  }

  /** Returns the operator with this symbol, or null if it is not a comparison. */
  public static @Nullable ComparisonOperator findBySymbol(String symbol) {
    for (ComparisonOperator operator : ALL) {
      if (operator.symbol.equals(symbol)) {
        return operator;
      }
    }
    return null;
  }

  String symbol() {
    return symbol;
  }

  /** Returns the operator that gives the same result for swapped operands. */
  public ComparisonOperator getCommutator() {
    return switch (this) {
      case LESS -> GREATER;
      case LESS_OR_EQUAL -> GREATER_OR_EQUAL;
      case GREATER_OR_EQUAL -> LESS_OR_EQUAL;
      case GREATER -> LESS;
      case EQUAL, NOT_EQUAL -> this;
    };
  }

  /** Whether it is true for operands for which a comparator returned {@code comparison}. */
  boolean accepts(int comparison) {
    return switch (this) {
      case LESS -> comparison < 0;
      case LESS_OR_EQUAL -> comparison <= 0;
      case EQUAL -> comparison == 0;
      case GREATER_OR_EQUAL -> comparison >= 0;
      case GREATER -> comparison > 0;
      case NOT_EQUAL -> comparison != 0;
    };
  }
}
