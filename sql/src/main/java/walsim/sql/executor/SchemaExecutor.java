package walsim.sql.executor;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import walsim.engine.Transaction;
import walsim.engine.catalog.Column;
import walsim.engine.catalog.Index;
import walsim.engine.catalog.Table;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.lock.LockMode;
import walsim.engine.type.Datum;
import walsim.primary.TableCommands;
import walsim.primary.WriteStatements;
import walsim.sql.SchemaCommand;
import walsim.sql.SchemaCommand.IndexClause;
import walsim.sql.query.BoundSelect;
import walsim.sql.query.PlannedQuery;
import walsim.sql.query.RowSource;

/** One execution of a {@link SchemaCommand}. Session lock held. */
final class SchemaExecutor {
  private final StatementExecution execution;
  private final SessionState state;
  private final Transaction transaction;
  private final StatementListener listener;
  private final WriteStatements writer;
  private final ColumnResolver columns;

  private SchemaExecutor(StatementExecution execution, WriteStatements writer) {
    this.execution = execution;
    this.state = execution.state();
    this.transaction = execution.transaction();
    this.listener = execution.listener();
    this.writer = writer;
    this.columns = new ColumnResolver(execution);
  }

  /** Returns the command tag. */
  static String executeCommand(SchemaCommand command, StatementExecution execution) {
    String commandName = WriteExecutor.getCommandName(command);
    if (command instanceof SchemaCommand.CreateTableAs create && execution.state().isReadOnly()) {
      // The errors of parse analysis precede the read-only check.
      execution.createBinder().bindSelect(create.query());
    }
    var executor = new SchemaExecutor(execution, execution.state().requireWriter(commandName));
    switch (command) {
      case SchemaCommand.CreateTable create -> executor.createTable(create);
      case SchemaCommand.CreateTableAs create -> {
        long rowCount = executor.createTableAs(create);
        return rowCount < 0 ? commandName : "SELECT " + rowCount;
      }
      case SchemaCommand.CreateIndex create -> executor.createIndex(create);
      case SchemaCommand.CreateSequence create -> executor.createSequence(create);
      case SchemaCommand.Drop drop -> executor.dropRelations(drop);
      case SchemaCommand.Truncate truncate -> executor.truncateTables(truncate);
      case SchemaCommand.AlterTable alter -> executor.alterTable(alter);
    }
    return commandName;
  }

  /** Returns whether IF NOT EXISTS makes the statement do nothing. */
  private boolean skipsCreation(String name, boolean ifNotExists) {
    state.requireUnreserved(name);
    boolean skips = ifNotExists && transaction.getCatalogSnapshot().hasRelation(name);
    if (skips) {
      state.sendNotice("relation \"" + name + "\" already exists, skipping");
    }
    return skips;
  }

  /** Applies IF EXISTS, also to a relation that is dropped while {@code action} awaits its lock. */
  private void runUnlessMissing(String kind, String name, boolean ifExists, Runnable action) {
    if (skipsMissing(kind, name, ifExists)) {
      return;
    }
    try {
      action.run();
    } catch (SqlException error) {
      boolean isUndefined =
          error.state() == SqlState.UNDEFINED_TABLE || error.state() == SqlState.UNDEFINED_OBJECT;
      if (!isUndefined || !skipsMissing(kind, name, ifExists)) {
        throw error;
      }
    }
  }

  /** Returns whether IF EXISTS makes the statement do nothing. */
  private boolean skipsMissing(String kind, String name, boolean ifExists) {
    boolean skips = ifExists && !transaction.getCatalogSnapshot().hasRelation(name);
    if (skips) {
      state.sendNotice(kind + " \"" + name + "\" does not exist, skipping");
    }
    return skips;
  }

  private void createTable(SchemaCommand.CreateTable create) {
    if (skipsCreation(create.table(), create.ifNotExists())) {
      return;
    }
    List<Column> definitions = create.columns().stream().map(columns::resolveColumn).toList();
    List<Index> indexes = ColumnResolver.resolveConstraints(create.constraints(), definitions);
    addTable(create.table(), definitions, indexes, create.fillFactor());
  }

