package walsim.sim;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import walsim.check.SlotCheck;
import walsim.check.SubscriberCheck;
import walsim.check.clientlog.ClientLogEntry;
import walsim.engine.ControlFile;
import walsim.engine.runtime.ConditionVariable;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.SharedLong;
import walsim.engine.runtime.SharedReference;
import walsim.engine.settings.Settings;
import walsim.primary.Primary;
import walsim.scenario.NodeCommandExecutor;
import walsim.scenario.Scenario;
import walsim.server.StandbyStartPlan;
import walsim.sim.runtime.SimDisk;
import walsim.wal.InputException;

/**
 * The state of a simulated node that persists across restarts: its files, its WAL and its upstream.
 */
final class SimNode {
  private static final Settings DEFAULTS = Settings.DEFAULTS.with(Scenario.DEFAULT_SETTINGS);

  private final SimulationContext context;
  private final String name;
  private Settings settings;
  private final List<String> logLines = new ArrayList<>();
  private final ConditionVariable remoteActivityEvent;
  private final SharedReference<NodeIncarnation> incarnation;
  private final SharedLong connected;
  private final SimWalSender walSender;
  private final SimNetwork network;
  private final Map<String, SlotCheck> slotChecks = new HashMap<>();
  private final SubscriberCheck subscriberCheck = new SubscriberCheck();
  private final SynchronousCommitCheck synchronousCommitCheck = new SynchronousCommitCheck(this);
  private final MinRecoveryPointCheck minRecoveryPointCheck;
  private final WalLineage lineage = new WalLineage(this);
  private final ExitStatus exitStatus = new ExitStatus(this);
  private final SimDataDirectory directory;

  /** Null for a primary, and for a standby that does not stream. */
  private @Nullable SimNode upstream;

  /** The upstream of a start that is preparing the files, or null. */
  private @Nullable SimNode pendingUpstream;

  /** Whether the node is a standby although it has no upstream. */
  private boolean isDetached;

  private boolean isArchivingBlocked;

  private int connectionCount;

  SimNode(SimulationContext context, Scenario.NodeSpec spec, @Nullable SimNode upstream) {
    NodeRuntime runtime = context.runtime();
    this.context = context;
    this.name = spec.name();
    this.settings = DEFAULTS.with(spec.settings());
    this.upstream = upstream;
    this.minRecoveryPointCheck = new MinRecoveryPointCheck(context, name);
    this.remoteActivityEvent = runtime.createConditionVariable();
    this.incarnation = runtime.createSharedReference();
    this.connected = runtime.createSharedLong(1);
    this.walSender = new SimWalSender(context, this);
    long systemId =
        upstream == null ? context.systemId() + context.nodes().size() : upstream.wal().systemId();
    this.directory = new SimDataDirectory(context, this, systemId, walSender::sendWal);
    this.network = new SimNetwork(context, this);
  }

  boolean hasFiles() {
    return directory.hasControlFile();
  }

  SimDataDirectory directory() {
    return directory;
  }

  /** Records that a base backup of {@code source} has replaced this node's files. */
  void recordBaseBackup(SimNode source) {
    lineage.recordCopy(source);
    isDetached = upstream == null;
  }

  /** Records that this node's WAL is becoming that of {@code source}, which it then follows. */
  void recordRewind(SimNode source) {
    upstream = source.hasAncestor(this) ? null : source;
    recordBaseBackup(source);
  }

  /** Includes pending upstreams, so that concurrent commands cannot form a cycle. */
  private boolean hasAncestor(SimNode node) {
    return Stream.of(upstream, pendingUpstream)
        .anyMatch(parent -> parent != null && (parent == node || parent.hasAncestor(node)));
  }

  /** Makes this node a standby that has no upstream, unless another command is starting it. */
  void detach() {
    context.runAtomically(
        "the detachment of " + name,
        () -> {
          if (!directory.isLocked() && hasFiles()) {
            StandbyStartPlan.withoutUpstream(getWalState()).control().write(disk());
            upstream = null;
            isDetached = true;
          }
        });
  }

  /**
   * Starts this node as a standby of {@code newUpstream}, or as its files say if that is null.
   * Returns null if the node has already exited again.
   */
  @Nullable NodeIncarnation start(@Nullable SimNode newUpstream) {
    directory.runLocked(
        null,
        () -> {
          if (newUpstream != null && newUpstream.hasAncestor(this)) {
            throw new InputException(NodeCommandExecutor.describeCycle(name, newUpstream.name));
          }
          pendingUpstream = newUpstream;
          try {
            startFromDisk(newUpstream);
          } finally {
            pendingUpstream = null;
          }
        });
    return currentIncarnation();
  }

  private void startFromDisk(@Nullable SimNode newUpstream) {
    if (context.getScheduler().inspect(directory::isPartlyRewound)) {
      throw new InputException(name + " is partly rewound");
    }
    ControlFile control =
        newUpstream != null
            ? prepareStandbyStart(newUpstream)
            : hasFiles()
                ? directory.readControlFile()
                : Primary.createInitialControlFile(wal().systemId(), settings);
    context.runAtomically("the start of " + name, () -> createIncarnation(control, newUpstream));
  }

  /** Returns the upstream for the next start, or null if the control file records a promotion. */
  @Nullable SimNode getNextUpstream() {
    return context
        .getScheduler()
        .inspect(() -> hasFiles() && !directory.readControlFile().isStandby() ? null : upstream);
  }

