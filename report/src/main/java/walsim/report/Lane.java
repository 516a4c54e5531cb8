package walsim.report;

import java.util.Collection;
import java.util.EnumMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;

/** One row of intervals and points along an axis. */
public final class Lane {
  private static final double COLUMN_PERCENT = 100.0 / Timeline.COLUMNS;
  private static final double MIN_CAPTION_PERCENT = 6;

  /** The merged intervals of one style class that begin in the same column. */
  static final class Bar {
    final double left;
    final StyleClass styleClass;
    private final String text;
    private double right;
    private long count = 1;

    private Bar(double left, double right, StyleClass styleClass, String text) {
      this.left = left;
      this.right = right;
      this.styleClass = styleClass;
      this.text = text;
    }

    double getWidth() {
      return right - left;
    }

    String getCaption() {
      return count == 1 && getWidth() >= MIN_CAPTION_PERCENT ? text : "";
    }

    String getTitle() {
      return count == 1 ? text : text + ", and " + (count - 1) + " more";
    }
  }

  final String label;
  private final Axis axis;

  /** The bars by style class and column. Later style classes are drawn on top. */
  private final Map<StyleClass, Map<Integer, Bar>> barsByStyleClass =
      new EnumMap<>(StyleClass.class);

  Lane(Axis axis, String label) {
    this.axis = axis;
    this.label = label;
  }

  /** {@code text} is evaluated only if the interval is not merged into an earlier bar. */
  public void addBar(long from, long to, StyleClass styleClass, Supplier<String> text) {
    double left = axis.toPercent(from);
    int column = (int) (left / COLUMN_PERCENT);
    Map<Integer, Bar> barsByColumn =
        barsByStyleClass.computeIfAbsent(styleClass, _ -> new TreeMap<>());
    Bar bar = barsByColumn.get(column);
    if (bar == null) {
      barsByColumn.put(column, new Bar(left, axis.toPercent(to), styleClass, text.get()));
    } else {
      bar.right = Math.max(bar.right, axis.toPercent(to));
      bar.count++;
    }
  }

  Collection<Bar> getBars() {
    return barsByStyleClass.values().stream().flatMap(bars -> bars.values().stream()).toList();
  }
}