  private Table addTable(
      String name, List<Column> definitions, List<Index> indexes, int fillFactor) {
    ColumnResolver.checkNames(definitions);
    Table table =
        writer.tableCommands().createTable(transaction, name, definitions, indexes, fillFactor);
    state.newFiles.add(table.file());
    listener.afterCreateTable(transaction, table);
    return table;
  }

  /** Returns the number of rows, or -1 if the query does not run. */
  private long createTableAs(SchemaCommand.CreateTableAs create) {
    BoundSelect select = execution.createBinder().bindSelect(create.query());
    if (skipsCreation(create.table(), create.ifNotExists())) {
      return -1;
    }
    List<Column> definitions = ColumnResolver.deriveColumns(select.columns(), create.columnNames());
    Table table = addTable(create.table(), definitions, List.of(), create.fillFactor());
    if (!create.withData()) {
      return -1;
    }
    var inserter = new RowChangeExecutor(execution, writer, table);
    try (RowSource rows =
        PlannedQuery.plan(select, execution).openRows(execution.getWorkMemory())) {
      for (Datum[] row = rows.nextRow(); row != null; row = rows.nextRow()) {
        inserter.insertRow(row);
      }
    }
    execution.closeCursors();
    return inserter.reportChanges();
  }

  private void createIndex(SchemaCommand.CreateIndex create) {
    state.requireUnreserved(create.table());
    Table table = transaction.lockTable(create.table(), LockMode.SHARE, true);
    String name = create.index().name();
    if (name == null || !skipsCreation(name, create.ifNotExists())) {
      listener.afterIndexCommand(transaction, addIndex(table, create.index()), LockMode.SHARE);
    }
  }

  private Table addIndex(Table table, IndexClause clause) {
    Index index = ColumnResolver.resolveIndex(clause, table.columns());
    return writer.indexCommands().createIndex(transaction, table, index);
  }

  private void createSequence(SchemaCommand.CreateSequence create) {
    if (!skipsCreation(create.name(), create.ifNotExists())) {
      writer
          .sequenceCommands()
          .createSequence(transaction, create.name(), columns.resolveSequenceOptions(create));
    }
  }

  /** Looks up and locks all tables before it drops the first (RemoveRelations). */
  private void dropRelations(SchemaCommand.Drop drop) {
    String kind = drop.kind().name().toLowerCase(Locale.ROOT);
    var names = new LinkedHashSet<>(drop.names());
    names.forEach(state::requireUnreserved);
    if (names.size() > 1 && drop.kind() == SchemaCommand.RelationKind.TABLE) {
      for (String name : names) {
        if (!drop.ifExists() || transaction.getCatalogSnapshot().hasRelation(name)) {
          runUnlessMissing(
              kind,
              name,
              drop.ifExists(),
              () -> transaction.lockTable(requireRelation(name), LockMode.ACCESS_EXCLUSIVE, true));
        }
      }
    }
    for (String name : names) {
      runUnlessMissing(kind, name, drop.ifExists(), () -> removeRelation(drop, name));
    }
  }

  /** Returns {@code name}, or throws the error of DROP TABLE if no relation has it. */
  private String requireRelation(String name) {
    if (!transaction.getCatalogSnapshot().hasRelation(name)) {
      throw new SqlException(SqlState.UNDEFINED_TABLE, "table \"" + name + "\" does not exist");
    }
    return name;
  }

  private void removeRelation(SchemaCommand.Drop drop, String name) {
    switch (drop.kind()) {
      case TABLE ->
          listener.afterDropTable(
              transaction, writer.tableCommands().dropTable(transaction, requireRelation(name)));
      case INDEX -> {
        transaction
            .getCatalogSnapshot()
            .findTableByIndex(name)
            .ifPresent(table -> state.requireUnreserved(table.name()));
        Table table = writer.indexCommands().dropIndex(transaction, name);
        listener.afterIndexCommand(transaction, table, LockMode.ACCESS_EXCLUSIVE);
      }
      case SEQUENCE -> writer.sequenceCommands().dropSequence(transaction, name);
    }
  }

