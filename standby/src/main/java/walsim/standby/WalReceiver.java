package walsim.standby;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import walsim.engine.Engine;
import walsim.engine.replication.SlotAdmission;
import walsim.engine.replication.StandbyConnections;
import walsim.engine.replication.StandbyReply;
import walsim.engine.replication.WalReceiverStatus;
import walsim.engine.replication.WalStream;
import walsim.engine.runtime.ConditionVariable;
import walsim.engine.runtime.InjectionPoint;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.OneShotEvent;
import walsim.engine.runtime.SharedLong;
import walsim.engine.runtime.SharedReference;
import walsim.engine.runtime.Suspension;
import walsim.engine.settings.Setting;
import walsim.engine.settings.Settings;
import walsim.engine.xact.ProcArray;
import walsim.wal.Lsn;
import walsim.wal.TimelineHistory;
import walsim.wal.WalBatch;
import walsim.wal.WalLayout;
import walsim.wal.WalStore;

/**
 * Appends an upstream's WAL to the local WAL and sends status replies (walreceiver.c). It runs on
 * its own thread.
 */
public final class WalReceiver {
  /** A lagging receiver flushes after this many bytes, so that replay and replies make progress. */
  private static final int MAX_CHUNK_BYTES = 1 << 20;

  /** The LSN range that one flush made durable. */
  record Chunk(long startLsn, long endLsn) {}

  /** The part of pg_stat_wal_receiver that changes with each chunk. */
  private record Progress(long writtenLsn, int timeline, Instant time) {}

  private final Engine engine;
  private final WalStore store;
  private final WalStream upstream;
  private final StandbyConnections cascadingStandbys;
  private final LongSupplier appliedLsn;
  private final TargetTimeline targetTimeline;

  private final SharedReference<Chunk> latestChunk;
  private final ConditionVariable replayWakeup;
  private final SharedLong stopped;
  private TimelineHistory localHistory;

  /** False from the loss of the connection until there is WAL to receive again. */
  private boolean streaming;

  /** The slot name of the latest status that was sent. */
  private volatile String slotName = "";

  private volatile SlotAdmission admission = SlotAdmission.ACCEPTED;

  /** Whether the upstream has removed the next WAL or has it on another timeline. It stays so. */
  private volatile boolean isWalUnavailable;

  private final UpstreamPosition upstreamPosition;
  private volatile Progress progress;

  /**
   * All WAL in {@code store} must have been replayed.
   *
   * @param replayWakeup signalled after each flush, and when the receiver stops
   */
  WalReceiver(
      Engine engine,
      WalStore store,
      WalStream upstream,
      StandbyConnections cascadingStandbys,
      LongSupplier appliedLsn,
      TargetTimeline targetTimeline,
      ConditionVariable replayWakeup) {
    NodeRuntime runtime = engine.runtime();
    this.engine = engine;
    this.store = store;
    this.upstream = upstream;
    this.cascadingStandbys = cascadingStandbys;
    this.appliedLsn = appliedLsn;
    this.targetTimeline = targetTimeline;

    this.latestChunk = runtime.createSharedReference();
    this.replayWakeup = replayWakeup;

    this.stopped = runtime.createSharedLong(0);
    this.localHistory = store.history();
    this.upstreamPosition = new UpstreamPosition(upstream, engine.log());
    long startLsn = appliedLsn.getAsLong();
    this.progress = new Progress(startLsn, localHistory.timeline(), runtime.now());
    latestChunk.set(new Chunk(startLsn, startLsn));
  }

  /**
   * Receives WAL until {@code stopRequested} is raised, then receives what had been sent by that
   * time and ends the connection. The stream stays open for a later receiver.
   */
  public @Nullable Suspension receiveUntil(OneShotEvent stopRequested) {
    int pid = engine.sessions().allocatePid();
    Progress start = progress;
    engine.walReceiver().register(() -> getStatus(pid, start));
    engine.walSenders().setSentLsn(start.writtenLsn);
    return receiveAvailableWal(stopRequested, true);
  }

  /**
   * Whether the receiver can get WAL now: its upstream is available, has not refused its slot, and
   * has the next WAL. Any thread may call it. A change signals the remote activity event.
   */
  public boolean isStreaming() {
    return !isWalUnavailable
        && admission.formatError(slotName).isEmpty()
        && upstream.isUpstreamAvailable();
  }

