package walsim.report;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;

/**
 * Curves and lanes along one axis. Items in the same column are merged, so the size of the page is
 * independent of the length of the run.
 */
public final class Timeline implements ReportSection {
  static final int COLUMNS = 500;
  private static final int MAX_LANES_PER_GROUP = 16;

  /** A vertical marker across all lanes. If {@code flipped}, its label is left of the line. */
  record Event(double left, String text, boolean flipped, int row) {}

  /** The meaning of a colour. */
  record LegendItem(StyleClass styleClass, String text) {}

  /** Rows under one heading. */
  public final class Group {
    final String name;
    final List<Curve> curves = new ArrayList<>();
    private final Map<String, Lane> lanesByLabel = new LinkedHashMap<>();

    private Group(String name) {
      this.name = name;
    }

    /** Adds a curve whose values {@code format} formats. */
    public Curve addCurve(String label, LongFunction<String> format) {
      var curve = new Curve(axis, label, format);
      curves.add(curve);
      return curve;
    }

    /**
     * Returns the lane for {@code label}, and creates it if needed. Labels beyond the group's limit
     * share one lane.
     */
    public Lane getOrAddLane(String label) {
      boolean hasOwnLane =
          lanesByLabel.containsKey(label) || lanesByLabel.size() < MAX_LANES_PER_GROUP;
      return lanesByLabel.computeIfAbsent(
          hasOwnLane ? label : "all others", name -> new Lane(axis, name));
    }

    Collection<Lane> getLanes() {
      return lanesByLabel.values();
    }

    boolean isEmpty() {
      return curves.isEmpty() && lanesByLabel.isEmpty();
    }
  }

  final String heading;
  final Axis axis;
  final List<Group> groups = new ArrayList<>();
  final List<Event> events = new ArrayList<>();
  final List<LegendItem> legend = new ArrayList<>();

  public Timeline(String heading, Axis axis) {
    this.heading = heading;
    this.axis = axis;
  }

  public Group getFirstGroup() {
    return groups.getFirst();
  }

  public Group addGroup(String name) {
    var group = new Group(name);
    groups.add(group);
    return group;
  }

  public void addLegend(StyleClass styleClass, String text) {
    legend.add(new LegendItem(styleClass, text));
  }

  public void addMarker(long position, String text) {
    if (events.size() < MAX_LANES_PER_GROUP) {
      events.add(
          new Event(
              axis.toPercent(position), text, axis.toPercent(position) > 70, events.size() % 2));
    }
  }
}
