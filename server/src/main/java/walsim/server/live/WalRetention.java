package walsim.server.live;

import java.util.concurrent.TimeUnit;
import walsim.engine.replication.WalKeepLimits;
import walsim.primary.Primary;
import walsim.server.Server;
import walsim.wal.Lsn;
import walsim.wal.queue.QueueStore;
import walsim.wal.record.Checkpoint;

/**
 * Removes the WAL that is not required by wal_keep_size, the last checkpoint, a replication slot or
 * a connected standby that has no slot.
 *
 * <p>It runs on the supervisor thread, which also responds to control requests. A base backup
 * creates its reply file before it requests a checkpoint, so no WAL is removed after the response.
 */
final class WalRetention {
  private static final long INTERVAL_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

  private final NodeDirectory directory;
  private final Server server;
  private final QueueStore store;

  private long nextRunNanos;

  WalRetention(NodeDirectory directory, Server server, QueueStore store) {
    this.directory = directory;
    this.server = server;
    this.store = store;
  }

  void runIfDue() {
    if (removesWal() && server.engine().runtime().nanoTime() >= nextRunNanos) {
      removeOldWal();
    }
  }

  /** Removes all WAL that wal_keep_size allows. A primary first takes a checkpoint. */
  void reclaimSpace() {
    if (!removesWal()) {
      return;
    }
    Primary primary = server.getPrimary();
    if (primary != null) {
      primary.checkpointer().createOnlineCheckpoint();
    }
    removeOldWal();
  }

  private boolean removesWal() {
    return WalKeepLimits.removesWal(server.engine().settings());
  }

  private void removeOldWal() {
    Checkpoint checkpoint = directory.readControlFile().checkpoint();
    long requiredLsn =
        Math.min(
            server.walKeeper().computeRequiredLsn(checkpoint.redoLsn()),
            StandbyReplyFile.findOldestRequiredLsn(directory));
    if (requiredLsn > Lsn.NONE) {
      server.listener().walRemoved(store.removeBefore(requiredLsn), checkpoint);
    }
    nextRunNanos = server.engine().runtime().computeDeadline(INTERVAL_NANOS);
  }
}
