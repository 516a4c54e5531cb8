package walsim.engine.type;

import org.jspecify.annotations.Nullable;
import walsim.wal.ByteTextBuilder;

/** An array type. */
final class ArrayType extends DerivedType {
  private static final int BOX_OID = 603;

  private final char delimiter;
  private final ElementQuoting quoting;

  ArrayType(int oid, DataType element) {
    super(
        oid,
        element.name() + "[]",
        element.layout().getContainerLayout(),
        TypeCategory.ARRAY,
        element);
    boolean isBox = element.getBaseType().oid() == BOX_OID;
    delimiter = isBox ? ';' : ',';
    quoting = isBox ? ElementQuoting.BOX_ARRAY_ELEMENT : ElementQuoting.ARRAY_ELEMENT;
  }

  @Override
  public boolean appendText(Datum value, TextFormat format, ByteTextBuilder out) {
    var array = new ArrayValue(value, component.layout());
    if (array.elementCount() == 0) {
      out.append("{}");
      return true;
    }
    appendBounds(array, out);
    return appendList(array, 0, format, out);
  }

  /** Appends the bounds of all dimensions, unless each starts at 1. */
  private static void appendBounds(ArrayValue array, ByteTextBuilder out) {
    boolean isDefault = true;
    for (int dimension = 0; dimension < array.dimensionCount(); dimension++) {
      isDefault &= array.getLowerBound(dimension) == 1;
    }
    for (int dimension = 0; !isDefault && dimension < array.dimensionCount(); dimension++) {
      long lower = array.getLowerBound(dimension);
      out.append('[')
          .appendLong(lower)
          .append(':')
          .appendLong(lower + array.getLength(dimension) - 1)
          .append(']');
    }
    out.appendIf(!isDefault, "=");
  }

  private boolean appendList(
      ArrayValue array, int dimension, TextFormat format, ByteTextBuilder out) {
    boolean isExact = true;
    int length = array.getLength(dimension);
    for (int index = 0; index < length; index++) {
      out.append(index == 0 ? '{' : delimiter);
      if (dimension + 1 < array.dimensionCount()) {
        isExact &= appendList(array, dimension + 1, format, out);
      } else {
        isExact &= appendElement(array.readNextElement(), format, out);
      }
    }
    out.append('}');
    return isExact;
  }

  private boolean appendElement(@Nullable Datum element, TextFormat format, ByteTextBuilder out) {
    out.appendIf(element == null, "NULL");
    return element == null || quoting.appendValue(component, element, format, out);
  }

  @Override
  public Datum parseText(String text, TextFormat format) {
    return new ArrayParser(text, delimiter).parseArray(component, format);
  }

  @Override
  public int compare(Datum left, Datum right) {
    return isComparable()
        ? ArrayValue.compareArrays(left, right, component)
        : super.compare(left, right);
  }
}
