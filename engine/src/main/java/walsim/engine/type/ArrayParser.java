package walsim.engine.type;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;

/** Parses one array literal (array_in). */
final class ArrayParser {
  private final LiteralScanner scanner;
  private final String delimiter;
  private final List<@Nullable String> elements = new ArrayList<>();

  /** The length of each dimension, which is -1 until a list of that depth has ended. */
  private final int[] lengths = new int[ArrayValue.MAX_DIMENSIONS];

  private int dimensionCount;

  ArrayParser(String text, char delimiter) {
    scanner = new LiteralScanner(text, "array");
    this.delimiter = String.valueOf(delimiter);
    Arrays.fill(lengths, -1);
  }

  Datum parseArray(DataType elementType, TextFormat format) {
    var bounds = new ArrayList<int[]>();
    while (scanner.skipSpaces().acceptToken("[")) {
      bounds.add(readBounds());
    }
    if (!bounds.isEmpty()) {
      scanner.requireToken("=");
    }
    readList(0);
    scanner.requireEnd();
    int count = elements.isEmpty() ? 0 : dimensionCount;
    int[] lowerBounds = new int[count];
    Arrays.fill(lowerBounds, 1);
    for (int dimension = 0; dimension < bounds.size(); dimension++) {
      int[] range = bounds.get(dimension);
      if (bounds.size() != count || (long) range[1] - range[0] + 1 != lengths[dimension]) {
        throw scanner.createError();
      }
      lowerBounds[dimension] = range[0];
    }
    var values = new ArrayList<@Nullable Datum>();
    for (String element : elements) {
      values.add(element == null ? null : elementType.parseText(element, format));
    }
    return ArrayValue.encodeArray(elementType, Arrays.copyOf(lengths, count), lowerBounds, values);
  }

  private int[] readBounds() {
    int first = readInteger();
    int[] range =
        scanner.acceptToken(":") ? new int[] {first, readInteger()} : new int[] {1, first};
    scanner.requireToken("]");
    return range;
  }

  private int readInteger() {
    var digits = new StringBuilder();
    while (scanner.isAt("+-0123456789")) {
      digits.append(scanner.readCharacter());
    }
    try {
      return Integer.parseInt(digits.toString());
    } catch (NumberFormatException _) {
      throw scanner.createError();
    }
  }

  private void readList(int depth) {
    scanner.skipSpaces().requireToken("{");
    if (depth == ArrayValue.MAX_DIMENSIONS) {
      throw new SqlException(
          SqlState.PROGRAM_LIMIT_EXCEEDED,
          "number of array dimensions (%s) exceeds the maximum allowed (%s)"
              .formatted(depth + 1, depth));
    }
    int length = 0;
    boolean isInnermost = !scanner.skipSpaces().isAt("{");
    if (isInnermost) {
      if (dimensionCount != 0 && dimensionCount != depth + 1) {
        throw scanner.createError();
      }
      dimensionCount = depth + 1;
    }
    while (!scanner.skipSpaces().acceptToken("}")) {
      if (length++ > 0) {
        scanner.requireToken(delimiter);
      }
      if (isInnermost) {
        elements.add(
            scanner.skipSpaces().acceptToken("\"") ? readQuotedElement() : readUnquotedElement());
      } else {
        readList(depth + 1);
      }
    }
    if (lengths[depth] >= 0 && lengths[depth] != length) {
      throw scanner.createError();
    }
    lengths[depth] = length;
  }

  private String readQuotedElement() {
    var element = new StringBuilder();
    while (!scanner.acceptToken("\"")) {
      scanner.acceptToken("\\");
      element.append(scanner.readCharacter());
    }
    return element.toString();
  }

  private @Nullable String readUnquotedElement() {
    var element = new StringBuilder();
    int significantLength = 0;
    boolean hasEscape = false;
    String terminators = delimiter + "{}\"";
    while (!scanner.isAt(terminators)) {
      boolean isEscaped = scanner.acceptToken("\\");
      char character = scanner.readCharacter();
      element.append(character);
      hasEscape |= isEscaped;
      if (isEscaped || !Literals.isSpace(character)) {
        significantLength = element.length();
      }
    }
    if (significantLength == 0) {
      throw scanner.createError();
    }
    String text = element.substring(0, significantLength);
    return !hasEscape && text.equalsIgnoreCase("null") ? null : text;
  }
}
