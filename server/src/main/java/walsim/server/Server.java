package walsim.server;

import java.time.Instant;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import walsim.engine.ControlFile;
import walsim.engine.Engine;
import walsim.engine.recovery.ArchiverStatistics;
import walsim.engine.recovery.RecoveryControl;
import walsim.engine.recovery.WalArchive;
import walsim.engine.replication.StandbyConnections;
import walsim.engine.replication.StandbyReplySource;
import walsim.engine.replication.WalStream;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.Suspension;
import walsim.engine.settings.RecoverySettings;
import walsim.engine.settings.Setting;
import walsim.engine.settings.Settings;
import walsim.logical.protocol.PublisherConnector;
import walsim.primary.Primary;
import walsim.server.archive.Archiver;
import walsim.standby.Recovery;
import walsim.standby.RecoveryRequests;
import walsim.standby.RecoveryStart;
import walsim.standby.Restartpoints;
import walsim.standby.StandbyRecovery;
import walsim.wal.Lsn;
import walsim.wal.WalStore;
import walsim.wal.range.RecoveryTarget;

/**
 * The lifecycle of one node: recovery from its local WAL, streaming if it is a standby, the end of
 * recovery, and shutdown.
 *
 * <p>The startup thread calls {@link #run}. Any thread may query the state or request a pause,
 * promotion or shutdown. The runtime's remote activity event is signalled after each state change.
 */
public final class Server implements RecoveryControl {
  private final Engine engine;
  private final String dataDirectoryName;
  private final WalStore store;
  private final StandbyConnections standbyConnections;
  private final LogicalReplication replication;
  private final ControlFile control;
  private final WalKeeper walKeeper;
  private final Restartpoints restartpoints;
  private final Recovery recovery;
  private final RecoveryRequests requests;
  private final RecoveryEvents events;

  /** Null if archive_mode is off. */
  private final @Nullable Archiver archiver;

  /** Null unless walsim.restore_from is set. */
  private final @Nullable WalArchive restoreArchive;

  private final Instant startTime;

  /** Null unless the node runs, or has run, as a standby. */
  private volatile @Nullable StandbyRecovery standbyRecovery;

  private ServerListener listener = ServerListener.NONE;

  /** Not a runtime reference, because its accesses must not be scheduling points. */
  private volatile @Nullable Primary startedPrimary;

  /** {@code dataDirectoryName} is the prefix of file paths in error messages. */
  public Server(
      Engine engine,
      String dataDirectoryName,
      ControlFile control,
      WalStore store,
      StandbyReplySource standbyReplies,
      PublisherConnector publisherConnector,
      WalArchive.Locator archives) {
    NodeRuntime runtime = engine.runtime();
    this.engine = engine;
    this.dataDirectoryName = dataDirectoryName;
    this.store = store;
    this.standbyConnections = engine.createStandbyConnections(standbyReplies);
    this.control = control;
    this.restartpoints = new Restartpoints(engine, control);
    this.requests = new RecoveryRequests(runtime);
    this.startTime = runtime.now();
    Settings settings = engine.settings();
    this.archiver =
        settings.isOn(Setting.ARCHIVE_MODE)
            ? new Archiver(
                engine,
                dataDirectoryName,
                control,
                store,
                openArchive(settings, Setting.ARCHIVE_TO, archives))
            : null;
    this.walKeeper = new WalKeeper(engine, store, archiver);
    this.restoreArchive = openArchive(settings, Setting.RESTORE_FROM, archives);
    this.events = new RecoveryEvents(this, restartpoints, requests);
    this.recovery =
        new Recovery(
            engine,
            store,
            RecoveryStart.of(dataDirectoryName, control, control.isStandby()),
            events);
    this.replication =
        new LogicalReplication(engine, store, recovery::replayedLsn, publisherConnector);
    engine.slots().restore(dataDirectoryName);
    engine.configuration().addReloadListener(runtime.remoteActivityEvent()::signal);
    engine.sessions().setRecoveryTest(() -> startedPrimary == null);
  }

  private static @Nullable WalArchive openArchive(
      Settings settings, Setting setting, WalArchive.Locator archives) {
    return settings.isOn(setting) ? archives.openArchive(settings.getText(setting)) : null;
  }

  /** Must be called before the startup thread starts. */
  public void setListener(ServerListener listener) {
    this.listener = listener;
  }

  /**
   * Runs the node until it has shut down cleanly. A standby whose {@code upstream} is null replays
   * only its local and its archived WAL.
   */
  public @Nullable Suspension run(@Nullable WalStream upstream) {
    listener.recoveryStarting();
    // PostgreSQL refuses several targets even if it will use none.
    RecoverySettings.requireAtMostOneTarget(engine.settings());
    engine.log().write("redo starts at " + Lsn.format(control.checkpoint().redoLsn()));
    if (!control.isStandby()) {
      recovery.replayStored(getCrashRecoveryTarget());
      return runPrimary();
    }
    events.requireSufficientParameters(control.requiredParameters());
    engine
        .bufferPool()
        .setWalBarrier(lsn -> restartpoints.updateMinRecoveryPoint(lsn, recovery.replayingLsn()));
    var standby =
        new StandbyRecovery(
            engine,
            recovery,
            store,
            requests,
            standbyConnections,
            upstream,
            restoreArchive,
            control.minRecoveryLsn(),
            promotes -> endStandbyMode(upstream, promotes));
    standbyRecovery = standby;
    if (archiver != null) {
      archiver.startInRecovery();
    }
    replication.slotSynchronizer().start();
    return standby.run();
  }

