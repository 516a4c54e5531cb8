package walsim.check.node;

import static java.util.Objects.requireNonNull;

import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import walsim.check.CommittedDataReader;
import walsim.check.workload.BackgroundSessions;
import walsim.check.workload.WorkloadRunner;
import walsim.engine.Session;
import walsim.engine.Transaction;
import walsim.engine.catalog.CatalogSnapshot;
import walsim.engine.catalog.Subscription;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.replication.StandbyReply;
import walsim.engine.runtime.LWLock;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.OneShotEvent;
import walsim.engine.runtime.ThreadHandle;
import walsim.logical.decode.SlotOptions;
import walsim.logical.subscribe.SubscriptionCommands;
import walsim.primary.WriteStatements;
import walsim.server.Server;
import walsim.server.live.AppliedCommitFile;
import walsim.server.live.ControlRequest;
import walsim.server.live.NodeDirectory;
import walsim.server.live.StandbyReplyFile;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.queue.ReadOnlyQueueWal;

/**
 * Subscribes a live node to its publisher's workload: waits until the workload has created its
 * tables, creates the same tables locally, and creates or refreshes the subscription.
 */
final class WorkloadSubscription {
  private static final long RETRY_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
  private static final long CONFIRM_INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(2);
  private static final long SAVE_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(5);
  private static final long STATUS_TIMEOUT_NANOS = TimeUnit.SECONDS.toNanos(2);

  private final WorkloadNode node;
  private final Server server;
  private final NodeRuntime runtime;
  private final NodeDirectory publisher;
  private final AppliedCommitFile appliedCommit;
  private final LWLock publisherWalLock;
  private final SlotOptions slotOptions;

  /** Whether clients can create subscriptions, so that a publisher needs no workload. */
  private final boolean servesClients;

  private final Consumer<String> logger;

  /** The name of both the subscription and its slot. */
  private final String name;

  /** Guarded by {@link #publisherWalLock}. */
  private ReadOnlyQueueWal publisherWal;

  private long savedLsn = Lsn.NONE;
  private long nextSaveNanos;
  private volatile boolean slotRequested;

  WorkloadSubscription(
      WorkloadNode node,
      NodeDirectory directory,
      NodeDirectory publisher,
      SlotOptions slotOptions,
      boolean servesClients,
      Consumer<String> logger) {
    this.node = node;
    this.server = node.server();
    this.runtime = server.engine().runtime();
    this.publisher = publisher;
    this.publisherWalLock = runtime.createLWLock("publisher WAL");
    this.publisherWal = publisher.readWal();
    this.appliedCommit = new AppliedCommitFile(directory, publisher);
    this.slotOptions = slotOptions;
    this.servesClients = servesClients;
    this.logger = logger;
    this.name = NodeDirectory.getSlotName(server.store().systemId());
  }

  /** Returns the publisher's flushed LSN. May be called by any thread. */
  long readPublisherLsn() {
    try (var _ = publisherWalLock.acquireExclusive()) {
      if (!publisherWal.getIdentity().isUnchanged() && publisher.isRunning()) {
        reopenPublisherWal();
      }
      return publisherWal.flushedLsn();
    }
  }

  private void reopenPublisherWal() {
    try {
      ReadOnlyQueueWal replacement = publisher.readWal();
      publisherWal.close();
      publisherWal = replacement;
    } catch (InputException | UncheckedIOException _) {
      // The directory is being removed or created, so the last known LSN stays in use.
    }
  }

  /** Whether the publisher may have a slot for this node, or clients may have written to it. */
  boolean shouldKeepNewNode() {
    return slotRequested || (servesClients && server.getPrimary() != null);
  }

  /** Called on the supervisor thread, after recovery has ended. */
  void saveAppliedCommitIfDue() {
    if (runtime.nanoTime() >= nextSaveNanos) {
      saveAppliedCommit();
    }
  }

  void saveAppliedCommit() {
    long appliedLsn =
        findSubscription().map(server.replication().subscriber()::getAppliedLsn).orElse(Lsn.NONE);
    if (appliedLsn != savedLsn) {
      appliedCommit.save(appliedLsn, server.engine().disk());
      savedLsn = appliedLsn;
    }
    nextSaveNanos =
        runtime.computeDeadline(savedLsn == Lsn.NONE ? RETRY_INTERVAL_NANOS : SAVE_INTERVAL_NANOS);
  }

