package walsim.check.node;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_NULL;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;
import walsim.engine.catalog.Subscription;
import walsim.logical.subscribe.ReplicationLauncher;
import walsim.server.output.LsnValue;

/**
 * The subscription of a live subscriber.
 *
 * @param appliedLsn a position in the publisher's WAL
 * @param lastError the latest error of a worker, while a worker has not caught up
 */
public record SubscriptionStatus(
    String name,
    String twoPhase,
    LsnValue appliedLsn,
    @JsonInclude(NON_NULL) @Nullable String lastError) {
  static SubscriptionStatus of(WorkloadNode node, Subscription subscription) {
    ReplicationLauncher launcher = node.server().replication().subscriber();
    String error = node.getLastWorkerError();
    return new SubscriptionStatus(
        subscription.name(),
        switch (subscription.twoPhase()) {
          case DISABLED -> "disabled";
          case PENDING -> "pending";
          case ENABLED -> "enabled";
        },
        new LsnValue(launcher.getAppliedLsn(subscription)),
        error != null
                && launcher.listWorkerStatuses().stream().anyMatch(worker -> !worker.settled())
            ? error
            : null);
  }
}
