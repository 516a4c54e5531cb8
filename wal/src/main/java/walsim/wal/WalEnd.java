package walsim.wal;

import org.jspecify.annotations.Nullable;

/**
 * The LSN at which reading stopped, and the reason.
 *
 * @param lsn the end of the last record that was read
 * @param segmentName the segment in which the WAL ends, or the missing next one
 */
public record WalEnd(long lsn, Reason reason, @Nullable String segmentName) {
  /** The reasons for which WAL ends without an error. */
  public enum Reason {
    /** The caller's target or limit was reached. */
    TARGET,
    /** Zeros follow the last record. */
    UNWRITTEN_SPACE,
    /** A page from an earlier use of the file follows the last record. */
    RECYCLED_SPACE,
    /** The last segment is complete, and there is no file for the next. */
    NO_NEXT_SEGMENT,
    /** A {@code .partial} file has no further complete record. */
    PARTIAL_SEGMENT,
    /** The bytes after the last record are not a valid record, and no valid WAL follows. */
    INVALID_RECORD,
    /** A walsim queue has no further batch. */
    END_OF_QUEUE,
    /** A signal stopped a reader that followed the WAL, before it had read all of it. */
    INTERRUPTED
  }

  /** Such as {@code at 0/3000000: there is no segment 000000010000000000000003}. */
  public String describe() {
    return "at "
        + Lsn.format(lsn)
        + ": "
        + switch (reason) {
          case TARGET -> "the target was reached";
          case UNWRITTEN_SPACE -> "zeros follow in segment " + segmentName;
          case RECYCLED_SPACE -> "a recycled page follows in segment " + segmentName;
          case NO_NEXT_SEGMENT -> "there is no segment " + segmentName;
          case PARTIAL_SEGMENT -> "segment " + segmentName + " is partial";
          case INVALID_RECORD ->
              "an incomplete or invalid record is the last in segment " + segmentName;
          case END_OF_QUEUE -> "the queue has no more";
          case INTERRUPTED -> "a signal stopped reading, and later WAL may exist";
        };
  }

  public static WalEnd atTarget(long lsn) {
    return new WalEnd(lsn, Reason.TARGET, null);
  }
}
