package walsim.postgres;

import java.util.Collection;
import java.util.List;
import java.util.Optional;
import walsim.sql.Quoting;
import walsim.wal.Lsn;

/** Tracks an enabled subscription of a real server during one {@code catch-up} step. */
final class PostgresSubscription {
  private final PostgresNode node;
  private final String name;
  private final PostgresNode publisher;
  private final int initialLogLength;
  private volatile long targetLsn = Lsn.MAX;

  private PostgresSubscription(PostgresNode node, String name, PostgresNode publisher) {
    this.node = node;
    this.name = Quoting.quoteLiteral(name);
    this.publisher = publisher;
    this.initialLogLength = node.readLog().text().length();
  }

  static List<PostgresSubscription> listEnabled(PostgresNode node, Collection<PostgresNode> nodes) {
    return node.queryRows(DriverSql.ENABLED_SUBSCRIPTIONS.format()).stream()
        .map(row ->
            new PostgresSubscription(
                node,
                row.get(0),
                nodes.stream()
                    .filter(other -> row.get(1).contains(" port=" + other.server().port() + " "))
                    .findFirst()
                    .orElseThrow()))
        .toList();
  }

  /** Throws {@link StepFailure} if a replication worker has logged a non-transient error. */
  boolean hasCaughtUp() {
    if (targetLsn == Lsn.MAX && publisher.isAcceptingConnections()) {
      targetLsn =
          publisher.isStandby()
              ? ReplicationProgress.querySendableLsn(publisher)
              : ReplicationProgress.flushWal(publisher);
    }
    node.readLog()
        .findWorkerErrorAfter(initialLogLength)
        .ifPresent(failure -> {
          throw new StepFailure(failure);
        });
    return node.evaluateCondition(DriverSql.IS_SUBSCRIPTION_READY.format(name)) && hasConfirmed();
  }

  private boolean hasConfirmed() {
    return publisher.evaluateCondition(
        DriverSql.HAS_SLOT_CONFIRMED.format(Lsn.format(targetLsn), name));
  }

  /**
   * Describes what blocks the subscription. A table sync worker's wait counts only after the apply
   * worker has confirmed {@link #targetLsn}.
   */
  Optional<String> findWaitReason() {
    if (!publisher.isRunning() || !node.isConnected()) {
      return Optional.of(
          "for its publisher, but "
              + (node.isConnected()
                  ? publisher.name() + " is down"
                  : node.name() + " is disconnected"));
    }
    return WaitDiagnostics.describeWorkerWait(
            node, "apply-worker", DriverSql.IS_APPLY_WORKER.format())
        .or(() ->
            !hasConfirmed()
                ? Optional.empty()
                : WaitDiagnostics.describeWorkerWait(
                        node, "sync-worker", DriverSql.IS_SUBSCRIPTION_WORKER.format())
                    .or(() -> WaitDiagnostics.describeSenderWait(publisher)));
  }
}
