package walsim.standby;

import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import walsim.engine.Engine;
import walsim.engine.recovery.WalArchive;
import walsim.engine.replication.StandbyConnections;
import walsim.engine.replication.WalStream;
import walsim.engine.runtime.Continuation;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.OneShotEvent;
import walsim.engine.runtime.SharedLong;
import walsim.engine.runtime.Suspension;
import walsim.engine.settings.RecoverySettings;
import walsim.engine.settings.RecoverySettings.TargetAction;
import walsim.engine.settings.Setting;
import walsim.engine.settings.Settings;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.WalStore;
import walsim.wal.range.RecoveryTarget;

/**
 * A standby's recovery, on the startup thread (WaitForWALToBecomeAvailable). It replays the local
 * WAL, then restores from the archive, and then streams. It returns to the archive when the stream
 * cannot supply the next WAL and the archive can. Only one of them appends at a time.
 */
public final class StandbyRecovery {
  /** Continues the startup thread after recovery. No receiver is running any longer. */
  public interface Completion {
    /** {@code promotes} is false if the node is to shut down. */
    @Nullable Suspension resume(boolean promotes);
  }

  private final Engine engine;
  private final Recovery recovery;
  private final WalStore store;
  private final RecoveryRequests requests;
  private final StandbyConnections cascadingStandbys;
  private final @Nullable WalStream upstream;
  private final long consistentLsn;
  private final Completion completion;
  private final boolean isStandbyMode;
  private final TargetLocator target;
  private final TargetTimeline timeline;
  private final @Nullable ArchiveRestorer restorer;

  private final SharedLong exhaustedArchiveCount;

  private volatile @Nullable WalReceiver latestReceiver;

  /** Whether a receiver has taken all that was sent when promotion was requested. */
  private boolean isStreamDrained;

  /**
   * @param upstream null if the standby does not stream
   * @param archive null if it does not restore
   * @throws InputException if the recovery settings contradict each other
   */
  public StandbyRecovery(
      Engine engine,
      Recovery recovery,
      WalStore store,
      RecoveryRequests requests,
      StandbyConnections cascadingStandbys,
      @Nullable WalStream upstream,
      @Nullable WalArchive archive,
      long consistentLsn,
      Completion completion) {
    this.engine = engine;
    this.recovery = recovery;
    this.store = store;
    this.requests = requests;
    this.cascadingStandbys = cascadingStandbys;
    this.isStandbyMode = engine.settings().isOn(Setting.STANDBY_MODE);
    this.upstream = isStandbyMode ? upstream : null;
    this.consistentLsn = consistentLsn;
    this.completion = completion;
    this.exhaustedArchiveCount = engine.runtime().createSharedLong(0);
    this.target = new TargetLocator(engine.settings(), store, consistentLsn);
    this.timeline = new TargetTimeline(engine, store, archive);
    this.restorer = archive == null ? null : new ArchiveRestorer(engine, store, archive, timeline);
    if (!isStandbyMode && archive == null) {
      throw new InputException(
          "must specify restore_command when standby mode is not enabled: set walsim.restore_from");
    }
  }

  public TargetTimeline timeline() {
    return timeline;
  }

  /** How often replay has found no further WAL in the archive. Any thread may call it. */
  public long getExhaustedArchiveCount() {
    return exhaustedArchiveCount.get();
  }

  /** The end of the streamed WAL, or {@link Lsn#NONE}. Any thread may call it. */
  public long getReceivedLsn() {
    WalReceiver receiver = latestReceiver;
    return receiver == null ? Lsn.NONE : receiver.getFlushedLsn();
  }

  /** Whether a receiver has started, and cannot get WAL now. Any thread may call it. */
  public boolean isStreamInterrupted() {
    WalReceiver receiver = latestReceiver;
    return receiver != null && !receiver.isStreaming();
  }

  /** Recovers until a promotion, a shutdown or the target, and then runs the completion. */
  public @Nullable Suspension run() {
    timeline.select(consistentLsn);
    engine.configuration().addReloadListener(requests.wakeup()::signal);
    engine.log().write(isStandbyMode ? "entering standby mode" : target.describeStart());
    if (!target.isSet() && !engine.settings().isOn(Setting.RECOVERY_MIN_APPLY_DELAY)) {
      recovery.replayStored(RecoveryTarget.END_OF_WAL);
      engine.runtime().remoteActivityEvent().signal();
      if (upstream != null && restorer == null) {
        return startReceiver(openReplay(), upstream);
      }
    }
    return replayWithoutReceiver(openReplay());
  }

  private LocalReplay openReplay() {
    return new LocalReplay(engine, recovery, store, requests, target, consistentLsn);
  }

  private @Nullable Suspension replayWithoutReceiver(LocalReplay replay) {
    long endLsn = store.flushedLsn();
    engine.walSenders().setSentLsn(endLsn);
    cascadingStandbys.processReplies();
    replay.replayUpTo(endLsn);
    Continuation retry = () -> replayWithoutReceiver(replay);
    if (replay.hasReachedTarget()) {
      return stopAtTarget(promotes -> finish(replay, promotes));
    }
    boolean promotes = requests.promotion().isSet();
    if (requests.stop().isSet()) {
      return finish(replay, false);
    }
    if (recovery.replayedLsn() < endLsn || (!isStandbyMode && requests.isPaused())) {
      return awaitReplayEvent(
          () -> requests.stop().isSet() || replay.canReplay(Lsn.MAX), replay.getDeadline(), retry);
    }
    if (restorer != null && restorer.restoreSegment(recovery.lastRecordLsn())) {
      recovery.delayTimer().restartArchiveDelay();
      return new Suspension(requests.wakeup(), () -> true, retry);
    }
    if (restorer != null) {
      exhaustedArchiveCount.add(1);
      engine.runtime().remoteActivityEvent().signal();
    }
    if (upstream != null && !isStreamDrained) {
      return startReceiver(replay, upstream);
    }
    if (promotes || !isStandbyMode) {
      return promoteAtEndOfWal(replay);
    }
    return new Suspension(
        engine.runtime().remoteActivityEvent(),
        () -> cascadingStandbys.hasChanges() || requests.promotionOrStop().isSet(),
        computeRetryDeadline(),
        retry);
  }