  /** Prepares the control file and the WAL for streaming from {@code newUpstream}. */
  private ControlFile prepareStandbyStart(SimNode newUpstream) {
    StandbyStartPlan plan =
        StandbyStartPlan.of(
            getWalState(),
            (newUpstream.currentIncarnation() != null ? newUpstream : this).getWalState());
    plan.apply(disk(), wal(), settings, newUpstream.wal()::history);
    return plan.control();
  }

  private void createIncarnation(ControlFile control, @Nullable SimNode newUpstream) {
    SimWalStream stream = null;
    if (newUpstream != null) {
      stream = new SimWalStream(context, this, newUpstream);
      newUpstream.synchronousCommitCheck.addStandby(this, stream.applicationName());
    }
    upstream = newUpstream;
    isDetached = newUpstream == null && control.isStandby();
    exitStatus.recordStart();
    incarnation.set(new NodeIncarnation(context, this, control, stream));
    walSender.sendWal(wal().flushedLsn());
    updateWalStream();
  }

  private StandbyStartPlan.NodeWalState getWalState() {
    return new StandbyStartPlan.NodeWalState(
        name, directory.readControlFile(), wal().history(), wal().flushedLsn());
  }

  int allocateConnectionNumber() {
    return ++connectionCount;
  }

  @Nullable SimWalStream getWalStream() {
    NodeIncarnation current = currentIncarnation();
    return current == null ? null : current.walStream();
  }

  void setConnected(boolean connect) {
    context.runAtomically(
        "the connection of " + name,
        () -> {
          connected.set(connect ? 1 : 0);
          if (!connect) {
            network.closeOutgoingChannels();
          }
          updateWalStream();
        });
  }

  /**
   * Must run within one atomic step. Otherwise it could overwrite a newer sent LSN with an older
   * one.
   */
  private void updateWalStream() {
    SimWalStream stream = getWalStream();
    if (stream != null && upstream != null) {
      if (isConnected()) {
        stream.connect(upstream.walSender.getSentLsn());
      } else {
        stream.disconnect();
      }
    }
  }

  /**
   * Records the end of the current incarnation. {@code reason} is empty if the exit was requested.
   */
  void recordExit(String reason) {
    NodeIncarnation ended = context.getScheduler().inspect(this::currentIncarnation);
    incarnation.set(null);
    disk().setFull(false);
    network.closeAllChannels();
    context.runInspection(walSender::dropConnections);
    exitStatus.recordExit(
        reason, lineage.hasDivergedFromUpstream() || (ended != null && ended.mayLeaveUpstream()));
    remoteActivityEvent.signal();
    if (upstream != null) {
      upstream.remoteActivityEvent.signal();
    }
  }

  /** Starts a WAL generation that this node writes from {@code lsn}, and clears the upstream. */
  void becomePrimary(long lsn) {
    lineage.beginGeneration(lsn);
    isDetached = false;
    upstream = null;
  }

  /** Returns the primary at the root of this node's replication cascade. */
  SimNode getRootPrimary() {
    return upstream == null ? this : upstream.getRootPrimary();
  }

  /** Whether this node was among the synchronous standbys for {@code outcome}, and must have it. */
  boolean hasConfirmed(ClientLogEntry outcome) {
    NodeIncarnation current = currentIncarnation();
    // A recovery target discards the WAL after it, confirmed or not.
    return upstream != null
        && (current == null || !current.hasRecoveryTarget())
        && upstream.synchronousCommitCheck.mustContain(wal(), outcome);
  }

  SynchronousCommitCheck synchronousCommitCheck() {
    return synchronousCommitCheck;
  }

  /** Whether the node is a primary, or will be one when it has started. */
  boolean isPrimary() {
    return upstream == null && !isDetached;
  }

  void setArchivingBlocked(boolean blocked) {
    context.runAtomically("the archive of " + name, () -> isArchivingBlocked = blocked);
  }

  boolean isArchivingBlocked() {
    return isArchivingBlocked;
  }

  String name() {
    return name;
  }

  /** Changes settings for the following starts. */
  void configure(List<String> assignments) {
    settings = settings.with(assignments);
  }

  /** The server log of all incarnations. */
  List<String> logLines() {
    return logLines;
  }

  Settings settings() {
    return settings;
  }

  ConditionVariable remoteActivityEvent() {
    return remoteActivityEvent;
  }

  WalLineage lineage() {
    return lineage;
  }

  ExitStatus exitStatus() {
    return exitStatus;
  }

  SimWalSender walSender() {
    return walSender;
  }

  SimNetwork network() {
    return network;
  }

  /** The checks of the slots that SQL statements have created, by slot name. */
  Map<String, SlotCheck> slotChecks() {
    return slotChecks;
  }

  SubscriberCheck subscriberCheck() {
    return subscriberCheck;
  }

  MinRecoveryPointCheck minRecoveryPointCheck() {
    return minRecoveryPointCheck;
  }

  SimDisk disk() {
    return directory.disk();
  }

  SimWal wal() {
    return directory.wal();
  }

  @Nullable SimNode upstream() {
    return upstream;
  }

  /** Returns null while the node is not running. */
  @Nullable NodeIncarnation currentIncarnation() {
    return incarnation.get();
  }

  boolean isConnected() {
    return connected.get() != 0;
  }
}
