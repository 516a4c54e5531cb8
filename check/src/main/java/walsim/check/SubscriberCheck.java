package walsim.check;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import walsim.check.clientlog.ClientLogEntry;
import walsim.engine.catalog.CatalogSnapshot;
import walsim.engine.catalog.Subscription;
import walsim.engine.catalog.Table;
import walsim.wal.Lsn;
import walsim.wal.record.PrepareRecord;

/**
 * Checks that a subscriber that has caught up has exactly its publisher's rows and prepared
 * transactions, according to a {@link History}. Skips a table that may legitimately differ: one
 * that was modified on the subscriber, was removed from the publication, or was recreated.
 */
public final class SubscriberCheck {
  public static final String NAME = "subscriber-matches-publisher";

  /**
   * Maps a subscription's OID to the publisher LSN at which two-phase was first observed as
   * enabled.
   */
  private final Map<Integer, Long> twoPhaseSince = new HashMap<>();

  /**
   * Checks subscription {@code name}. The publisher's WAL ends at {@code endLsn}, and the
   * subscriber has applied all of it.
   */
  public void checkSubscription(
      History history,
      NodeView publisher,
      long endLsn,
      NodeView subscriber,
      String name,
      Violations violations) {
    CatalogSnapshot local = CommittedDataReader.readCatalog(subscriber.engine());
    Subscription subscription = local.findSubscription(name).orElse(null);
    if (subscription == null
        || history.isSubscriber(publisher.walGeneration())
        || history.isSlotAccessed(name)) {
      return;
    }
    var model = new PublishedChanges(history, publisher, subscription.publications());
    Map<String, Table> remote = CommittedDataReader.readCatalog(publisher.engine()).tables();
    for (Subscription.Member member : local.listMembers(subscription)) {
      Table table = local.findTable(member.table()).orElseThrow();
      Table source = remote.get(table.name());
      if (source != null
          && local.listMemberships(table).stream()
                  .filter(Subscription.Member.class::isInstance)
                  .count()
              == 1
          && model.hasStayedPublished(source)
          && isModifiedOnlyByReplication(history, publisher, source, subscriber)) {
        new SubscribedTableCheck(history, publisher, source, table)
            .findDifference(subscriber, member.lsn() != Lsn.NONE)
            .ifPresent(
                difference -> violations.add(NAME, "subscription \"" + name + "\" " + difference));
      }
    }
    checkPrepared(history, model, publisher, subscriber, subscription, violations);
    if (subscription.twoPhase() == Subscription.TwoPhase.ENABLED) {
      twoPhaseSince.putIfAbsent(subscription.oid(), endLsn);
    }
  }

  private static boolean isModifiedOnlyByReplication(
      History history, NodeView publisher, Table source, NodeView subscriber) {
    return !history.hasDroppedSubscription(subscriber.walGeneration())
        && history.changes().stream()
            .filter(change -> change.table().name().equals(source.name()))
            .noneMatch(change ->
                (publisher.containsChange(change) && change.table().oid() != source.oid())
                    || (change.kind() != History.Operation.LOCK
                        && subscriber.isCommittedOrInProgress(
                            change.writer(), change.xid(), change.lsn())));
  }

  private void checkPrepared(
      History history,
      PublishedChanges model,
      NodeView publisher,
      NodeView subscriber,
      Subscription subscription,
      Violations violations) {
    Set<String> subscriberGids =
        subscriber.engine().preparedTransactions().list().stream()
            .map(PrepareRecord::gid)
            .collect(Collectors.toSet());
    long since = twoPhaseSince.getOrDefault(subscription.oid(), Lsn.MAX);
    for (History.Change change : history.changes()) {
      History.TransactionInfo writer = change.writer();
      if (publisher.containsChange(change) && change.hasRows()) {
        boolean isInProgressOnPublisher = publisher.isInProgress(change);
        long preparedAt = model.getLsnRange(writer, ClientLogEntry.Kind.PREPARED).minLsn();
        if (subscriberGids.contains(subscription.formatGid(writer.xid()))
            ? publisher.engine().commitLog().isFinished(writer.xid())
            : isInProgressOnPublisher
                && preparedAt >= since
                && publisher.engine().preparedTransactions().contains(writer.xid())) {
          violations.add(
              NAME,
              "subscription \"%s\" %s %s"
                  .formatted(
                      subscription.name(),
                      isInProgressOnPublisher ? "has not prepared" : "has not finished prepared",
                      writer.describe()));
        }
      }
    }
  }
}
