package walsim.engine.type;

import walsim.wal.ByteTextBuilder;

/** A geometric type of a fixed size, whose value is a sequence of doubles. */
final class GeometricType extends OutputOnlyType {
  static final String POINT = "(#,#)";

  private final String template;

  /**
   * {@code template} is the text of a value, with # for each of its {@code coordinateCount}
   * doubles.
   */
  GeometricType(int oid, String name, int coordinateCount, String template) {
    super(oid, name, new TypeLayout(Double.BYTES * coordinateCount, 8));
    this.template = template;
  }

  @Override
  public boolean appendText(Datum value, TextFormat format, ByteTextBuilder out) {
    appendCoordinates(template, value, 0, out);
    return true;
  }

  /** Appends {@code template} with the doubles from {@code index}, and returns their end. */
  static int appendCoordinates(String template, Datum value, int index, ByteTextBuilder out) {
    for (int position = 0; position < template.length(); position++) {
      if (template.charAt(position) == '#') {
        FloatText.appendFloat(value.getDouble(index), false, out);
        index += Double.BYTES;
      } else {
        out.append(template.charAt(position));
      }
    }
    return index;
  }
}
