package walsim.server.live;

import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;
import walsim.engine.ControlFile;
import walsim.engine.Engine;
import walsim.engine.runtime.Backoff;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.settings.Configuration;
import walsim.engine.settings.RequiredParameters;
import walsim.engine.settings.Setting;
import walsim.engine.settings.Settings;
import walsim.primary.Primary;
import walsim.server.Server;
import walsim.server.StandbyStartPlan;
import walsim.server.WalComparison;
import walsim.standby.WalReceiver;
import walsim.wal.DirectoryIdentity;
import walsim.wal.FileIo;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.TimelineHistory;
import walsim.wal.queue.QueueStore;
import walsim.wal.queue.ReadOnlyQueueWal;

/**
 * Locks, validates and opens a data directory, and creates the node if the directory is empty. The
 * directory and its upstream are validated before an existing file in either is modified.
 */
final class NodeStarter {
  private static final long WAIT_MESSAGE_DELAY_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final NodeDirectory directory;
  private final NodeRuntime runtime;
  private final Settings optionSettings;

  /** {@link #optionSettings} overridden by those that the directory had stored at construction. */
  private final Settings settings;

  private final NodeExtension<?> extension;
  private final FreeSpace freeSpace;
  private final DirectoryNetwork network;
  private StandbyReplyFile.@Nullable Handle replyHandle;

  NodeStarter(
      NodeDirectory directory,
      NodeRuntime runtime,
      Settings optionSettings,
      NodeExtension<?> extension) {
    this.directory = directory;
    this.runtime = runtime;
    this.optionSettings = optionSettings;
    this.settings = directory.applyStoredSettings(optionSettings);
    this.extension = extension;
    this.freeSpace = new FreeSpace(directory, settings);
    this.network = new DirectoryNetwork(runtime, directory);
  }

  DirectoryNetwork network() {
    return network;
  }

  /** Creates the reply file at the first call, so that a base backup and streaming share one. */
  private StandbyReplyFile.Handle openReplyFile(NodeDirectory upstream) {
    if (replyHandle == null) {
      replyHandle = StandbyReplyFile.create(upstream);
    }
    return replyHandle;
  }

  /** Deletes this node's reply file in its upstream's directory, if it still exists. */
  void releaseReplyFile() {
    if (replyHandle != null) {
      replyHandle.release();
    }
  }

  OpenNode openPrimary() {
    directory.requireNodeOrUnused();
    directory.requireNotSubscriber();
    return openWithLock(lock -> openWritableNode(lock, () -> {}));
  }

  /** {@code publisher} must already be a node directory. */
  OpenNode openSubscriber(NodeDirectory publisher) {
    if (publisher.readControlFile().isStandby() || publisher.isSubscriber()) {
      throw new InputException(
          publisher
              + " is a "
              + (publisher.isSubscriber() ? "subscriber" : "standby")
              + ", and only a primary publishes");
    }
    if (directory.isNode() && !directory.isSubscriber()) {
      throw new InputException(
          directory + " is a primary or a standby, and a subscriber needs a directory of its own");
    }
    if (directory.isNode()) {
      validatePublisher(publisher);
    }
    publisher.readWal().close();
    network.setDefaultPublisher(publisher);
    return openWithLock(lock ->
        openWritableNode(lock, () -> lock.getPinnedDirectory().markAsSubscriberOf(publisher)));
  }

  private void validatePublisher(NodeDirectory publisher) {
    directory.requireSubscriberOf(publisher);
    var appliedCommit = new AppliedCommitFile(directory, publisher);
    appliedCommit.validatePublisher();
    String slotName = NodeDirectory.getSlotName(directory.readControlFile().systemId());
    if (appliedCommit.exists() && !publisher.hasSlot(slotName)) {
      throw new InputException(
          "%s cannot follow %s, where replication slot \"%s\" does not exist: subscribe again in an empty directory"
              .formatted(directory, publisher, slotName));
    }
  }

  private OpenNode openWritableNode(DirectoryLock lock, Runnable onCreation) {
    if (!directory.isNode()) {
      lock.beginNodeCreation();
      onCreation.run();
      // As in PostgreSQL, the high 32 bits of a system identifier are the creation time.
      long systemId =
          runtime.now().getEpochSecond() << 32
              | Integer.toUnsignedLong(new SecureRandom().nextInt());
      return openServer(Primary.createInitialControlFile(systemId, settings), Lsn.NONE, lock);
    }
    ControlFile control = directory.readControlFile();
    if (control.isStandby()) {
      throw new InputException(
          directory + " is a standby: start it with \"walsim standby\", and then promote it");
    }
    try (ReadOnlyQueueWal wal = directory.readWal()) {
      return openServer(control, verifyWal(wal, control), lock);
    }
  }

