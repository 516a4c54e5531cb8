package walsim.sql.system;

import static walsim.sql.system.SystemObjectFactory.createView;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.Backend;
import walsim.engine.Engine;
import walsim.engine.Session;
import walsim.engine.lock.LockManager;
import walsim.engine.lock.LockTag;
import walsim.sql.executor.StatementContext;
import walsim.sql.executor.VirtualTable;
import walsim.sql.system.SystemObjectFactory.Row;
import walsim.wal.Xids;

/** pg_locks, and pg_prepared_xacts, whose transactions hold locks without a process. */
final class LockViews {
  private LockViews() {}

  static List<VirtualTable> listTables() {
    return List.of(
        createView(
            "pg_locks",
            """
            locktype text, database oid, relation oid, page int4, tuple int2, virtualxid text,
            transactionid xid, classid oid, objid oid, objsubid int2, virtualtransaction text,
            pid int4, mode text, granted bool, fastpath bool, waitstart timestamptz
            """,
            context -> listLocks(context.session().engine())),
        createView(
            "pg_prepared_xacts",
            "transaction xid, gid text, prepared timestamptz, owner name, database name",
            LockViews::listPreparedTransactions));
  }

  private static List<Row> listLocks(Engine engine) {
    var backends = new HashMap<Integer, Backend>();
    for (Session session : engine.sessions().list()) {
      backends.put(session.backend().pid(), session.backend());
    }
    LockManager.Status status = engine.lockManager().getStatus();
    var rows = new ArrayList<Row>();
    for (LockManager.Grant grant : status.grants()) {
      rows.add(describeLock(grant, true, backends.get(grant.owner().pid())));
    }
    for (LockManager.Grant waiter : status.waiters()) {
      rows.add(describeLock(waiter, false, backends.get(waiter.owner().pid())));
    }
    return rows;
  }

  /** {@code backend} is null for the startup process and for a prepared transaction. */
  private static Row describeLock(
      LockManager.Grant lock, boolean isGranted, @Nullable Backend backend) {
    LockTag tag = lock.tag();
    int pid = lock.owner().pid();
    boolean isObject = !tag.isRelation() && !tag.isTransaction();
    String virtualTransaction =
        pid == 0
            ? "-1/" + Xids.format(lock.xid())
            : pid + "/" + (backend == null ? 0 : backend.transactionNumber() + 1);
    return Row.of(
        tag.getTypeName(),
        tag.isTransaction() ? null : tag.field1(),
        tag.isRelation() ? tag.field2() : null,
        null,
        null,
        null,
        tag.isTransaction() ? tag.field1() : null,
        isObject ? tag.field2() : null,
        isObject ? tag.field3() : null,
        isObject ? 0 : null,
        virtualTransaction,
        pid == 0 ? null : pid,
        lock.mode().label(),
        isGranted,
        false,
        isGranted ? null : lock.owner().waitStart());
  }

  /** As in PostgreSQL, a standby lists no prepared transaction until it is promoted. */
  private static List<Row> listPreparedTransactions(StatementContext context) {
    if (context.node().getPrimary() == null) {
      return List.of();
    }
    return context.session().engine().preparedTransactions().list().stream()
        .map(prepare ->
            Row.of(
                prepare.xid(),
                prepare.gid(),
                prepare.time(),
                ActivityViews.OWNER_NAME,
                ActivityViews.DATABASE_NAME))
        .toList();
  }
}
