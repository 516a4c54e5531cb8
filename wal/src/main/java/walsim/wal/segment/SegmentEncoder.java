package walsim.wal.segment;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import walsim.wal.Bytes;
import walsim.wal.Lsn;
import walsim.wal.PostgresVersion;
import walsim.wal.ReadableWal;
import walsim.wal.RecordType;
import walsim.wal.TimelineHistory;
import walsim.wal.WalLayout;
import walsim.wal.WalRecord;

/** Lays out consecutive records as the pages of PostgreSQL segments. */
final class SegmentEncoder {
  /** Receives each segment. {@code contents} is valid only during the call. */
  interface SegmentConsumer {
    void accept(int timeline, long segmentNumber, byte[] contents);
  }

  private final WalLayout layout;
  private final TimelineHistory history;
  private final long systemId;
  private final SegmentConsumer consumer;
  private final ByteBuffer segment;
  private long position = Lsn.NONE;
  private int timeline;

  SegmentEncoder(ReadableWal wal, long systemId, SegmentConsumer consumer) {
    this.layout = wal.layout();
    this.history = wal.history();
    this.systemId = systemId;
    this.consumer = consumer;
    this.segment = ByteBuffer.allocate(layout.segmentSize()).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** If the first record does not begin its segment, that segment has zeros before the record. */
  void appendRecord(WalRecord record) {
    int recordTimeline = history.getTimelineAt(record.lsn());
    if (position == Lsn.NONE) {
      boolean beginsSegment = layout.getOffsetInSegment(record.lsn()) == WalLayout.LONG_HEADER;
      position = record.lsn() - (beginsSegment ? WalLayout.LONG_HEADER : 0);
      segment.position(layout.getOffsetInSegment(position));
    } else if (recordTimeline != timeline) {
      // The new timeline's first segment begins as a copy of the old one's last.
      emitSegment();
    }
    timeline = recordTimeline;
    int padded = Bytes.alignLength(record.length());
    for (int copiedBytes = 0; copiedBytes < padded; ) {
      if (WalLayout.getOffsetInPage(position) == 0) {
        beginPage(copiedBytes == 0 ? 0 : record.length() - copiedBytes);
      }
      int count =
          Math.min(padded - copiedBytes, WalLayout.PAGE_SIZE - WalLayout.getOffsetInPage(position));
      segment.put(record.bytes(), record.offset() + copiedBytes, count);
      copiedBytes += count;
      position += count;
      if (!segment.hasRemaining()) {
        endSegment();
      }
    }
    if (record.type() == RecordType.SWITCH) {
      endSegment();
    }
  }

  private void beginPage(int remaining) {
    boolean first = segment.position() == 0;
    int info = (first ? PageHeader.LONG : 0) | (remaining > 0 ? PageHeader.CONTINUATION : 0);
    new PageHeader(PostgresVersion.NATIVE.pageMagic(), info, timeline, position, remaining)
        .write(segment);
    if (first) {
      new PageHeader.LongHeaderFields(systemId, layout.segmentSize(), WalLayout.PAGE_SIZE)
          .write(segment);
    }
    position = layout.getRecordStartLsn(position);
  }

  private void endSegment() {
    emitSegment();
    Arrays.fill(segment.array(), 0, segment.position(), (byte) 0);
    segment.clear();
    position = layout.alignToSegment(position);
  }

  /** Passes the current segment to the consumer, unless it is empty. */
  void emitSegment() {
    if (segment.position() > 0) {
      consumer.accept(timeline, layout.getSegmentNumber(position - 1), segment.array());
    }
  }
}
