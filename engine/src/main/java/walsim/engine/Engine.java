package walsim.engine;

import walsim.engine.buffer.BufferPool;
import walsim.engine.catalog.Catalog;
import walsim.engine.error.ServerLog;
import walsim.engine.lock.LockManager;
import walsim.engine.replication.ReplicationSlotManager;
import walsim.engine.replication.StandbyConnections;
import walsim.engine.replication.StandbyReplySource;
import walsim.engine.replication.WalReceiverRegistry;
import walsim.engine.replication.WalSenderRegistry;
import walsim.engine.runtime.Disk;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.settings.Configuration;
import walsim.engine.settings.Setting;
import walsim.engine.settings.Settings;
import walsim.engine.xact.CommitLog;
import walsim.engine.xact.MultiXacts;
import walsim.engine.xact.PreparedTransactions;
import walsim.engine.xact.ProcArray;
import walsim.engine.xact.ReplicationOrigins;
import walsim.engine.xact.SnapshotExports;
import walsim.engine.xact.Subtransactions;
import walsim.wal.PostgresVersion;

/** One node's shared state. Initially in recovery, with neither connections nor writes allowed. */
public record Engine(
    NodeRuntime runtime,
    Configuration configuration,
    ServerLog log,
    Disk disk,
    BufferPool bufferPool,
    CommitLog commitLog,
    Subtransactions subtransactions,
    MultiXacts multiXacts,
    ProcArray procArray,
    SnapshotExports snapshotExports,
    PreparedTransactions preparedTransactions,
    ReplicationOrigins origins,
    LockManager lockManager,
    Catalog catalog,
    SessionRegistry sessions,
    ReplicationSlotManager slots,
    WalSenderRegistry walSenders,
    WalReceiverRegistry walReceiver) {

  public static Engine create(NodeRuntime runtime, Settings settings, Disk disk) {
    return create(runtime, settings, disk, PostgresVersion.NATIVE);
  }

  /** Creates an engine on the files of a cluster of the given PostgreSQL version. */
  public static Engine create(
      NodeRuntime runtime, Settings settings, Disk disk, PostgresVersion version) {
    return create(runtime, Configuration.of(settings), disk, version);
  }

  /** Creates the engine of a node whose settings can be stored and reloaded. */
  public static Engine create(NodeRuntime runtime, Configuration configuration, Disk disk) {
    return create(runtime, configuration, disk, PostgresVersion.NATIVE);
  }

  private static Engine create(
      NodeRuntime runtime, Configuration configuration, Disk disk, PostgresVersion version) {
    Settings settings = configuration.getSettings();
    var pool = new BufferPool(runtime, disk, version, settings.get(Setting.SHARED_BUFFERS));
    var subtransactions = new Subtransactions(runtime);
    var procs =
        new ProcArray(runtime, subtransactions, (int) settings.get(Setting.MAX_CACHED_SUBXIDS));
    return new Engine(
        runtime,
        configuration,
        new ServerLog(),
        disk,
        pool,
        new CommitLog(runtime, disk),
        subtransactions,
        new MultiXacts(runtime, disk, version),
        procs,
        new SnapshotExports(runtime, settings, procs),
        new PreparedTransactions(runtime, disk),
        new ReplicationOrigins(runtime, disk),
        new LockManager(
            runtime,
            settings.get(Setting.MAX_LOCKS_PER_TRANSACTION) * settings.getProcessSlotCount()),
        new Catalog(runtime, pool),
        new SessionRegistry(runtime, settings),
        new ReplicationSlotManager(
            runtime, disk, procs, settings.get(Setting.MAX_REPLICATION_SLOTS)),
        new WalSenderRegistry(runtime),
        new WalReceiverRegistry());
  }

  /** The current settings. A reload replaces them, so read a reloadable value at each use. */
  public Settings settings() {
    return configuration.getSettings();
  }

  /** Opens a client's session. If {@code name} is empty, messages name the session by its pid. */
  public Session connect(String name) {
    return sessions.connect(this, name, true);
  }

  /** Applies the stored settings, as SIGHUP does. */
  public void reloadConfiguration() {
    try (var _ = sessions.configurationLock().acquireExclusive()) {
      configuration.reload(log);
    }
  }

  /** Creates the physical WAL senders for the standbys of {@code source}. */
  public StandbyConnections createStandbyConnections(StandbyReplySource source) {
    return new StandbyConnections(
        runtime, source, slots, walSenders, sessions::allocatePid, settings());
  }

  /** Opens a session for a background worker, which max_connections does not count. */
  public Session connectWorker(String name) {
    return sessions.connect(this, name, false);
  }

  /**
   * The part that checkpoints and restartpoints share (CheckPointGuts): afterwards, nothing before
   * {@code redoLsn} needs to be replayed.
   *
   * @param walBarrier makes all WAL durable whose outcomes the commit log holds
   */
  public void flush(long redoLsn, Runnable walBarrier) {
    commitLog.flush(walBarrier);
    bufferPool.flush();
    preparedTransactions.flush(redoLsn);
    origins.flush(walBarrier);
    disk.force();
    subtransactions.removeBefore(procArray.computeHorizon());
  }
}
