package walsim.sim;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import walsim.engine.replication.SlotAdmission;
import walsim.engine.replication.StandbyReply;
import walsim.engine.replication.StandbyStatus;
import walsim.engine.replication.UpstreamWalReader;
import walsim.engine.replication.WalStream;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.SharedLong;
import walsim.engine.runtime.SharedReference;
import walsim.engine.settings.Configuration;
import walsim.engine.settings.RecoverySettings;
import walsim.engine.settings.Setting;
import walsim.server.WalComparison;
import walsim.wal.Lsn;
import walsim.wal.TimelineHistory;
import walsim.wal.WalBatch;

/**
 * The WAL stream of one incarnation of a simulated standby. It transfers WAL and replies while both
 * nodes are running and the standby is connected. WAL that was sent before an interruption is still
 * received. As in PostgreSQL, whose startup process launches the WAL receiver, a lost connection
 * returns only when replay is not paused and has applied all local WAL.
 */
final class SimWalStream implements WalStream {
  private record AdmissionMessage(String connectionId, SlotAdmission admission) {}

  private final SimulationContext context;
  private final SimNode standby;
  private final SimNode upstream;
  private final String applicationName;
  private final SharedLong deliveredLsn;

  /** The status that the upstream sees; null while there is no connection. */
  private final SharedReference<StandbyStatus> deliveredStatus;

  private final SharedReference<AdmissionMessage> latestAdmission;

  /** The receiver's latest status, which a reconnection delivers. */
  private @Nullable StandbyStatus latestStatus;

  private @Nullable UpstreamWalReader reader;

  /** The WAL that {@link #reader} reads. */
  private @Nullable SimWal readerWal;

  // The following fields change only within inspections, so they add no scheduling point.
  private SimWal wal;
  private boolean isLost;

  /** Whether replay has delayed the reconnection, so that WAL and the status were not delivered. */
  private boolean wasDeferred;

  SimWalStream(SimulationContext context, SimNode standby, SimNode upstream) {
    NodeRuntime runtime = context.runtime();
    String clusterName =
        Configuration.load(standby.settings(), standby.disk(), standby.name())
            .getSettings()
            .getText(Setting.CLUSTER_NAME);
    this.context = context;
    this.standby = standby;
    this.upstream = upstream;
    this.wal = upstream.wal();
    this.applicationName = clusterName.isEmpty() ? standby.name() : clusterName;
    this.deliveredLsn = runtime.createSharedLong(Lsn.NONE);
    this.deliveredStatus = runtime.createSharedReference();
    this.latestAdmission = runtime.createSharedReference();
  }

  boolean isConnected() {
    return standby.isConnected() && upstream.currentIncarnation() != null && !isDeferred();
  }

  /** Records that the upstream has ended the connection. */
  void markAsLost() {
    isLost = latestStatus != null;
  }

  /** Whether a reconnection waits for replay. Reconnects if it no longer has to. */
  private boolean isDeferred() {
    return (isLost || isStale()) && context.getScheduler().inspect(() -> !tryReconnect());
  }

  private boolean tryReconnect() {
    NodeIncarnation process = standby.currentIncarnation();
    if (process == null || !standby.isConnected() || upstream.currentIncarnation() == null) {
      return false;
    }
    if (!isReplayIdle(process)
        || (wasDeferred && process.server().isPromotionRequested())
        || (isStale() && !canFollowReplacedWal())) {
      wasDeferred = true;
      return false;
    }
    wasDeferred |= isStale();
    wal = upstream.wal();
    isLost = false;
    if (wasDeferred) {
      wasDeferred = false;
      connect(upstream.walSender().getSentLsn());
    }
    return true;
  }

  private boolean isReplayIdle(NodeIncarnation process) {
    return !process.server().isPaused() && process.replayedLsn() >= standby.wal().flushedLsn();
  }

  /** The receiver must have flushed all that was delivered from the previous WAL. */
  private boolean canFollowReplacedWal() {
    return deliveredLsn.get() <= standby.wal().flushedLsn()
        && !standby.lineage().hasDivergedFromUpstream();
  }

  /**
   * Whether a base backup or a rewind has replaced the upstream's WAL since the last connection.
   */
  boolean isStale() {
    return wal != upstream.wal();
  }

  /** Makes WAL up to {@code lsn} available. Called when the upstream sends WAL. */
  void deliverWal(long lsn) {
    if (isConnected()) {
      deliveredLsn.set(lsn);
      context.runInspection(() -> standby.lineage().recordDelivery(lsn));
      standby.remoteActivityEvent().signal();
    } else if (isStale()) {
      standby.remoteActivityEvent().signal();
    }
  }

  /** Delivers the WAL up to {@code sentLsn} and the latest status, within one atomic step. */
  void connect(long sentLsn) {
    deliverWal(sentLsn);
    deliverStatus(latestStatus);
  }

  /** Without a slot, a standby's feedback ends with its connection. */
  void disconnect() {
    markAsLost();
    deliverStatus(null);
    standby.remoteActivityEvent().signal();
  }

  private void deliverStatus(@Nullable StandbyStatus status) {
    deliveredStatus.set(status);
    upstream.remoteActivityEvent().signal();
  }

