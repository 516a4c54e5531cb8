package walsim.primary;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import walsim.engine.ControlFile;
import walsim.engine.EndOfRecoveryInfo;
import walsim.engine.Engine;
import walsim.engine.Session;
import walsim.engine.Transaction;
import walsim.engine.catalog.Catalog;
import walsim.engine.replication.StandbyConnections;
import walsim.engine.runtime.OneShotEvent;
import walsim.engine.runtime.Suspension;
import walsim.engine.runtime.ThreadHandle;
import walsim.engine.settings.RequiredParameters;
import walsim.engine.settings.Setting;
import walsim.engine.settings.Settings;
import walsim.primary.heap.CatalogWriter;
import walsim.primary.heap.Pruner;
import walsim.primary.log.CheckpointDelay;
import walsim.primary.log.WalSender;
import walsim.primary.log.WalWriter;
import walsim.primary.xact.Checkpointer;
import walsim.primary.xact.CommitManager;
import walsim.primary.xact.DummyProcess;
import walsim.primary.xact.TwoPhase;
import walsim.primary.xact.XidOidAllocator;
import walsim.wal.ForkNumber;
import walsim.wal.Lsn;
import walsim.wal.WalLayout;
import walsim.wal.WalStore;
import walsim.wal.Xids;
import walsim.wal.record.Checkpoint;
import walsim.wal.record.XlogRecords;

/** A node's write path, from the end of its recovery to its shutdown. */
public final class Primary {
  /** The start of the first segment past all WAL that initdb writes. */
  public static final long FIRST_LSN = 0x1000_0000L;

  private record PeriodicTask(
      Setting interval, BooleanSupplier isRequested, LongSupplier progress, Runnable action) {}

  private final Engine engine;
  private final WalWriter wal;
  private final WalSender sender;
  private final Checkpointer checkpointer;
  private final XidOidAllocator idAllocator;
  private final CommitManager commitManager;
  private final TwoPhase twoPhase;
  private final RelationStorage storage;
  private final RelationCommands commands;
  private final EndOfRecoveryInfo recoveryEnd;
  private final OneShotEvent stopRequested;
  private final List<ThreadHandle> backgroundThreads = new ArrayList<>();

  /** Prepares to write after {@code end}, on the store's latest timeline. Writes nothing yet. */
  public Primary(
      Engine engine,
      WalStore store,
      StandbyConnections standbys,
      ControlFile control,
      EndOfRecoveryInfo end,
      List<DummyProcess> prepared) {
    this.engine = engine;
    this.recoveryEnd = end;
    this.sender = new WalSender(engine, store, standbys);
    this.wal = new WalWriter(engine, store, end, this::onFlush);
    var idAllocator =
        new XidOidAllocator(engine, wal, control.checkpoint().oldestXid(), end.nextOid());
    var checkpointDelay = new CheckpointDelay(engine.runtime());
    var pruner = new Pruner(engine, wal);
    this.checkpointer = new Checkpointer(engine, wal, idAllocator, checkpointDelay, control);
    this.commitManager =
        new CommitManager(engine, wal, sender, idAllocator, checkpointDelay, pruner);
    this.twoPhase = new TwoPhase(engine, commitManager, prepared);
    this.idAllocator = idAllocator;
    this.storage = new RelationStorage(engine, wal, idAllocator);
    this.commands = RelationCommands.create(storage, checkpointDelay, pruner);
    this.stopRequested = new OneShotEvent(engine.runtime());
    engine.bufferPool().setWalBarrier(wal::flush);
  }

  /**
   * Returns the control file of a new node, which recovers from empty WAL and then writes its first
   * checkpoint.
   */
  public static ControlFile createInitialControlFile(long systemId, Settings settings) {
    long firstXid = settings.get(Setting.FIRST_XID);
    var checkpoint =
        new Checkpoint(FIRST_LSN, 1, 1, firstXid, Catalog.OID + 1, (int) firstXid, 0, Xids.NONE);
    return new ControlFile(
        systemId, 1, Lsn.NONE, checkpoint, Lsn.NONE, RequiredParameters.of(settings));
  }

  /**
   * Writes the record that ends recovery. After a promotion it is an end-of-recovery record, so
   * that queries need not wait for a checkpoint; after a crash or a restart it is a checkpoint.
   */
  public void logEndOfRecovery(boolean promoted) {
    if (promoted) {
      long now = XlogRecords.toTimestamp(engine.runtime().now());
      wal.flush(
          wal.insert(
                  new XlogRecords.EndOfRecovery(now, wal.timeline(), recoveryEnd.timeline())
                      .toRecord())
              .endLsn());
    } else {
      checkpointer.createShutdownCheckpoint(recoveryEnd.timeline());
    }
    checkpointer.reportParameters();
    if (engine
            .bufferPool()
            .getBlockCount(engine.bufferPool().getFork(Catalog.LOCATOR, ForkNumber.MAIN))
        == 0) {
      // An export is presented as a backup from FIRST_LSN. Until that backup has ended, a
      // PostgreSQL standby panics at a shutdown checkpoint and cannot be promoted.
      wal.insert(
          new XlogRecords.BackupEnd(WalLayout.DEFAULT.getRecordStartLsn(FIRST_LSN)).toRecord());
      storage.createFile(Catalog.LOCATOR, Xids.NONE);
    }
  }

