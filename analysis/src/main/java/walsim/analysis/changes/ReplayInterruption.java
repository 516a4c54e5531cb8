package walsim.analysis.changes;

/** Ends a replay early. {@link ChangeReader} catches it. */
final class ReplayInterruption extends RuntimeException {
  private static final long serialVersionUID = 1;

  enum Reason {
    /** The one selected transaction was read. */
    FINISHED,
    /** A table whose records were skipped has become selected, as by a rename. */
    STALE_PAGES
  }

  private final Reason reason;

  ReplayInterruption(Reason reason) {
    super(reason.name());
    this.reason = reason;
  }

  Reason reason() {
    return reason;
  }
}