  /** Waits until {@code upstream} is a node directory. Returns false after a shutdown request. */
  boolean awaitUpstream(NodeDirectory upstream, NodeMonitor<?> monitor) {
    directory.requireNodeOrUnused();
    directory.requireSeparateFrom(upstream);
    long deadline = runtime.computeDeadline(settings.get(Setting.UPSTREAM_TIMEOUT));
    long messageDeadline = runtime.computeDeadline(WAIT_MESSAGE_DELAY_NANOS);
    for (var backoff = new Backoff(runtime); !upstream.isNode(); backoff.sleepIfIdle(false)) {
      upstream.requireNodeOrUnused();
      if (monitor.isStopRequested()) {
        return false;
      }
      if (runtime.nanoTime() >= deadline && !upstream.isRunning()) {
        throw new InputException(
            upstream
                + (Files.exists(upstream.path()) ? " is empty" : " does not exist")
                + ", and no node started there within walsim.upstream_timeout");
      }
      if (runtime.nanoTime() >= messageDeadline) {
        monitor.logMessage("waiting for a node to start in " + upstream);
        messageDeadline = NodeRuntime.NO_DEADLINE;
      }
    }
    return true;
  }

  OpenNode openStandby(@Nullable NodeDirectory upstream) {
    network.setUpstream(upstream);
    if (upstream == null) {
      directory.requireNode();
      directory.requireNotSubscriber();
      return openWithLock(lock -> {
        StandbyStartPlan.NodeWalState local = readLocalState();
        StandbyStartPlan plan =
            settings.isOn(Setting.RESTORE_FROM)
                ? StandbyStartPlan.withoutUpstream(local)
                : StandbyStartPlan.of(local, local);
        OpenNode node = openServer(plan.control(), local.endLsn(), lock);
        plan.control().write(node.server().engine().disk());
        return node;
      });
    }
    directory.requireNotSubscriber();
    upstream.requireNotSubscriber();
    ReadOnlyQueueWal upstreamWal = upstream.readWal();
    try {
      return openWithLock(lock -> {
        if (!directory.isNode()) {
          takeBaseBackup(upstream, upstreamWal.getIdentity(), lock);
        }
        return openStreamingStandby(upstream, upstreamWal, lock);
      });
    } catch (RuntimeException e) {
      upstreamWal.close();
      throw e;
    }
  }

  /** Takes a base backup of {@code upstream}, and unlocks the directory. */
  void createStandby(NodeDirectory upstream) {
    try (ReadOnlyQueueWal upstreamWal = upstream.readWal();
        var lock = new DirectoryLock(directory)) {
      takeBaseBackup(upstream, upstreamWal.getIdentity(), lock);
      lock.getPinnedDirectory().endNodeCreation();
    } finally {
      releaseReplyFile();
    }
  }

  private StandbyStartPlan.NodeWalState readLocalState() {
    ControlFile control = directory.readControlFile();
    try (ReadOnlyQueueWal wal = directory.readWal()) {
      long endLsn = verifyWal(wal, control);
      return new StandbyStartPlan.NodeWalState(
          directory.toString(), control, wal.history(), endLsn);
    }
  }

  private OpenNode openStreamingStandby(
      NodeDirectory upstream, ReadOnlyQueueWal upstreamWal, DirectoryLock lock) {
    StandbyStartPlan.NodeWalState local = readLocalState();
    NodeDirectory.requireSameSystem(
        upstreamWal.name(), upstreamWal.systemId(), local.name(), local.control().systemId());
    StandbyReplyFile.Handle replyFile = openReplyFile(upstream);
    TimelineHistory upstreamHistory = upstreamWal.history();
    StandbyStartPlan plan =
        StandbyStartPlan.of(
            local,
            new StandbyStartPlan.NodeWalState(
                upstream.toString(),
                upstream.readControlFile(),
                upstreamHistory,
                upstreamWal.flushedLsn()));
    long resumeLsn = plan.resumeLsn();
    long initialSentLsn = upstreamWal.sentLsn();
    boolean needsArchive =
        settings.isOn(Setting.RESTORE_FROM) && resumeLsn < upstreamWal.readStartLsn();
    if (resumeLsn < initialSentLsn && !needsArchive) {
      requireRetainedWal(upstreamWal, local.history().getTimelineAt(resumeLsn), resumeLsn);
      upstreamWal.scan(resumeLsn, record -> record.endLsn() < initialSentLsn);
    }
    RequiredParameters.of(directory.applyStoredSettings(optionSettings))
        .requireAtLeast(local.control().requiredParameters());
    long upstreamEndLsn = upstreamWal.flushedLsn();
    try (ReadOnlyQueueWal wal = directory.readWal()) {
      requireSameWal(wal, upstream, upstreamWal, Math.min(resumeLsn, upstreamEndLsn));
    }

    OpenNode node = openServer(plan.control(), local.endLsn(), lock);
    plan.apply(
        node.server().engine().disk(),
        node.store(),
        node.server().engine().settings(),
        () -> upstreamHistory);
    // An upstream that is behind this node can be compared in full only when it has caught up.
    LongPredicate walValidator =
        sentLsn -> {
          if (upstreamEndLsn < resumeLsn && sentLsn >= resumeLsn) {
            requireSameWal(node.store(), upstream, upstreamWal, resumeLsn);
          }
          return Math.max(upstreamEndLsn, sentLsn) >= resumeLsn;
        };
    return node.withUpstream(
        new DirectoryWalStream(
            upstream,
            directory.getApplicationName(node.server().engine().settings()),
            upstreamWal,
            replyFile,
            node.server(),
            resumeLsn,
            walValidator));
  }

