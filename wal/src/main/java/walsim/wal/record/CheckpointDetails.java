package walsim.wal.record;

import org.jspecify.annotations.Nullable;
import walsim.wal.ByteReader;
import walsim.wal.CheckpointLayout;
import walsim.wal.WalRecord;

/**
 * The fields of a checkpoint record that {@link Checkpoint} omits.
 *
 * @param walLevel null if the version does not log it
 * @param logicalDecoding whether the WAL has what decoding needs; null if the version does not log
 *     it
 */
public record CheckpointDetails(
    boolean fullPageWrites,
    @Nullable Integer walLevel,
    @Nullable Boolean logicalDecoding,
    int nextMultiXact,
    long nextMultiXactOffset,
    int oldestXidDatabase,
    int oldestMultiXact,
    int oldestMultiXactDatabase,
    int oldestCommitTimeXid,
    int newestCommitTimeXid) {
  private static final int FULL_PAGE_WRITES_OFFSET = 16;

  public static CheckpointDetails of(WalRecord record) {
    CheckpointLayout layout = record.version().checkpointLayout();
    ByteReader next = record.main().skip(layout.nextXidOffset() + Long.BYTES + Integer.BYTES);
    ByteReader oldest = record.main().skip(layout.oldestXidOffset() + Integer.BYTES);
    ByteReader commitTimes = record.main().skip(layout.timeOffset() + Long.BYTES);
    return new CheckpointDetails(
        record.main().skip(FULL_PAGE_WRITES_OFFSET).readBoolean(),
        layout.walLevelOffset() == CheckpointLayout.ABSENT
            ? null
            : record.main().skip(layout.walLevelOffset()).readInt32(),
        layout.logicalDecodingOffset() == CheckpointLayout.ABSENT
            ? null
            : record.main().skip(layout.logicalDecodingOffset()).readBoolean(),
        next.readInt32(),
        MultiXactRecords.readOffset(next, record.version()),
        oldest.readInt32(),
        oldest.readInt32(),
        oldest.readInt32(),
        commitTimes.readInt32(),
        commitTimes.readInt32());
  }

  public boolean isWalLevelMinimal() {
    return walLevel != null && walLevel == XlogRecords.WAL_LEVEL_MINIMAL;
  }
}