  private @Nullable WalReceiverStatus getStatus(int pid, Progress start) {
    if (hasStopped() || !isStreaming()) {
      return null;
    }
    long flushedLsn = getFlushedLsn();
    Progress latest = progress;
    return new WalReceiverStatus(
        pid,
        admission.isAccepted()
            ? WalReceiverStatus.State.STREAMING
            : WalReceiverStatus.State.STARTING,
        start.writtenLsn,
        start.timeline,
        latest.writtenLsn,
        flushedLsn,
        latest.timeline,
        latest.time,
        slotName,
        upstream.getUpstreamName(),
        upstreamPosition.isBehind());
  }

  private @Nullable Suspension receiveAvailableWal(
      OneShotEvent stopRequested, boolean isFirstIteration) {
    boolean isLastIteration = stopRequested.isSet();
    Settings settings = engine.settings();
    upstreamPosition.checkHistory(localHistory, progress.writtenLsn);
    boolean wasAccepted = admission.isAccepted() && !isFirstIteration;
    updateAdmission(settings.getText(Setting.PRIMARY_SLOT_NAME));
    if (admission.isAccepted() && !wasAccepted) {
      startStreaming(getFlushedLsn());
    }
    boolean connected = mayReceive();
    long sentLsn = upstream.getSentLsn();
    upstreamPosition.update(sentLsn, localHistory, progress.writtenLsn);
    while (connected && getFlushedLsn() < sentLsn) {
      connected = receiveChunk(sentLsn);
      sendReply();
    }
    cascadingStandbys.processReplies();
    StandbyReply lastReply = sendReply();
    if (!isLastIteration) {
      long intervalNanos = settings.get(Setting.WAL_RECEIVER_STATUS_INTERVAL);
      return new Suspension(
          engine.runtime().remoteActivityEvent(),
          () -> stopRequested.isSet() || !engine.settings().equals(settings) || hasWork(lastReply),
          engine.runtime().computeDeadline(intervalNanos == 0 ? -1 : intervalNanos),
          () -> receiveAvailableWal(stopRequested, false));
    }
    upstream.withdrawStatus();
    stopped.set(1);
    replayWakeup.signal();
    return null;
  }

  private boolean hasWork(StandbyReply lastReply) {
    // On a live node, getSentLsn also sends the heartbeat.
    long sentLsn = upstream.getSentLsn();
    return (sentLsn > getFlushedLsn() && mayReceive())
        || upstreamPosition.needsUpdate(sentLsn)
        || upstream.hasIncompatibleHistory()
        || cascadingStandbys.hasChanges()
        || (mayReceive() && !createReply().equals(lastReply))
        || (!slotName.isEmpty() && !isWalUnavailable && !upstream.getAdmission().equals(admission));
  }

  private boolean mayReceive() {
    return admission.isAccepted() && !isWalUnavailable;
  }

  /** Asks for the slot {@code configuredName} if it is new, and reads the upstream's response. */
  private void updateAdmission(String configuredName) {
    if (isWalUnavailable) {
      return;
    }
    if (!configuredName.equals(slotName)) {
      slotName = configuredName;
      admission = SlotAdmission.PENDING;
      upstream.sendStatus(slotName, StandbyReply.NONE);
    }
    SlotAdmission latest = slotName.isEmpty() ? SlotAdmission.ACCEPTED : upstream.getAdmission();
    if (!latest.equals(admission)) {
      admission = latest;
      if (!latest.formatError(slotName).isEmpty()) {
        engine
            .log()
            .write("could not start WAL streaming: ERROR:  " + latest.formatError(slotName));
      }
      engine.runtime().remoteActivityEvent().signal();
    }
  }

  private void startStreaming(long startLsn) {
    if (!upstream.isRemoved(startLsn)) {
      streaming = upstream.start(startLsn);
      if (streaming) {
        engine
            .log()
            .write(
                "started streaming WAL from primary at "
                    + Lsn.format(startLsn)
                    + " on timeline "
                    + localHistory.timeline());
      }
      return;
    }
    streaming = false;
    isWalUnavailable = true;
    upstream.withdrawStatus();
    engine
        .log()
        .write(
            "could not receive data from WAL stream: ERROR:  "
                + formatRemovalError(store.layout(), localHistory.timeline(), startLsn));
    engine.runtime().remoteActivityEvent().signal();
  }