  private @Nullable Suspension startReceiver(LocalReplay replay, WalStream stream) {
    var receiver =
        new WalReceiver(
            engine,
            store,
            stream,
            cascadingStandbys,
            recovery::replayedLsn,
            timeline,
            requests.wakeup());
    latestReceiver = receiver;
    // Only the startup thread stops the receiver, so it runs on while a promotion waits for replay.
    var receiverStop = new OneShotEvent(engine.runtime());
    engine.runtime().spawnResumable("wal-receiver", () -> receiver.receiveUntil(receiverStop));
    return new Streaming(replay, receiver, receiverStop).awaitChunk();
  }

  /** The replay of what one receiver flushes. */
  private final class Streaming {
    private final LocalReplay replay;
    private final WalReceiver receiver;
    private final OneShotEvent receiverStop;
    private boolean needsStop = true;

    Streaming(LocalReplay replay, WalReceiver receiver, OneShotEvent receiverStop) {
      this.replay = replay;
      this.receiver = receiver;
      this.receiverStop = receiverStop;
    }

    Suspension awaitChunk() {
      return awaitReplayEvent(
          () ->
              replay.canReplay(receiver.getLatestChunk().endLsn())
                  || receiver.hasStopped()
                  || (needsStop && requests.promotionOrStop().isSet()),
          Math.min(replay.getDeadline(), computeRetryDeadline()),
          this::replayChunk);
    }

    private @Nullable Suspension replayChunk() {
      boolean isLastChunk = receiver.hasStopped();
      WalReceiver.Chunk chunk = receiver.getLatestChunk();
      // The standby delay restarts only if replay has reached the latest chunk (XLogReceiptTime).
      if (recovery.replayedLsn() >= chunk.startLsn()) {
        recovery.delayTimer().restartStreamingDelay();
      }
      replay.replayUpTo(chunk.endLsn());
      if (replay.hasReachedTarget()) {
        return stopAtTarget(promotes -> stopReceiver(() -> finish(replay, promotes)));
      }
      if (isLastChunk) {
        return replayWithoutReceiver(replay);
      }
      if (needsStop && (requests.promotionOrStop().isSet() || canOnlyRestore(chunk))) {
        isStreamDrained = requests.promotionOrStop().isSet();
        requestReceiverStop();
      }
      return awaitChunk();
    }

    private boolean canOnlyRestore(WalReceiver.Chunk chunk) {
      return restorer != null
          && recovery.replayedLsn() >= chunk.endLsn()
          && !receiver.isStreaming()
          && restorer.hasNextFile();
    }

    private void requestReceiverStop() {
      needsStop = false;
      receiverStop.set();
      engine.runtime().remoteActivityEvent().signal();
    }

    private Suspension stopReceiver(Continuation next) {
      requestReceiverStop();
      return new Suspension(requests.wakeup(), receiver::hasStopped, next);
    }
  }

  /** A reload also ends the wait, because it can change a deadline. */
  private Suspension awaitReplayEvent(BooleanSupplier condition, long deadline, Continuation next) {
    Settings settings = engine.settings();
    return new Suspension(
        requests.wakeup(),
        () -> condition.getAsBoolean() || !engine.settings().equals(settings),
        deadline,
        next);
  }

  private long computeRetryDeadline() {
    return restorer == null
        ? NodeRuntime.NO_DEADLINE
        : engine
            .runtime()
            .computeDeadline(engine.settings().get(Setting.WAL_RETRIEVE_RETRY_INTERVAL));
  }

  /** Performs recovery_target_action. A standby that accepts no connections does not pause. */
  private @Nullable Suspension stopAtTarget(Completion next) {
    engine.log().write(target.stopMessage());
    if (target.stopLsn() < consistentLsn) {
      throw new InputException(
          "requested recovery stop point is before consistent recovery point: it is at %s, and the files are consistent from %s; restore an earlier backup"
              .formatted(Lsn.format(target.stopLsn()), Lsn.format(consistentLsn)));
    }
    TargetAction action = RecoverySettings.getTargetAction(engine.settings());
    if (action == TargetAction.SHUTDOWN) {
      engine.log().write("shutdown at recovery target");
      return next.resume(false);
    }
    if (action == TargetAction.PROMOTE
        || !engine.sessions().acceptingConnections().isSet()
        || !requests.tryPause()) {
      return next.resume(true);
    }
    engine.log().write("pausing at the end of recovery");
    engine.runtime().remoteActivityEvent().signal();
    return new Suspension(
        requests.wakeup(),
        () -> !requests.isPaused() || requests.stop().isSet(),
        () -> next.resume(!requests.isPaused()));
  }

  private @Nullable Suspension promoteAtEndOfWal(LocalReplay replay) {
    if (target.isSet()) {
      throw new InputException(
          "recovery ended before configured recovery target was reached: the WAL ends at "
              + Lsn.format(recovery.replayedLsn()));
    }
    return finish(replay, true);
  }

  private @Nullable Suspension finish(LocalReplay replay, boolean promotes) {
    replay.close();
    if (promotes) {
      engine.log().write("redo done at " + Lsn.format(recovery.lastRecordLsn()));
    }
    return completion.resume(promotes);
  }
}
