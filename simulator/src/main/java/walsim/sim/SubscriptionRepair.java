package walsim.sim;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import walsim.check.CommittedDataReader;
import walsim.engine.BackendActivity.WaitEvent;
import walsim.engine.catalog.Subscription;
import walsim.engine.replication.LogicalSlot;
import walsim.engine.replication.SlotState;
import walsim.engine.settings.Setting;
import walsim.logical.publish.SynchronizedStandbys;
import walsim.sql.Quoting;
import walsim.wal.record.PrepareRecord;

/**
 * The part of {@code converge} that deals with subscriptions. It enables each one, so that it must
 * catch up and match its publisher. The exception is an abandoned subscription: one whose publisher
 * is or was a standby that PostgreSQL would not call ready for a failover. Call the methods within
 * an inspection.
 */
final class SubscriptionRepair {
  private record SubscriptionId(SimNode node, int oid) {}

  private final SimulationContext context;
  private final List<SubscriptionId> abandoned = new ArrayList<>();

  SubscriptionRepair(SimulationContext context) {
    this.context = context;
  }

  /**
   * Abandons each subscription that cannot continue, and returns whether there was a new one. Every
   * node must be running, with no node command pending.
   */
  boolean abandonBrokenSubscriptions() {
    int previousCount = abandoned.size();
    for (SimNode node : context.nodes()) {
      NodeIncarnation subscriber = requireNonNull(node.currentIncarnation());
      for (Subscription subscription : subscriber.listEnabledSubscriptions()) {
        if (!isAbandoned(node, subscription) && !mustContinue(subscriber, subscription)) {
          abandoned.add(new SubscriptionId(node, subscription.oid()));
        }
      }
    }
    return abandoned.size() > previousCount;
  }

  private boolean isAbandoned(SimNode node, Subscription subscription) {
    return abandoned.contains(new SubscriptionId(node, subscription.oid()));
  }

  private boolean mustContinue(NodeIncarnation subscriber, Subscription subscription) {
    SimNode publisher = context.getNode(subscription.publisher());
    if (publisher.isPrimary() && publisher.wal().history().timeline() == 1) {
      return true;
    }
    // A table's sync slot would be a failover slot, which no standby creates.
    if (!publisher.isPrimary()
        && subscription.failover()
        && listMembers(subscriber, subscription).stream().anyMatch(member -> !member.isReady())) {
      return false;
    }
    return !subscriber
            .node()
            .network()
            .receivedWal()
            .isAheadOf(requireNonNull(publisher.lineage().generation()))
        && streamRequiredSlots(subscriber, subscription)
            .allMatch(name -> hasUsableSlot(publisher, name));
  }

  /** A table that has been copied continues from its sync slot. An earlier state starts again. */
  private static Stream<String> streamRequiredSlots(
      NodeIncarnation subscriber, Subscription subscription) {
    return Stream.concat(
        Stream.of(subscription.name()),
        listMembers(subscriber, subscription).stream()
            .filter(member -> member.state() == Subscription.TableState.COPIED)
            .map(member -> member.formatSyncSlotName(subscriber.node().wal().systemId())));
  }

  private static boolean hasUsableSlot(SimNode publisher, String name) {
    Optional<SlotState> state =
        requireNonNull(publisher.currentIncarnation()).engine().slots().find(name);
    return state.map(SlotState::slot).orElse(null) instanceof LogicalSlot slot
        && slot.invalidation() == null
        && (publisher.isPrimary() || !slot.isSynced());
  }

  /** Whether a standby of {@code primary} is creating a slot, or will for the copy of a table. */
  boolean needsSlotOnStandbyOf(SimNode primary) {
    Predicate<SimNode> isStandby = node -> node != primary && node.getRootPrimary() == primary;
    return context.nodes().stream()
        .flatMap(node -> Stream.ofNullable(node.currentIncarnation()))
        .anyMatch(each ->
            (isStandby.test(each.node()) && each.hasWaitingSession(WaitEvent.WAL_FOR_SLOT))
                || each.listEnabledSubscriptions().stream()
                    .filter(
                        subscription -> isStandby.test(context.getNode(subscription.publisher())))
                    .flatMap(subscription -> listMembers(each, subscription).stream())
                    .anyMatch(member -> !member.isReady()));
  }

  private static List<Subscription.Member> listMembers(
      NodeIncarnation subscriber, Subscription subscription) {
    return CommittedDataReader.readCatalog(subscriber.engine()).listMembers(subscription);
  }

  /** Returns the next SQL that an administrator would run on {@code primary}. */
  Optional<String> findRepairSql(NodeIncarnation primary) {
    return CommittedDataReader.readCatalog(primary.engine())
        .streamEntries(Subscription.class)
        .flatMap(subscription -> findSubscriptionSql(primary, subscription).stream())
        .findFirst()
        .or(() -> findStandbySlotsSql(primary));
  }

  private Optional<String> findSubscriptionSql(NodeIncarnation primary, Subscription subscription) {
    boolean isAbandoned = isAbandoned(primary.node(), subscription);
    if (subscription.enabled() == isAbandoned) {
      return Optional.of(
          "alter subscription "
              + Quoting.quoteIdentifier(subscription.name())
              + (isAbandoned ? " disable" : " enable"));
    }
    return primary.engine().preparedTransactions().list().stream()
        .map(PrepareRecord::gid)
        .filter(gid -> isAbandoned && gid.startsWith(subscription.getGidPrefix()))
        .findFirst()
        .map(gid -> "rollback prepared " + Quoting.quoteLiteral(gid));
  }

  /** Removes the slots from synchronized_standby_slots that no standby of the node uses. */
  private Optional<String> findStandbySlotsSql(NodeIncarnation primary) {
    List<String> listed = SynchronizedStandbys.listSlotNames(primary.engine().settings());
    List<String> used = listed.stream().filter(name -> hasStandby(primary.node(), name)).toList();
    return used.equals(listed)
        ? Optional.empty()
        : Optional.of(
            "alter system set synchronized_standby_slots = %s; select pg_reload_conf()"
                .formatted(Quoting.quoteLiteral(String.join(",", used))));
  }

  private boolean hasStandby(SimNode primary, String slotName) {
    return context.nodes().stream()
        .filter(node -> node.upstream() == primary)
        .map(SimNode::currentIncarnation)
        .anyMatch(standby ->
            standby == null
                || standby.engine().settings().getText(Setting.PRIMARY_SLOT_NAME).equals(slotName));
  }
}
