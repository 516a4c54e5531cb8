package walsim.sql.system;

import java.util.ArrayList;
import java.util.List;
import walsim.engine.Engine;
import walsim.engine.catalog.Catalog;
import walsim.engine.replication.InvalidationCause;
import walsim.engine.replication.LogicalSlot;
import walsim.engine.replication.ReplicationSlot;
import walsim.engine.replication.SlotOwner;
import walsim.engine.replication.SlotState;
import walsim.engine.replication.WalKeepLimits;
import walsim.primary.Primary;
import walsim.sql.ColumnDefinition;
import walsim.sql.executor.SessionFunction;
import walsim.sql.executor.StatementContext;
import walsim.sql.executor.VirtualTable;
import walsim.wal.ReadableWal;
import walsim.wal.WalLayout;

/** pg_replication_slots, with the columns of PostgreSQL 18, and the WAL that a node retains. */
final class SlotView {
  private SlotView() {}

  static List<VirtualTable> listTables() {
    return List.of(
        SystemObjectFactory.createView(
            "pg_replication_slots",
            """
            slot_name name, plugin name, slot_type text, datoid oid, database name, temporary bool,
            active bool, active_pid int4, xmin xid, catalog_xmin xid, restart_lsn pg_lsn,
            confirmed_flush_lsn pg_lsn, wal_status text, safe_wal_size int8, two_phase bool,
            two_phase_at pg_lsn, inactive_since timestamptz, conflicting bool,
            invalidation_reason text, failover bool, synced bool
            """,
            SlotView::readSlots));
  }

  static List<SessionFunction> listFunctions() {
    List<ColumnDefinition> columns = SystemObjectFactory.parseColumns("name text, size int8");
    return List.of(
        SessionFunction.ofRows(
            "pg_ls_waldir",
            List.of(),
            columns,
            true,
            (context, _) -> SystemObjectFactory.toDatums(columns, listSegments(context))));
  }

  /** The flushed LSN of a primary, or the replayed LSN of a standby. */
  static long getEndLsn(StatementContext context) {
    Primary primary = context.node().getPrimary();
    return primary != null
        ? primary.wal().flushedLsn()
        : context.node().getRecoveryControl().getReplayedLsn();
  }

  private static List<SystemObjectFactory.Row> readSlots(StatementContext context) {
    Engine engine = context.session().engine();
    List<SlotState> states = engine.slots().list();
    if (states.isEmpty()) {
      return List.of();
    }
    var limits = new WalKeepLimits(engine.settings(), WalLayout.DEFAULT, getEndLsn(context));
    return states.stream().map(state -> createRow(state, limits)).toList();
  }

  private static SystemObjectFactory.Row createRow(SlotState state, WalKeepLimits limits) {
    ReplicationSlot slot = state.slot();
    LogicalSlot logical = slot instanceof LogicalSlot found ? found : null;
    InvalidationCause cause = slot.invalidation();
    SlotOwner owner = state.owner();
    return SystemObjectFactory.Row.of(
        slot.name(),
        logical == null ? null : logical.plugin().label(),
        logical == null ? "physical" : "logical",
        logical == null ? null : Catalog.LOCATOR.database(),
        logical == null ? null : "postgres",
        false,
        owner != null,
        owner == null ? null : owner.pid(),
        SystemObjectFactory.toNullableXid(slot.xmin()),
        SystemObjectFactory.toNullableXid(slot.catalogXmin()),
        cause == InvalidationCause.WAL_REMOVED
            ? null
            : SystemObjectFactory.toNullableLsn(slot.restartLsn()),
        logical == null ? null : logical.confirmedLsn(),
        limits.getWalStatus(slot),
        limits.getSafeWalSize(slot),
        logical != null && logical.isTwoPhase(),
        logical == null ? null : SystemObjectFactory.toNullableLsn(logical.twoPhaseAt()),
        owner == null ? state.inactiveSince() : null,
        logical == null ? null : cause == InvalidationCause.ROWS_REMOVED,
        cause == null ? null : cause.label(),
        logical != null && logical.isFailover(),
        logical != null && logical.isSynced());
  }

  /** Lists the segments of which the node has WAL, as if it stored them as files. */
  private static List<SystemObjectFactory.Row> listSegments(StatementContext context) {
    ReadableWal wal = context.node().getWal();
    WalLayout layout = wal.layout();
    long lastSegment = layout.getSegmentNumber(getEndLsn(context) - 1);
    var rows = new ArrayList<SystemObjectFactory.Row>();
    for (long segment = layout.getSegmentNumber(wal.readStartLsn());
        segment <= lastSegment;
        segment++) {
      int timeline = wal.history().getTimelineAt(layout.getSegmentStartLsn(segment + 1) - 1);
      rows.add(
          SystemObjectFactory.Row.of(
              layout.formatSegmentName(timeline, segment), layout.segmentSize()));
    }
    return rows;
  }
}
