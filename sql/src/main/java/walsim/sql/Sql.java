package walsim.sql;

import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.lock.LockMode;
import walsim.logical.subscribe.SubscriptionCommands;
import walsim.sql.SelectStatement.TableReference;
import walsim.sql.SelectStatement.Target;

/** The parse tree of a statement. Unquoted identifiers are folded to lower case. */
public sealed interface Sql {
  /** A statement that the node's {@code SqlExtension} executes, such as SET or SHOW. */
  non-sealed interface Utility extends Sql {}

  /** A statement of a scenario that does not parse. It fails with SQLSTATE 42601 in any state. */
  record SyntaxError(String message) implements Sql {}

  /** A statement that only a primary can execute. */
  sealed interface WriteCommand extends Sql {}

  /** A write that is part of the enclosing transaction block, if there is one. */
  sealed interface TransactionalWrite extends WriteCommand
      permits RowChange, CopyFrom, SchemaCommand, PublicationCommand {}

  /** BEGIN or START TRANSACTION. Each mode assigns a setting, such as transaction_read_only. */
  record Begin(String commandTag, List<SettingCommand.Assignment> modes) implements Sql {}

  record SetTransaction(List<SettingCommand.Assignment> modes) implements Sql {}

  /** COMMIT or ROLLBACK. */
  record EndTransaction(boolean commit) implements Sql {}

  record Savepoint(String name) implements Sql {}

  record ReleaseSavepoint(String name) implements Sql {}

  record RollbackTo(String name) implements Sql {}

  record PrepareTransaction(String gid) implements WriteCommand {}

  /** COMMIT PREPARED or ROLLBACK PREPARED. */
  record FinishPrepared(String gid, boolean commit) implements WriteCommand {}

  record LockTable(List<String> tables, LockMode mode, boolean nowait) implements Sql {}

  /** A statement that is bound to the catalog and may have parameters. */
  sealed interface Plannable extends Sql {
    PlanSlot planSlot();
  }

  /** INSERT, UPDATE or DELETE. */
  sealed interface RowChange extends TransactionalWrite, Plannable {
    TableReference table();

    @Nullable String alias();

    /** Empty if the statement has no RETURNING. */
    List<Target> returning();
  }

  /** {@code columns} is empty if the statement lists none. DEFAULT VALUES is one empty row. */
  record Insert(
      TableReference table,
      @Nullable String alias,
      List<String> columns,
      SelectStatement source,
      List<Target> returning,
      PlanSlot planSlot)
      implements RowChange {}

  /** {@code column = value} or {@code (column, ...) = (value, ...)}. The sizes may differ. */
  record Assignment(List<String> columns, List<Expression> values) {}

  record Update(
      TableReference table,
      @Nullable String alias,
      List<Assignment> assignments,
      @Nullable Expression where,
      List<Target> returning,
      PlanSlot planSlot)
      implements RowChange {}

  record Delete(
      TableReference table,
      @Nullable String alias,
      @Nullable Expression where,
      List<Target> returning,
      PlanSlot planSlot)
      implements RowChange {}

  /**
   * SELECT, TABLE or VALUES.
   *
   * @param isInScenario whether a table whose primary key is {@code id} is read through that key
   */
  record Select(SelectStatement query, boolean isInScenario, PlanSlot planSlot)
      implements Plannable {
    static Select of(SelectStatement query) {
      return new Select(query, false, new PlanSlot());
    }

    /**
     * Whether a scenario can rely on the order of the rows without ORDER BY. A table whose primary
     * key is {@code id} is ordered by it; see also {@link #sortsByResultColumns}.
     */
    public boolean hasImplicitOrder() {
      return isInScenario && query.isUnorderedProjection();
    }

    /** Whether the implicit order is that of the listed columns, as it is for a system view. */
    public boolean sortsByResultColumns() {
      TableReference table = query.findTable();
      return hasImplicitOrder()
          && table != null
          && table.name().name().startsWith("pg_")
          && query.targets().stream().allMatch(target -> isOrderedColumn(target.expression()));
    }

    /** The views' columns of type xid have no order, in PostgreSQL too. */
    private static boolean isOrderedColumn(Expression expression) {
      return expression instanceof Expression.ColumnReference column
          && !column.name().matches(".*(xid|xmin|xmax)|transaction|transactionid");
    }
  }

