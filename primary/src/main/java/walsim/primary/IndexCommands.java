package walsim.primary;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import walsim.engine.Transaction;
import walsim.engine.catalog.CatalogSnapshot;
import walsim.engine.catalog.Column;
import walsim.engine.catalog.Index;
import walsim.engine.catalog.Table;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.lock.LockMode;
import walsim.engine.scan.IndexDefinition;
import walsim.engine.scan.IndexDefinition.KeyColumn;
import walsim.primary.btree.BtreeBuilder;
import walsim.wal.Xids;

/** CREATE INDEX and DROP INDEX, and the constraints that indexes implement. */
public final class IndexCommands {
  private final RelationStorage storage;

  IndexCommands(RelationStorage storage) {
    this.storage = storage;
  }

  /**
   * Builds an index, and returns the table's new definition. The caller holds a ShareLock on {@code
   * table}, or an AccessExclusiveLock for a constraint.
   *
   * @param request a result of {@link Index#of}
   */
  public Table createIndex(Transaction transaction, Table table, Index request) {
    transaction.requireUnused(table, request.isConstraint() ? "ALTER TABLE" : "CREATE INDEX");
    if (transaction.topXid() == Xids.NONE
        && transaction.getCatalogSnapshot().hasRelation(request.name())) {
      // As in PostgreSQL, this error consumes no xid.
      requireValidKeys(table, request);
      throw RelationNames.createDuplicateError(request.name());
    }
    int oid = storage.idAllocator().assignOids(1);
    transaction.getOrAssignXid();
    Table next =
        addDefinition(
            table,
            request,
            oid,
            transaction.topXid(),
            name -> !RelationNames.tryReserveName(transaction, name));
    Index index = next.indexes().getLast();
    RelationNames.reserveName(transaction, index.name());
    storage.createFiles(transaction, List.of(index.locator()));
    IndexDefinition definition = next.getDefinition(index);
    var builder = new BtreeBuilder(storage.openBtree(next, index), index.isUnique());
    var nullColumns = new ArrayList<Column>(1);
    LiveRows.forEach(
        storage.engine(),
        transaction,
        table,
        (values, tid) -> {
          for (KeyColumn key : index.keys()) {
            Column column = next.columns().get(key.tableColumn());
            if (values[key.tableColumn()] == null && column.isNotNull() && nullColumns.isEmpty()) {
              nullColumns.add(column);
            }
          }
          builder.add(definition.extractKey(values), tid, true);
        });
    // PostgreSQL reports a duplicate before a NULL.
    builder.build();
    if (!nullColumns.isEmpty()) {
      throw ConstraintErrors.createNullValuesError(table, nullColumns.getFirst());
    }
    storage.createCatalogWriter(transaction).replace(table, next);
    return next;
  }

  /** Returns the definition of a table that has no rows yet, with one more index. */
  static Table addDefinition(Transaction transaction, Table table, Index request, int oid) {
    return addDefinition(
        table, request, oid, Xids.NONE, transaction.getCatalogSnapshot()::hasRelation);
  }

  /** {@code isTaken} tests the candidates for a generated name. */
  private static Table addDefinition(
      Table table, Index request, int oid, int builderXid, Predicate<String> isTaken) {
    requireValidKeys(table, request);
    Predicate<String> isOwnName =
        name -> name.equals(table.name()) || table.findIndex(name) != null;
    String name = request.name();
    if (name.isEmpty()) {
      name = chooseName(table, request, isOwnName.or(isTaken));
    } else if (isOwnName.test(name)) {
      throw RelationNames.createDuplicateError(name);
    }
    var columns = new ArrayList<Column>(table.columns());
    if (request.kind() == Index.Kind.PRIMARY_KEY) {
      for (KeyColumn key : request.keys()) {
        columns.set(key.tableColumn(), columns.get(key.tableColumn()).withNotNull());
      }
    }
    var indexes = new ArrayList<Index>(table.indexes());
    indexes.add(new Index(name, oid, oid, request.kind(), request.keys(), builderXid));
    return table.withColumns(columns).withIndexes(indexes);
  }

