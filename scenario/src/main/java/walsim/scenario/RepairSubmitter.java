package walsim.scenario;

import java.util.Map;
import java.util.function.Consumer;

/** Submits the actions of a {@code converge} step, and keeps the last error for its wait reason. */
public final class RepairSubmitter {
  private final Cluster cluster;
  private volatile String lastError = "none";

  public RepairSubmitter(Cluster cluster) {
    this.cluster = cluster;
  }

  public void submitAction(Action action) {
    submitAction(action, _ -> {});
  }

  public void submitAction(Action action, Consumer<Outcome> onCompletion) {
    cluster.submit(
        action,
        Map.of(),
        outcome -> {
          if (outcome.failure() != null) {
            lastError = action + " failed with " + outcome;
          }
          onCompletion.accept(outcome);
        });
  }

  /** Describes the wait of a step that has no blocked action. Any thread may call it. */
  public String describeWait() {
    return "for the cluster to converge; last error: " + lastError;
  }
}
