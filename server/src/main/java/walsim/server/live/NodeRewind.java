package walsim.server.live;

import walsim.engine.ControlFile;
import walsim.engine.runtime.Disk;
import walsim.engine.runtime.live.DirectoryDisk;
import walsim.engine.runtime.live.SingleThreadedRuntime;
import walsim.engine.settings.Setting;
import walsim.engine.settings.Settings;
import walsim.server.BaseBackup;
import walsim.server.rewind.Rewind;
import walsim.server.rewind.RewindResult;
import walsim.wal.FileIo;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.TimelineHistory;
import walsim.wal.WalStore;
import walsim.wal.queue.QueueStore;
import walsim.wal.queue.ReadOnlyQueueWal;

/** Runs a {@link Rewind} on the directories of live nodes. */
public final class NodeRewind {
  private final NodeDirectory target;
  private final NodeDirectory source;
  private final Settings settings;
  private final NodeExtension<?> extension;
  private final boolean fsync;

  /** {@code extension} replaces its files in {@code target} by those in {@code source}. */
  public NodeRewind(
      NodeDirectory target, NodeDirectory source, Settings settings, NodeExtension<?> extension) {
    this.target = target;
    this.source = source;
    this.settings = settings;
    this.extension = extension;
    this.fsync = settings.isOn(Setting.FSYNC);
  }

  /** The target must be stopped. The source may be running. */
  public RewindResult run() {
    if (!target.isBeingRewound()) {
      target.requireNode();
    }
    source.requireNode();
    target.requireSeparateFrom(source);
    target.requireNotSubscriber();
    source.requireNotSubscriber();
    try (var lock = new DirectoryLock(target)) {
      try {
        return rewindLocked(lock);
      } catch (RuntimeException e) {
        throw lock.restorePaths(e);
      }
    }
  }

  private RewindResult rewindLocked(DirectoryLock lock) {
    NodeDirectory pinnedTarget = lock.getPinnedDirectory();
    // As during a base backup, the reply file keeps a running source from removing WAL.
    StandbyReplyFile.Handle replyFile = StandbyReplyFile.create(source);
    ControlFile control = source.readControlFile();
    try (ReadOnlyQueueWal sourceWal = source.readWal();
        Disk sourceDisk =
            new GuardedDisk(
                new DirectoryDisk(source.path(), false),
                sourceWal.getIdentity()::requireUnchanged);
        Disk targetDisk = lock.openDisk(fsync)) {
      // After a power failure, the stored flush position can be behind the data files.
      long recoveredLsn =
          source.isRunning() ? Lsn.NONE : sourceWal.verify(control.checkpoint().redoLsn());
      var listener =
          new BaseBackup.Listener() {
            @Override
            public void copyAdditionalFiles(Disk from, Disk to) {
              FileIo.deleteTree(pinnedTarget.getStatusFile());
              extension.copyBackupFiles(from, to);
            }

            @Override
            public void checkProgress() {
              sourceWal.getIdentity().requireUnchanged();
            }
          };
      return new Rewind(
              new SingleThreadedRuntime(),
              settings,
              target.toString(),
              targetDisk,
              new QueueTargetWal(pinnedTarget, control.systemId(), fsync),
              new Rewind.Source(
                  source.toString(),
                  control,
                  sourceDisk,
                  sourceWal,
                  () -> Math.max(recoveredLsn, sourceWal.flushedLsn())),
              listener)
          .run();
    } finally {
      replyFile.release();
    }
  }

  private record QueueTargetWal(NodeDirectory directory, long systemId, boolean fsync)
      implements Rewind.TargetWal {
    @Override
    public ReadableWal openForReading() {
      return directory.readWal();
    }

    @Override
    public WalStore openTruncated(long endLsn, TimelineHistory history) {
      if (endLsn != Lsn.NONE) {
        return QueueStore.openTruncated(directory.getWalPath(), endLsn, history, fsync);
      }
      FileIo.deleteTree(directory.getWalPath());
      QueueStore store = QueueStore.open(directory.getWalPath(), systemId, Lsn.NONE, fsync);
      store.switchTimeline(history);
      return store;
    }
  }
}
