package walsim.sql.executor;

import static walsim.sql.SqlErrors.createUnsupportedError;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.catalog.Column;
import walsim.engine.catalog.Index;
import walsim.engine.catalog.Table;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.lock.LockMode;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.engine.type.TextFormat;
import walsim.sql.ColumnDefinition;
import walsim.sql.QualifiedName;
import walsim.sql.SelectStatement;
import walsim.sql.SqlErrors;
import walsim.sql.expression.CaseMapping;
import walsim.sql.expression.Collation;
import walsim.sql.query.ComputedPart;
import walsim.sql.query.QueryCatalog;
import walsim.sql.query.QueryTable;
import walsim.sql.query.RowSources;
import walsim.sql.query.SystemColumn;

/**
 * Resolves the names of one {@link StatementExecution}: the extension's views and functions first,
 * and then the node's tables. It locks each table once for each mode.
 */
final class StatementCatalog implements QueryCatalog {
  /** A live node's database has the locale C. */
  private static final Collation DEFAULT_COLLATION =
      new Collation(Collation.DEFAULT_OID, "default", true, true, CaseMapping.ASCII, false);

  /**
   * A locked table.
   *
   * @param shape its columns as queries see them, without parts
   */
  record OpenTable(Table table, LockMode mode, QueryTable shape) {}

  private final StatementExecution execution;
  private final @Nullable QueryCatalog external;
  private final List<OpenTable> openTables = new ArrayList<>(1);

  StatementCatalog(StatementExecution execution, @Nullable QueryCatalog external) {
    this.execution = execution;
    this.external = external;
  }

  boolean isExternal() {
    return external != null;
  }

  List<OpenTable> listOpenTables() {
    return List.copyOf(openTables);
  }

  /** Locks the table that a plan was bound to, and returns whether the plan still fits it. */
  boolean reopenTable(OpenTable previous) {
    Table old = previous.table();
    Table table = lockTable(old.name(), previous.mode());
    boolean isUnchanged =
        table.equals(old)
            || (table.columns().equals(old.columns())
                && listPrimaryKey(table).equals(previous.shape().primaryKey()));
    openTables.add(
        new OpenTable(table, previous.mode(), isUnchanged ? previous.shape() : describe(table)));
    return isUnchanged;
  }

  private Table lockTable(String name, LockMode mode) {
    if (mode != LockMode.ACCESS_SHARE) {
      execution.state().requireUnreserved(name);
    }
    Table table;
    try {
      table = execution.transaction().openTable(name, mode);
    } catch (SqlException error) {
      if (error.state() == SqlState.WRONG_OBJECT_TYPE
          && mode == LockMode.ACCESS_SHARE
          && execution.transaction().getCatalogSnapshot().sequences().containsKey(name)) {
        throw createUnsupportedError("reading a sequence as a table", "call currval or nextval");
      }
      throw error;
    }
    if (mode == LockMode.ACCESS_SHARE) {
      execution.listener().afterTableOpen(execution.transaction(), table);
    }
    return table;
  }

  private OpenTable openTable(QualifiedName name, LockMode mode) {
    if (!name.allowsSchema(QualifiedName.USER_SCHEMA)) {
      throw name.allowsSchema(QualifiedName.SYSTEM_SCHEMA)
              || name.allowsSchema("information_schema")
          ? createUnsupportedError("the system relation " + name)
          : new SqlException(SqlState.UNDEFINED_TABLE, "relation \"" + name + "\" does not exist");
    }
    for (OpenTable open : openTables) {
      if (open.mode() == mode && open.table().name().equals(name.name())) {
        return open;
      }
    }
    if (name.schema() == null
        && name.name().startsWith("pg_")
        && !execution.transaction().getTables().containsKey(name.name())) {
      throw createUnsupportedError("the system relation " + name);
    }
    Table table = lockTable(name.name(), mode);
    openTables.add(new OpenTable(table, mode, describe(table)));
    return openTables.getLast();
  }

  /** Locks the target of {@code command}, such as INSERT. */
  OpenTable openTarget(SelectStatement.TableReference target, String command) {
    if (external != null) {
      execution.state().requireWriter(command);
    }
    if (findView(target.name()) != null) {
      throw createUnsupportedError("changes of the system relation " + target.name());
    }
    try {
      return openTable(target.name(), LockMode.ROW_EXCLUSIVE);
    } catch (SqlException error) {
      throw SqlErrors.addPosition(error, target.position());
    }
  }

