package walsim.wal;

/** Page and segment arithmetic for one segment size. LSNs include the page headers. */
public record WalLayout(int segmentSize) {
  /** The size in bytes of a WAL page and of a relation page. */
  public static final int PAGE_SIZE = 8192;

  /** RELSEG_SIZE: a relation is stored in files of 1 GB. */
  public static final int PAGES_PER_RELATION_FILE = 1 << 17;

  public static final int SHORT_HEADER = 24;
  public static final int LONG_HEADER = 40;
  public static final WalLayout DEFAULT = new WalLayout(16 << 20);

  /** The size of the header of the page that begins at {@code pageLsn}. */
  public int getPageHeaderSize(long pageLsn) {
    return getOffsetInSegment(pageLsn) == 0 ? LONG_HEADER : SHORT_HEADER;
  }

  /** Returns the start LSN of the record that follows a record that ends at {@code lsn}. */
  public long getRecordStartLsn(long lsn) {
    return getOffsetInPage(lsn) == 0 ? lsn + getPageHeaderSize(lsn) : lsn;
  }

  /**
   * Returns the aligned end LSN of a record. An end on a page boundary excludes the next page
   * header.
   */
  public long getRecordEndLsn(long start, int length) {
    long position = start;
    int remaining = Bytes.alignLength(length);
    for (int freeBytes = PAGE_SIZE - getOffsetInPage(position);
        remaining > freeBytes;
        freeBytes = PAGE_SIZE - getOffsetInPage(position)) {
      remaining -= freeBytes;
      position = getRecordStartLsn(position + freeBytes);
    }
    return position + remaining;
  }

  public long getSegmentNumber(long lsn) {
    return lsn / segmentSize;
  }

  public long getSegmentStartLsn(long segment) {
    return segment * segmentSize;
  }

  /** Returns the first segment boundary at or after {@code lsn}. */
  public long alignToSegment(long lsn) {
    return getSegmentStartLsn(getSegmentNumber(lsn + segmentSize - 1));
  }

  public int getOffsetInSegment(long lsn) {
    return (int) lsn & (segmentSize - 1);
  }

  public static int getOffsetInPage(long lsn) {
    return (int) lsn & (PAGE_SIZE - 1);
  }

  public String formatSegmentName(int timeline, long segment) {
    long segmentsPerXlogId = (1L << 32) / segmentSize;
    return String.format(
        "%08X%08X%08X", timeline, segment / segmentsPerXlogId, segment % segmentsPerXlogId);
  }
}
