package walsim.server.live;

import java.util.concurrent.TimeUnit;
import walsim.engine.ControlFile;
import walsim.engine.runtime.Disk;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.runtime.live.DirectoryDisk;
import walsim.engine.settings.Setting;
import walsim.engine.settings.Settings;
import walsim.server.BaseBackup;
import walsim.server.output.LsnValue;
import walsim.wal.DirectoryIdentity;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.queue.QueueStore;
import walsim.wal.queue.ReadOnlyQueueWal;

/**
 * Takes a {@link BaseBackup} of a node's directory. The result is the directory of a stopped
 * standby.
 */
public final class NodeBackup {
  /** The backup replays from {@code checkpointLsn}, and is consistent at {@code consistentLsn}. */
  public record Result(int timeline, LsnValue checkpointLsn, LsnValue consistentLsn) {}

  private static final long CHECKPOINT_TIMEOUT_NANOS = TimeUnit.MINUTES.toNanos(1);

  private final NodeDirectory upstream;
  private final NodeDirectory directory;
  private final NodeRuntime runtime;
  private final NodeExtension<?> extension;
  private final FreeSpace freeSpace;
  private final boolean fsync;

  /** {@code upstream} may be running, and may itself be a backup. */
  public NodeBackup(
      NodeDirectory upstream,
      NodeDirectory directory,
      NodeRuntime runtime,
      Settings settings,
      NodeExtension<?> extension) {
    this.upstream = upstream;
    this.directory = directory;
    this.runtime = runtime;
    this.extension = extension;
    this.freeSpace = new FreeSpace(directory, settings);
    this.fsync = settings.isOn(Setting.FSYNC);
  }

  /** Creates the backup in a missing or empty directory, and removes it again after a failure. */
  public Result run() {
    upstream.requireNode();
    upstream.requireNotSubscriber();
    directory.requireSeparateFrom(upstream);
    requireUnused();
    freeSpace.requireAvailableForStart();
    try (var lock = new DirectoryLock(directory)) {
      requireUnused();
      try {
        return createNode(lock);
      } catch (RuntimeException e) {
        lock.discardNewNode();
        throw lock.restorePaths(e);
      }
    }
  }

  private void requireUnused() {
    if (!directory.isUnused()) {
      throw new InputException(directory + " is not empty, and a backup needs a new directory");
    }
  }

  private Result createNode(DirectoryLock lock) {
    lock.beginNodeCreation();
    StandbyReplyFile.Handle replyFile = StandbyReplyFile.create(upstream);
    try (ReadOnlyQueueWal wal = upstream.readWal()) {
      copyFiles(wal.getIdentity(), lock);
      lock.getPinnedDirectory().endNodeCreation();
      ControlFile control = directory.readControlFile();
      return new Result(
          wal.history().getTimelineAt(control.minRecoveryLsn() - 1),
          new LsnValue(control.checkpointLsn()),
          new LsnValue(control.minRecoveryLsn()));
    } finally {
      replyFile.release();
    }
  }

  /** The caller has a reply file in the upstream's directory, which keeps the WAL there. */
  void copyFiles(DirectoryIdentity upstreamIdentity, DirectoryLock lock) {
    var _ =
        ControlRequest.CHECKPOINT.send(
            upstream,
            runtime,
            runtime.computeDeadline(CHECKPOINT_TIMEOUT_NANOS),
            response -> response);
    var listener =
        new BaseBackup.Listener() {
          @Override
          public void copyAdditionalFiles(Disk source, Disk target) {
            extension.copyBackupFiles(source, target);
          }

          @Override
          public void checkProgress() {
            upstreamIdentity.requireUnchanged();
            freeSpace.requireAvailable();
          }
        };
    lock.requireValid();
    try (Disk source =
            new GuardedDisk(new DirectoryDisk(upstream.path(), false), listener::checkProgress);
        Disk target = lock.openDisk(fsync);
        ReadOnlyQueueWal wal = upstream.readWal();
        QueueStore store =
            QueueStore.open(
                lock.getPinnedDirectory().getWalPath(), wal.systemId(), Lsn.NONE, fsync)) {
      BaseBackup.copy(
          upstream.readControlFile(), source, wal, wal::flushedLsn, target, store, listener);
    }
  }
}
