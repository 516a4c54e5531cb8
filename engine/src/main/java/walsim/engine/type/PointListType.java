package walsim.engine.type;

import walsim.wal.ByteTextBuilder;

/** path and polygon. The points follow their count and a path's closed flag or a polygon's box. */
final class PointListType extends OutputOnlyType {
  private static final int PATH_CLOSED = 4;
  private static final int PATH_POINTS = 12;
  private static final int POLYGON_POINTS = 36;

  private final boolean isPolygon;

  PointListType(int oid, boolean isPolygon) {
    super(oid, isPolygon ? "polygon" : "path", new TypeLayout(TypeLayout.VARLENA, 8));
    this.isPolygon = isPolygon;
  }

  @Override
  public boolean appendText(Datum value, TextFormat format, ByteTextBuilder out) {
    boolean isClosed = isPolygon || value.getInt32(PATH_CLOSED) != 0;
    int index = isPolygon ? POLYGON_POINTS : PATH_POINTS;
    int count = value.getInt32(0);
    value.requireRange(index, 2L * Double.BYTES * count);
    out.append(isClosed ? '(' : '[');
    for (int point = 0; point < count; point++) {
      index =
          GeometricType.appendCoordinates(
              GeometricType.POINT, value, index, out.appendIf(point > 0, ","));
    }
    out.append(isClosed ? ')' : ']');
    return true;
  }
}
