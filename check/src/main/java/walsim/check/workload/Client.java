package walsim.check.workload;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import walsim.check.clientlog.ClientLogEntry;
import walsim.check.clientlog.ClientLogWriter;
import walsim.check.clientlog.RangeWrite;
import walsim.engine.Durability;
import walsim.engine.Isolation;
import walsim.engine.Session;
import walsim.engine.Transaction;
import walsim.engine.catalog.CatalogSnapshot;
import walsim.engine.catalog.Publication;
import walsim.engine.catalog.Table;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.scan.KeyRange;
import walsim.logical.publish.PublicationCommands;
import walsim.primary.Primary;
import walsim.primary.WriteStatements;
import walsim.wal.Xids;

/** A session that records its transactions in the client log. */
final class Client {
  private final Primary primary;
  private final WriteStatements statements;
  private final ClientLogWriter clientLog;
  private final List<RangeWrite> writes = new ArrayList<>();
  private final Map<String, Integer> writesAtSavepoint = new HashMap<>();
  final Session session;
  final RandomGenerator random;

  Client(Primary primary, Session session, ClientLogWriter clientLog, RandomGenerator random) {
    this.primary = primary;
    this.statements = primary.createStatements(session);
    this.clientLog = clientLog;
    this.session = session;
    this.random = random;
  }

  void begin() {
    writes.clear();
    writesAtSavepoint.clear();
    session.begin(Isolation.READ_COMMITTED);
  }

  Set<String> listTables() {
    return session.runQuery(transaction -> transaction.getTables().keySet());
  }

  /**
   * Creates {@code table} with the ids from 1 to {@code rows} and publishes it, unless it is
   * already published.
   */
  void ensureTable(String table, int rows, long value) {
    // Checking the catalog first avoids the table lock, which a prepared transaction may hold.
    if (session.runQuery(transaction -> isPublished(table, transaction.getCatalogSnapshot()))) {
      return;
    }
    runIgnoringDuplicate(() -> {
      begin();
      createTable(table);
      insert(table, new KeyRange(1, rows), value);
      commit();
    });
    runIgnoringDuplicate(() ->
        session.execute(transaction ->
            new PublicationCommands(primary, transaction)
                .create(WorkloadRunner.PUBLICATION, false, List.of())));
    runIgnoringDuplicate(() ->
        session.execute(transaction ->
            new PublicationCommands(primary, transaction)
                .addTables(WorkloadRunner.PUBLICATION, List.of(table))));
  }

  private static boolean isPublished(String table, CatalogSnapshot catalog) {
    return catalog
        .streamEntries(Publication.class)
        .filter(publication -> publication.name().equals(WorkloadRunner.PUBLICATION))
        .flatMap(publication -> catalog.listPublishedTables(publication).stream())
        .anyMatch(each -> each.name().equals(table));
  }

  private void runIgnoringDuplicate(Runnable creation) {
    try {
      creation.run();
    } catch (SqlException e) {
      if (!EnumSet.of(
              SqlState.DUPLICATE_TABLE, SqlState.DUPLICATE_OBJECT, SqlState.UNIQUE_VIOLATION)
          .contains(e.state())) {
        throw e;
      }
      session.rollback();
    }
  }

  void createTable(String table) {
    statements.createTable(table);
  }

  void dropTable(String table) {
    recordWrite(RangeWrite.Kind.DELETE, statements.dropTable(table), KeyRange.ALL, 0);
  }

  void truncate(String table) {
    recordWrite(RangeWrite.Kind.DELETE, statements.truncate(table), KeyRange.ALL, 0);
  }

  void insert(String table, KeyRange ids, long value) {
    recordWrite(RangeWrite.Kind.INSERT, statements.insert(table, ids, value), ids, value);
  }

  void addToValues(String table, KeyRange ids, long amount) {
    recordWrite(
        RangeWrite.Kind.ADD,
        statements.update(table, ids, value -> value + amount).table(),
        ids,
        amount);
  }

  void delete(String table, KeyRange ids) {
    recordWrite(RangeWrite.Kind.DELETE, statements.delete(table, ids).table(), ids, 0);
  }

  private void recordWrite(RangeWrite.Kind kind, Table table, KeyRange ids, long amount) {
    writes.add(new RangeWrite(kind, table.file(), ids, amount));
  }

  void createSavepoint(String name) {
    session.defineSavepoint(name);
    writesAtSavepoint.put(name, writes.size());
  }

  void rollbackTo(String savepoint) {
    session.rollbackToSavepoint(savepoint);
    writes.subList(requireNonNull(writesAtSavepoint.get(savepoint)), writes.size()).clear();
  }

  void commit() {
    endTransaction(ClientLogEntry.Kind.COMMITTED, true, session::commit);
  }

  void rollback() {
    endTransaction(
        ClientLogEntry.Kind.ROLLED_BACK,
        false,
        () -> {
          session.rollback();
          return Durability.NONE;
        });
  }

  /** A prepared transaction that this client can finish. */
  record PreparedTransaction(int xid, String gid) {}

  /** Returns the GID under which the workload prepares {@code xid}. */
  static String formatGid(int xid) {
    return "tx-" + Xids.format(xid);
  }

  PreparedTransaction prepare() {
    int xid = session.runQuery(Transaction::topXid);
    String gid = formatGid(xid);
    endTransaction(ClientLogEntry.Kind.PREPARED, true, () -> statements.prepare(gid));
    return new PreparedTransaction(xid, gid);
  }

  /** Commits {@code prepared} with probability 3/4, and otherwise rolls it back. */
  void finishPrepared(PreparedTransaction prepared) {
    boolean commit = random.nextInt(4) != 0;
    Durability durability = statements.finishPrepared(prepared.gid, commit);
    logOutcome(
        commit ? ClientLogEntry.Kind.COMMITTED : ClientLogEntry.Kind.ROLLED_BACK,
        prepared.xid,
        durability);
  }

  private void endTransaction(
      ClientLogEntry.Kind outcome, boolean mayCommit, Supplier<Durability> endAction) {
    int xid = session.runQuery(Transaction::topXid);
    if (xid != Xids.NONE && mayCommit) {
      clientLog.logIntent(xid, writes);
    }
    Durability durability = endAction.get();
    if (xid != Xids.NONE) {
      logOutcome(outcome, xid, durability);
    }
  }

  private void logOutcome(ClientLogEntry.Kind outcome, int xid, Durability durability) {
    clientLog.logOutcome(
        outcome,
        xid,
        durability,
        durability == Durability.REPLICATED
            ? primary.engine().walSenders().listNamesFlushedTo(session.backend().lastCommitLsn())
            : List.of());
  }

  /** Vacuums {@code table}. Like autovacuum, skips a table that is locked or dropped. */
  void vacuum(String table) {
    try {
      statements.vacuum(table, false);
    } catch (SqlException e) {
      if (e.state() != SqlState.LOCK_NOT_AVAILABLE && e.state() != SqlState.UNDEFINED_TABLE) {
        throw e;
      }
    }
  }

  void vacuumCatalog() {
    statements.vacuumCatalog();
  }
}
