package walsim.primary.heap;

/** The result of an attempt to update or delete one version of a row (TM_Result). */
public sealed interface ChangeResult {
  /**
   * The version was changed.
   *
   * @param tid the new version of an update, which needs index entries unless it is heap-only
   */
  record Changed(long tid, boolean heapOnly) implements ChangeResult {}

  /** Another transaction has committed an update. {@code tuple} is a copy of the newest version. */
  record Superseded(long tid, byte[] tuple) implements ChangeResult {}

  /** Another transaction has deleted the row, or this transaction has already changed it. */
  record Deleted() implements ChangeResult {}
}
