package walsim.analysis.replay;

import java.nio.file.Path;
import java.util.List;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.ReadableWal;
import walsim.wal.RecordHeader;
import walsim.wal.RecordType;
import walsim.wal.RedoRule;
import walsim.wal.TimelineFork;
import walsim.wal.TimelineHistory;
import walsim.wal.WalBatch;
import walsim.wal.WalRecord;
import walsim.wal.Xids;
import walsim.wal.record.Checkpoint;
import walsim.wal.record.CheckpointDetails;

/** Verifies that a recording continues the history of a base (InitWalRecovery). */
final class BaseWalValidator {
  record CheckpointRecord(
      long lsn, Checkpoint checkpoint, CheckpointDetails details, boolean shutdown) {}

  private final Path base;
  private final ReadableWal wal;

  BaseWalValidator(Path base, ReadableWal wal) {
    this.base = base;
    this.wal = wal;
  }

  /** Returns the checkpoint that the base starts from, as the WAL has it. */
  CheckpointRecord readCheckpoint(long checkpointLsn, long redoLsn, int timeline) {
    requireOnHistory("its checkpoint at " + Lsn.format(checkpointLsn), checkpointLsn, timeline);
    CheckpointRecord found =
        wal.readFirstRecord(
                checkpointLsn,
                record ->
                    record.lsn() == checkpointLsn && isCheckpoint(record)
                        ? new CheckpointRecord(
                            checkpointLsn,
                            Checkpoint.of(record),
                            CheckpointDetails.of(record),
                            record.type() == RecordType.CHECKPOINT_SHUTDOWN)
                        : null)
            .filter(record -> record.checkpoint.redoLsn() == redoLsn)
            .orElseThrow(() -> createMissingWalError("a checkpoint", checkpointLsn));
    if (redoLsn > checkpointLsn
        || (found.shutdown && redoLsn != checkpointLsn)
        || !Xids.isNormal((int) found.checkpoint.nextXid())) {
      throw new InputException(
          wal.name()
              + ": the checkpoint at "
              + Lsn.format(checkpointLsn)
              + " has an invalid redo location or next transaction id: use another base");
    }
    return found;
  }

  /** Refuses the first batch of a replay unless it begins at the redo location. */
  void requireRedoRecord(WalBatch first, long redoLsn) {
    boolean hasExpectedType =
        !wal.version().hasRule(RedoRule.REDO_POINT_HAS_RECORD)
            || RecordHeader.hasType(first.bytes(), first.offset(), RecordType.CHECKPOINT_REDO)
            || RecordHeader.hasType(first.bytes(), first.offset(), RecordType.CHECKPOINT_SHUTDOWN);
    if (!hasExpectedType
        || wal.layout().getRecordStartLsn(first.startLsn())
            != wal.layout().getRecordStartLsn(redoLsn)) {
      throw createMissingWalError("a redo record", redoLsn);
    }
  }

  private InputException createMissingWalError(String subject, long lsn) {
    return new InputException(
        base
            + " starts from "
            + subject
            + " at "
            + Lsn.format(lsn)
            + ", which "
            + wal.name()
            + " does not have: add segment "
            + wal.layout()
                .formatSegmentName(
                    wal.history().getTimelineAt(lsn), wal.layout().getSegmentNumber(lsn))
            + " of this cluster, or use another base");
  }

  private static boolean isCheckpoint(WalRecord record) {
    return record.type() == RecordType.CHECKPOINT_ONLINE
        || record.type() == RecordType.CHECKPOINT_SHUTDOWN;
  }

  /**
   * Refuses a base whose pages may reach {@code endLsn} on a timeline that the followed history has
   * left by then.
   *
   * @param subject what the base has there, such as "its minimum recovery point"
   */
  void requireEndOnHistory(String subject, long endLsn, int timeline) {
    requireOnHistory(subject + " at " + Lsn.format(endLsn), endLsn - 1, timeline);
  }

  private void requireOnHistory(String subject, long lsn, int timeline) {
    TimelineHistory history = wal.history();
    if (history.getTimelineAt(lsn) == timeline) {
      return;
    }
    String position = base + " has " + subject + " on timeline " + timeline;
    long forkLsn = findCommonEnd(timeline);
    if (forkLsn == Lsn.NONE || forkLsn > lsn) {
      throw new InputException(
          position
              + ", but "
              + wal.name()
              + " is read on timeline "
              + history.timeline()
              + ", whose history does not have that: add the base's timeline with its history file,"
              + " and give --timeline "
              + timeline);
    }
    throw new InputException(
        position
            + ", but diverged from timeline "
            + history.timeline()
            + " at "
            + Lsn.format(forkLsn)
            + ": it needs pg_rewind to follow that timeline, or give --timeline "
            + timeline
            + " to stay on its own");
  }

  /** The end of the WAL that {@code timeline} shares with the followed one; none if unknown. */
  private long findCommonEnd(int timeline) {
    List<TimelineFork> forks = wal.listForks();
    long commonEnd = Lsn.MAX;
    int ancestor = timeline;
    while (ancestor != 0 && wal.history().getEndLsn(ancestor) == Lsn.NONE) {
      int child = ancestor;
      TimelineFork fork =
          forks.stream()
              .filter(candidate -> candidate.timeline() == child)
              .findAny()
              .orElse(new TimelineFork(child, 0, Lsn.NONE, false));
      commonEnd = Math.min(commonEnd, fork.lsn());
      ancestor = fork.parent();
    }
    return Math.min(commonEnd, wal.history().getEndLsn(ancestor));
  }
}
