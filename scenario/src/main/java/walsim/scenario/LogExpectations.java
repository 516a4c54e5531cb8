package walsim.scenario;

import java.util.HashMap;
import java.util.Map;

/**
 * Matches the steps {@code expect-log} and {@code expect-no-log} with the nodes' logs. Each {@code
 * expect-log} consumes one line that contains its text, so the order in which concurrent processes
 * write different messages does not matter.
 */
final class LogExpectations {
  private final Cluster cluster;

  /** The number of consumed lines, by node name and text. */
  private final Map<String, Integer> consumedCounts = new HashMap<>();

  LogExpectations(Cluster cluster) {
    this.cluster = cluster;
  }

  /** Whether the log has a line with the text of {@code step} that no step has consumed. */
  boolean hasNewLine(Action.ExpectLog step) {
    int count = 0;
    for (String line : cluster.readLog(step.node())) {
      count += line.contains(step.text()) ? 1 : 0;
    }
    return count > consumedCounts.getOrDefault(getKey(step), 0);
  }

  void consumeLine(Action.ExpectLog step) {
    consumedCounts.merge(getKey(step), 1, Integer::sum);
  }

  private static String getKey(Action.ExpectLog step) {
    return step.node() + " " + step.text();
  }
}
