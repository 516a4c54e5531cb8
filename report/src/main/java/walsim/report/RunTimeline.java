package walsim.report;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Draws periodic samples of live or simulated nodes. */
public final class RunTimeline {

  /**
   * The state of one node at the axis position {@code position}.
   *
   * @param lagBytes the replay lag; negative unless the node is a standby
   * @param locks the relations with an AccessExclusiveLock
   * @param conflicts the cumulative number of cancelled queries, by kind of conflict
   */
  public record Sample(
      long position,
      String node,
      NodeState state,
      long lagBytes,
      Set<String> locks,
      Map<String, Long> conflicts) {}

  private final Timeline timeline;
  private final Timeline.Group lags;
  private final Timeline.Group states;
  private final Timeline.Group locks;
  private final Timeline.Group conflicts;

  private RunTimeline(String heading, Axis axis) {
    timeline = new Timeline(heading, axis);
    lags = timeline.addGroup("Replay lag");
    states = timeline.addGroup("State");
    locks = timeline.addGroup("AccessExclusiveLocks");
    conflicts = timeline.addGroup("Cancelled queries");
  }

  /** Each sample applies until the next sample of the same node. */
  public static Timeline of(String heading, Axis axis, List<Sample> samples) {
    var builder = new RunTimeline(heading, axis);
    samples.stream()
        .collect(Collectors.groupingBy(Sample::node, LinkedHashMap::new, Collectors.toList()))
        .forEach(builder::drawNode);
    return builder.timeline;
  }

  public static String formatBytes(long count) {
    return count < 10 << 10
        ? count + " bytes"
        : count < 10 << 20 ? (count >> 10) + " kB" : (count >> 20) + " MB";
  }

  private void drawNode(String node, List<Sample> samples) {
    forEachInterval(
        samples,
        sample -> Set.of(sample.state),
        (state, from, to) ->
            states.getOrAddLane(node).addBar(from, to, state.styleClass(), state::label));
    forEachInterval(
        samples,
        Sample::locks,
        (relation, from, to) ->
            locks
                .getOrAddLane(node + ": " + relation)
                .addBar(from, to, StyleClass.LOCK, () -> relation));
    Curve lag =
        samples.stream().anyMatch(sample -> sample.lagBytes >= 0)
            ? lags.addCurve(node, RunTimeline::formatBytes)
            : null;
    boolean wasStandby = false;
    for (int i = 0; i < samples.size(); i++) {
      Sample sample = samples.get(i);
      if (lag != null) {
        lag.addSegment(
            sample.position,
            i + 1 < samples.size() ? samples.get(i + 1).position : sample.position,
            sample.lagBytes);
      }
      if (wasStandby && sample.state == NodeState.PRIMARY) {
        timeline.addMarker(sample.position, node + " is promoted");
      }
      wasStandby = sample.state != NodeState.PRIMARY && (wasStandby || sample.lagBytes >= 0);
      drawConflicts(sample, i == 0 ? Map.of() : samples.get(i - 1).conflicts);
    }
  }

  private void drawConflicts(Sample sample, Map<String, Long> previousCounts) {
    sample.conflicts.forEach((kind, total) -> {
      long count = total - previousCounts.getOrDefault(kind, 0L);
      if (count > 0) {
        conflicts
            .getOrAddLane(sample.node + ": " + kind)
            .addBar(sample.position, sample.position, StyleClass.ERROR, () -> count + " cancelled");
      }
    });
  }

  /** Reports each maximal interval in which consecutive samples contain the same value. */
  private <T> void forEachInterval(
      List<Sample> samples, Function<Sample, Set<T>> getValues, IntervalConsumer<T> consumer) {
    var startsByValue = new LinkedHashMap<T, Long>();
    for (Sample sample : samples) {
      Set<T> values = getValues.apply(sample);
      for (T value : List.copyOf(startsByValue.keySet())) {
        if (!values.contains(value)) {
          consumer.accept(value, requireNonNull(startsByValue.remove(value)), sample.position);
        }
      }
      values.forEach(value -> startsByValue.putIfAbsent(value, sample.position));
    }
    startsByValue.forEach((value, from) -> consumer.accept(value, from, timeline.axis.to()));
  }

  private interface IntervalConsumer<T> {
    void accept(T value, long from, long to);
  }
}
