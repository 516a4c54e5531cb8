package walsim.engine.type;

import java.util.List;
import walsim.wal.ByteTextBuilder;

/**
 * tsquery. A value has the item count, the items in prefix order, and the lexemes. An operator is
 * followed by its right operand, and has the distance to its left one.
 */
final class TextSearchQueryType extends OutputOnlyType {
  private static final int ITEM_SIZE = 12;
  private static final int LEXEME_ITEM = 1;
  private static final int OPERATOR_ITEM = 2;
  private static final int LEXEME_RANGE = 8;
  private static final int LENGTH_BIT_COUNT = 12;

  /** A deeper query is shown as marked bytes. */
  private static final int MAX_DEPTH = 1000;

  /** In ascending order of precedence. */
  private enum Operator {
    OR,
    AND,
    PHRASE,
    NOT
  }

  private static final List<Operator> OPERATORS_BY_CODE =
      List.of(Operator.NOT, Operator.AND, Operator.OR, Operator.PHRASE);

  TextSearchQueryType(int oid) {
    super(oid, "tsquery", TypeLayout.INT_ALIGNED_VARLENA);
  }

  @Override
  public boolean appendText(Datum value, TextFormat format, ByteTextBuilder out) {
    int start = out.length();
    int count = value.getInt32(0);
    value.requireRange(Integer.BYTES, (long) ITEM_SIZE * count);
    Datum items = value.slice(Integer.BYTES, ITEM_SIZE * count);
    var printer = new Printer(value.sliceFrom(Integer.BYTES + items.length()), format, out);
    if (count == 0 || printer.appendExpression(items, Operator.OR, 0)) {
      return true;
    }
    out.truncate(start);
    return appendMarkedBytes(value, out);
  }

  private record Printer(Datum lexemes, TextFormat format, ByteTextBuilder out) {
    /**
     * Appends the expression in {@code items}, in parentheses if it binds less than {@code
     * weakest}.
     */
    boolean appendExpression(Datum items, Operator weakest, int depth) {
      if (items.getUint8(0) == LEXEME_ITEM) {
        return appendOperand(items);
      }
      int code = items.getUint8(1);
      if (items.getUint8(0) != OPERATOR_ITEM || code < 1 || code > OPERATORS_BY_CODE.size()) {
        throw new CorruptDataException(
            "the tsquery item kind " + items.getUint8(0) + " or operator " + code + " is invalid");
      }
      Operator operator = OPERATORS_BY_CODE.get(code - 1);
      boolean needsParentheses = operator.compareTo(weakest) < 0;
      out.appendIf(needsParentheses, "( ");
      boolean isExact = depth < MAX_DEPTH && appendOperation(items, operator, depth + 1);
      out.appendIf(needsParentheses, " )");
      return isExact;
    }

    private boolean appendOperation(Datum items, Operator operator, int depth) {
      if (operator == Operator.NOT) {
        out.append('!');
        return appendExpression(items.sliceFrom(ITEM_SIZE), operator, depth);
      }
      int leftStart =
          Math.clamp((long) ITEM_SIZE * items.getInt32(4), ITEM_SIZE, Integer.MAX_VALUE);
      boolean isExact = appendExpression(items.sliceFrom(leftStart), operator, depth);
      int distance = (short) items.getUint16(2);
      out.append(
          operator == Operator.OR
              ? " | "
              : operator == Operator.AND
                  ? " & "
                  : distance == 1 ? " <-> " : " <" + distance + "> ");
      // The phrase operator is not associative.
      Operator weakest = operator == Operator.PHRASE ? Operator.NOT : operator;
      return isExact
          && appendExpression(items.slice(ITEM_SIZE, leftStart - ITEM_SIZE), weakest, depth);
    }

    private boolean appendOperand(Datum item) {
      int range = item.getInt32(LEXEME_RANGE);
      Datum lexeme =
          lexemes.slice(range >>> LENGTH_BIT_COUNT, range & ((1 << LENGTH_BIT_COUNT) - 1));
      boolean isExact = TextSearchVectorType.appendLexeme(lexeme, format, out);
      int weights = item.getUint8(1);
      boolean isPrefix = item.getUint8(2) != 0;
      out.appendIf(weights != 0 || isPrefix, ":").appendIf(isPrefix, "*");
      out.appendIf((weights & 8) != 0, "A").appendIf((weights & 4) != 0, "B");
      out.appendIf((weights & 2) != 0, "C").appendIf((weights & 1) != 0, "D");
      return isExact;
    }
  }
}