  private void truncateTables(SchemaCommand.Truncate truncate) {
    for (String name : new LinkedHashSet<>(truncate.tables())) {
      state.requireUnreserved(name);
      Table old =
          writer.tableCommands().truncateTable(transaction, name, truncate.restartsIdentity());
      state.newFiles.add(requireNonNull(transaction.getTables().get(name)).file());
      listener.afterTruncate(transaction, old);
    }
  }

  private void alterTable(SchemaCommand.AlterTable alter) {
    state.requireUnreserved(alter.table());
    runUnlessMissing("relation", alter.table(), alter.ifExists(), () -> applyAlterations(alter));
  }

  private void applyAlterations(SchemaCommand.AlterTable alter) {
    boolean isExclusive =
        !alter.alterations().stream().allMatch(SchemaCommand.SetFillFactor.class::isInstance);
    Table table =
        transaction.lockTable(
            alter.table(),
            isExclusive ? LockMode.ACCESS_EXCLUSIVE : LockMode.SHARE_UPDATE_EXCLUSIVE,
            true);
    transaction.requireUnused(table, "ALTER TABLE");
    var alterations = new ArrayList<>(alter.alterations());
    alterations.sort(Comparator.comparingInt(SchemaExecutor::getPassNumber));
    for (SchemaCommand.Alteration alteration : alterations) {
      table = applyAlteration(table, alteration);
    }
    if (isExclusive) {
      listener.afterAlterTable(transaction, table);
    }
  }

  /** ALTER TABLE drops first, and adds columns before constraints (AlterTablePass). */
  private static int getPassNumber(SchemaCommand.Alteration alteration) {
    return switch (alteration) {
      case SchemaCommand.DropConstraint _ -> 0;
      case SchemaCommand.AddColumn _ -> 1;
      case SchemaCommand.AddConstraint _,
          SchemaCommand.SetReplicaIdentity _,
          SchemaCommand.SetFillFactor _ ->
          2;
    };
  }

  /** Returns the new definition of the table. */
  private Table applyAlteration(Table table, SchemaCommand.Alteration alteration) {
    TableCommands tables = writer.tableCommands();
    return switch (alteration) {
      case SchemaCommand.AddColumn add -> addColumn(table, add);
      case SchemaCommand.AddConstraint(IndexClause index) -> addIndex(table, index);
      case SchemaCommand.DropConstraint(String name, boolean ifExists) -> {
        Index index = table.findIndex(name);
        if (ifExists && (index == null || !index.isConstraint())) {
          state.sendNotice(
              "constraint \"%s\" of relation \"%s\" does not exist, skipping"
                  .formatted(name, table.name()));
          yield table;
        }
        yield writer.indexCommands().dropConstraint(transaction, table.name(), name);
      }
      case SchemaCommand.SetReplicaIdentity(var identity) ->
          tables.setReplicaIdentity(transaction, table.name(), identity);
      case SchemaCommand.SetFillFactor(int fillFactor) ->
          tables.setFillFactor(transaction, table.name(), fillFactor);
    };
  }

  private Table addColumn(Table table, SchemaCommand.AddColumn add) {
    String name = add.column().name();
    if (add.ifNotExists() && table.columns().stream().anyMatch(old -> old.name().equals(name))) {
      state.sendNotice(
          "column \"%s\" of relation \"%s\" already exists, skipping"
              .formatted(name, table.name()));
      return table;
    }
    TableCommands.requireNewColumnName(table, name);
    Column column = columns.resolveAddedColumn(add.column());
    ColumnResolver.checkNames(List.of(column));
    Table altered = writer.tableCommands().addColumn(transaction, table.name(), column);
    for (IndexClause constraint : add.constraints()) {
      altered = addIndex(altered, constraint);
    }
    return altered;
  }
}
