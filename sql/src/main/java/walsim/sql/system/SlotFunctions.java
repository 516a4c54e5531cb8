package walsim.sql.system;

import java.util.List;
import java.util.function.BiFunction;
import walsim.engine.ControlFile;
import walsim.engine.Engine;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.replication.LogicalSlot;
import walsim.engine.replication.PhysicalSlot;
import walsim.engine.replication.ReplicationSlotManager;
import walsim.engine.replication.SlotOwner;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.engine.type.Datum;
import walsim.sql.ColumnDefinition;
import walsim.sql.SqlErrors;
import walsim.sql.executor.SessionFunction;
import walsim.sql.executor.StatementContext;
import walsim.wal.Lsn;
import walsim.wal.Xids;

/** The functions for physical slots, and those that take a slot of either kind (slotfuncs.c). */
final class SlotFunctions {
  private SlotFunctions() {}

  static List<SessionFunction> listFunctions() {
    return List.of(
        createRecordFunction(
                "pg_create_physical_replication_slot",
                List.of(DataTypes.NAME, DataTypes.BOOL, DataTypes.BOOL),
                "slot_name name, lsn pg_lsn",
                SlotFunctions::createPhysicalSlot)
            .withParameterNames(
                List.of("slot_name", "immediately_reserve", "temporary"),
                List.of("false", "false")),
        createRecordFunction(
                "pg_replication_slot_advance",
                List.of(DataTypes.NAME, SystemObjectFactory.getType("pg_lsn")),
                "slot_name name, end_lsn pg_lsn",
                SlotFunctions::advanceSlot)
            .withParameterNames(List.of("slot_name", "upto_lsn"), List.of()),
        SystemObjectFactory.createFunction(
            "pg_drop_replication_slot", "name", "void", SlotFunctions::dropSlot));
  }

  static SessionFunction createRecordFunction(
      String name,
      List<DataType> parameters,
      String columnList,
      BiFunction<StatementContext, Datum[], SystemObjectFactory.Row> body) {
    List<ColumnDefinition> columns = SystemObjectFactory.parseColumns(columnList);
    return SessionFunction.ofRows(
        name,
        parameters,
        columns,
        false,
        (context, arguments) ->
            SystemObjectFactory.toDatums(columns, List.of(body.apply(context, arguments))));
  }

  private static SystemObjectFactory.Row createPhysicalSlot(
      StatementContext context, Datum[] arguments) {
    if (arguments[2].toBoolean()) {
      throw SqlErrors.createUnsupportedError("temporary replication slots");
    }
    Engine engine = context.session().engine();
    String name = getSlotName(arguments);
    try (ReplicationSlotManager.AcquiredSlot acquiredSlot =
        engine.slots().reserve(name, getOwner(context))) {
      acquiredSlot.checkSlotLimit();
      // No WAL is removed while the name is reserved, so the WAL of this checkpoint still exists.
      long restartLsn =
          arguments[1].toBoolean()
              ? ControlFile.read(engine.disk(), "").checkpoint().redoLsn()
              : Lsn.NONE;
      context.listener().beforePhysicalSlotMove(name, restartLsn);
      acquiredSlot.save(new PhysicalSlot(name, restartLsn, Xids.NONE, Xids.NONE, null));
      return SystemObjectFactory.Row.of(name, SystemObjectFactory.toNullableLsn(restartLsn));
    }
  }

  private static SystemObjectFactory.Row advanceSlot(StatementContext context, Datum[] arguments) {
    String name = getSlotName(arguments);
    long targetLsn = arguments[1].toLong();
    if (targetLsn == Lsn.NONE) {
      throw new SqlException(SqlState.INVALID_PARAMETER_VALUE, "invalid target WAL LSN");
    }
    // An LSN is unsigned.
    targetLsn = targetLsn < 0 ? Lsn.MAX : targetLsn;
    ReplicationSlotManager slots = context.session().engine().slots();
    if (slots.find(name).filter(state -> state.slot() instanceof LogicalSlot).isPresent()) {
      context.listener().beforeSlotAdvance(name);
      return SystemObjectFactory.Row.of(
          name,
          context
              .node()
              .getPublisher()
              .slotCommands()
              .advanceSlot(context.session().backend(), name, targetLsn));
    }
    try (ReplicationSlotManager.AcquiredSlot acquiredSlot =
        slots.acquire(name, getOwner(context))) {
      long endLsn = Math.min(targetLsn, SlotView.getEndLsn(context));
      if (!(acquiredSlot.getSlot() instanceof PhysicalSlot slot) || slot.restartLsn() == Lsn.NONE) {
        throw new SqlException(
                SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE,
                "replication slot \"" + name + "\" cannot be advanced")
            .withDetail("This slot has never previously reserved WAL, or it has been invalidated.");
      }
      if (endLsn < slot.restartLsn()) {
        throw new SqlException(
            SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE,
            "cannot advance replication slot to %s, minimum is %s"
                .formatted(Lsn.format(endLsn), Lsn.format(slot.restartLsn())));
      }
      context.listener().beforePhysicalSlotMove(name, endLsn);
      acquiredSlot.updateInMemory(slot.withRestartLsn(endLsn));
      return SystemObjectFactory.Row.of(name, endLsn);
    }
  }

  private static Datum dropSlot(StatementContext context, Datum[] arguments) {
    String name = getSlotName(arguments);
    context.node().getPublisher().slotCommands().dropSlot(name, getOwner(context));
    context.listener().afterDropSlot(name);
    return SessionFunction.VOID_VALUE;
  }

  private static String getSlotName(Datum[] arguments) {
    return SystemObjectFactory.toName(arguments[0]);
  }

  private static SlotOwner getOwner(StatementContext context) {
    return SlotOwner.of(context.session().backend().pid());
  }
}
