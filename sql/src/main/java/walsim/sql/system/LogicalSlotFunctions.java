package walsim.sql.system;

import static walsim.sql.system.SystemObjectFactory.createFunction;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import walsim.engine.replication.OutputPlugin;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.engine.type.Datum;
import walsim.logical.decode.SlotOptions;
import walsim.logical.publish.Publisher;
import walsim.sql.ColumnDefinition;
import walsim.sql.SqlErrors;
import walsim.sql.executor.SessionFunction;
import walsim.sql.executor.StatementContext;
import walsim.sql.system.SystemObjectFactory.Row;

/** The functions that create, read and synchronize logical slots (slotfuncs.c, logicalfuncs.c). */
final class LogicalSlotFunctions {
  /** The most plugin options of one call. Each count is an overload, in place of VARIADIC. */
  private static final int MAX_OPTION_COUNT = 10;

  private LogicalSlotFunctions() {}

  static List<SessionFunction> listFunctions() {
    var functions = new ArrayList<SessionFunction>();
    functions.add(defineCreateSlot());
    functions.add(
        createFunction(
            "pg_sync_replication_slots",
            "",
            "void",
            (context, _) -> {
              context.node().getSlotSynchronizer().synchronizeSlots(context.session().backend());
              return SessionFunction.VOID_VALUE;
            }));
    for (SlotChangesFunction function : SlotChangesFunction.values()) {
      addOverloads(function, functions);
    }
    return functions;
  }

  private static SessionFunction defineCreateSlot() {
    return SlotFunctions.createRecordFunction(
            "pg_create_logical_replication_slot",
            List.of(DataTypes.NAME, DataTypes.NAME, DataTypes.BOOL, DataTypes.BOOL, DataTypes.BOOL),
            "slot_name name, lsn pg_lsn",
            LogicalSlotFunctions::createSlot)
        .withParameterNames(
            List.of("slot_name", "plugin", "temporary", "twophase", "failover"),
            List.of("false", "false", "false"));
  }

  private static Row createSlot(StatementContext context, Datum[] arguments) {
    if (arguments[2].toBoolean()) {
      throw SqlErrors.createUnsupportedError("a temporary replication slot");
    }
    String name = SystemObjectFactory.toName(arguments[0]);
    var options =
        new SlotOptions(
            OutputPlugin.ofLabel(SystemObjectFactory.toName(arguments[1])),
            arguments[3].toBoolean(),
            arguments[4].toBoolean());
    Publisher publisher = context.node().getPublisher();
    context.listener().beforeCreateSlot(name);
    long consistentLsn = publisher.slotCommands().createSlot(context.transaction(), name, options);
    context.listener().afterCreateSlot(name, options, consistentLsn);
    return Row.of(name, consistentLsn);
  }

  private static void addOverloads(SlotChangesFunction function, List<SessionFunction> functions) {
    List<ColumnDefinition> columns =
        SystemObjectFactory.parseColumns(
            "lsn pg_lsn, xid xid, data " + (function.isBinary() ? "bytea" : "text"));
    for (int optionCount = 0; optionCount <= MAX_OPTION_COUNT; optionCount++) {
      var parameters =
          new ArrayList<DataType>(
              List.of(DataTypes.NAME, columns.getFirst().type(), DataTypes.INT4));
      parameters.addAll(Collections.nCopies(2 * optionCount, DataTypes.TEXT));
      functions.add(
          SessionFunction.ofRows(
                  function.label(),
                  parameters,
                  columns,
                  true,
                  (context, arguments) -> new SlotChangesCall(function, arguments).execute(context))
              .toNonStrict());
    }
  }
}