  /** Starts the threads that maintain the subscription. Recovery must have ended. */
  void start() {
    var subscribed = new OneShotEvent(runtime);
    ThreadHandle confirmThread = runtime.spawn("confirm", () -> confirmCommitsUntil(subscribed));
    runtime.spawn(
        "subscribe",
        () -> {
          try (Session session = server.engine().connectWorker("subscribe")) {
            BackgroundSessions.resetSettings(session);
            for (boolean needsRefresh = true; ; needsRefresh |= node.consumeMissingTableErrors()) {
              if (needsRefresh && trySubscribe(session)) {
                needsRefresh = false;
                subscribed.set();
              }
              session.execute(transaction -> transaction.backend().sleep(RETRY_INTERVAL_NANOS));
            }
          } catch (SqlException error) {
            if (!error.isFatal()) {
              slotRequested = publisher.hasSlot(name);
              throw new InputException(
                  "cannot subscribe to " + publisher + ": " + error.getMessage(), error);
            }
          } finally {
            subscribed.set();
            confirmThread.join();
          }
        });
  }

  /**
   * Confirms the commits that precede the slot, as an apply worker does for a table that has not
   * been copied yet. Under synchronous replication, those commits and the creation of the slot
   * would otherwise deadlock.
   */
  private void confirmCommitsUntil(OneShotEvent subscribed) {
    if (findSubscription().isEmpty()) {
      StandbyReplyFile.Handle replyHandle = StandbyReplyFile.create(publisher);
      replyHandle.replyFile().beginConnection(name, "", StandbyReply.NONE, runtime.now());
      do {
        long lsn = readPublisherLsn();
        // WAL that was flushed before the subscription existed is in the initial copy or its
        // stream.
        if (findSubscription().isPresent()) {
          break;
        }
        replyHandle.replyFile().write(StandbyReply.ofPosition(lsn), runtime.now());
      } while (!subscribed.await(CONFIRM_INTERVAL_NANOS));
      replyHandle.release();
    }
  }

  private Optional<Subscription> findSubscription() {
    return CommittedDataReader.readCatalog(server.engine()).findSubscription(name);
  }

  /** Returns false if the publisher is not ready, or if a transient error requires a retry. */
  private boolean trySubscribe(Session session) {
    Optional<List<TableStatus>> tables =
        ControlRequest.STATUS
            .send(
                publisher, runtime, runtime.computeDeadline(STATUS_TIMEOUT_NANOS), NodeStatus::read)
            .flatMap(NodeStatus::findTables);
    if (tables.isEmpty()) {
      return false;
    }
    if (tables.get().isEmpty()) {
      if (!servesClients) {
        throw new InputException(publisher + " publishes nothing, as its workload keeps no table");
      }
      return true;
    }
    try {
      subscribeToTables(session, tables.get().stream().map(TableStatus::name).toList());
      return true;
    } catch (SqlException error) {
      // A refresh fails with a syntax error if two-phase has just been enabled.
      if (error.isFatal() || !(error.isTransient() || error.state() == SqlState.SYNTAX_ERROR)) {
        throw error;
      }
      return false;
    }
  }

  private void subscribeToTables(Session session, List<String> tableNames) {
    CatalogSnapshot catalog = session.runQuery(Transaction::getCatalogSnapshot);
    Optional<Subscription> existing = catalog.findSubscription(name);
    if (existing.isPresent() && catalog.listMembers(existing.get()).size() == tableNames.size()) {
      return;
    }
    // The apply worker needs a local table even to skip that table's changes.
    WriteStatements sql = requireNonNull(server.getPrimary()).createStatements(session);
    tableNames.stream()
        .filter(table -> !catalog.tables().containsKey(table))
        .forEach(sql::createTable);
    if (existing.isPresent() && existing.get().twoPhase() == Subscription.TwoPhase.ENABLED) {
      logger.accept(
          publisher + " publishes more tables now, and a two-phase subscription cannot copy them");
      return;
    }
    session.execute(transaction -> {
      SubscriptionCommands commands = server.replication().subscriber().createCommands(transaction);
      if (existing.isPresent()) {
        commands.refresh(name, true);
      } else {
        var options =
            new SubscriptionCommands.CreateOptions(
                name,
                "publisher",
                List.of(WorkloadRunner.PUBLICATION),
                true,
                true,
                slotOptions.twoPhase(),
                slotOptions.failover());
        slotRequested = true;
        commands.dropOrphanSlot(options);
        commands.create(options);
      }
    });
  }
}
