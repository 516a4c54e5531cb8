package walsim.logical.subscribe;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import walsim.engine.Transaction;
import walsim.engine.catalog.Catalog;
import walsim.engine.catalog.CatalogSnapshot;
import walsim.engine.catalog.Subscription;
import walsim.engine.catalog.Table;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.lock.LockMode;
import walsim.logical.protocol.LogicalMessage;
import walsim.primary.heap.CatalogWriter;
import walsim.wal.Lsn;

/** CREATE, ALTER and DROP SUBSCRIPTION (subscriptioncmds.c). Each runs as its own transaction. */
public final class SubscriptionCommands {
  /** The arguments of CREATE SUBSCRIPTION. */
  public record CreateOptions(
      String name,
      String publisher,
      List<String> publications,
      boolean copyData,
      boolean enabled,
      boolean twoPhase,
      boolean failover) {}

  private final WorkerContext context;
  private final ReplicationLauncher launcher;
  private final Transaction transaction;
  private final CatalogWriter catalog;

  SubscriptionCommands(
      WorkerContext context, ReplicationLauncher launcher, Transaction transaction) {
    this.context = context;
    this.launcher = launcher;
    this.transaction = transaction;
    this.catalog = context.primary().createCatalogWriter(transaction);
  }

  /**
   * Creates the subscription and its slot. Slot creation waits for the transactions running on the
   * publisher.
   */
  public void create(CreateOptions options) {
    if (WorkerContext.lockSubscription(transaction, options.name)
        .findSubscription(options.name)
        .isPresent()) {
      throw new SqlException(
          SqlState.DUPLICATE_OBJECT, "subscription \"" + options.name + "\" already exists");
    }
    for (String publication : options.publications) {
      if (Collections.frequency(options.publications, publication) > 1) {
        throw new SqlException(
            SqlState.DUPLICATE_OBJECT,
            "publication name \"" + publication + "\" used more than once");
      }
    }
    List<Table> tables;
    Subscription.TwoPhase twoPhase;
    try (PublisherConnection connection = connectToPublisher(options.publisher)) {
      tables = lockPublishedTables(connection, options.publications);
      // Without an initial copy, no prepare can arrive during a table sync.
      twoPhase =
          !options.twoPhase
              ? Subscription.TwoPhase.DISABLED
              : options.copyData || tables.isEmpty()
                  ? Subscription.TwoPhase.PENDING
                  : Subscription.TwoPhase.ENABLED;
      sendSlotRequest(
          connection,
          new LogicalMessage.CreateSlot(
              options.name, twoPhase == Subscription.TwoPhase.ENABLED, options.failover),
          "could not create replication slot \"" + options.name + "\"");
    }
    var subscription =
        new Subscription(
            context.primary().assignOid(),
            options.name,
            options.publisher,
            options.publications,
            allocateOriginId(),
            options.enabled,
            twoPhase,
            options.failover);
    catalog.add(subscription);
    tables.forEach(table -> addMember(subscription, table, options.copyData));
    launcher.restartWorker(options.name);
  }

  /** Drops the slot that a crash within {@link #create} has left on the publisher, if any. */
  public void dropOrphanSlot(CreateOptions options) {
    try (PublisherConnection connection = connectToPublisher(options.publisher)) {
      connection.sendRequest(new LogicalMessage.DropSlot(options.name));
    }
  }

  /** Reports an error of the publisher with the prefix {@code failure}. */
  private static void sendSlotRequest(
      PublisherConnection connection, LogicalMessage.SessionRequest request, String failure) {
    try {
      connection.sendRequest(request);
    } catch (SqlException error) {
      throw error.isFatal() ? error : new SlotRequestException(failure, error);
    }
  }

  /** Allocates the lowest replication origin id that no subscription uses. */
  private int allocateOriginId() {
    transaction.acquireLock(Catalog.createOriginsLockTag(), LockMode.EXCLUSIVE, true);
    Set<Integer> usedIds =
        transaction
            .getCatalogSnapshot()
            .streamEntries(Subscription.class)
            .map(Subscription::origin)
            .collect(Collectors.toSet());
    int id =
        IntStream.iterate(1, next -> next + 1)
            .filter(next -> !usedIds.contains(next))
            .findFirst()
            .orElseThrow();
    context.primary().resetOrigin(id);
    return id;
  }

