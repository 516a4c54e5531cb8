package walsim.wal;

import java.util.Arrays;

/**
 * Consecutive complete records, each padded to eight bytes, without page headers.
 *
 * @param startLsn the start of the first record, or the page boundary before it
 * @param endLsn the end of the last record. A switch record is the last of its batch, and ends with
 *     its segment.
 */
public record WalBatch(
    int timeline, long startLsn, long endLsn, byte[] bytes, int offset, int length) {
  /**
   * Whether the record lengths sum to {@code length} bytes and lead from the start LSN to the end
   * LSN.
   */
  public boolean hasConsistentLengths(WalLayout layout) {
    long position = startLsn;
    int remaining = length;
    while (remaining >= RecordHeader.SIZE) {
      int recordLength = RecordHeader.getLength(bytes, offset + length - remaining);
      if (recordLength < RecordHeader.SIZE || recordLength > remaining) {
        return false;
      }
      position = layout.getRecordEndLsn(layout.getRecordStartLsn(position), recordLength);
      boolean isSwitch = RecordHeader.isSwitch(bytes, offset + length - remaining);
      remaining -= Bytes.alignLength(recordLength);
      if (isSwitch) {
        position = layout.alignToSegment(position);
        break;
      }
    }
    return remaining == 0 && position == endLsn && startLsn >= 0 && endLsn >= startLsn;
  }

  /**
   * Returns the suffix, possibly empty, from the first record that starts at or after {@code lsn}.
   */
  public WalBatch sliceFrom(long lsn, WalLayout layout) {
    long position = startLsn;
    int skipped = 0;
    while (skipped < length && layout.getRecordStartLsn(position) < lsn) {
      int recordLength = RecordHeader.getLength(bytes, offset + skipped);
      position = layout.getRecordEndLsn(layout.getRecordStartLsn(position), recordLength);
      skipped += Bytes.alignLength(recordLength);
    }
    return new WalBatch(timeline, position, endLsn, bytes, offset + skipped, length - skipped);
  }

  /** Returns a batch with its own copy of the bytes. */
  public WalBatch copy() {
    return new WalBatch(
        timeline, startLsn, endLsn, Arrays.copyOfRange(bytes, offset, offset + length), 0, length);
  }

  /** Returns the start LSN of the last record. The batch must not be empty. */
  public long findLastRecordLsn(WalLayout layout) {
    long recordLsn = Lsn.NONE;
    long position = startLsn;
    for (int skipped = 0; skipped < length; ) {
      int recordLength = RecordHeader.getLength(bytes, offset + skipped);
      recordLsn = layout.getRecordStartLsn(position);
      position = layout.getRecordEndLsn(recordLsn, recordLength);
      skipped += Bytes.alignLength(recordLength);
    }
    return recordLsn;
  }

  /** Returns the prefix that contains the records that start before {@code lsn}. */
  public WalBatch sliceUntil(long lsn, WalLayout layout) {
    if (endLsn <= lsn) {
      return this;
    }
    WalBatch rest = sliceFrom(lsn, layout);
    return rest.length == 0
        ? this
        : new WalBatch(timeline, startLsn, rest.startLsn, bytes, offset, length - rest.length);
  }
}
