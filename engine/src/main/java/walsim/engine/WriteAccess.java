package walsim.engine;

import walsim.engine.buffer.Buffer;
import walsim.engine.xact.Proc;
import walsim.wal.RecordBuilder;
import walsim.wal.RelFileLocator;
import walsim.wal.record.TransactionEndRecord;

/**
 * The write operations that sessions need from a primary. The caller holds its session's LWLock.
 */
public interface WriteAccess {
  /** Assigns an xid to a transaction or, if that has one, to a subtransaction of it. */
  int assignXid(Proc proc);

  /** Inserts a WAL record that changes no page. */
  void insertRecord(RecordBuilder record);

  /**
   * Logs a commit or abort, makes a commit as durable as synchronous_commit requires, and sets the
   * status in the commit log. On return the transaction is still in the proc array.
   */
  Durability recordOutcome(
      TransactionEndRecord endRecord, Backend backend, boolean mayAwaitStandbys);

  /**
   * Prunes a heap page if it is short of free space. The caller holds a pin and no content lock.
   */
  void pruneIfUseful(RelFileLocator locator, int fillFactor, Buffer buffer);
}