  /** Adds the tables that are published now, and drops those that no longer are. */
  public void refresh(String name, boolean copyData) {
    Subscription subscription =
        WorkerContext.lockSubscription(transaction, name).getSubscription(name);
    if (!subscription.enabled()) {
      throw new SqlException(
          SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE,
          "ALTER SUBSCRIPTION ... REFRESH is not allowed for disabled subscriptions");
    }
    if (copyData && subscription.twoPhase() == Subscription.TwoPhase.ENABLED) {
      throw new SqlException(
          SqlState.SYNTAX_ERROR,
          "ALTER SUBSCRIPTION ... REFRESH with copy_data is not allowed when two_phase is enabled");
    }
    List<Table> tables;
    try (PublisherConnection connection = connectToPublisher(subscription.publisher())) {
      tables = lockPublishedTables(connection, subscription.publications());
    }
    CatalogSnapshot before = transaction.getCatalogSnapshot();
    Set<Integer> published = tables.stream().map(Table::oid).collect(Collectors.toSet());
    List<Subscription.Member> removedMembers =
        before.listMembers(subscription).stream()
            .filter(member -> !published.contains(member.table()))
            .toList();
    if (!removedMembers.isEmpty()) {
      removeMembersAndSlots(subscription, removedMembers, List.of());
    }
    tables.stream()
        .filter(table -> before.findMember(subscription, table.oid()).isEmpty())
        .forEach(table -> addMember(subscription, table, copyData));
    context.signalChange();
  }

  public void setEnabled(String name, boolean enabled) {
    Subscription subscription =
        WorkerContext.lockSubscription(transaction, name).getSubscription(name);
    if (subscription.enabled() != enabled) {
      catalog.replace(subscription, subscription.withState(enabled, subscription.twoPhase()));
      launcher.restartWorker(name);
    }
  }

  /** Makes the subscription continue, from its progress, on {@code publisher}. */
  public void setPublisher(String name, String publisher) {
    Subscription subscription =
        WorkerContext.lockSubscription(transaction, name).getSubscription(name);
    catalog.replace(subscription, subscription.withPublisher(publisher));
    launcher.restartWorker(name);
  }

  /** Sets whether the publisher's standbys synchronize the subscription's slot. */
  public void setFailover(String name, boolean failover) {
    Subscription subscription =
        WorkerContext.lockSubscription(transaction, name).getSubscription(name);
    if (subscription.enabled()) {
      throw new SqlException(
          SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE,
          "cannot set option \"failover\" for enabled subscription");
    }
    try (PublisherConnection connection = connectToPublisher(subscription.publisher())) {
      sendSlotRequest(
          connection,
          new LogicalMessage.AlterSlot(name, failover),
          "could not alter replication slot \"" + name + "\"");
    }
    catalog.replace(subscription, subscription.withFailover(failover));
  }

  /**
   * Drops subscription {@code name}. Transactions that it prepared remain, for an operator to
   * finish.
   */
  public void drop(String name) {
    CatalogSnapshot before = WorkerContext.lockSubscription(transaction, name);
    Subscription subscription = before.getSubscription(name);
    removeMembersAndSlots(subscription, before.listMembers(subscription), List.of(name));
    catalog.remove(subscription);
  }

  /** Stops the workers, and drops {@code members}, their sync slots, and {@code slots}. */
  private void removeMembersAndSlots(
      Subscription subscription, List<Subscription.Member> members, List<String> slots) {
    launcher.restartWorker(subscription.name());
    try (PublisherConnection connection = connectToPublisher(subscription.publisher())) {
      Stream.concat(
              members.stream()
                  .filter(member -> !member.isReady())
                  .map(member -> member.formatSyncSlotName(context.systemId())),
              slots.stream())
          .forEach(slot -> connection.sendRequest(new LogicalMessage.DropSlot(slot)));
    }
    members.forEach(catalog::remove);
  }

  private void addMember(Subscription subscription, Table table, boolean copyData) {
    Subscription.TableState state =
        copyData ? Subscription.TableState.INITIALIZED : Subscription.TableState.READY;
    catalog.add(new Subscription.Member(subscription.oid(), table.oid(), state, Lsn.NONE));
  }

  /** Locks and returns the local tables that have the names of the published tables. */
  private List<Table> lockPublishedTables(
      PublisherConnection connection, List<String> publications) {
    var names = new ArrayList<String>();
    connection.sendRequest(
        new LogicalMessage.ListTables(publications),
        table -> names.add(((LogicalMessage.Relation) table).name()));
    return names.stream().map(name -> transaction.openTable(name, LockMode.ACCESS_SHARE)).toList();
  }

  private PublisherConnection connectToPublisher(String publisher) {
    return new PublisherConnection(context.connector(), publisher, transaction.backend());
  }
}
