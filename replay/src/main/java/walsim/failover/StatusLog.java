package walsim.failover;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import walsim.check.node.NodeStatus;
import walsim.engine.lock.LockMode;
import walsim.report.Axis;
import walsim.report.NodeState;
import walsim.report.RunTimeline;
import walsim.report.Timeline;
import walsim.server.status.LockStatus;
import walsim.server.status.NodeRole;
import walsim.server.status.ServerStatus;

/** Collects the status samples for the timeline of a failover. */
final class StatusLog {
  /** When this many samples have been collected, every second one of a standby is discarded. */
  private static final int MAX_SAMPLES = 20_000;

  private final List<RunTimeline.Sample> samples = new ArrayList<>();

  private final Map<Long, String> markers = new LinkedHashMap<>();

  void addSample(long timeNanos, String nodeName, NodeStatus status) {
    ServerStatus server = status.server();
    var locks = new LinkedHashSet<String>();
    for (LockStatus lock : server.locks()) {
      if (lock.mode().equals(LockMode.ACCESS_EXCLUSIVE.label())) {
        locks.add("relation " + lock.relation());
      }
    }
    var conflicts = new LinkedHashMap<String, Long>();
    status
        .getScans()
        .conflicts()
        .forEach((kind, count) -> conflicts.put(kind.replace('_', ' '), count));
    boolean isStandby = server.role() == NodeRole.STANDBY;
    NodeState state =
        isStandby ? NodeState.ofStandby(server.standbyState(), server.open()) : NodeState.PRIMARY;
    if (samples.size() >= MAX_SAMPLES) {
      List<RunTimeline.Sample> retained =
          IntStream.range(0, samples.size())
              .filter(index -> index % 2 == 0 || samples.get(index).lagBytes() < 0)
              .mapToObj(samples::get)
              .toList();
      samples.clear();
      samples.addAll(retained);
    }
    long lagBytes = isStandby ? requireNonNullElse(server.lagBytes(), 0L) : -1;
    samples.add(new RunTimeline.Sample(timeNanos, nodeName, state, lagBytes, locks, conflicts));
  }

  void recordState(long timeNanos, String nodeName, NodeState state) {
    samples.add(new RunTimeline.Sample(timeNanos, nodeName, state, -1, Set.of(), Map.of()));
  }

  /** {@code cause} completes "NODE is ...". */
  void recordExit(long timeNanos, String nodeName, String cause) {
    recordState(timeNanos, nodeName, NodeState.DOWN);
    markers.put(timeNanos, nodeName + " is " + cause);
  }

  Timeline buildTimeline(long endNanos) {
    Timeline timeline =
        RunTimeline.of(
            "The failover, from about 20 samples of the standby's status per second",
            Axis.ofElapsedTime(endNanos),
            samples);
    markers.forEach(timeline::addMarker);
    return timeline;
  }
}
