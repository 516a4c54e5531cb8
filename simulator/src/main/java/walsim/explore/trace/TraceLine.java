package walsim.explore.trace;

/**
 * One line of a trace's summary.
 *
 * @param text a predicate whose subject is the thread
 */
record TraceLine(String threadName, String text, Importance importance) {
  /** How long a line stays in a summary that is too long, the farther it is from an anchor. */
  enum Importance {
    /** A preemption, or the last line. */
    ANCHOR(0),
    /** A statement, a failure, a wait, or a change of an object that the failure involves. */
    HIGH(1),
    MEDIUM(3),
    LOW(12),
    /** A line that is never shown, such as one between two like it. */
    OMITTED(0);

    /** The factor of a line's distance from the nearest anchor. */
    final int distanceFactor;

    Importance(int distanceFactor) {
      this.distanceFactor = distanceFactor;
    }
  }

  TraceLine withImportance(Importance newImportance) {
    return new TraceLine(threadName, text, newImportance);
  }
}
