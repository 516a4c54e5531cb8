package walsim.engine.xact;

/** The primary's running transactions as known to a standby. Guarded by the proc-array LWLock. */
public interface RecoveryXids {
  /** Appends the running xids that precede {@code xmax} to the given list. */
  void collectXids(int xmax, XidList destination);

  /** Whether a snapshot with this xmin may lack subtransactions. */
  boolean isOverflowedAt(int xmin);
}
