package walsim.sim;

import java.util.function.LongConsumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;
import walsim.engine.ControlFile;
import walsim.server.BaseBackup;
import walsim.server.rewind.Rewind;
import walsim.sim.runtime.SimDisk;
import walsim.wal.InputException;
import walsim.wal.ReadableWal;
import walsim.wal.TimelineHistory;
import walsim.wal.WalStore;

/** The files and the WAL of a simulated node, their lock, and the commands that replace them. */
final class SimDataDirectory {
  private final SimulationContext context;
  private final SimNode node;
  private final LongConsumer onSent;
  private SimDisk disk;
  private SimWal wal;

  /** Null unless a start or a rewind is modifying the files. */
  private @Nullable DirectoryLock lock;

  private @Nullable SimNode lastRewindSource;

  /**
   * The lock of a live node's directory.
   *
   * @param process the process whose thread holds it, and whose exit releases it; null for a
   *     command's own thread
   */
  private record DirectoryLock(@Nullable NodeIncarnation process) {}

  SimDataDirectory(SimulationContext context, SimNode node, long systemId, LongConsumer onSent) {
    this.context = context;
    this.node = node;
    this.onSent = onSent;
    this.disk = new SimDisk(context.getScheduler());
    this.wal = createWal(systemId, disk);
  }

  private SimWal createWal(long systemId, SimDisk walDisk) {
    return new SimWal(context.runtime(), node.name(), systemId, walDisk, onSent);
  }

  SimDisk disk() {
    return disk;
  }

  SimWal wal() {
    return wal;
  }

  boolean hasControlFile() {
    return disk.size(ControlFile.PATH) > 0;
  }

  ControlFile readControlFile() {
    return ControlFile.read(disk, node.name());
  }

  /** Whether the node or a command uses the files. Must be called within an inspection. */
  boolean isLocked() {
    return node.currentIncarnation() != null
        || (lock != null && (lock.process == null || !lock.process.isTerminated()));
  }

  /** Runs {@code change} on a thread of {@code process}, or on a command's if that is null. */
  @SuppressWarnings("ReferenceEquality") // A later holder can have an equal lock.
  void runLocked(@Nullable NodeIncarnation process, Runnable change) {
    if (context.getScheduler().inspect(this::isLocked)) {
      throw new InputException(node.name() + " is running already");
    }
    var acquired = new DirectoryLock(process);
    lock = acquired;
    try {
      change.run();
    } finally {
      lock = lock == acquired ? null : lock;
    }
  }

  /** Replaces the files by a base backup of {@code source}, unless the node starts meanwhile. */
  void takeBaseBackup(SimNode source) {
    SimDataDirectory from = source.directory();
    var backupDisk = new SimDisk(context.getScheduler());
    SimWal backupWal = createWal(from.wal.systemId(), backupDisk);
    from.wal.retainDuring(() ->
        BaseBackup.copy(
            from.readControlFile(),
            from.disk,
            from.wal,
            from.wal::flushedLsn,
            backupDisk,
            backupWal,
            BaseBackup.Listener.NONE));
    context.runInspection(() -> {
      if (!isLocked()) {
        disk = backupDisk;
        wal = backupWal;
        node.recordBaseBackup(source);
      }
    });
  }

  /**
   * Rewinds the node on a thread of {@code source}, whose crash therefore interrupts the rewind.
   * The node then needs another rewind or a base backup.
   */
  void rewind(NodeIncarnation source) {
    SimNode sourceNode = source.node();
    runLocked(source, () -> sourceNode.wal().retainDuring(() -> rewindTo(sourceNode)));
  }

  private void rewindTo(SimNode source) {
    lastRewindSource = source;
    SimDataDirectory from = source.directory();
    var files =
        new Rewind.Source(
            source.name(), from.readControlFile(), from.disk, from.wal, from.wal::flushedLsn);
    var targetWal =
        new Rewind.TargetWal() {
          @Override
          public ReadableWal openForReading() {
            return wal;
          }

          // The standbys of the node see from the new object that their streams are stale.
          @Override
          public WalStore openTruncated(long endLsn, TimelineHistory history) {
            SimWal truncated = createWal(wal.systemId(), disk);
            truncated.copyPrefix(wal, endLsn, history);
            wal = truncated;
            node.recordRewind(source);
            return truncated;
          }
        };
    new Rewind(
            context.runtime(),
            node.settings(),
            node.name(),
            disk,
            targetWal,
            files,
            BaseBackup.Listener.NONE)
        .run();
  }

  /** Makes a random subset of the unsynced writes durable. */
  void syncRandomSubset(RandomGenerator random) {
    disk.forceRandomSubset(random);
    if (random.nextBoolean()) {
      wal.force();
    }
  }

  void discardUnsyncedWrites() {
    disk.discardUnforcedWrites();
    wal.discardUnflushedWal();
  }

  boolean isPartlyRewound() {
    return !hasControlFile() && disk.size(Rewind.MARKER_PATH) >= 0;
  }

  /** Returns the source of a rewind that was interrupted, or null. */
  @Nullable SimNode findInterruptedRewindSource() {
    return isPartlyRewound() ? lastRewindSource : null;
  }
}
