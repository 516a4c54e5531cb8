package walsim.server;

import static java.util.Objects.requireNonNull;

import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import walsim.engine.Engine;
import walsim.logical.protocol.PublisherConnector;
import walsim.logical.publish.Publisher;
import walsim.logical.slotsync.SlotSynchronizer;
import walsim.logical.subscribe.ReplicationLauncher;
import walsim.primary.Primary;
import walsim.sql.executor.SqlColumnEvaluator;
import walsim.sql.system.SystemCatalog;
import walsim.wal.WalStore;

/**
 * The logical replication components of a node. It publishes in any role, synchronizes slots as a
 * standby, and subscribes after recovery.
 */
public final class LogicalReplication {
  private final long systemId;
  private final PublisherConnector connector;
  private final Publisher publisher;
  private final SlotSynchronizer slotSynchronizer;

  /** Set before {@link ServerListener#primaryStarted} is called. */
  private @Nullable ReplicationLauncher subscriber;

  LogicalReplication(
      Engine engine, WalStore store, LongSupplier replayedLsn, PublisherConnector connector) {
    this.systemId = store.systemId();
    this.connector = connector;
    this.publisher = new Publisher(engine, store, replayedLsn, connector.remoteActivityEvent());
    this.slotSynchronizer = new SlotSynchronizer(engine, store, publisher.conflicts(), connector);
  }

  /** Lets decoding continue in the WAL of {@code primary}, and starts the apply workers. */
  void endRecovery(Primary primary, ServerListener listener) {
    publisher.endRecovery(primary);
    subscriber =
        new ReplicationLauncher(
            primary,
            systemId,
            connector,
            new SqlColumnEvaluator(SystemCatalog.INSTANCE),
            listener::workerFailed);
    subscriber.start();
  }

  public Publisher publisher() {
    return publisher;
  }

  public SlotSynchronizer slotSynchronizer() {
    return slotSynchronizer;
  }

  /** May be called only after recovery has ended. */
  public ReplicationLauncher subscriber() {
    return requireNonNull(subscriber);
  }
}
