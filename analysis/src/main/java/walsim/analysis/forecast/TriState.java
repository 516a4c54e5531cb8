package walsim.analysis.forecast;

/** Three-valued logic, for conditions that the WAL and the input files do not always determine. */
enum TriState {
  NO,
  MAYBE,
  YES;

  static TriState of(boolean isCertain, boolean isPossible) {
    return isCertain ? YES : isPossible ? MAYBE : NO;
  }

  TriState and(TriState other) {
    return compareTo(other) < 0 ? this : other;
  }

  TriState or(TriState other) {
    return compareTo(other) > 0 ? this : other;
  }
}
