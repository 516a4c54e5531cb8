package walsim.sql.system;

import static walsim.sql.system.SystemObjectFactory.createFunction;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.Engine;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.type.Datum;
import walsim.engine.type.SnapshotValue;
import walsim.engine.xact.Snapshot;
import walsim.sql.ColumnDefinition;
import walsim.sql.executor.SessionFunction;
import walsim.sql.executor.StatementContext;
import walsim.wal.Xids;

/** The functions of 64-bit transaction ids and snapshots, under their two sets of names. */
final class XidFunctions {
  private XidFunctions() {}

  static List<SessionFunction> listFunctions() {
    var functions = new ArrayList<SessionFunction>();
    functions.addAll(
        createFunctions("pg_current_xact_id", "pg_xact_status", "pg_", "xid8", "pg_snapshot"));
    functions.addAll(
        createFunctions("txid_current", "txid_status", "txid_", "int8", "txid_snapshot"));
    return functions;
  }

  private static List<SessionFunction> createFunctions(
      String currentName, String statusName, String prefix, String xidType, String snapshotType) {
    List<ColumnDefinition> xipColumns =
        SystemObjectFactory.parseColumns(prefix + "snapshot_xip " + xidType);
    return List.of(
        SessionFunction.ofRows(
            prefix + "snapshot_xip",
            List.of(SystemObjectFactory.getType(snapshotType)),
            xipColumns,
            true,
            (_, arguments) ->
                SystemObjectFactory.toDatums(
                    xipColumns,
                    SnapshotValue.of(arguments[0]).running().stream()
                        .map(SystemObjectFactory.Row::of)
                        .toList())),
        createFunction(currentName, "", xidType, (context, _) -> assignXid(context)).toStable(),
        createFunction(currentName + "_if_assigned", "", xidType, (context, _) -> findXid(context)),
        createFunction(
            statusName,
            xidType,
            "text",
            (context, arguments) -> findStatus(context, arguments[0].toLong())),
        createFunction(
            prefix + "current_snapshot", "", snapshotType, (context, _) -> getSnapshot(context)),
        createFunction(
            prefix + "snapshot_xmin",
            snapshotType,
            xidType,
            (_, arguments) -> SnapshotValue.of(arguments[0]).xmin()),
        createFunction(
            prefix + "snapshot_xmax",
            snapshotType,
            xidType,
            (_, arguments) -> SnapshotValue.of(arguments[0]).xmax()),
        createFunction(
            prefix + "visible_in_snapshot",
            xidType + ", " + snapshotType,
            "bool",
            (_, arguments) -> SnapshotValue.of(arguments[1]).isVisible(arguments[0].toLong())));
  }

  private static @Nullable Long assignXid(StatementContext context) {
    if (context.node().getPrimary() == null) {
      throw new SqlException(
          SqlState.READ_ONLY_SQL_TRANSACTION,
          "cannot execute pg_current_xact_id() during recovery");
    }
    context.transaction().assignXidWithoutWrite();
    return findXid(context);
  }

  private static @Nullable Long findXid(StatementContext context) {
    int xid = context.transaction().topXid();
    return xid == Xids.NONE
        ? null
        : Xids.toFullXid(xid, context.session().engine().procArray().computeNextKnownXid());
  }

  /** Returns null for a xid that is too old to have a status. */
  private static @Nullable String findStatus(StatementContext context, long fullXid) {
    Engine engine = context.session().engine();
    long nextXid = engine.procArray().computeNextKnownXid();
    int xid = (int) fullXid;
    if (!Xids.isNormal(xid)) {
      return xid == Xids.NONE ? null : "committed";
    }
    if (Long.compareUnsigned(fullXid, nextXid) >= 0) {
      throw new SqlException(
          SqlState.INVALID_PARAMETER_VALUE,
          "transaction ID " + Long.toUnsignedString(fullXid) + " is in the future");
    }
    if (nextXid - fullXid > Integer.MAX_VALUE) {
      return null;
    }
    // The snapshot precedes the read of the commit log, which a commit updates first.
    context.transaction().getSnapshot();
    Snapshot latest = engine.procArray().takeSnapshot(context.session().backend().proc());
    return switch (engine.commitLog().getStatus(xid)) {
      case ABORTED -> "aborted";
      case COMMITTED ->
          latest.isRunning(xid, engine.subtransactions()) ? "in progress" : "committed";
      default -> latest.isRunning(xid, engine.subtransactions()) ? "in progress" : "aborted";
    };
  }

  /**
   * Lists the top-level xids of other transactions. PostgreSQL lists none on a standby, where it
   * cannot tell them from subtransactions.
   */
  private static Datum getSnapshot(StatementContext context) {
    Engine engine = context.session().engine();
    Snapshot snapshot = context.transaction().getSnapshot();
    long nextXid = engine.procArray().computeNextKnownXid();
    var running = new ArrayList<Long>();
    for (int xid : snapshot.xids()) {
      if (xid != context.transaction().topXid()) {
        running.add(Xids.toFullXid(xid, nextXid));
      }
    }
    return new SnapshotValue(
            Xids.toFullXid(snapshot.xmin(), nextXid),
            Xids.toFullXid(snapshot.xmax(), nextXid),
            running)
        .toDatum();
  }
}
