package walsim.sql.executor;

/** A wait that only the executor can identify. The lock manager reports lock waits. */
public enum WaitEvent {
  NONE,
  /** The statement is in {@code pg_sleep}. */
  PG_SLEEP,
  /** The statement creates a slot on a standby, and waits for a running-xacts record. */
  RUNNING_XACTS,
  /** The statement waits until its standby can copy a failover slot. */
  SLOT_SYNC,
  /** The statement is a subscription command, which can wait for the publisher. */
  PUBLISHER
}
