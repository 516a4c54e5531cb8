package walsim.engine.type;

import org.jspecify.annotations.Nullable;

/**
 * Iterates over the tokens of a jsonb value. It has its own stack, so nesting has no limit but the
 * size of the value.
 *
 * <p>A container has a header, an entry for each child, and the children's data. An object's keys
 * precede its values. An entry has the child's kind and either its length or its end offset.
 */
final class JsonbCursor {
  static final int SIZE_BITS = 0x0FFFFFFF;
  static final int SCALAR_FLAG = 0x10000000;
  static final int OBJECT_FLAG = 0x20000000;
  static final int ARRAY_FLAG = 0x40000000;

  static final int END_OFFSET_FLAG = 0x80000000;
  static final int STRING_ENTRY = 0;
  static final int NUMBER_ENTRY = 0x10000000;
  static final int FALSE_ENTRY = 0x20000000;
  static final int TRUE_ENTRY = 0x30000000;
  static final int NULL_ENTRY = 0x40000000;
  static final int CONTAINER_ENTRY = 0x50000000;
  private static final int ENTRY_KIND_BITS = 0x70000000;

  /** The tokens. Those that start a value are in B-tree order. */
  enum Token {
    NULL,
    STRING,
    NUMBER,
    FALSE,
    TRUE,
    /** The array of one element that wraps a top-level scalar. */
    SCALAR_START,
    ARRAY_START,
    OBJECT_START,
    SCALAR_END,
    ARRAY_END,
    OBJECT_END
  }

  /** What precedes a token in the text. */
  enum Separator {
    NONE,
    COMMA,
    COLON
  }

  private static final class Container {
    final @Nullable Container parent;
    final Datum entries;
    final Datum data;
    final int count;
    final boolean isObject;
    final boolean isScalar;

    /** The count of children that were returned. An object's keys and values alternate. */
    int readCount;

    int keyOffset;
    int valueOffset;

    Container(Datum container, @Nullable Container parent) {
      this.parent = parent;
      int header = container.getInt32(0);
      count = header & SIZE_BITS;
      isObject = (header & ~SIZE_BITS) == OBJECT_FLAG;
      isScalar = header == (ARRAY_FLAG | SCALAR_FLAG | 1) && parent == null;
      if (!isObject && !isScalar && (header & ~SIZE_BITS) != ARRAY_FLAG) {
        throw new CorruptDataException(
            "the jsonb container header 0x" + Integer.toHexString(header) + " is invalid");
      }
      entries = container.slice(Integer.BYTES, Integer.BYTES * getChildCount());
      data = container.sliceFrom(Integer.BYTES + entries.length());
      for (int key = 0; isObject && key < count; key++) {
        valueOffset = getEnd(entries.getInt32(Integer.BYTES * key), valueOffset);
      }
    }

    int getChildCount() {
      return isObject ? 2 * count : count;
    }
  }

  private final Datum root;
  private @Nullable Container container;
  private Separator separator = Separator.NONE;
  private Datum childData;

  JsonbCursor(Datum root) {
    this.root = root;
    childData = root;
  }

  private static int getEnd(int entry, int start) {
    return (entry & SIZE_BITS) + ((entry & END_OFFSET_FLAG) != 0 ? 0 : start);
  }

  /** Returns the next token. Call it first, and then for as long as {@link #hasNext}. */
  Token readToken() {
    Container current = container;
    if (current == null) {
      return enterContainer(root);
    }
    int child = current.readCount++;
    if (child == current.getChildCount()) {
      container = current.parent;
      separator = Separator.NONE;
      return current.isObject
          ? Token.OBJECT_END
          : current.isScalar ? Token.SCALAR_END : Token.ARRAY_END;
    }
    boolean isKey = current.isObject && child % 2 == 0;
    separator =
        current.isObject && !isKey ? Separator.COLON : child > 0 ? Separator.COMMA : Separator.NONE;
    int index = current.isObject ? child / 2 + (isKey ? 0 : current.count) : child;
    int entry = current.entries.getInt32(Integer.BYTES * index);
    int start = isKey ? current.keyOffset : current.valueOffset;
    int end = getEnd(entry, start);
    if (isKey) {
      current.keyOffset = end;
    } else {
      current.valueOffset = end;
    }
    int kind = entry & ENTRY_KIND_BITS;
    if (isKey && kind != STRING_ENTRY) {
      throw new CorruptDataException("a jsonb object key is not a string");
    }
    if (kind == NUMBER_ENTRY || kind == CONTAINER_ENTRY) {
      start = TypeLayout.INT_ALIGNED_VARLENA.alignIndex(start, 0);
    }
    return readChild(kind, current.data.slice(start, end - start));
  }

  /** Returns the first token of the current container's next child, and moves past that child. */
  Token skipChild() {
    Container current = container;
    Token token = readToken();
    container = current;
    return token;
  }

  private Token readChild(int kind, Datum child) {
    childData = child;
    return switch (kind) {
      case STRING_ENTRY -> Token.STRING;
      case NUMBER_ENTRY -> {
        childData = Varlena.readInline(child, 0, Varlena.getStoredSize(child, 0));
        yield Token.NUMBER;
      }
      case FALSE_ENTRY -> Token.FALSE;
      case TRUE_ENTRY -> Token.TRUE;
      case NULL_ENTRY -> Token.NULL;
      case CONTAINER_ENTRY -> enterContainer(child);
      default ->
          throw new CorruptDataException(
              "the jsonb entry kind 0x" + Integer.toHexString(kind) + " is invalid");
    };
  }

  private Token enterContainer(Datum child) {
    var entered = new Container(child, container);
    container = entered;
    return entered.isObject
        ? Token.OBJECT_START
        : entered.isScalar ? Token.SCALAR_START : Token.ARRAY_START;
  }

  boolean hasNext() {
    return container != null;
  }

  Separator separator() {
    return separator;
  }

  /** The data of the last child: the characters of a string, a numeric, or a container. */
  Datum childData() {
    return childData;
  }

  /** The count of elements or pairs, after a token that starts a container. */
  int getCount() {
    return container == null ? 0 : container.count;
  }
}