  String applicationName() {
    return applicationName;
  }

  @Nullable StandbyStatus getDeliveredStatus() {
    StandbyStatus status = isStale() ? null : deliveredStatus.get();
    return isDeferred() ? null : status;
  }

  void deliverAdmission(String connectionId, SlotAdmission admission) {
    if (hasConnection(connectionId)) {
      AdmissionMessage previous = context.getScheduler().inspect(latestAdmission::get);
      if (previous != null && !previous.admission.formatError("").isEmpty()) {
        // A refusal ends a real connection.
        markAsLost();
      }
      latestAdmission.set(new AdmissionMessage(connectionId, admission));
      standby.remoteActivityEvent().signal();
    }
  }

  boolean hasConnection(String connectionId) {
    return connectionId.startsWith(getConnectionIdPrefix());
  }

  private String getConnectionIdPrefix() {
    return standby.name() + "/";
  }

  @Override
  public String getUpstreamName() {
    return wal.name();
  }

  @Override
  public boolean isUpstreamAvailable() {
    return isConnected();
  }

  @Override
  public boolean isRemoved(long lsn) {
    return wal.startsAfter(lsn);
  }

  @Override
  public boolean start(long startLsn) {
    readerWal = wal;
    reader = new UpstreamWalReader(wal, startLsn);
    return true;
  }

  @Override
  public long getSentLsn() {
    // The receiver calls this whenever it wakes up.
    var _ = isDeferred();
    return deliveredLsn.get();
  }

  /** Returns the end of the WAL that the standby will have if its upstream sends no more. */
  long getReceivableLsn() {
    long sentLsn = getSentLsn();
    return context
        .getScheduler()
        .inspect(() -> {
          long flushedLsn = standby.wal().flushedLsn();
          return isRemoved(flushedLsn) || !getAdmission().formatError("").isEmpty()
              ? flushedLsn
              : sentLsn;
        });
  }

  @Override
  public @Nullable WalBatch poll(long sentLsn) {
    if (readerWal != wal || isRemoved(requireNonNull(reader).nextLsn())) {
      return null;
    }
    WalBatch batch = reader.readBatch(sentLsn);
    if (batch != null && !isStale()) {
      context.runInspection(() -> admitBatch(batch));
    }
    return batch;
  }

  /** Refuses the WAL of a duplicate timeline, as a live standby does. */
  private void admitBatch(WalBatch batch) {
    if (standby.lineage().hasDuplicateTimeline(upstream)) {
      throw new WalComparison(standby.wal(), wal)
          .createDivergenceError(standby.wal().history().getStartLsn());
    }
    // Since the delivery, the standby may have restored a segment of an older generation.
    standby.lineage().recordDelivery(batch.endLsn());
  }

  /** No scheduling point, because the history precedes the WAL that is sent on it. */
  @Override
  public TimelineHistory getTimelineHistory() {
    return context
        .getScheduler()
        .inspect(() -> (hasIncompatibleHistory() ? upstream.wal() : wal).history());
  }

  /** As in PostgreSQL, the standby compares the histories when it has replayed its local WAL. */
  @Override
  public boolean hasIncompatibleHistory() {
    return context
        .getScheduler()
        .inspect(() -> {
          NodeIncarnation process = standby.currentIncarnation();
          return (isStale() || wal.history().timeline() > standby.wal().history().timeline())
              && process != null
              && standby.isConnected()
              && upstream.currentIncarnation() != null
              && isReplayIdle(process)
              && !process.server().isPromotionRequested()
              && RecoverySettings.followsLatestTimeline(process.engine().settings())
              && !standby.lineage().isOnTimelinesOf(upstream);
        });
  }

  @Override
  public void sendStatus(String slotName, StandbyReply reply) {
    StandbyStatus previous = latestStatus;
    boolean isSameConnection = previous != null && previous.slotName().equals(slotName);
    if (previous == null || !isSameConnection || !previous.reply().equals(reply)) {
      String connectionId =
          previous != null && isSameConnection
              ? previous.connectionId()
              : getConnectionIdPrefix() + standby.allocateConnectionNumber();
      publishStatus(new StandbyStatus(connectionId, applicationName, slotName, reply));
    }
  }

  /** The write is the scheduling point, so that no disconnection falls between test and write. */
  private void publishStatus(@Nullable StandbyStatus status) {
    deliveredStatus.set(context.getScheduler().inspect(deliveredStatus::get));
    latestStatus = status;
    context.runInspection(() -> deliverStatus(standby.isConnected() ? status : null));
  }

  /** Omits the additional scheduling points from scenarios without synchronous replication. */
  @Override
  public boolean needsWriteReplies() {
    return context
        .getScheduler()
        .inspect(() -> {
          NodeIncarnation source = upstream.currentIncarnation();
          return source != null && source.engine().walSenders().isSynchronous();
        });
  }

  @Override
  public SlotAdmission getAdmission() {
    AdmissionMessage message = latestAdmission.get();
    return message != null
            && latestStatus != null
            && message.connectionId.equals(latestStatus.connectionId())
        ? message.admission
        : SlotAdmission.PENDING;
  }

  @Override
  public void withdrawStatus() {
    publishStatus(null);
  }

  @Override
  public void close() {}
}
