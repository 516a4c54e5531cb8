package walsim.scenario.judge;

/**
 * The bounds on when something happened, as positions in the transcript. The statements of one
 * session are also ordered by their indexes, even if their bounds overlap.
 *
 * @param end {@link #UNBOUNDED} if nothing shows that it has ended
 * @param session empty for what no session did
 */
record TimeRange(long begin, long end, String session, int firstIndex, int lastIndex) {
  static final long UNBOUNDED = Long.MAX_VALUE;

  /** Precedes every step. */
  static final TimeRange START = of(-1, -1);

  static TimeRange of(long begin, long end) {
    return new TimeRange(begin, end, "", 0, 0);
  }

  /** Whether it certainly ended before {@code other} began. */
  boolean precedes(TimeRange other) {
    return end < other.begin
        || (end != UNBOUNDED
            && !session.isEmpty()
            && session.equals(other.session)
            && lastIndex < other.firstIndex);
  }

  boolean mayPrecede(TimeRange other) {
    return !other.precedes(this);
  }

  /** Whether part of it may lie between the begin of {@code first} and the end of {@code last}. */
  boolean mayBeBetween(TimeRange first, TimeRange last) {
    return first.mayPrecede(this) && mayPrecede(last);
  }

  TimeRange withoutEnd() {
    return new TimeRange(begin, UNBOUNDED, session, firstIndex, lastIndex);
  }

  /** Returns the smallest range that contains both. */
  TimeRange merge(TimeRange other) {
    return new TimeRange(
        Math.min(begin, other.begin),
        Math.max(end, other.end),
        session.equals(other.session) ? session : "",
        Math.min(firstIndex, other.firstIndex),
        Math.max(lastIndex, other.lastIndex));
  }
}
