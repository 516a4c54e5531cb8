package walsim.wal.segment;

import java.util.Optional;
import walsim.wal.Lsn;
import walsim.wal.MalformedWalException;
import walsim.wal.RecordHeader;
import walsim.wal.RecordType;
import walsim.wal.TimelineHistory;
import walsim.wal.WalRecord;
import walsim.wal.record.Checkpoint;
import walsim.wal.record.XlogRecords;

/**
 * Validates the records that name a timeline or an overwritten continuation against the files that
 * contain them (checkTimeLineSwitch, xlog_redo, xlogrecovery_redo).
 */
final class ControlRecordValidator {
  private final SegmentFiles files;
  private final TimelineHistory history;
  private final WalRecord record;

  ControlRecordValidator(SegmentFiles files) {
    this.files = files;
    this.history = files.history();
    this.record = new WalRecord(files.version());
  }

  static boolean appliesTo(byte[] bytes, int offset) {
    return RecordHeader.hasType(bytes, offset, RecordType.CHECKPOINT_ONLINE)
        || RecordHeader.hasType(bytes, offset, RecordType.CHECKPOINT_SHUTDOWN)
        || RecordHeader.hasType(bytes, offset, RecordType.END_OF_RECOVERY)
        || RecordHeader.hasType(bytes, offset, RecordType.OVERWRITE_CONTRECORD);
  }

  /**
   * Describes the inconsistency of a record, if any, as a predicate to append to the file's path.
   *
   * @param abandonedLsn the start of the incomplete record that the reader skipped before this
   *     record; {@link Lsn#NONE} if it skipped none, and {@link Lsn#MAX} if this is the first
   *     record read
   */
  Optional<String> findContradiction(byte[] bytes, int offset, long lsn, long abandonedLsn) {
    try {
      record.decode(bytes, offset, lsn, lsn);
      return switch (record.type()) {
        case OVERWRITE_CONTRECORD -> checkOverwrittenLsn(record.main().readInt64(), abandonedLsn);
        case END_OF_RECOVERY -> {
          XlogRecords.EndOfRecovery end = XlogRecords.EndOfRecovery.of(record);
          yield checkTimelines(end.timeline(), end.previousTimeline());
        }
        case CHECKPOINT_ONLINE, CHECKPOINT_SHUTDOWN -> {
          Checkpoint checkpoint = Checkpoint.of(record);
          // Only a shutdown checkpoint can begin a timeline.
          yield checkTimelines(
              checkpoint.timeline(),
              record.type() == RecordType.CHECKPOINT_SHUTDOWN
                  ? checkpoint.previousTimeline()
                  : checkpoint.timeline());
        }
        default -> throw new IllegalArgumentException("not a control record: " + record.kind());
      };
    } catch (MalformedWalException _) {
      // The consumer also decodes the record, and reports the error with its LSN.
      return Optional.empty();
    }
  }

  private Optional<String> checkOverwrittenLsn(long overwrittenLsn, long abandonedLsn) {
    return abandonedLsn == Lsn.MAX || overwrittenLsn == abandonedLsn
        ? Optional.empty()
        : Optional.of(
            "has a record at "
                + Lsn.format(record.lsn())
                + " that overwrites an incomplete one at "
                + Lsn.format(overwrittenLsn)
                + ", which the WAL before it does not end with: the files are from different servers");
  }

  private Optional<String> checkTimelines(int timeline, int previousTimeline) {
    long lsn = record.lsn();
    boolean switchesTimeline = previousTimeline != timeline;
    if (history.allowsTimelineAt(timeline, lsn)
        && (!switchesTimeline
            || (history.ancestors().isEmpty() && previousTimeline < timeline)
            || files.layout().getRecordStartLsn(history.getEndLsn(previousTimeline)) == lsn)) {
      return Optional.empty();
    }
    return Optional.of(
        "has a record at "
            + Lsn.format(lsn)
            + (switchesTimeline
                ? " that switches from timeline " + previousTimeline + " to "
                : " of timeline ")
            + timeline
            + ", which contradicts "
            + (history.ancestors().isEmpty()
                ? "its name: restore the segment from another copy"
                : files.describeHistoryFile()
                    + ": restore that history file, or give --timeline "
                    + history.ancestors().getLast().timeline()));
  }
}