  /** Returns PostgreSQL's message for a standby that needs removed WAL at {@code lsn}. */
  public static String formatRemovalError(WalLayout layout, int timeline, long lsn) {
    return "requested WAL segment "
        + layout.formatSegmentName(timeline, layout.getSegmentNumber(lsn))
        + " has already been removed";
  }

  private StandbyReply sendReply() {
    StandbyReply reply = mayReceive() ? createReply() : StandbyReply.NONE;
    if (!isWalUnavailable) {
      upstream.sendStatus(slotName, reply);
    }
    return reply;
  }

  /** Returns false if the connection was lost. The WAL received before the loss is flushed. */
  private boolean receiveChunk(long sentLsn) {
    long startLsn = getFlushedLsn();
    long endLsn = startLsn;
    if (!streaming) {
      startStreaming(startLsn);
    }
    while (streaming && endLsn < sentLsn && endLsn - startLsn < MAX_CHUNK_BYTES) {
      WalBatch batch = pollOnTargetTimeline(sentLsn);
      if (batch != null && followTimeline(batch)) {
        store.append(batch);
        endLsn = batch.endLsn();
      } else {
        streaming = false;
      }
    }
    progress = new Progress(endLsn, localHistory.timeline(), engine.runtime().now());
    if (upstream.needsWriteReplies()) {
      sendReply();
      engine.runtime().reachInjectionPoint(InjectionPoint.RECEIVER_WROTE_WAL);
    }
    store.force();
    engine.walSenders().setSentLsn(endLsn);
    store.publishSent(endLsn);
    latestChunk.set(new Chunk(startLsn, endLsn));
    replayWakeup.signal();
    return streaming;
  }

  /** Returns null if the connection is lost, or the upstream's WAL leaves the target timeline. */
  private @Nullable WalBatch pollOnTargetTimeline(long sentLsn) {
    WalBatch batch = isWalUnavailable ? null : upstream.poll(sentLsn);
    if (batch == null) {
      return null;
    }
    WalBatch prefix = targetTimeline.limit(batch);
    if (prefix.length() < batch.length()) {
      isWalUnavailable = true;
      upstream.withdrawStatus();
      engine
          .log()
          .write(
              "replication terminated: the WAL of %s after %s is not on the recovery target timeline"
                  .formatted(upstream.getUpstreamName(), Lsn.format(prefix.endLsn())));
    }
    return prefix.length() == 0 ? null : prefix;
  }

  /** Switches to the timeline of {@code batch}. Returns false if the connection was lost. */
  private boolean followTimeline(WalBatch batch) {
    if (batch.timeline() > localHistory.timeline()) {
      TimelineHistory upstreamHistory = upstream.getTimelineHistory();
      if (upstreamHistory == null) {
        return false;
      }
      TimelineHistory history = upstreamHistory.truncateToTimeline(batch.timeline());
      UpstreamPosition.requireCompatibleHistory(
          store.history(), history, batch.startLsn(), upstream.getUpstreamName());
      store.switchTimeline(history);
      localHistory = history;
    }
    return true;
  }

  private StandbyReply createReply() {
    StandbyReply.Feedback feedback = computeFeedback();
    return upstreamPosition.containsLocalWal()
        ? new StandbyReply(progress.writtenLsn, getFlushedLsn(), appliedLsn.getAsLong(), feedback)
        : new StandbyReply(Lsn.NONE, Lsn.NONE, Lsn.NONE, feedback);
  }

  private StandbyReply.@Nullable Feedback computeFeedback() {
    Settings settings = engine.settings();
    if (!settings.isOn(Setting.HOT_STANDBY_FEEDBACK)
        || !settings.isOn(Setting.WAL_RECEIVER_STATUS_INTERVAL)) {
      return StandbyReply.Feedback.NONE;
    }
    ProcArray procArray = engine.procArray();
    return engine.sessions().acceptingConnections().isSet()
        ? new StandbyReply.Feedback(procArray.computeHorizon(), procArray.getSlotXmin())
        : null;
  }

  public long getFlushedLsn() {
    return getLatestChunk().endLsn;
  }

  Chunk getLatestChunk() {
    return requireNonNull(latestChunk.get());
  }

  /** Once this is true, the latest chunk no longer changes. */
  boolean hasStopped() {
    return stopped.get() != 0;
  }
}
