package walsim.report;

import java.util.function.LongFunction;

/** A quantity plotted along an axis. Each column keeps the maximum of its values. */
public final class Curve {
  final String label;
  private final Axis axis;
  private final LongFunction<String> format;
  private final long[] columns = new long[Timeline.COLUMNS];
  private long peak;

  Curve(Axis axis, String label, LongFunction<String> format) {
    this.axis = axis;
    this.label = label;
    this.format = format;
  }

  /**
   * Raises the curve to at least {@code value} between the positions {@code from} and {@code to}.
   */
  public void addSegment(long from, long to, long value) {
    addRamp(from, to, value, value);
  }

  /**
   * Raises the curve to at least the line from {@code first} at {@code from} to {@code last} at
   * {@code to}.
   */
  public void addRamp(long from, long to, long first, long last) {
    int start = findColumn(from);
    int end = findColumn(to);
    for (int column = start; column <= end; column++) {
      long value =
          column == end
              ? last
              : first + Math.round((double) (last - first) * (column - start) / (end - start));
      columns[column] = Math.max(columns[column], value);
      peak = Math.max(peak, value);
    }
  }

  private int findColumn(long position) {
    return Math.min(
        Timeline.COLUMNS - 1, (int) (axis.toPercent(position) * Timeline.COLUMNS / 100));
  }

  String formatPeak() {
    return "peak " + format.apply(peak);
  }

  /** Returns an SVG path for a view box of {@link Timeline#COLUMNS} by 100 units. */
  String formatSvgPath() {
    var path = new StringBuilder("M0 100");
    for (int column = 0; column < columns.length; column++) {
      if (column == 0 || columns[column] != columns[column - 1]) {
        path.append('H')
            .append(column)
            .append('V')
            .append(100 - Math.round(92.0 * columns[column] / Math.max(1, peak)));
      }
    }
    return path + "H" + columns.length + "V100";
  }
}