  private void requireRetainedWal(ReadableWal upstreamWal, int timeline, long lsn) {
    if (upstreamWal.startsAfter(lsn)) {
      throw new InputException(
          "%s: %s lacks WAL at %s. Remove %s and start it again, with primary_slot_name or a larger wal_keep_size"
              .formatted(
                  WalReceiver.formatRemovalError(upstreamWal.layout(), timeline, lsn),
                  upstreamWal.name(),
                  Lsn.format(lsn),
                  directory));
    }
  }

  /** Compares from the local redo LSN, or from the upstream's if {@code endLsn} is not after it. */
  private void requireSameWal(
      ReadableWal localWal, NodeDirectory upstream, ReadableWal upstreamWal, long endLsn) {
    long localRedoLsn = directory.readControlFile().checkpoint().redoLsn();
    long fromLsn =
        localRedoLsn < endLsn ? localRedoLsn : upstream.readControlFile().checkpoint().redoLsn();
    new WalComparison(localWal, upstreamWal).requireSameRecords(fromLsn, endLsn);
  }

  /** Locks the directory for {@code opener}. If that throws, removes a new node and unlocks. */
  private OpenNode openWithLock(Function<DirectoryLock, OpenNode> opener) {
    freeSpace.requireAvailableForStart();
    var lock = new DirectoryLock(directory);
    try {
      return opener.apply(lock);
    } catch (RuntimeException e) {
      try (lock) {
        lock.requireValid();
        lock.discardNewNode();
      } finally {
        releaseReplyFile();
      }
      throw lock.restorePaths(e);
    }
  }

  private void takeBaseBackup(
      NodeDirectory upstream, DirectoryIdentity upstreamIdentity, DirectoryLock lock) {
    lock.beginNodeCreation();
    openReplyFile(upstream);
    // The backup copies the stored settings of the upstream.
    RequiredParameters.of(upstream.applyStoredSettings(optionSettings))
        .requireAtLeast(upstream.readControlFile().requiredParameters());
    new NodeBackup(upstream, directory, runtime, settings, extension)
        .copyFiles(upstreamIdentity, lock);
  }

  /** Verifies all WAL that recovery will read, and returns its end LSN. */
  private static long verifyWal(ReadableWal wal, ControlFile control) {
    long endLsn = wal.verify(control.checkpoint().redoLsn());
    long requiredLsn = Math.max(control.checkpointLsn() + 1, control.minRecoveryLsn());
    if (endLsn < requiredLsn) {
      throw new InputException(
          wal.name()
              + " ends at "
              + Lsn.format(endLsn)
              + ", but its node's files need WAL up to "
              + Lsn.format(requiredLsn));
    }
    return endLsn;
  }

  private OpenNode openServer(ControlFile control, long endLsn, DirectoryLock lock) {
    lock.requireValid();
    NodeDirectory pinnedDirectory = lock.getPinnedDirectory();
    FileIo.deleteTree(pinnedDirectory.getStatusFile());
    ControlRequest.deleteStaleRequests(pinnedDirectory);
    FileIo.createDirectory(pinnedDirectory.getReplyDirectory());
    boolean fsync = directory.applyStoredSettings(optionSettings).isOn(Setting.FSYNC);
    QueueStore store =
        QueueStore.open(pinnedDirectory.getWalPath(), control.systemId(), endLsn, fsync);
    var disk = lock.openDisk(fsync);
    Configuration configuration = Configuration.load(optionSettings, disk, directory.toString());
    DirectoryArchive.prepareDirectories(configuration.getSettings(), control.isStandby());
    var server =
        new Server(
            Engine.create(runtime, configuration, disk),
            directory.toString(),
            control,
            store,
            new DirectoryStandbyReplySource(pinnedDirectory, runtime),
            network,
            name -> new DirectoryArchive(Path.of(name), control.systemId(), disk, extension));
    server.setListener(extension.createListener(server));
    return new OpenNode(
        server, null, store, new WalRetention(pinnedDirectory, server, store), lock);
  }
}