  /** After a crash within a promotion, the WAL can continue past the recovery target. */
  private RecoveryTarget getCrashRecoveryTarget() {
    return control.minRecoveryLsn() != Lsn.NONE && store.history().timeline() < control.timeline()
        ? new RecoveryTarget.AtLsn(control.minRecoveryLsn())
        : RecoveryTarget.END_OF_WAL;
  }

  private @Nullable Suspension endStandbyMode(@Nullable WalStream upstream, boolean promotes) {
    if (upstream != null) {
      upstream.close();
    }
    replication.slotSynchronizer().stop();
    if (promotes) {
      if (!isPromotionRequested()) {
        requests.requestPromotion(() -> false);
      }
      recovery.standby().acquireLocksOfPreparedDrops();
      return runPrimary();
    }
    if (!requests.stop().isSet()) {
      // recovery_target_action = shutdown.
      listener.shutdownInitiated();
      stop();
    }
    listener.stopSessions();
    engine.sessions().terminateAllAndWait();
    replication.publisher().stop();
    restartpoints.updateMinRecoveryPoint(recovery.replayedLsn(), Lsn.NONE);
    if (archiver != null) {
      archiver.stop(() -> {});
    }
    return null;
  }

  /** Ends recovery, starts the background workers, and waits for the shutdown request. */
  private Suspension runPrimary() {
    recovery.pages().requireNoneMissing(dataDirectoryName);
    listener.replayEnded();
    Primary primary = new PrimaryStartup(this, restartpoints, standbyConnections).endRecovery();
    primary.startBackgroundThreads(control.isStandby());
    replication.endRecovery(primary, listener);
    if (archiver != null) {
      archiver.startOnPrimary(primary.wal());
    }
    listener.primaryStarted(primary);
    startedPrimary = primary;
    engine.log().write("database system is ready to accept connections");
    engine.runtime().remoteActivityEvent().signal();
    return requests
        .stop()
        .awaitThenResume(
            -1,
            () -> {
              replication.subscriber().stop();
              listener.stopSessions();
              engine.sessions().terminateAllAndWait();
              if (archiver == null) {
                primary.shutDown();
              } else {
                archiver.stop(primary::shutDown);
              }
              replication.publisher().stop();
              return null;
            });
  }

  public WalKeeper walKeeper() {
    return walKeeper;
  }

  /** Follows each checkpoint and restartpoint. */
  void releaseWal(long redoLsn) {
    walKeeper.invalidateObsoleteSlots(redoLsn);
    listener.checkpointCompleted(redoLsn);
  }

  public boolean isPaused() {
    return requests.isPaused();
  }

  @Override
  public PauseState getPauseState() {
    if (!isPaused()) {
      return PauseState.NOT_PAUSED;
    }
    return events.isPausedWithinBatch() || recovery.replayedLsn() == recovery.replayingLsn()
        ? PauseState.PAUSED
        : PauseState.PAUSE_REQUESTED;
  }

  @Override
  public boolean hasStartedAsStandby() {
    return control.isStandby();
  }

  @Override
  public long getReceivedLsn() {
    StandbyRecovery standby = standbyRecovery;
    return standby == null ? Lsn.NONE : standby.getReceivedLsn();
  }

  @Override
  public long getReplayedLsn() {
    return recovery.replayedLsn();
  }

  @Override
  public OptionalLong getLastTransactionTimestamp() {
    return recovery.getLastTransactionTimestamp();
  }

  @Override
  public boolean setPaused(boolean paused) {
    return requests.setPaused(paused);
  }

  /** Requests promotion. The standby first replays all sent WAL, even if replay is paused. */
  @Override
  public void promote() {
    engine.log().write("received promote request");
    requests.requestPromotion(() -> getPauseState() == PauseState.PAUSED);
  }

  /** Requests a clean shutdown. */
  public void stop() {
    requests.requestStop();
  }

  @Override
  public boolean isPromotionRequested() {
    return requests.promotion().isSet();
  }

  @Override
  public ArchiverStatistics getArchiverStatistics() {
    return archiver == null ? ArchiverStatistics.createEmpty(startTime) : archiver.getStatistics();
  }

  /** Returns null if archive_mode is off. */
  public @Nullable Archiver archiver() {
    return archiver;
  }

  /** Returns null on a node that started as a primary, and until {@link #run} has begun. */
  public @Nullable StandbyRecovery standbyRecovery() {
    return standbyRecovery;
  }

  /** Blocks until {@link #stop} has been called. */
  public void awaitStopRequest() {
    requests.stop().await(-1);
  }

  /** Returns null until {@link ServerListener#primaryStarted} has returned. */
  public @Nullable Primary getPrimary() {
    return startedPrimary;
  }

  /** Whether a subscriber or a standby may open a logical replication connection. */
  public boolean isAcceptingSubscribers() {
    return startedPrimary != null
        || (control.isStandby() && engine.sessions().acceptingConnections().isSet());
  }

  /** Whether the node started as a standby and has not completed a promotion. */
  public boolean isStandby() {
    return control.isStandby() && startedPrimary == null;
  }

  /** Whether the node started as a standby and has replayed up to its minimum recovery LSN. */
  public boolean isConsistentStandby() {
    return control.isStandby() && recovery.replayedLsn() >= control.minRecoveryLsn();
  }

  public ServerListener listener() {
    return listener;
  }

  public Engine engine() {
    return engine;
  }

  public String dataDirectoryName() {
    return dataDirectoryName;
  }

  public LogicalReplication replication() {
    return replication;
  }

  public WalStore store() {
    return store;
  }

  public Recovery recovery() {
    return recovery;
  }

  /** The contents of the control file when the node started. */
  public ControlFile control() {
    return control;
  }
}
