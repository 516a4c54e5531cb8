package walsim.primary;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import walsim.engine.Transaction;
import walsim.engine.catalog.CatalogEntry;
import walsim.engine.catalog.CatalogSnapshot;
import walsim.engine.catalog.Column;
import walsim.engine.catalog.Index;
import walsim.engine.catalog.ReplicaIdentity;
import walsim.engine.catalog.Sequence;
import walsim.engine.catalog.Subscription;
import walsim.engine.catalog.Table;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.lock.LockMode;
import walsim.wal.record.HeapRecords;

/** CREATE, ALTER, DROP and TRUNCATE of tables. Each method takes the locks that it needs. */
public final class TableCommands {
  private static final int MIN_FILL_FACTOR = 10;
  private static final Set<String> SYSTEM_COLUMNS =
      Set.of("ctid", "xmin", "cmin", "xmax", "cmax", "tableoid");

  private final RelationStorage storage;
  private final SequenceCommands sequences;

  TableCommands(RelationStorage storage, SequenceCommands sequences) {
    this.storage = storage;
    this.sequences = sequences;
  }

  /**
   * Creates a table, its indexes, and a sequence for each serial column. The columns of a primary
   * key become NOT NULL.
   *
   * @param indexes results of {@link Index#of}
   */
  public Table createTable(
      Transaction transaction,
      String name,
      List<Column> columns,
      List<Index> indexes,
      int fillFactor) {
    requireValidFillFactor(fillFactor);
    requireValidColumns(columns);
    RelationNames.reserveName(transaction, name);
    int oid = storage.idAllocator().assignOids(1 + indexes.size());
    var table = new Table(name, oid, oid, columns, List.of(), ReplicaIdentity.DEFAULT, fillFactor);
    transaction.acquireLock(table.lockTag(), LockMode.ACCESS_EXCLUSIVE, true);
    table = createSequences(transaction, table);
    int indexOid = oid;
    for (Index index : indexes) {
      if (!index.name().isEmpty()) {
        RelationNames.reserveName(transaction, index.name());
      }
      table = IndexCommands.addDefinition(transaction, table, index, ++indexOid);
    }
    addTable(transaction, table);
    return table;
  }

  Table createKeyValueTable(Transaction transaction, String name) {
    Table template = Table.ofKeyValue(name, 0, 0);
    Index primaryKey = Index.of(null, Index.Kind.PRIMARY_KEY, template.getPrimaryKey().keys());
    return createTable(
        transaction, name, template.columns(), List.of(primaryKey), template.fillFactor());
  }

  private Table createSequences(Transaction transaction, Table table) {
    var columns = new ArrayList<Column>(table.columns());
    for (int number = 0; number < columns.size(); number++) {
      Column column = columns.get(number);
      if (column.sequence() == Column.NEW_SEQUENCE) {
        CatalogSnapshot catalog = transaction.getCatalogSnapshot();
        Predicate<String> isTaken = name -> catalog.hasRelation(name) || name.equals(table.name());
        String name = RelationNames.chooseName(table.name(), column.name(), "seq", isTaken);
        Sequence.Options options = Sequence.Options.of(column.type());
        columns.set(
            number,
            column.withSequence(sequences.createSequence(transaction, name, options, table.oid())));
      }
    }
    return table.withColumns(columns);
  }

  /** Drops a table with its indexes and sequences, and returns its definition. */
  public Table dropTable(Transaction transaction, String name) {
    Table table = removeTable(transaction, name, "DROP TABLE");
    CatalogSnapshot catalog = transaction.getCatalogSnapshot();
    for (CatalogEntry membership : catalog.listMemberships(table)) {
      if (membership instanceof Subscription.Member member && !member.isReady()) {
        throw new SqlException(
            SqlState.INVALID_PARAMETER_VALUE,
            "could not drop relation mapping for subscription",
            "Table synchronization for relation \"" + name + "\" is in progress.",
            false);
      }
      storage.createCatalogWriter(transaction).remove(membership);
    }
    for (Column column : table.columns()) {
      if (column.sequence() != Column.NO_SEQUENCE) {
        sequences.removeSequence(transaction, catalog.getSequence(column.sequence()).name());
      }
    }
    return table;
  }

  /** Assigns new, empty files to a table, and returns its previous definition. */
  public Table truncateTable(Transaction transaction, String name, boolean restartsIdentity) {
    Table old = removeTable(transaction, name, "TRUNCATE");
    int heapFile = storage.idAllocator().assignOids(1 + old.indexes().size());
    var indexes = new ArrayList<Index>();
    for (Index index : old.indexes()) {
      indexes.add(index.withFile(heapFile + 1 + indexes.size()));
    }
    addTable(transaction, old.withFiles(heapFile, indexes));
    for (Column column : old.columns()) {
      if (restartsIdentity && column.sequence() != Column.NO_SEQUENCE) {
        sequences.restartSequence(
            transaction, transaction.getCatalogSnapshot().getSequence(column.sequence()).name());
      }
    }
    int flags = restartsIdentity ? HeapRecords.Truncate.RESTART_SEQUENCES : 0;
    var truncate = new HeapRecords.Truncate(Table.DATABASE, flags, new int[] {old.oid()});
    storage.wal().insert(transaction.attachXids(truncate.toRecord()));
    return old;
  }

