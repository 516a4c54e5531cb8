package walsim.live;

import java.util.Collection;
import java.util.List;
import java.util.Optional;
import walsim.server.live.ControlRequest;
import walsim.sql.Quoting;
import walsim.wal.Lsn;

/** Tracks an enabled subscription of a live node during one {@code catch-up} step. */
final class LiveSubscription {
  private final LiveNode node;
  private final String oid;
  private final String slotName;
  private final LiveNode publisher;
  private long targetLsn = Lsn.MAX;

  private LiveSubscription(LiveNode node, String oid, String slotName, LiveNode publisher) {
    this.node = node;
    this.oid = oid;
    this.slotName = slotName;
    this.publisher = publisher;
  }

  static List<LiveSubscription> listEnabled(LiveNode node, Collection<LiveNode> nodes) {
    return node
        .monitor()
        .tryQuery("select oid, subslotname, subconninfo from pg_subscription where subenabled")
        .orElse(List.of())
        .stream()
        .map(row ->
            new LiveSubscription(
                node,
                row.get(0),
                row.get(1),
                nodes.stream()
                    .filter(other -> row.get(2).equals(node.formatSubscriptionConnection(other)))
                    .findFirst()
                    .orElseThrow()))
        .toList();
  }

  boolean hasCaughtUp() {
    if (targetLsn == Lsn.MAX && publisher.isRunning()) {
      targetLsn = publisher.sendRequest(ControlRequest.FLUSH).replayLsn().value();
    }
    return node.evaluateCondition(
            "count(*) = 0 from pg_subscription_rel where srsubstate <> 'r' and srsubid = " + oid)
        && (node.evaluateCondition(
                "subtwophasestate <> 'p' from pg_subscription where oid = " + oid)
            || node.evaluateCondition(
                "count(*) = 0 from pg_subscription_rel where srsubid = " + oid))
        && publisher.evaluateCondition(
            "active and confirmed_flush_lsn >= '%s' from pg_replication_slots where slot_name = %s"
                .formatted(Lsn.format(targetLsn), Quoting.quoteLiteral(slotName)));
  }

  Optional<String> findWaitReason() {
    if (!publisher.isRunning()) {
      return Optional.of("for its publisher, but " + publisher.name() + " is down");
    }
    return Optional.of("for a replication worker, which waits for a lock")
        .filter(_ ->
            LiveWaitDiagnostics.hasBlockedWorker(node)
                || LiveWaitDiagnostics.hasBlockedWorker(publisher));
  }
}
