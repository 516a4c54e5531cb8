package walsim.wal.segment;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.Optional;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import walsim.wal.Bytes;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.RecordHeader;
import walsim.wal.WalBatch;
import walsim.wal.WalEnd;
import walsim.wal.WalLayout;
import walsim.wal.segment.WalEndValidator.Problem;

/**
 * Assembles segment pages into batches of validated records (XLogReadRecord). Page headers are
 * multiples of eight bytes, so concatenated page payloads already have the batch format.
 *
 * <p>An invalid record is the normal end of WAL, unless valid WAL follows it.
 */
final class SegmentReader implements AutoCloseable {
  private static final int BATCH_SIZE = 256 << 10;

  /** A buffer of this size holds a batch unless its last record is unusually long. */
  static final int BUFFER_SIZE = BATCH_SIZE + (64 << 10);

  /** The result of one attempt to read a record. */
  private enum ReadResult {
    RECORD,
    RESTARTED,
    INVALID
  }

  private final SegmentFiles files;
  private final SegmentPages pages;
  private final ControlRecordValidator controlRecords;
  private final WalLayout layout;
  private final CRC32C crc = new CRC32C();
  private final long fromLsn;
  private final long missingForkLsn;

  /** Loaded payload; {@code buffer[at]} is the byte at {@link #position}. */
  private byte[] buffer = {};

  private int offset;
  private int limit;
  private long position = -1;
  private long nextPage;
  private long previousRecord = Lsn.NONE;

  /** The start of an incomplete record that was skipped after {@link #previousRecord}, or none. */
  private long abandonedRecord = Lsn.NONE;

  private @Nullable Problem problem;
  private @Nullable WalEnd end;

  /** An error that is thrown once the records before it are delivered. */
  private @Nullable InputException pendingError;

  /** Whether {@link #hasGrown} created this reader. A probe does not start another probe. */
  private boolean isProbe;

  SegmentReader(SegmentFiles files, long fromLsn) {
    this.files = files;
    this.pages = new SegmentPages(files);
    this.controlRecords = new ControlRecordValidator(files);
    this.layout = files.layout();
    this.fromLsn = fromLsn;
    this.missingForkLsn = files.findMissingForkLsn(fromLsn);
  }

  /**
   * Reads the next batch into {@code spare}, or into a larger array if necessary. Returns null at
   * the end.
   */
  @Nullable WalBatch next(byte[] spare) {
    while (end == null) {
      if (pendingError != null) {
        throw pendingError;
      }
      System.arraycopy(buffer, offset, spare, 0, limit - offset);
      buffer = spare;
      limit -= offset;
      offset = 0;
      if (position < 0) {
        seek(fromLsn - layout.getOffsetInSegment(fromLsn));
      } else {
        WalBatch batch = readBatch();
        batch = batch.startLsn() < fromLsn ? batch.sliceFrom(fromLsn, layout) : batch;
        if (batch.length() > 0) {
          return batch;
        }
      }
    }
    return null;
  }

  /** Valid once {@link #next} has returned null. */
  WalEnd getEnd() {
    return requireNonNull(end);
  }

  /** Moves to the first record that begins on the page at {@code page} or on a later one. */
  private void seek(long page) {
    restartAt(page);
    for (PageHeader header = pages.readValidHeader(nextPage);
        header != null;
        header = pages.readValidHeader(nextPage)) {
      long tail =
          header.hasFlag(PageHeader.CONTINUATION)
              ? (Integer.toUnsignedLong(header.remaining()) + 7) & ~7
              : 0;
      if (tail < WalLayout.PAGE_SIZE - layout.getPageHeaderSize(nextPage)) {
        position = layout.getRecordStartLsn(nextPage) + tail;
        loadNextPage();
        offset = (int) tail;
        return;
      }
      restartAt(nextPage + WalLayout.PAGE_SIZE);
    }
    rejectMissingPage();
    resolveWalEnd();
  }

  private WalBatch readBatch() {
    long start = position;
    while (offset < BATCH_SIZE) {
      int record = offset;
      long recordPosition = position;
      ReadResult result;
      try {
        result = readRecord();
      } catch (InputException e) {
        pendingError = e;
        return createBatch(start, recordPosition, record);
      }
      if (result != ReadResult.RECORD) {
        if (result == ReadResult.INVALID && record == 0) {
          resolveWalEnd();
        } else if (result == ReadResult.INVALID) {
          discardLaterPages();
        }
        return createBatch(start, recordPosition, record);
      }
      if (RecordHeader.isSwitch(buffer, record)) {
        int length = offset;
        restartAt(layout.alignToSegment(position));
        return createBatch(start, position, length);
      }
    }
    return createBatch(start, position, offset);
  }

  private WalBatch createBatch(long startLsn, long endLsn, int length) {
    return new WalBatch(
        files.history().getTimelineAt(endLsn - 1), startLsn, endLsn, buffer, 0, length);
  }