  private @Nullable VirtualTable findView(QualifiedName name) {
    return name.allowsSchema(QualifiedName.SYSTEM_SCHEMA)
        ? execution.state().extension.findTable(name.name())
        : null;
  }

  @Override
  public QueryTable openTable(QualifiedName name, boolean only) {
    VirtualTable view = findView(name);
    if (view != null && !(external != null && isStoredCatalog(view))) {
      return openView(view);
    }
    if (external != null) {
      return external.openTable(name, only);
    }
    OpenTable open = openTable(name, LockMode.ACCESS_SHARE);
    return open.shape().withParts(List.of(new LiveTablePart(execution, open)));
  }

  /** Whether a real cluster has the rows of {@code view} in a table. */
  private static boolean isStoredCatalog(VirtualTable view) {
    return switch (view.name()) {
      case "pg_class",
          "pg_database",
          "pg_namespace",
          "pg_publication",
          "pg_subscription",
          "pg_subscription_rel" ->
          true;
      default -> false;
    };
  }

  private QueryTable openView(VirtualTable view) {
    var columns = new ArrayList<QueryTable.Column>();
    for (ColumnDefinition column : view.columns()) {
      columns.add(QueryTable.Column.of(column, Collation.C));
    }
    var part = new ComputedPart(() -> RowSources.ofRows(view.reader().apply(execution)));
    return new QueryTable(
        QualifiedName.SYSTEM_SCHEMA, view.name(), columns, List.of(), List.of(part));
  }

  private static QueryTable describe(Table table) {
    var columns = new ArrayList<QueryTable.Column>();
    for (Column column : table.columns()) {
      columns.add(QueryTable.Column.of(describeColumn(column), DEFAULT_COLLATION));
    }
    for (SystemColumn column : SystemColumn.values()) {
      columns.add(column.toColumn());
    }
    return new QueryTable(
        QualifiedName.USER_SCHEMA, table.name(), columns, listPrimaryKey(table), List.of());
  }

  static ColumnDefinition describeColumn(Column column) {
    return new ColumnDefinition(column.name(), column.type(), column.typeModifier());
  }

  private static List<Integer> listPrimaryKey(Table table) {
    Index primaryKey = table.findPrimaryKey();
    var columns = new ArrayList<Integer>(1);
    if (primaryKey != null) {
      primaryKey.keys().forEach(key -> columns.add(key.tableColumn()));
    }
    return columns;
  }

  @Override
  public boolean allowsSubqueries() {
    return true;
  }

  /** A plan keeps this format, so that of a live node must not refer to the session. */
  @Override
  public TextFormat getTextFormat() {
    TextFormat format = execution.getTextFormat();
    return external != null
        ? format
        : new TextFormat(format.timeZone(), format.encoding(), format.version());
  }

  @Override
  public @Nullable DataType findType(QualifiedName name) {
    if (external != null) {
      return external.findType(name);
    }
    DataType type =
        name.allowsSchema(QualifiedName.SYSTEM_SCHEMA) ? DataTypes.findBuiltIn(name.name()) : null;
    if (type == null && execution.transaction().getTables().containsKey(name.name())) {
      throw createUnsupportedError("the row type of a table");
    }
    return type;
  }

  @Override
  public @Nullable Collation findCollation(QualifiedName name) {
    if (external != null) {
      return external.findCollation(name);
    }
    return switch (name.name()) {
      case "C", "POSIX", "ucs_basic" -> Collation.C;
      case "default" -> DEFAULT_COLLATION;
      default -> throw createUnsupportedError("collations other than C");
    };
  }

  @Override
  public Collation getDefaultCollation() {
    return external != null ? external.getDefaultCollation() : DEFAULT_COLLATION;
  }

  @Override
  public List<SessionFunction> listFunctions(String name) {
    List<SessionFunction> builtIn = BuiltInFunctions.listOverloads(name);
    return builtIn.isEmpty() ? execution.state().extension.listFunctions(name) : builtIn;
  }
}