  private static void requireValidKeys(Table table, Index request) {
    if (request.kind() == Index.Kind.PRIMARY_KEY && table.findPrimaryKey() != null) {
      throw new SqlException(
          SqlState.INVALID_TABLE_DEFINITION,
          "multiple primary keys for table \"" + table.name() + "\" are not allowed");
    }
    if (request.keys().size() > IndexDefinition.MAX_COLUMNS) {
      throw new SqlException(
          SqlState.TOO_MANY_COLUMNS,
          "cannot use more than " + IndexDefinition.MAX_COLUMNS + " columns in an index");
    }
    for (KeyColumn key : request.keys()) {
      Column column = table.columns().get(key.tableColumn());
      if (!column.type().isComparable()) {
        throw new SqlException(
                SqlState.UNDEFINED_OBJECT,
                "data type %s has no default operator class for access method \"btree\""
                    .formatted(column.type().name()))
            .withHint(
                "You must specify an operator class for the index or define a default operator class for the data type.");
      }
    }
  }

  /** Generates the name of an index (ChooseIndexName). */
  private static String chooseName(Table table, Index request, Predicate<String> isTaken) {
    if (request.kind() == Index.Kind.PRIMARY_KEY) {
      return RelationNames.chooseName(table.name(), "", "pkey", isTaken);
    }
    var columnNames = new ArrayList<String>();
    for (KeyColumn key : request.keys()) {
      String columnName = table.columns().get(key.tableColumn()).name();
      String distinct = columnName;
      for (int suffix = 1; columnNames.contains(distinct); suffix++) {
        distinct = columnName + suffix;
      }
      columnNames.add(distinct);
    }
    String label = request.isConstraint() ? "key" : "idx";
    return RelationNames.chooseName(table.name(), String.join("_", columnNames), label, isTaken);
  }

  /** Drops an index that implements no constraint, and returns its table's new definition. */
  public Table dropIndex(Transaction transaction, String name) {
    Table table =
        transaction.lockRelation(
            name, catalog -> getTableOfIndex(catalog, name), LockMode.ACCESS_EXCLUSIVE, true);
    Index index = Objects.requireNonNull(table.findIndex(name));
    if (index.isConstraint()) {
      throw new SqlException(
              SqlState.DEPENDENT_OBJECTS_STILL_EXIST,
              "cannot drop index %s because constraint %s on table %s requires it"
                  .formatted(name, name, table.name()))
          .withHint("You can drop constraint " + name + " on table " + table.name() + " instead.");
    }
    transaction.requireUnused(table, "DROP INDEX");
    return removeIndex(transaction, table, index);
  }

  private static Table getTableOfIndex(CatalogSnapshot catalog, String name) {
    Table table = catalog.findTableByIndex(name).orElse(null);
    if (table == null) {
      throw catalog.hasRelation(name)
          ? new SqlException(SqlState.WRONG_OBJECT_TYPE, "\"" + name + "\" is not an index")
          : new SqlException(SqlState.UNDEFINED_OBJECT, "index \"" + name + "\" does not exist");
    }
    return table;
  }

  /** Drops a primary key or a unique constraint, and returns the table's new definition. */
  public Table dropConstraint(Transaction transaction, String tableName, String name) {
    Table table = TableCommands.lockUnusedTable(transaction, tableName, "ALTER TABLE");
    Index index = table.findIndex(name);
    if (index == null || !index.isConstraint()) {
      throw new SqlException(
          SqlState.UNDEFINED_OBJECT,
          "constraint \"" + name + "\" of relation \"" + tableName + "\" does not exist");
    }
    return removeIndex(transaction, table, index);
  }

  private Table removeIndex(Transaction transaction, Table table, Index index) {
    var indexes = new ArrayList<Index>(table.indexes());
    indexes.remove(index);
    Table next = table.withIndexes(indexes);
    storage.createCatalogWriter(transaction).replace(table, next);
    transaction.scheduleFileDeletion(List.of(index.locator()), List.of());
    return next;
  }
}
