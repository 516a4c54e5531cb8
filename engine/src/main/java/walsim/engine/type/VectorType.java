package walsim.engine.type;

import java.util.ArrayList;
import org.jspecify.annotations.Nullable;
import walsim.wal.ByteTextBuilder;

/** int2vector and oidvector: arrays from index 0, whose elements are separated by spaces. */
final class VectorType extends DerivedType {
  VectorType(int oid, String name, DataType element) {
    super(oid, name, TypeLayout.INT_ALIGNED_VARLENA, TypeCategory.OTHER, element);
  }

  @Override
  public boolean appendText(Datum value, TextFormat format, ByteTextBuilder out) {
    var array = new ArrayValue(value, component.layout());
    for (int index = 0; index < array.elementCount(); index++) {
      Datum element = array.readNextElement();
      if (element == null) {
        throw createCorruptionError("element " + index + " is null");
      }
      component.appendText(element, format, out.appendIf(index > 0, " "));
    }
    return true;
  }

  @Override
  public Datum parseText(String text, TextFormat format) {
    if (!text.matches("[ \\d+-]*+")) {
      throw Literals.createUnsupportedError(text, name(), "decimal numbers separated by spaces");
    }
    var elements = new ArrayList<@Nullable Datum>();
    for (String word : text.split(" ", -1)) {
      if (!word.isEmpty()) {
        elements.add(component.parseText(word, format));
      }
    }
    return ArrayValue.encodeArray(component, new int[] {elements.size()}, new int[] {0}, elements);
  }

  /** An oidvector has its own operator class, in which a shorter vector is less. */
  @Override
  public int compare(Datum left, Datum right) {
    int order =
        component.category() == TypeCategory.INTEGER
            ? 0
            : Integer.compare(left.length(), right.length());
    return order != 0 ? order : ArrayValue.compareArrays(left, right, component);
  }
}