  /** Ends recovery: snapshots now come from the proc array, and sessions may write. */
  public void allowWrites() {
    engine.procArray().useRecoveryXids(null);
    engine.sessions().allowWrites(commitManager);
    engine.sessions().acceptingConnections().set();
  }

  /** Starts the WAL sender and writer, the checkpointer, and the logger of standby snapshots. */
  public void startBackgroundThreads(boolean checkpointNow) {
    engine.configuration().addReloadListener(stopRequested::wakeWaiters);
    backgroundThreads.add(
        engine
            .runtime()
            .spawnResumable("wal-sender", requireNonNull(sender.runUntil(stopRequested))));
    startPeriodicTask(
        "wal-writer",
        Setting.WAL_WRITER_DELAY,
        false,
        () -> false,
        wal::backgroundFlushLsn,
        () -> wal.flush(wal.backgroundFlushLsn()));
    startPeriodicTask(
        "checkpointer",
        Setting.CHECKPOINT_TIMEOUT,
        checkpointNow,
        this::isCheckpointNeeded,
        wal::importantLsn,
        checkpointer::createOnlineCheckpoint);
    if (engine.settings().isOn(Setting.LOG_STANDBY_SNAPSHOTS)) {
      startPeriodicTask(
          "snapshot-logger",
          Setting.SNAPSHOT_INTERVAL,
          false,
          () -> false,
          this::getSnapshotProgress,
          checkpointer::logStandbySnapshot);
    }
  }

  /**
   * Returns a value that changes with important WAL, and when a subxid overflow ends. The overflow
   * can end long after the commit record, and a pending standby needs a later snapshot to open.
   */
  private long getSnapshotProgress() {
    return wal.importantLsn() + (engine.procArray().getRunningXacts().overflowed() ? 1 : 0);
  }

  private void onFlush(long flushedLsn) {
    sender.onFlush(flushedLsn);
    if (isCheckpointNeeded()) {
      stopRequested.wakeWaiters();
    }
  }

  private boolean isCheckpointNeeded() {
    return wal.isCheckpointNeeded(engine.settings().get(Setting.MAX_WAL_SIZE));
  }

  /**
   * Starts a thread that runs a task at each {@code interval}, unless {@code progress} has not
   * changed since the last run began. It also runs the task as soon as {@code isRequested} holds
   * after a wake-up.
   */
  private void startPeriodicTask(
      String name,
      Setting interval,
      boolean runImmediately,
      BooleanSupplier isRequested,
      LongSupplier progress,
      Runnable action) {
    var task = new PeriodicTask(interval, isRequested, progress, action);
    backgroundThreads.add(
        engine.runtime().spawnResumable(name, schedulePeriodicTask(task, runImmediately, Lsn.MAX)));
  }

  /** A reload that changes the task's interval restarts the wait. */
  private Suspension schedulePeriodicTask(
      PeriodicTask task, boolean runImmediately, long previousProgress) {
    long intervalNanos = engine.settings().get(task.interval);
    BooleanSupplier isIntervalChanged = () -> engine.settings().get(task.interval) != intervalNanos;
    return stopRequested.awaitThenResume(
        runImmediately ? 0 : intervalNanos,
        () -> isIntervalChanged.getAsBoolean() || task.isRequested.getAsBoolean(),
        () -> {
          if (stopRequested.isSet()) {
            return null;
          }
          if (isIntervalChanged.getAsBoolean()) {
            return schedulePeriodicTask(task, runImmediately, previousProgress);
          }
          long progress = task.progress.getAsLong();
          if (progress != previousProgress || task.isRequested.getAsBoolean()) {
            task.action.run();
          }
          return schedulePeriodicTask(task, false, progress);
        });
  }

  /**
   * Stops the background threads and writes a shutdown checkpoint. All sessions must have ended.
   */
  public void shutDown() {
    stopRequested.set();
    engine.runtime().remoteActivityEvent().signal();
    backgroundThreads.forEach(ThreadHandle::join);
    checkpointer.createShutdownCheckpoint(wal.timeline());
    sender.sendAll();
  }

  public WriteStatements createStatements(Session session) {
    return new WriteStatements(engine, wal, commands, twoPhase, session);
  }

  public CatalogWriter createCatalogWriter(Transaction transaction) {
    return storage.createCatalogWriter(transaction);
  }

  public int assignOid() {
    return idAllocator.assignOids(1);
  }

  public void resetOrigin(int id) {
    commitManager.resetOrigin(id);
  }

  public Engine engine() {
    return engine;
  }

  public WalWriter wal() {
    return wal;
  }

  public WalSender sender() {
    return sender;
  }

  public Checkpointer checkpointer() {
    return checkpointer;
  }
}
