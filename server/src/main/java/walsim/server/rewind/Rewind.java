package walsim.server.rewind;

import java.util.function.LongSupplier;
import walsim.engine.ControlFile;
import walsim.engine.Engine;
import walsim.engine.replication.SlotFiles;
import walsim.engine.runtime.ChecksummedFile;
import walsim.engine.runtime.Disk;
import walsim.engine.runtime.NodeRuntime;
import walsim.engine.settings.Configuration;
import walsim.engine.settings.Settings;
import walsim.engine.xact.CommitLog;
import walsim.engine.xact.PreparedTransactions;
import walsim.engine.xact.ReplicationOrigins;
import walsim.server.BaseBackup;
import walsim.server.ServerListener;
import walsim.server.archive.ArchiveProgress;
import walsim.server.output.LsnValue;
import walsim.standby.Recovery;
import walsim.standby.RecoveryStart;
import walsim.wal.ByteWriter;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.TimelineHistory;
import walsim.wal.WalStore;
import walsim.wal.range.RecoveryTarget;

/**
 * Rewinds a stopped target to a source that may be running (pg_rewind).
 *
 * <ol>
 *   <li>{@link RewindPlan} finds the fork and the last common checkpoint, and collects the blocks
 *       that the target's WAL has changed since that checkpoint.
 *   <li>A marker replaces the target's control file, so that the target cannot start.
 *   <li>The target's crash recovery brings its files up to the end of its WAL.
 *   <li>The changed blocks and all other files are copied from the source.
 *   <li>The source's WAL replaces the target's from the fork on.
 *   <li>The new control file makes the target a standby that replays from the common checkpoint,
 *       and is consistent at the end of the copied WAL.
 * </ol>
 *
 * <p>After an interruption, the target's WAL no longer says which blocks differ, and the next
 * source can be another node. So the next rewind copies every file.
 */
public final class Rewind {
  /** Exists, with the system identifier, while a directory lacks its control file. */
  public static final String MARKER_PATH = "walsim.rewinding";

  /**
   * The node to copy from.
   *
   * @param control its control file, which was read before any other file
   * @param flushedLsn returns the end of the durable part of {@code wal}
   */
  public record Source(
      String name, ControlFile control, Disk disk, ReadableWal wal, LongSupplier flushedLsn) {}

  /** The WAL of the node to rewind. {@link Rewind} closes what it opens. */
  public interface TargetWal {
    ReadableWal openForReading();

    /**
     * Removes the WAL from {@code endLsn} on, or all of it for {@link Lsn#NONE}, and replaces the
     * timeline history. It need not be atomic.
     */
    WalStore openTruncated(long endLsn, TimelineHistory history);
  }

  private final NodeRuntime runtime;
  private final Settings settings;
  private final String targetName;
  private final Disk target;
  private final TargetWal targetWal;
  private final Source source;
  private final BaseBackup.Listener listener;

  /** {@code runtime} and {@code settings} are those of the target's crash recovery. */
  public Rewind(
      NodeRuntime runtime,
      Settings settings,
      String targetName,
      Disk target,
      TargetWal targetWal,
      Source source,
      BaseBackup.Listener listener) {
    this.runtime = runtime;
    this.settings = settings;
    this.targetName = targetName;
    this.target = target;
    this.targetWal = targetWal;
    this.source = source;
    this.listener = listener;
  }

  /** Throws {@link InputException}, before it modifies a file, if the target cannot be rewound. */
  public RewindResult run() {
    if (target.size(ControlFile.PATH) < 0) {
      if (target.size(MARKER_PATH) < 0) {
        throw new InputException(targetName + " has no files to rewind");
      }
      return copyAllFiles();
    }
    ControlFile control = ControlFile.read(target, targetName);
    requireSameSystem(control.systemId());
    TimelineHistory sourceHistory = source.wal().history();
    RewindPlan plan;
    try (ReadableWal wal = targetWal.openForReading()) {
      plan = RewindPlan.of(control, wal, source, settings).orElse(null);
      if (plan == null) {
        return RewindResult.of(RewindResult.Method.NONE, null, control, 0);
      }
      ChecksummedFile.write(target, MARKER_PATH, new ByteWriter().writeInt64(control.systemId()));
      target.delete(ControlFile.PATH);
      target.force();
      runCrashRecovery(control, wal);
    }
    long copiedBytes = RelationFileCopier.copyFiles(source.disk(), target, plan.changedBlocks());
    if (source.wal().history().findForkLsn(sourceHistory) < plan.forkLsn()) {
      throw BaseBackup.createSourceChangedError(source.wal());
    }
    return RewindResult.of(
        RewindResult.Method.CHANGED_BLOCKS,
        new LsnValue(plan.forkLsn()),
        finish(plan.control(), plan.forkLsn()),
        copiedBytes);
  }

  private RewindResult copyAllFiles() {
    requireSameSystem(
        ChecksummedFile.verifyChecksum(target.readAll(MARKER_PATH), targetName + "/" + MARKER_PATH)
            .readInt64());
    deleteFiles(BaseBackup.RELATION_DIRECTORY);
    long copiedBytes =
        BaseBackup.copyDirectory(source.disk(), target, BaseBackup.RELATION_DIRECTORY);
    return RewindResult.of(
        RewindResult.Method.ALL_FILES, null, finish(source.control(), Lsn.NONE), copiedBytes);
  }

  private void requireSameSystem(long systemId) {
    if (systemId != source.control().systemId()) {
      throw new InputException(
          "source and target clusters are from different systems: %s belongs to system %s, but %s to system %s"
              .formatted(
                  source.name(),
                  Long.toUnsignedString(source.control().systemId()),
                  targetName,
                  Long.toUnsignedString(systemId)));
    }
  }

  /** Writes no WAL. After a clean shutdown, it changes no page either. */
  private void runCrashRecovery(ControlFile control, ReadableWal wal) {
    Engine engine = Engine.create(runtime, settings, target);
    RecoveryStart start = RecoveryStart.of(targetName, control, false);
    new Recovery(engine, wal, start, ServerListener.NONE).replayStored(RecoveryTarget.END_OF_WAL);
    engine.bufferPool().flush();
  }

  /**
   * Copies the other files, and the WAL from {@code forkLsn} on. Returns the target's new control
   * file.
   */
  private ControlFile finish(ControlFile control, long forkLsn) {
    deleteFiles(CommitLog.DIRECTORY);
    deleteFiles(PreparedTransactions.DIRECTORY);
    deleteFiles(SlotFiles.DIRECTORY);
    target.delete(ReplicationOrigins.PATH);
    target.delete(ArchiveProgress.PATH);
    target.delete(Configuration.FILE_NAME);
    BaseBackup.copyOtherFiles(source.disk(), target);
    long endLsn = source.flushedLsn().getAsLong();
    listener.copyAdditionalFiles(source.disk(), target);
    try (WalStore store =
        targetWal.openTruncated(forkLsn, BaseBackup.getHistoryUpTo(source.wal(), endLsn))) {
      BaseBackup.copyWal(source.wal(), forkLsn, endLsn, store, listener);
    }
    ControlFile written = BaseBackup.writeControlFile(control, endLsn, target, listener);
    target.delete(MARKER_PATH);
    target.force();
    return written;
  }

  private void deleteFiles(String directory) {
    target.list(directory).forEach(name -> target.delete(directory + "/" + name));
  }
}
