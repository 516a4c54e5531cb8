package walsim.server.rewind;

import java.util.ArrayList;
import java.util.Optional;
import walsim.engine.ControlFile;
import walsim.engine.settings.Settings;
import walsim.engine.settings.Variant;
import walsim.server.WalComparison;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.RecordType;
import walsim.wal.TimelineHistory;
import walsim.wal.range.RecoveryTarget;
import walsim.wal.record.Checkpoint;

/**
 * What a rewind has to undo. Creating a plan reads both nodes, and modifies nothing.
 *
 * @param forkLsn the end of the WAL that both nodes have
 * @param control the source's control file with the last common checkpoint, at which the rewound
 *     node starts its replay
 */
record RewindPlan(long forkLsn, ControlFile control, ChangedBlocks changedBlocks) {
  /**
   * Returns empty if {@code target} can follow {@code source} as it is. Throws {@link
   * InputException} if no rewind can make it do so.
   */
  static Optional<RewindPlan> of(
      ControlFile targetControl, ReadableWal targetWal, Rewind.Source source, Settings settings) {
    TimelineHistory targetHistory = targetWal.history();
    TimelineHistory sourceHistory = source.wal().history();
    long targetRedoLsn = targetControl.checkpoint().redoLsn();
    long targetEndLsn = targetWal.verify(targetRedoLsn);
    long historyForkLsn = targetHistory.findForkLsn(sourceHistory);
    long forkLsn =
        Math.min(historyForkLsn, Math.min(targetEndLsn, source.flushedLsn().getAsLong()));
    var comparison = new WalComparison(targetWal, source.wal());
    // A standby discards the WAL that has not reached its files when it starts to follow.
    long appliedLsn = targetControl.isStandby() ? targetControl.minRecoveryLsn() : targetEndLsn;
    if (sourceHistory.descendsFrom(targetHistory) && appliedLsn <= historyForkLsn) {
      comparison.requireSameRecords(
          Math.min(targetRedoLsn, source.control().checkpoint().redoLsn()), forkLsn);
      return Optional.empty();
    }
    // The source's files can lack changes from after its own checkpoint, which may be the older.
    ControlFile control =
        source.control().checkpointLsn() < forkLsn
            ? source.control()
            : findLastCheckpoint(targetWal, forkLsn, source.control());
    long redoLsn = control.checkpoint().redoLsn();
    requireRetained(targetWal, redoLsn, "the last common checkpoint");
    requireRetained(source.wal(), forkLsn, "the fork");
    comparison.requireSameRecords(redoLsn, forkLsn);
    long changesFromLsn =
        settings.has(Variant.REWIND_MISSES_CHANGED_PAGE) ? targetRedoLsn : redoLsn;
    return Optional.of(
        new RewindPlan(forkLsn, control, ChangedBlocks.read(targetWal, changesFromLsn)));
  }

  /**
   * Returns {@code template} with the last checkpoint before {@code forkLsn}. Reads ever longer
   * ranges before the fork, because WAL cannot be read backward.
   */
  private static ControlFile findLastCheckpoint(
      ReadableWal wal, long forkLsn, ControlFile template) {
    long startLsn = wal.readStartLsn();
    ReadableWal commonWal = new RecoveryTarget.AtLsn(forkLsn).limit(wal);
    var found = new ArrayList<ControlFile>();
    long fromLsn = forkLsn;
    for (long length = 1 << 20; found.isEmpty() && fromLsn > startLsn; length *= 8) {
      fromLsn = Math.max(startLsn, forkLsn - length);
      commonWal.scan(
          fromLsn,
          record -> {
            if (record.type() == RecordType.CHECKPOINT_ONLINE
                || record.type() == RecordType.CHECKPOINT_SHUTDOWN) {
              found.add(template.withCheckpoint(record.lsn(), Checkpoint.of(record)));
            }
            return true;
          });
    }
    if (found.isEmpty()) {
      throw createRemovedWalError(wal, "a checkpoint before the fork", forkLsn);
    }
    return found.getLast();
  }

  private static void requireRetained(ReadableWal wal, long lsn, String description) {
    if (wal.readStartLsn() > lsn) {
      throw createRemovedWalError(wal, description, lsn);
    }
  }

  private static InputException createRemovedWalError(
      ReadableWal wal, String description, long lsn) {
    return new InputException(
        "%s begins at %s, and a rewind needs its WAL from %s at %s: take a new base backup into an empty directory, and raise wal_keep_size"
            .formatted(wal.name(), Lsn.format(wal.readStartLsn()), description, Lsn.format(lsn)));
  }
}
