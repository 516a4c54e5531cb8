package walsim.engine.replication;

import org.jspecify.annotations.Nullable;
import walsim.wal.ByteWriter;

/** The persistent state of a replication slot (ReplicationSlotPersistentData). */
public sealed interface ReplicationSlot permits PhysicalSlot, LogicalSlot {
  String name();

  /** The oldest LSN that the consumer may need, or {@code Lsn.NONE} if no WAL is reserved. */
  long restartLsn();

  /** The oldest xid that the consumer needs in any table, or {@code Xids.NONE}. */
  int xmin();

  /** The oldest xid that the consumer needs in the catalog, or {@code Xids.NONE}. */
  int catalogXmin();

  /** Null while the slot is usable. An invalidated slot retains neither WAL nor rows. */
  @Nullable InvalidationCause invalidation();

  ReplicationSlot withInvalidation(InvalidationCause cause);

  /** Returns the contents of the slot's file. */
  ByteWriter serialize();
}
