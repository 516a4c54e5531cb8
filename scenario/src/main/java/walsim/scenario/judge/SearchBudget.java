package walsim.scenario.judge;

/** Limits the work on one transcript, in units of about one row, so that results are repeatable. */
final class SearchBudget {
  private static final long MAX_UNITS = 2_000_000;

  /** Thrown when the budget is used up. */
  static final class ExhaustedException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private ExhaustedException() {
      super("the search has used its " + MAX_UNITS + " units of work", null, false, false);
    }
  }

  private long usedUnits;

  void spend(long units) {
    usedUnits += units;
    if (usedUnits > MAX_UNITS) {
      throw new ExhaustedException();
    }
  }
}
