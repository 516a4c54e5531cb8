package walsim.analysis.forecast;

import java.util.List;
import walsim.engine.lock.LockTag;
import walsim.wal.Lsn;
import walsim.wal.RecordKind;
import walsim.wal.Xids;
import walsim.wal.record.SnapshotConflict;

/** A WAL record that can make replay wait for queries, or that releases a recovery lock. */
public sealed interface ConflictEvent {
  long lsn();

  /** The database's OID, or 0 for shared relations and for a batch. */
  int database();

  /** A single record that can block replay and cancel a query. */
  sealed interface Blocking extends ConflictEvent {}

  /**
   * A record with a snapshot conflict horizon.
   *
   * @param xmin the xmin of the standby's new snapshots at {@code lsn}, or {@link Xids#NONE}
   */
  record SnapshotCleanup(
      long lsn,
      RecordKind kind,
      SnapshotConflictCause cause,
      int file,
      SnapshotConflict conflict,
      int xmin)
      implements Blocking {
    @Override
    public int database() {
      return conflict.database();
    }
  }

  /** Redo waits until no query has a buffer pin on a page of {@code file}. */
  record CleanupLock(long lsn, RecordKind kind, int database, int file) implements Blocking {}

  /**
   * The records from {@code lsn} to {@code lastLsn} that take a cleanup lock, in any database.
   *
   * @param locks the first of those records for each file
   */
  record CleanupLockBatch(long lsn, long lastLsn, long recordCount, List<CleanupLock> locks)
      implements ConflictEvent {
    @Override
    public int database() {
      return 0;
    }
  }

  record DatabaseDrop(long lsn, RecordKind kind, int database) implements Blocking {}

  record LockRelease(long lsn, ExclusiveLock lock) implements ConflictEvent {
    @Override
    public int database() {
      return lock.database();
    }
  }

  /** An AccessExclusiveLock. Later records of its transaction determine its purpose. */
  final class ExclusiveLock implements Blocking {
    private final long lsn;
    private final LockTag tag;
    private final int xid;
    long releaseLsn = Lsn.MAX;
    boolean isForTruncation;

    /** Whether the transaction creates the relation, in which case no query can be using it. */
    boolean isForCreation;

    /** The end of the transaction that created the relation; {@link Lsn#NONE} if not in the WAL. */
    long creationLsn = Lsn.NONE;

    ExclusiveLock(long lsn, LockTag tag, int xid) {
      this.lsn = lsn;
      this.tag = tag;
      this.xid = xid;
    }

    @Override
    public long lsn() {
      return lsn;
    }

    @Override
    public int database() {
      return tag.field1();
    }

    public int xid() {
      return xid;
    }

    public int relation() {
      return tag.field2();
    }

    /** {@link Lsn#MAX} if the lock is still held at the end of the WAL. */
    public long releaseLsn() {
      return releaseLsn;
    }

    /** Whether vacuum took the lock to truncate the relation. */
    public boolean isForTruncation() {
      return isForTruncation;
    }
  }
}