  private ReadResult readRecord() {
    long start = layout.getRecordStartLsn(position);
    if (start >= missingForkLsn) {
      return rejectContradiction(start, describeMissingFork());
    }
    if (offset == limit) {
      PageHeader header = pages.readValidHeader(nextPage);
      if (header == null) {
        return rejectMissingPage();
      }
      if (header.hasFlag(PageHeader.CONTINUATION)) {
        return rejectInvalidRecord(nextPage, "begins a page that continues no record");
      }
      loadNextPage();
    }
    int length = RecordHeader.getLength(buffer, offset);
    if (length < RecordHeader.SIZE || length > RecordHeader.MAX_LENGTH) {
      return recordProblem(
          length == 0 ? Problem.Kind.ZERO_LENGTH : Problem.Kind.RECORD,
          start,
          "has the invalid record length " + Integer.toUnsignedString(length));
    }
    while (limit - offset < length) {
      PageHeader header = pages.readValidHeader(nextPage);
      if (header == null) {
        return rejectMissingPage();
      }
      if (header.hasFlag(files.version().overwriteContinuationFlag())) {
        abandonedRecord = start;
        restartAt(nextPage);
        return ReadResult.RESTARTED;
      }
      if (!header.hasFlag(PageHeader.CONTINUATION)
          || header.remaining() != length - (limit - offset)) {
        return rejectInvalidRecord(start, "has a record that the next page does not continue");
      }
      loadNextPage();
    }
    if (!RecordHeader.hasValidChecksum(buffer, offset, crc)) {
      return rejectInvalidRecord(start, "has a record with a wrong CRC");
    }
    if (previousRecord != Lsn.NONE
        && RecordHeader.getPreviousLsn(buffer, offset) != previousRecord) {
      return rejectInvalidRecord(start, "has a record that does not follow the one before it");
    }
    if (RecordHeader.isXlog(buffer, offset) && ControlRecordValidator.appliesTo(buffer, offset)) {
      Optional<String> contradiction =
          controlRecords.findContradiction(
              buffer, offset, start, previousRecord == Lsn.NONE ? Lsn.MAX : abandonedRecord);
      if (contradiction.isPresent()) {
        return rejectContradiction(start, contradiction.get());
      }
    }
    abandonedRecord = Lsn.NONE;
    previousRecord = start;
    position = layout.getRecordEndLsn(start, length);
    offset += Bytes.alignLength(length);
    return ReadResult.RECORD;
  }

  private void loadNextPage() {
    if (limit + WalLayout.PAGE_SIZE > buffer.length) {
      buffer = Arrays.copyOf(buffer, buffer.length * 2);
    }
    limit += pages.copyPayload(nextPage, buffer, limit);
    nextPage += WalLayout.PAGE_SIZE;
  }

  private void restartAt(long page) {
    position = page;
    nextPage = page;
    offset = limit;
  }

  /**
   * Discards the pages after the current one, so that the next batch starts at the same invalid
   * record.
   */
  private void discardLaterPages() {
    int rest = (WalLayout.PAGE_SIZE - WalLayout.getOffsetInPage(position)) % WalLayout.PAGE_SIZE;
    limit = offset + rest;
    nextPage = position + rest;
  }

  private String describeMissingFork() {
    long segment = layout.getSegmentNumber(missingForkLsn);
    return "is from before the fork at "
        + Lsn.format(missingForkLsn)
        + " in "
        + files.describeHistoryFile()
        + ", and segment "
        + files.getExpectedName(segment)
        + " is missing: restore it, or give --timeline "
        + files.history().getTimelineAt(missingForkLsn - 1);
  }

  private ReadResult rejectMissingPage() {
    return recordProblem(Problem.Kind.PAGE, nextPage, "has a blank, stale or damaged page");
  }

  private ReadResult rejectInvalidRecord(long lsn, String description) {
    return recordProblem(Problem.Kind.RECORD, lsn, description);
  }

  private ReadResult rejectContradiction(long lsn, String description) {
    return recordProblem(Problem.Kind.CONTRADICTION, lsn, description);
  }

  private ReadResult recordProblem(Problem.Kind kind, long lsn, String description) {
    problem = new Problem(kind, lsn, description);
    return ReadResult.INVALID;
  }

  private void resolveWalEnd() {
    Problem found = requireNonNull(problem);
    try {
      end =
          new WalEndValidator(files, pages)
              .validate(found, position, nextPage, hasLaterValidRecord());
    } catch (InputException e) {
      if (isProbe || found.kind() == Problem.Kind.CONTRADICTION || !hasGrown()) {
        throw e;
      }
      end =
          new WalEnd(
              position,
              WalEnd.Reason.UNWRITTEN_SPACE,
              files.getExpectedName(layout.getSegmentNumber(position)));
    }
  }

  /**
   * Rereads the end of the WAL. A running server may have written there, and beyond, between the
   * first read and the search for later valid WAL.
   */
  private boolean hasGrown() {
    // The probe begins one record earlier, so that the next one must link back to it.
    try (var probe =
        new SegmentReader(files, previousRecord == Lsn.NONE ? position : previousRecord)) {
      probe.isProbe = true;
      WalBatch batch;
      do {
        batch = probe.next(new byte[BUFFER_SIZE]);
      } while (batch != null && batch.endLsn() <= position);
      return batch != null;
    } catch (InputException _) {
      return false;
    }
  }

  /** Whether an intact record after the invalid one is among the bytes already loaded. */
  private boolean hasLaterValidRecord() {
    long start = layout.getRecordStartLsn(position);
    for (int next = offset + RecordHeader.SIZE; next + RecordHeader.SIZE <= limit; next += 8) {
      int length = RecordHeader.getLength(buffer, next);
      long previous = RecordHeader.getPreviousLsn(buffer, next);
      if (previous >= start
          && previous < nextPage
          && length >= RecordHeader.SIZE
          && length <= limit - next
          && RecordHeader.hasValidChecksum(buffer, next, crc)) {
        return true;
      }
    }
    return false;
  }

  @Override
  public void close() {
    pages.close();
  }
}
