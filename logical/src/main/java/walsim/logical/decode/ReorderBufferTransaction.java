package walsim.logical.decode;

import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import walsim.engine.replication.LogicalSlot;
import walsim.engine.xact.XidList;
import walsim.logical.protocol.LogicalMessage;
import walsim.wal.record.Invalidation;
import walsim.wal.record.PrepareRecord;

/** A transaction whose first change has been decoded, and whose end has not (ReorderBufferTXN). */
final class ReorderBufferTransaction {
  final int xid;
  final ChangeQueue changes;

  /** The start of the record with the first change. */
  final long firstLsn;

  /** The historic snapshot at the transaction's first change. */
  final long baseSnapshot;

  /** The last restart point before the transaction's first change. */
  final LogicalSlot.RestartPoint restart;

  /** The subtransactions that logged a change, including those that were rolled back. */
  final XidList subxids = new XidList();

  /**
   * The invalidations that the transaction logged, including those of subtransactions that were
   * rolled back.
   */
  final InvalidationArray invalidations = new InvalidationArray();

  /** Whether the transaction has logged an invalidation. */
  boolean hasCatalogChanges;

  /**
   * The invalidations that other transactions' commits have queued among its changes. They are
   * separate from {@link #invalidations}, which its own commit distributes.
   */
  final Set<Invalidation> distributedInvalidations = new LinkedHashSet<>(0);

  /** The PREPARE record, or null until it is decoded. */
  @Nullable PrepareInfo prepareInfo;

  /** Whether the changes were sent at the PREPARE record and have been freed. */
  boolean sent;

  /** A PREPARE record with its start and end LSN. */
  record PrepareInfo(PrepareRecord prepare, long lsn, long endLsn) {
    LogicalMessage.Prepared toMessage(LogicalMessage.TwoPhaseStep step) {
      return new LogicalMessage.Prepared(
          step, lsn, endLsn, prepare.time(), prepare.xid(), prepare.gid());
    }
  }

  ReorderBufferTransaction(
      int xid,
      ChangeQueue changes,
      long firstLsn,
      long baseSnapshot,
      LogicalSlot.RestartPoint restart) {
    this.xid = xid;
    this.changes = changes;
    this.firstLsn = firstLsn;
    this.baseSnapshot = baseSnapshot;
    this.restart = restart;
  }
}
