package walsim.server;

import org.jspecify.annotations.Nullable;
import walsim.engine.Session;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.recovery.RecoveryControl;
import walsim.logical.publish.Publisher;
import walsim.logical.slotsync.SlotSynchronizer;
import walsim.logical.subscribe.ReplicationLauncher;
import walsim.primary.Primary;
import walsim.sql.executor.NodeServices;
import walsim.sql.executor.StatementExecutor;
import walsim.sql.executor.StatementListener;
import walsim.sql.system.SystemCatalog;
import walsim.wal.ReadableWal;

/** What the statements of a {@link Server}'s clients need of it. */
public final class ServerServices implements NodeServices {
  private final Server server;

  public ServerServices(Server server) {
    this.server = server;
  }

  public StatementExecutor createExecutor(Session session) {
    return new StatementExecutor(this, session, StatementListener.NONE, SystemCatalog.INSTANCE);
  }

  @Override
  public @Nullable Primary getPrimary() {
    return server.getPrimary();
  }

  @Override
  public SlotSynchronizer getSlotSynchronizer() {
    return server.replication().slotSynchronizer();
  }

  @Override
  public Publisher getPublisher() {
    return server.replication().publisher();
  }

  @Override
  public ReplicationLauncher getReplicationLauncher() {
    return requireReplication().subscriber();
  }

  @Override
  public ReadableWal getWal() {
    return server.store();
  }

  @Override
  public RecoveryControl getRecoveryControl() {
    return server;
  }

  private LogicalReplication requireReplication() {
    if (getPrimary() == null) {
      throw new SqlException(
          SqlState.FEATURE_NOT_SUPPORTED, "logical decoding cannot be used while in recovery");
    }
    return server.replication();
  }
}
