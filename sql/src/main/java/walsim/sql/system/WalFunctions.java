package walsim.sql.system;

import static java.util.Objects.requireNonNull;
import static walsim.sql.system.SystemObjectFactory.createFunction;

import java.math.BigDecimal;
import java.util.List;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.type.Datum;
import walsim.engine.type.NumericValue;
import walsim.primary.Primary;
import walsim.primary.log.WalWriter;
import walsim.sql.executor.SessionFunction;
import walsim.sql.executor.StatementContext;
import walsim.wal.Lsn;
import walsim.wal.WalLayout;
import walsim.wal.record.XlogRecords;

/** The functions that report or advance a primary's WAL position (xlogfuncs.c). */
final class WalFunctions {
  private static final int MAX_RESTORE_POINT_NAME_BYTES = 63;

  private WalFunctions() {}

  static List<SessionFunction> listFunctions() {
    return List.of(
        // walsim writes WAL and flushes it in one step.
        createFunction(
            "pg_current_wal_lsn", "", "pg_lsn", (context, _) -> getWal(context).flushedLsn()),
        createFunction(
            "pg_current_wal_flush_lsn", "", "pg_lsn", (context, _) -> getWal(context).flushedLsn()),
        createFunction(
            "pg_current_wal_insert_lsn",
            "",
            "pg_lsn",
            (context, _) -> getWal(context).insertedLsn()),
        createFunction(
            "pg_switch_wal", "", "pg_lsn", (context, _) -> getWal(context).switchSegment()),
        createFunction(
            "pg_log_standby_snapshot", "", "pg_lsn", (context, _) -> logStandbySnapshot(context)),
        createFunction(
            "pg_create_restore_point", "text", "pg_lsn", WalFunctions::createRestorePoint),
        createFunction("pg_walfile_name", "pg_lsn", "text", WalFunctions::formatWalFileName),
        createFunction(
            "pg_wal_lsn_diff",
            "pg_lsn, pg_lsn",
            "numeric",
            (_, arguments) ->
                NumericValue.of(toDecimal(arguments[0]).subtract(toDecimal(arguments[1])))
                    .toDatum()));
  }

  private static BigDecimal toDecimal(Datum lsn) {
    return new BigDecimal(Long.toUnsignedString(lsn.toLong()));
  }

  private static WalWriter getWal(StatementContext context) {
    return getWal(context, "WAL control functions");
  }

  private static WalWriter getWal(StatementContext context, String hintSubject) {
    Primary primary = context.node().getPrimary();
    if (primary == null) {
      throw new SqlException(SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE, "recovery is in progress")
          .withHint(hintSubject + " cannot be executed during recovery.");
    }
    return primary.wal();
  }

  /** The flush replaces the WAL writer's, which would otherwise delay a standby's new slot. */
  private static long logStandbySnapshot(StatementContext context) {
    WalWriter wal = getWal(context, "pg_log_standby_snapshot()");
    requireNonNull(context.node().getPrimary()).checkpointer().logStandbySnapshot();
    long lsn = wal.insertedLsn();
    wal.flush(lsn);
    return lsn;
  }

  private static long createRestorePoint(StatementContext context, Datum[] arguments) {
    WalWriter wal = getWal(context);
    if (arguments[0].length() > MAX_RESTORE_POINT_NAME_BYTES) {
      throw new SqlException(
          SqlState.INVALID_PARAMETER_VALUE,
          "value too long for restore point (maximum "
              + MAX_RESTORE_POINT_NAME_BYTES
              + " characters)");
    }
    String name = SystemObjectFactory.toText(arguments[0]);
    long timestamp = XlogRecords.toTimestamp(context.session().engine().runtime().now());
    long lsn = wal.insert(new XlogRecords.RestorePoint(timestamp, name).toRecord()).endLsn();
    context
        .session()
        .engine()
        .log()
        .write("restore point \"" + name + "\" created at " + Lsn.format(lsn));
    return lsn;
  }

  /** As in PostgreSQL 15, an LSN at a segment boundary belongs to the preceding segment. */
  private static String formatWalFileName(StatementContext context, Datum[] arguments) {
    WalLayout layout = WalLayout.DEFAULT;
    return layout.formatSegmentName(
        getWal(context, "pg_walfile_name()").timeline(),
        Long.divideUnsigned(arguments[0].toLong() - 1, layout.segmentSize()));
  }
}
