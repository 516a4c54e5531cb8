package walsim.sql.query;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.type.DataType;
import walsim.engine.type.DataTypes;
import walsim.sql.ColumnDefinition;
import walsim.sql.SqlErrors;
import walsim.sql.Statement;
import walsim.sql.expression.Collation;
import walsim.sql.expression.TypeModifiers;

/**
 * A table as a query sees it. A column's index in {@code columns} is its index in each row.
 *
 * @param primaryKey the indexes of the columns that determine a row; empty if there are none
 * @param parts the heaps that have its rows, in the order of a sequential scan
 */
public record QueryTable(
    String schema,
    String name,
    List<Column> columns,
    List<Integer> primaryKey,
    List<? extends TablePart> parts) {
  /**
   * A column that is not dropped.
   *
   * @param collation null if the type is not collatable
   * @param isSystem whether {@code *} omits it
   */
  public record Column(
      String name,
      DataType type,
      int typeModifier,
      @Nullable Collation collation,
      boolean isSystem) {
    public Column(String name, DataType type, @Nullable Collation collation, boolean isSystem) {
      this(name, type, TypeModifiers.NONE, collation, isSystem);
    }

    /** Creates the column of a function or a view. Text has {@code defaultCollation}. */
    public static Column of(ColumnDefinition column, Collation defaultCollation) {
      DataType type = column.type();
      Collation collation = type.equals(DataTypes.NAME) ? Collation.C : defaultCollation;
      return new Column(
          column.name(),
          type,
          column.typeModifier(),
          type.dependsOnCollation() ? collation : null,
          false);
    }

    public ColumnDefinition toDefinition() {
      return new ColumnDefinition(name, type, typeModifier);
    }
  }

  /** Returns the index of a column that a statement assigns, or throws SQLSTATE 42703. */
  public int requireColumn(String columnName) {
    for (int index = 0; index < columns.size(); index++) {
      if (columns.get(index).name().equals(columnName) && !columns.get(index).isSystem()) {
        return index;
      }
    }
    throw new SqlException(
        SqlState.UNDEFINED_COLUMN,
        "column \"" + columnName + "\" of relation \"" + name + "\" does not exist");
  }

  /** Returns the indexes of the column list of INSERT or COPY. An empty list means all columns. */
  public List<Integer> resolveTargetColumns(List<String> columnNames) {
    var indexes = new ArrayList<Integer>();
    for (String columnName : columnNames) {
      int index = requireColumn(columnName);
      if (indexes.contains(index)) {
        throw SqlErrors.createDuplicateColumnError(columnName);
      }
      indexes.add(index);
    }
    for (int index = 0; columnNames.isEmpty() && index < columns.size(); index++) {
      if (!columns.get(index).isSystem()) {
        indexes.add(index);
      }
    }
    return indexes;
  }

  /** Whether its primary key is the column {@link Statement#ID_COLUMN}. */
  public boolean hasIdKey() {
    return primaryKey.size() == 1
        && columns.get(primaryKey.getFirst()).name().equals(Statement.ID_COLUMN);
  }

  public QueryTable withParts(List<? extends TablePart> newParts) {
    return new QueryTable(schema, name, columns, primaryKey, newParts);
  }
}
