package walsim.sim;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import walsim.engine.Session;
import walsim.engine.catalog.Subscription;
import walsim.engine.error.SqlException;
import walsim.engine.lock.LockOwner;
import walsim.engine.runtime.Continuation;
import walsim.engine.runtime.Suspension;
import walsim.logical.publish.SynchronizedStandbys;
import walsim.logical.subscribe.ReplicationLauncher;
import walsim.primary.Primary;
import walsim.scenario.Outcome;

/**
 * The part of a {@code catch-up} step that waits for one subscription. The apply worker must have
 * applied the publisher's flushed WAL, and every table must be ready. A non-transient worker error
 * fails the step.
 */
final class SubscriberCatchUp {
  private final SimulationContext context;
  private final SimNode node;
  private final NodeIncarnation incarnation;
  private final Subscription subscription;
  private final SimNode publisher;
  private final boolean isStartedInRace;
  private long targetLsn;

  SubscriberCatchUp(
      SimulationContext context, NodeIncarnation incarnation, Subscription subscription) {
    this.context = context;
    this.node = incarnation.node();
    this.incarnation = incarnation;
    this.subscription = subscription;
    this.publisher = context.getNode(subscription.publisher());
    this.isStartedInRace = context.getScheduler().isRacing();
  }

  SimNode publisher() {
    return publisher;
  }

  /**
   * Waits until the subscription has applied the publisher's current flush LSN, and continues with
   * {@code onSuccess}. Calls {@code onFailure} instead if the subscriber exits or a worker fails.
   */
  Suspension awaitApply(Consumer<Outcome> onFailure, Continuation onSuccess) {
    targetLsn = publisher.wal().flushedLsn();
    incarnation.workerFailure().set(null);
    return new Suspension(
        node.network().remoteActivityEvent(),
        () ->
            incarnation.isTerminated() || incarnation.workerFailure().get() != null || hasApplied(),
        () -> {
          SqlException error = incarnation.workerFailure().get();
          if (incarnation.isTerminated() || error != null) {
            onFailure.accept(
                error == null
                    ? Outcome.ofNodeFailure(node.exitStatus().consumeReason())
                    : Outcome.ofFailure(error));
            return null;
          }
          context.runInspection(this::checkSubscribedTables);
          return onSuccess.resume();
        });
  }

  private boolean hasApplied() {
    // An inspection takes no LWLock. This thread survives a crash of the node, so it must not wait
    // for a lock that a killed thread holds.
    return context
        .getScheduler()
        .inspect(() ->
            streamWorkerStatus()
                .allMatch(status -> status.settled() && status.appliedLsn() >= targetLsn));
  }

  /**
   * Returns the status of the apply worker, or nothing if the subscription is disabled or dropped.
   */
  private Stream<ReplicationLauncher.Status> streamWorkerStatus() {
    return incarnation.getLogicalReplication().subscriber().listWorkerStatuses().stream()
        .filter(status -> status.subscription().equals(subscription.name()));
  }

  private void checkSubscribedTables() {
    NodeIncarnation publisherIncarnation = publisher.currentIncarnation();
    // A promoted subscriber may lack changes that its old primary has confirmed.
    if (publisherIncarnation != null
        && requireNonNull(incarnation.primary()).wal().timeline() == 1
        && streamWorkerStatus().findAny().isPresent()
        && !isStartedInRace
        && !context.getScheduler().isRacing()
        && hasKeptPublisher()
        && isAtTarget(publisherIncarnation)) {
      node.subscriberCheck()
          .checkSubscription(
              context.history(),
              publisherIncarnation.createNodeView(),
              targetLsn,
              incarnation.createNodeView(),
              subscription.name(),
              context.violations());
    }
  }

  private boolean hasKeptPublisher() {
    return incarnation.listEnabledSubscriptions().stream()
        .anyMatch(current ->
            current.oid() == subscription.oid() && current.publisher().equals(publisher.name()));
  }

  /** Whether the publisher's data is that of {@link #targetLsn}. */
  private boolean isAtTarget(NodeIncarnation source) {
    Primary primary = source.primary();
    return primary != null
        ? primary.wal().importantLsn() <= targetLsn
        : source.server().isAcceptingSubscribers()
            && source.replayedLsn() == targetLsn
            && publisher.wal().getWrittenLsn() == targetLsn;
  }

  /**
   * Describes what blocks the subscription, or returns null if its workers only wait to retry. Call
   * within an inspection.
   */
  @Nullable String getWaitReason() {
    String unreachableReason = node.network().getUnreachableReason(publisher);
    if (unreachableReason != null) {
      return "for its publisher, but " + unreachableReason;
    }
    NodeIncarnation source = requireNonNull(publisher.currentIncarnation());
    return Stream.of(incarnation, source)
        .flatMap(this::describeWorkerWaits)
        .findFirst()
        .or(() -> describeStandbyWait(source))
        .orElse(null);
  }

  private Optional<String> describeStandbyWait(NodeIncarnation source) {
    return subscription.failover() && source.primary() != null
        ? SynchronizedStandbys.findLaggingSlot(source.engine(), targetLsn)
            .map(slot -> "for its publisher, which waits for the standby of slot " + slot)
        : Optional.empty();
  }

  /** Describes each blocked replication worker and logical sender of {@code workerIncarnation}. */
  private Stream<String> describeWorkerWaits(NodeIncarnation workerIncarnation) {
    var waits = Stream.<String>builder();
    for (String worker : List.of("apply-worker", "sync-worker", "logical-sender")) {
      context
          .getScheduler()
          .getBlockReason(workerIncarnation.node().name() + "/" + worker)
          .ifPresent(waitReason -> waits.add(formatWorkerWait(worker, waitReason)));
    }
    for (Session session : workerIncarnation.engine().sessions().list()) {
      if (!session.isClient()) {
        LockOwner owner = session.backend().lockOwner();
        workerIncarnation
            .engine()
            .lockManager()
            .findWait(owner)
            .ifPresent(
                wait -> waits.add(formatWorkerWait(owner, SimCluster.describeLockWait(wait))));
      }
    }
    return waits.build();
  }

  private static String formatWorkerWait(Object worker, String waitReason) {
    return "for its " + worker + ", which waits " + waitReason;
  }
}
