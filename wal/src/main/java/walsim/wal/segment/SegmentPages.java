package walsim.wal.segment;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;
import walsim.wal.InputException;
import walsim.wal.TimelineHistory;
import walsim.wal.WalLayout;

/**
 * Reads the pages of segment files by LSN, through a multi-page buffer. It validates each file
 * before it opens the next.
 */
final class SegmentPages implements AutoCloseable {
  private static final int WINDOW = 32 * WalLayout.PAGE_SIZE;

  /** The result of validating a page header (XLogReaderValidatePageHeader). */
  enum State {
    VALID,
    /** The file is missing, or ends before the page. */
    ABSENT,
    UNWRITTEN,
    /** A WAL page whose header has an earlier address, as in a recycled segment. */
    EARLIER_ADDRESS,
    LATER_ADDRESS,
    /** A valid page whose timeline contradicts the followed history. */
    OTHER_TIMELINE,
    DAMAGED
  }

  private final SegmentFiles files;
  private final WalLayout layout;
  private final TimelineHistory history;
  private final SegmentPrefetcher prefetcher;
  private final ByteBuffer window =
      ByteBuffer.allocateDirect(WINDOW).order(ByteOrder.LITTLE_ENDIAN);
  private long windowStart;
  private long windowEnd;
  private long openSegment = -1;
  private @Nullable SegmentContents contents;

  SegmentPages(SegmentFiles files) {
    this.files = files;
    this.layout = files.layout();
    this.history = files.history();
    this.prefetcher = new SegmentPrefetcher(files, SegmentPrefetcher.computeThreadCount(layout));
  }

  /** The header of the page at {@code lsn}, or null unless that page is valid. */
  @Nullable PageHeader readValidHeader(long lsn) {
    return getState(lsn) == State.VALID ? getRawHeader(lsn) : null;
  }

  /**
   * Returns the unvalidated header. The preceding {@link #getState} for {@code lsn} must not have
   * returned {@code ABSENT}.
   */
  PageHeader getRawHeader(long lsn) {
    return PageHeader.read(window, (int) (lsn - windowStart));
  }

  State getState(long lsn) {
    if (lsn < windowStart || lsn >= windowEnd) {
      fillWindow(lsn);
    }
    if (lsn >= windowEnd) {
      return State.ABSENT;
    }
    PageHeader header = getRawHeader(lsn);
    boolean first = layout.getOffsetInSegment(lsn) == 0;
    if (first && PageHeader.isMagic(header.magic()) && !hasExpectedIdentity(lsn)) {
      return State.DAMAGED;
    }
    if (!header.isWellFormed(files.version()) || header.hasFlag(PageHeader.LONG) != first) {
      return header.isZero() ? State.UNWRITTEN : State.DAMAGED;
    }
    if (header.address() != lsn) {
      return layout.getOffsetInSegment(header.address()) != layout.getOffsetInSegment(lsn)
          ? State.DAMAGED
          : header.address() < lsn ? State.EARLIER_ADDRESS : State.LATER_ADDRESS;
    }
    return history.allowsTimelineAt(header.timeline(), lsn) ? State.VALID : State.OTHER_TIMELINE;
  }

  private boolean hasExpectedIdentity(long lsn) {
    var identity = PageHeader.LongHeaderFields.read(window, (int) (lsn - windowStart));
    if (identity.systemId() != files.systemId()) {
      throw new InputException(
          describeLocation(lsn)
              + " belongs to system "
              + Long.toUnsignedString(identity.systemId())
              + ", but the WAL before it to system "
              + Long.toUnsignedString(files.systemId()));
    }
    return identity.segmentSize() == layout.segmentSize()
        && identity.pageSize() == WalLayout.PAGE_SIZE;
  }

  /**
   * Copies the payload of the page at {@code lsn}, whose header was just read. Returns its length.
   */
  int copyPayload(long lsn, byte[] into, int offset) {
    int header = layout.getPageHeaderSize(lsn);
    window.get((int) (lsn - windowStart) + header, into, offset, WalLayout.PAGE_SIZE - header);
    return WalLayout.PAGE_SIZE - header;
  }

  /**
   * Returns the path of the file that contains {@code lsn}, or its expected name if it is missing.
   */
  String describeLocation(long lsn) {
    long segment = layout.getSegmentNumber(lsn);
    SegmentFile file = files.segments().get(segment);
    return file != null
        ? file.path().toString()
        : files.name() + ": segment " + files.getExpectedName(segment);
  }

  /** Verifies and closes the open file. */
  void finishFile() {
    try (SegmentContents finished = contents) {
      contents = null;
      openSegment = -1;
      if (finished != null) {
        files.requireIntact(finished);
      }
    }
  }

  /** Prefetching begins at the second file, so that a read within one starts no thread. */
  private void openFile(long segment) {
    boolean shouldPrefetch =
        contents != null && contents.isSlowToRead() && segment == openSegment + 1;
    finishFile();
    SegmentFile file = files.segments().get(segment);
    byte[] decompressed = prefetcher.takeSegment(segment);
    if (shouldPrefetch) {
      prefetcher.prefetchAfter(segment);
    }
    if (file != null) {
      contents =
          decompressed == null
              ? new SegmentContents(file)
              : new SegmentContents(file, decompressed);
    }
    openSegment = segment;
  }

  private void fillWindow(long lsn) {
    windowStart = lsn;
    windowEnd = lsn;
    long segment = layout.getSegmentNumber(lsn);
    if (segment != openSegment) {
      openFile(segment);
    }
    if (contents != null) {
      int offset = layout.getOffsetInSegment(lsn);
      contents.read(window.clear().limit(Math.min(WINDOW, layout.segmentSize() - offset)), offset);
      // A file that is truncated within a page is padded with zeros.
      while (window.position() % WalLayout.PAGE_SIZE != 0) {
        window.put((byte) 0);
      }
      windowEnd = lsn + window.position();
    }
  }

  @Override
  public void close() {
    if (contents != null) {
      contents.close();
    }
  }
}