  /** {@code columns} is empty if the statement lists none. */
  record CopyFrom(TableReference table, List<String> columns, List<CopyOptions.Option> options)
      implements TransactionalWrite {}

  /** {@code columns} is empty unless the statement lists those of a table. */
  record CopyTo(Select select, List<String> columns, List<CopyOptions.Option> options)
      implements Sql {
    /** In a scenario, the data is a result with this column. */
    public static final String COLUMN_NAME = "copy";
  }

  record DeclareCursor(String cursor, Select select) implements Sql {}

  /** FETCH or MOVE. For ALL, {@code count} is {@link Long#MAX_VALUE}. */
  record Fetch(String cursor, long count, boolean isMove) implements Sql {}

  /** {@code cursor} is null for CLOSE ALL. */
  record CloseCursor(@Nullable String cursor) implements Sql {}

  record Prepare(String name, List<Expression.TypeName> parameterTypes, Statement statement)
      implements Sql {}

  record Execute(String name, List<Expression> arguments) implements Sql {}

  /** {@code name} is null for DEALLOCATE ALL. */
  record Deallocate(@Nullable String name) implements Sql {}

  /** The constants are the keywords of DISCARD. */
  enum DiscardTarget {
    ALL,
    PLANS,
    SEQUENCES,
    TEMP
  }

  record Discard(DiscardTarget target) implements Sql {}

  /** {@code tables} is empty for all tables. */
  record Analyze(List<String> tables) implements WriteCommand {}

  /**
   * VACUUM.
   *
   * @param tables empty for all tables and the catalog
   * @param truncate false for the option {@code (truncate false)}
   */
  record Vacuum(List<String> tables, boolean truncate) implements WriteCommand {}

  record TakeCheckpoint() implements Sql {}

  /** SET TRANSACTION SNAPSHOT. */
  record ImportSnapshot(String id) implements Sql {}

  /** CREATE, ALTER or DROP PUBLICATION. */
  sealed interface PublicationCommand extends TransactionalWrite {
    String name();
  }

  record CreatePublication(String name, boolean allTables, List<String> tables)
      implements PublicationCommand {}

  /** The operation that ALTER PUBLICATION applies to its table list. */
  enum PublicationOperation {
    ADD("add"),
    DROP("drop"),
    SET("set");

    private final String keyword;

    PublicationOperation(String keyword) {
      this.keyword = keyword;
    }

    String keyword() {
      return keyword;
    }
  }

  record AlterPublication(String name, PublicationOperation operation, List<String> tables)
      implements PublicationCommand {}

  record DropPublication(String name, boolean ifExists) implements PublicationCommand {}

  /** CREATE, ALTER or DROP SUBSCRIPTION. */
  sealed interface SubscriptionCommand extends WriteCommand {
    /** Returns the publisher that the statement's connection string names, or null. */
    default @Nullable String findPublisher() {
      if (this instanceof CreateSubscription create) {
        return create.options().publisher();
      }
      return this instanceof SetSubscriptionConnection alter ? alter.publisher() : null;
    }
  }

  /** CREATE SUBSCRIPTION. The publisher is identified by its node name. */
  record CreateSubscription(SubscriptionCommands.CreateOptions options)
      implements SubscriptionCommand {}

  record RefreshSubscription(String name, boolean copyData) implements SubscriptionCommand {}

  record EnableSubscription(String name, boolean enabled) implements SubscriptionCommand {}

  record SetSubscriptionConnection(String name, String publisher) implements SubscriptionCommand {}

  record SetSubscriptionFailover(String name, boolean failover) implements SubscriptionCommand {}

  record DropSubscription(String name, boolean ifExists) implements SubscriptionCommand {}
}
