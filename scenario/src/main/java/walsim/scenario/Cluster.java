package walsim.scenario;

import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import walsim.check.Violations;
import walsim.engine.runtime.NodeRuntime;

/**
 * The nodes and sessions that a scenario runs on.
 *
 * <p>A session connects at its first statement, and reconnects at the first statement after a
 * disconnection. If its node stops or crashes during a statement or a transaction, the session gets
 * SQLSTATE 08006 once. It gets 08001 while the node is down, and 57P03 while the node does not yet
 * accept connections.
 */
public interface Cluster {
  /** Provides the runner's clock, condition variables and threads. */
  NodeRuntime runtime();

  /**
   * Starts {@code action} and returns immediately. The runner executes {@code sleep}, {@code race},
   * {@code await} and the expectations of logs itself, and never submits them.
   *
   * @param savedValues the values that earlier steps saved, by name
   * @param onCompletion called once with the outcome, on any thread
   */
  void submit(Action action, Map<String, String> savedValues, Consumer<Outcome> onCompletion);

  /**
   * Describes what the unfinished {@code action} waits for, such as "for a lock". Returns null if
   * the action is making progress.
   */
  @Nullable String findWaitReason(Action action);

  /**
   * Starts to wait until no node can change without another step: all WAL is flushed, replicas have
   * applied and reported all that they can, timers of up to 20 ms have expired, and each unfinished
   * action is blocked. Returns immediately.
   *
   * @param onCompletion called once at the end of the wait, on any thread
   */
  void submitQuiescenceWait(Runnable onCompletion);

  /**
   * Whether the unfinished {@code action} has been making no progress for a while, although {@link
   * #findWaitReason} finds no reason. The runner asks at each poll of a step that expects {@code
   * any}.
   */
  default boolean hasStalled(Action action) {
    return false;
  }

  /** Returns the lines of the server log of {@code node}, since its first start. */
  List<String> readLog(String node);

  /** Returns the name of the check that fails if {@code action} does not finish. */
  default String getStallCheckName(Action action) {
    return "step-finishes";
  }

  /**
   * Whether {@code failure} is correct behaviour although no step expects it. Such a failure ends
   * the run with no violation.
   */
  default boolean isToleratedFailure(Outcome.Failure failure) {
    return false;
  }

  /**
   * Returns a clause for each acknowledged commit that is missing on the node of {@code action}
   * since its last recovery. They explain an unexpected outcome.
   */
  default List<String> describeLostCommits(Action action) {
    return List.of();
  }

  /** Called with true when a race begins, and with false when it ends. */
  default void setRacing(boolean racing) {}

  /** Returns the current count of the metric {@code name}. */
  default long getMetric(String name) {
    return 0;
  }

  /** Returns the violations recorded since the previous call. */
  List<Violations.Violation> drainViolations();

  /** Returns the violations that can be detected only after the last step. */
  default List<Violations.Violation> collectFinalViolations() {
    return List.of();
  }
}
