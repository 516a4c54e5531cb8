package walsim.primary;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.LongBinaryOperator;
import java.util.function.LongUnaryOperator;
import walsim.engine.Durability;
import walsim.engine.Engine;
import walsim.engine.Session;
import walsim.engine.Transaction;
import walsim.engine.catalog.Table;
import walsim.engine.lock.LockMode;
import walsim.engine.scan.KeyRange;
import walsim.engine.scan.Row;
import walsim.primary.log.WalWriter;
import walsim.primary.xact.TwoPhase;

/** The statements that write, for one session of a primary. */
public final class WriteStatements {
  /**
   * The table that a statement changed, and the deleted rows or the new versions of updated rows.
   */
  public record ModifyResult(Table table, List<Row> returning) {
    public long rowCount() {
      return returning.size();
    }
  }

  private final Engine engine;
  private final WalWriter wal;
  private final RelationCommands commands;
  private final TwoPhase twoPhase;
  private final Session session;

  WriteStatements(
      Engine engine, WalWriter wal, RelationCommands commands, TwoPhase twoPhase, Session session) {
    this.engine = engine;
    this.wal = wal;
    this.commands = commands;
    this.twoPhase = twoPhase;
    this.session = session;
  }

  public Session session() {
    return session;
  }

  public TableCommands tableCommands() {
    return commands.tables();
  }

  public IndexCommands indexCommands() {
    return commands.indexes();
  }

  public SequenceCommands sequenceCommands() {
    return commands.sequences();
  }

  /** Returns a modifier for the current statement, which holds a RowExclusiveLock on the table. */
  public TableModifier createModifier(Transaction transaction, Table table) {
    return new TableModifier(engine, wal, transaction, table);
  }

  /** Creates a {@linkplain Table#ofKeyValue key-value table}. */
  public Table createTable(String name) {
    return session.runQuery(transaction -> tableCommands().createKeyValueTable(transaction, name));
  }

  /** Returns the previous definition of the table. */
  public Table dropTable(String name) {
    return session.runQuery(transaction -> tableCommands().dropTable(transaction, name));
  }

  /** Returns the previous definition of the table. */
  public Table truncate(String name) {
    return session.runQuery(transaction -> tableCommands().truncateTable(transaction, name, false));
  }

  /** Inserts a row with {@code value} for each key in {@code ids}. */
  public Table insert(String table, KeyRange ids, long value) {
    return insert(table, ids, _ -> value);
  }

  public Table insert(String table, KeyRange ids, LongUnaryOperator valueOfId) {
    return modifyTable(table, modifier -> modifier.insert(ids, valueOfId));
  }

  public ModifyResult update(String table, KeyRange ids, LongUnaryOperator newValue) {
    return update(table, ids, (_, value) -> newValue.applyAsLong(value));
  }

  /**
   * Updates the rows in {@code ids}. {@code newValue} receives a row's id and its current value.
   */
  public ModifyResult update(String table, KeyRange ids, LongBinaryOperator newValue) {
    return modifyTable(
        table, modifier -> new ModifyResult(modifier.table(), modifier.update(ids, newValue)));
  }

  public ModifyResult delete(String table, KeyRange ids) {
    return modifyTable(table, modifier -> new ModifyResult(modifier.table(), modifier.delete(ids)));
  }

  /** Runs any number of changes to a key-value table as one statement. */
  public <T> T modifyTable(String table, Function<KeyValueModifier, T> action) {
    return session.runQuery(transaction -> {
      Table opened = transaction.openTable(table, LockMode.ROW_EXCLUSIVE);
      return action.apply(new KeyValueModifier(transaction, createModifier(transaction, opened)));
    });
  }

  /** Fails with SQLSTATE 55P03 if the table lock is unavailable and {@code mayWait} is false. */
  public void vacuum(String table, boolean mayWait) {
    vacuum(transaction -> commands.vacuum().vacuumTable(transaction, table, mayWait, true));
  }

  /** Vacuums without removing empty trailing pages, and so takes no AccessExclusiveLock. */
  public void vacuumWithoutTruncating(String table) {
    vacuum(transaction -> commands.vacuum().vacuumTable(transaction, table, true, false));
  }

  /** Vacuums a table that a VACUUM statement names. */
  public void vacuumNamedTable(String table, boolean truncate) {
    vacuum(transaction -> commands.vacuum().vacuumNamedTable(transaction, table, truncate));
  }

  public void vacuumCatalog() {
    vacuum(commands.vacuum()::vacuumCatalog);
  }

  private void vacuum(Consumer<Transaction> action) {
    session.runOutsideBlock(
        "VACUUM",
        transaction -> {
          action.accept(transaction);
          return true;
        });
  }

  public Durability prepare(String gid) {
    return session.prepare(transaction -> twoPhase.prepare(transaction, gid));
  }

  public Durability finishPrepared(String gid, boolean commit) {
    return finishPrepared(gid, commit, _ -> {});
  }

  /**
   * Commits or rolls back a prepared transaction.
   *
   * @param onFound receives the xid of {@code gid}, once no other session can finish it
   */
  public Durability finishPrepared(String gid, boolean commit, IntConsumer onFound) {
    return session.runOutsideBlock(
        commit ? "COMMIT PREPARED" : "ROLLBACK PREPARED",
        transaction -> twoPhase.finishPrepared(transaction.backend(), gid, commit, onFound));
  }
}