  private Table removeTable(Transaction transaction, String name, String command) {
    Table table = lockUnusedTable(transaction, name, command);
    storage.createCatalogWriter(transaction).remove(table);
    transaction.scheduleFileDeletion(table.listLocators(), List.of());
    return table;
  }

  private void addTable(Transaction transaction, Table table) {
    storage.createFiles(transaction, table.listLocators());
    table.indexes().forEach(index -> storage.openBtree(table, index).initialize());
    storage.createCatalogWriter(transaction).add(table);
  }

  /** Adds a column without rewriting the table: existing rows have its missing value. */
  public Table addColumn(Transaction transaction, String name, Column column) {
    Table table = lockUnusedTable(transaction, name, "ALTER TABLE");
    requireNewColumnName(table, column.name());
    var columns = new ArrayList<Column>(table.columns());
    columns.add(column);
    requireValidColumns(columns);
    boolean isSerial = column.sequence() == Column.NEW_SEQUENCE;
    if ((isSerial || (column.isNotNull() && column.missingValue() == null))
        && LiveRows.hasAny(storage.engine(), transaction, table)) {
      throw isSerial
          ? new SqlException(
                  SqlState.FEATURE_NOT_SUPPORTED,
                  "adding a serial column to a table that has rows is not supported")
              .withDetail("It would rewrite the table.")
          : ConstraintErrors.createNullValuesError(table, column);
    }
    return replaceTable(
        transaction, table, createSequences(transaction, table.withColumns(columns)));
  }

  public static void requireNewColumnName(Table table, String name) {
    if (table.descriptor().findColumn(name) >= 0) {
      throw new SqlException(
          SqlState.DUPLICATE_COLUMN,
          "column \"" + name + "\" of relation \"" + table.name() + "\" already exists");
    }
  }

  public Table setReplicaIdentity(Transaction transaction, String name, ReplicaIdentity identity) {
    Table table = lockUnusedTable(transaction, name, "ALTER TABLE");
    return replaceTable(transaction, table, table.withOptions(identity, table.fillFactor()));
  }

  public Table setFillFactor(Transaction transaction, String name, int fillFactor) {
    requireValidFillFactor(fillFactor);
    Table table = transaction.lockTable(name, LockMode.SHARE_UPDATE_EXCLUSIVE, true);
    transaction.requireUnused(table, "ALTER TABLE");
    return replaceTable(transaction, table, table.withOptions(table.replicaIdentity(), fillFactor));
  }

  private Table replaceTable(Transaction transaction, Table old, Table next) {
    storage.createCatalogWriter(transaction).replace(old, next);
    return next;
  }

  static Table lockUnusedTable(Transaction transaction, String name, String command) {
    Table table = transaction.lockTable(name, LockMode.ACCESS_EXCLUSIVE, true);
    transaction.requireUnused(table, command);
    return table;
  }

  private static void requireValidFillFactor(int fillFactor) {
    if (fillFactor < MIN_FILL_FACTOR || fillFactor > Table.DEFAULT_FILL_FACTOR) {
      throw new SqlException(
          SqlState.INVALID_PARAMETER_VALUE,
          "value " + fillFactor + " out of bounds for option \"fillfactor\"",
          "Valid values are between \"10\" and \"100\".",
          false);
    }
  }

  private static void requireValidColumns(List<Column> columns) {
    if (columns.size() > Table.MAX_COLUMNS) {
      throw new SqlException(
          SqlState.TOO_MANY_COLUMNS, "tables can have at most " + Table.MAX_COLUMNS + " columns");
    }
    var names = new HashSet<String>();
    for (Column column : columns) {
      if (!names.add(column.name())) {
        throw new SqlException(
            SqlState.DUPLICATE_COLUMN, "column \"" + column.name() + "\" specified more than once");
      }
      if (SYSTEM_COLUMNS.contains(column.name())) {
        throw new SqlException(
            SqlState.DUPLICATE_COLUMN,
            "column name \"" + column.name() + "\" conflicts with a system column name");
      }
      if (!column.hasStorableType()) {
        throw new SqlException(
            SqlState.FEATURE_NOT_SUPPORTED,
            "columns of type " + column.type().name() + " are not supported");
      }
    }
  }
}
