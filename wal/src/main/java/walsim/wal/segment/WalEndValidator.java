package walsim.wal.segment;

import java.util.Map;
import java.util.Optional;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.WalEnd;
import walsim.wal.WalLayout;
import walsim.wal.segment.SegmentPages.State;

/**
 * Distinguishes the end of the WAL from corruption, at the LSN where a reader found no record.
 * After a true end there is only unwritten or recycled space, in files of the correct length.
 */
final class WalEndValidator {
  private static final String RESTORE_HINT = ": restore the segment from another copy";

  /**
   * Why a reader could not continue.
   *
   * @param description the defect, as a predicate to append to the file's path
   */
  record Problem(Kind kind, long lsn, String description) {
    enum Kind {
      /** The page at {@code lsn} is not valid. */
      PAGE,
      /** The length of the record at {@code lsn} is zero. */
      ZERO_LENGTH,
      /** The record at {@code lsn} may be the incomplete last one. */
      RECORD,
      /** The record at {@code lsn} is intact, but contradicts the other files. */
      CONTRADICTION
    }
  }

  private final SegmentFiles files;
  private final SegmentPages pages;
  private final WalLayout layout;

  WalEndValidator(SegmentFiles files, SegmentPages pages) {
    this.files = files;
    this.pages = pages;
    this.layout = files.layout();
  }

  /**
   * Returns the end of the WAL, or throws {@link InputException} if the problem is damage.
   *
   * @param endLsn the end of the last valid record
   * @param nextPageLsn the first page that the reader has not loaded
   * @param recordFollows whether the loaded pages have an intact record after the problem
   */
  WalEnd validate(Problem problem, long endLsn, long nextPageLsn, boolean recordFollows) {
    if (problem.kind == Problem.Kind.CONTRADICTION) {
      throw new InputException(pages.describeLocation(problem.lsn) + " " + problem.description);
    }
    long segment = layout.getSegmentNumber(problem.lsn);
    SegmentFile file = files.segments().get(segment);
    State state = problem.kind == Problem.Kind.PAGE ? pages.getState(problem.lsn) : State.VALID;
    Optional<String> damage =
        file == null ? Optional.empty() : describeCorruption(file, problem.lsn, state, true);
    boolean continues = recordFollows || hasValidPage(nextPageLsn, segment);
    pages.finishFile();
    if (damage.isPresent()) {
      throw new InputException(damage.get());
    }
    if (continues || hasValidSegmentAfter(segment)) {
      throw new InputException(
          pages.describeLocation(problem.lsn)
              + " "
              + (file == null ? "is missing, which leaves a gap" : problem.description)
              + " at "
              + Lsn.format(problem.lsn)
              + ", and valid WAL follows"
              + RESTORE_HINT);
    }
    return file == null
        ? new WalEnd(endLsn, WalEnd.Reason.NO_NEXT_SEGMENT, files.getExpectedName(segment))
        : new WalEnd(endLsn, findReason(file, problem, state), file.name());
  }

  private static WalEnd.Reason findReason(SegmentFile file, Problem problem, State state) {
    if (file.isPartial()) {
      return WalEnd.Reason.PARTIAL_SEGMENT;
    }
    if (state == State.EARLIER_ADDRESS) {
      return WalEnd.Reason.RECYCLED_SPACE;
    }
    return problem.kind == Problem.Kind.RECORD
        ? WalEnd.Reason.INVALID_RECORD
        : WalEnd.Reason.UNWRITTEN_SPACE;
  }

  /** Searches from {@code lsn} to the end of {@code segment}. */
  private boolean hasValidPage(long lsn, long segment) {
    long end = files.segments().containsKey(segment) ? layout.getSegmentStartLsn(segment + 1) : lsn;
    for (long page = lsn; page < end; page += WalLayout.PAGE_SIZE) {
      if (pages.getState(page) == State.VALID) {
        return true;
      }
    }
    return false;
  }

  /**
   * Throws {@link InputException} if a later file is corrupted, since it may have contained WAL.
   */
  private boolean hasValidSegmentAfter(long segment) {
    for (Map.Entry<Long, SegmentFile> later : files.segments().tailMap(segment, false).entrySet()) {
      long lsn = layout.getSegmentStartLsn(later.getKey());
      State state = pages.getState(lsn);
      if (state == State.VALID) {
        return true;
      }
      Optional<String> damage = describeCorruption(later.getValue(), lsn, state, false);
      pages.finishFile();
      if (damage.isPresent()) {
        throw new InputException(damage.get());
      }
    }
    return false;
  }

  /**
   * Empty if a server or pg_receivewal can leave a page in this state after the end of its WAL.
   *
   * @param needed whether the next record should be on this page
   */
  private Optional<String> describeCorruption(
      SegmentFile file, long lsn, State state, boolean needed) {
    boolean first = layout.getOffsetInSegment(lsn) == 0;
    boolean damaged =
        switch (state) {
          case VALID, ABSENT -> false;
          // A server preallocates segments, but archives none that it has not written.
          case UNWRITTEN -> first && needed && !file.isPartial() && !files.isServerDirectory();
          case EARLIER_ADDRESS ->
              first && needed && !files.mayBeRecycled(pages.getRawHeader(lsn).address());
          case LATER_ADDRESS, OTHER_TIMELINE -> true;
          // A partial file may be truncated within a page header.
          case DAMAGED ->
              !file.isPartial() || pages.getState(lsn + WalLayout.PAGE_SIZE) != State.ABSENT;
        };
    if (!damaged) {
      return Optional.empty();
    }
    String location = file.path() + " has ";
    return Optional.of(
        switch (state) {
          case EARLIER_ADDRESS, LATER_ADDRESS ->
              location
                  + "the WAL of "
                  + Lsn.format(pages.getRawHeader(lsn).address())
                  + " where that of "
                  + Lsn.format(lsn)
                  + " belongs"
                  + RESTORE_HINT;
          case OTHER_TIMELINE ->
              location
                  + "a page of timeline "
                  + Integer.toUnsignedString(pages.getRawHeader(lsn).timeline())
                  + " at "
                  + Lsn.format(lsn)
                  + ", where "
                  + (files.history().ancestors().isEmpty()
                      ? "the WAL is on timeline " + files.history().timeline() + RESTORE_HINT
                      : files.describeHistoryFile()
                          + " has timeline "
                          + files.history().getTimelineAt(lsn)
                          + ": restore the damaged one of the two files, or give --timeline "
                          + files.history().ancestors().getLast().timeline());
          case UNWRITTEN ->
              location
                  + "zeros where the WAL of "
                  + Lsn.format(lsn)
                  + " belongs"
                  + RESTORE_HINT
                  + ", or remove it if it was only preallocated";
          case DAMAGED, VALID, ABSENT ->
              location + "no valid WAL page header at " + Lsn.format(lsn) + RESTORE_HINT;
        });
  }
}
