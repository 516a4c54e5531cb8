package walsim.engine.replication;

import org.jspecify.annotations.Nullable;
import walsim.wal.ByteReader;
import walsim.wal.ByteWriter;
import walsim.wal.Lsn;
import walsim.wal.MalformedWalException;
import walsim.wal.Xids;

/**
 * A logical replication slot.
 *
 * @param confirmedLsn the consumer has every transaction whose end record precedes this LSN
 * @param twoPhaseAt the LSN from which prepares are sent at their PREPARE record, or {@code
 *     Lsn.NONE} if two-phase is disabled
 * @param isFailover whether standbys synchronize the slot
 * @param isSynced whether this is a standby's copy of its primary's slot, also after a promotion
 */
public record LogicalSlot(
    String name,
    RestartPoint restart,
    long confirmedLsn,
    long twoPhaseAt,
    @Nullable InvalidationCause invalidation,
    OutputPlugin plugin,
    boolean isFailover,
    boolean isSynced)
    implements ReplicationSlot {
  /**
   * A restart point and its catalog snapshot: a running-xacts, shutdown checkpoint or
   * end-of-recovery record that precedes the first change of every unsent transaction.
   *
   * @param catalogXmin every transaction before this xid had finished at {@code lsn}
   * @param committed the later xids that had committed a catalog change at {@code lsn}
   */
  public record RestartPoint(long lsn, int catalogXmin, int[] committed) {}

  /** Reads the fields that follow {@code restartLsn}. Older files end after {@code twoPhaseAt}. */
  public static LogicalSlot read(String name, long restartLsn, ByteReader in) {
    var restart = new RestartPoint(restartLsn, in.readInt32(), in.readInt32Array(in.readInt32()));
    long confirmedLsn = in.readInt64();
    long twoPhaseAt = in.readInt64();
    boolean hasOptions = in.remaining() > 0;
    return new LogicalSlot(
        name,
        restart,
        confirmedLsn,
        twoPhaseAt,
        hasOptions ? InvalidationCause.read(in) : null,
        hasOptions ? readPlugin(in) : OutputPlugin.PGOUTPUT,
        hasOptions && in.readBoolean(),
        hasOptions && in.readBoolean());
  }

  @SuppressWarnings("EnumOrdinal")
  private static OutputPlugin readPlugin(ByteReader in) {
    int code = in.readUint8();
    if (code >= OutputPlugin.values().length) {
      throw new MalformedWalException("unknown output plugin " + code);
    }
    return OutputPlugin.values()[code];
  }

  @Override
  @SuppressWarnings("EnumOrdinal")
  public ByteWriter serialize() {
    var out = new ByteWriter().writeInt64(restart.lsn).writeInt32(restart.catalogXmin);
    out.writeInt32(restart.committed.length).writeInt32Array(restart.committed);
    InvalidationCause.write(invalidation, out.writeInt64(confirmedLsn).writeInt64(twoPhaseAt));
    return out.writeUint8(plugin.ordinal()).writeBoolean(isFailover).writeBoolean(isSynced);
  }

  @Override
  public long restartLsn() {
    return restart.lsn;
  }

  @Override
  public int xmin() {
    return Xids.NONE;
  }

  @Override
  public int catalogXmin() {
    return restart.catalogXmin;
  }

  public boolean isTwoPhase() {
    return twoPhaseAt != Lsn.NONE;
  }

  @Override
  public LogicalSlot withInvalidation(InvalidationCause cause) {
    return new LogicalSlot(
        name, restart, confirmedLsn, twoPhaseAt, cause, plugin, isFailover, isSynced);
  }

  public LogicalSlot withProgress(RestartPoint newRestart, long newConfirmedLsn) {
    return new LogicalSlot(
        name, newRestart, newConfirmedLsn, twoPhaseAt, invalidation, plugin, isFailover, isSynced);
  }

  /** Enables two-phase decoding from {@code lsn}, which also becomes the confirmed LSN. */
  public LogicalSlot withTwoPhaseAt(long lsn) {
    return new LogicalSlot(name, restart, lsn, lsn, invalidation, plugin, isFailover, isSynced);
  }

  public LogicalSlot withFailover(boolean failover) {
    return new LogicalSlot(
        name, restart, confirmedLsn, twoPhaseAt, invalidation, plugin, failover, isSynced);
  }

  /** Returns a standby's copy of this slot. */
  public LogicalSlot toSynced() {
    return new LogicalSlot(
        name, restart, confirmedLsn, twoPhaseAt, invalidation, plugin, isFailover, true);
  }
}
