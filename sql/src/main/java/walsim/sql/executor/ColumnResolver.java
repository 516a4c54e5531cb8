package walsim.sql.executor;

import static walsim.engine.type.DataTypes.INT2;
import static walsim.engine.type.DataTypes.INT4;
import static walsim.engine.type.DataTypes.INT8;
import static walsim.sql.SqlErrors.createUnsupportedError;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import walsim.engine.catalog.Column;
import walsim.engine.catalog.Index;
import walsim.engine.catalog.Sequence;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.scan.IndexDefinition.KeyColumn;
import walsim.engine.type.DataType;
import walsim.sql.ColumnDefinition;
import walsim.sql.Expression;
import walsim.sql.SchemaCommand;
import walsim.sql.SchemaCommand.ColumnClause;
import walsim.sql.SchemaCommand.IndexClause;
import walsim.sql.SqlErrors;
import walsim.sql.expression.BoundExpression;
import walsim.sql.expression.TypeModifiers;
import walsim.sql.query.StatementBinder;
import walsim.sql.query.SystemColumn;

/** Turns the clauses of a {@link SchemaCommand} into catalog definitions (transformCreateStmt). */
final class ColumnResolver {

  private final StatementExecution execution;

  ColumnResolver(StatementExecution execution) {
    this.execution = execution;
  }

  Column resolveColumn(ColumnClause clause) {
    DataType serialType = findSerialType(clause.type());
    StatementBinder binder = execution.createBinder();
    DataType type =
        serialType != null ? serialType : binder.expressions().resolveType(clause.type());
    boolean hasSequence = serialType != null || clause.isIdentity();
    if (clause.defaultTexts().size() + (serialType == null ? 0 : 1) + (clause.isIdentity() ? 1 : 0)
        > 1) {
      throw new SqlException(
          SqlState.SYNTAX_ERROR,
          "multiple default values specified for column \"" + clause.name() + "\"");
    }
    if (clause.allowsNull() && (clause.isNotNull() || hasSequence)) {
      throw new SqlException(
          SqlState.SYNTAX_ERROR,
          "conflicting NULL/NOT NULL declarations for column \"" + clause.name() + "\"");
    }
    if (hasSequence) {
      return Column.ofSerial(clause.name(), requireIntegerType(type, "identity column"));
    }
    String defaultText = clause.defaultTexts().isEmpty() ? null : clause.defaultTexts().getFirst();
    var column =
        new Column(
            clause.name(),
            type,
            TypeModifiers.encodeModifier(type, clause.type().modifiers()),
            clause.isNotNull(),
            defaultText,
            null,
            Column.NO_SEQUENCE);
    binder.bindDefault(defaultText, StatementCatalog.describeColumn(column));
    return column;
  }

  private static @Nullable DataType findSerialType(Expression.TypeName type) {
    return switch (type.array() || !type.modifiers().isEmpty() ? "" : type.name().toString()) {
      case "smallserial", "serial2" -> INT2;
      case "serial", "serial4" -> INT4;
      case "bigserial", "serial8" -> INT8;
      default -> null;
    };
  }

  private static DataType requireIntegerType(DataType type, String subject) {
    if (!List.of(INT2, INT4, INT8).contains(type)) {
      throw new SqlException(
          SqlState.INVALID_PARAMETER_VALUE, subject + " type must be smallint, integer, or bigint");
    }
    return type;
  }

  /** Resolves the column of ADD COLUMN, whose default is also its value in the existing rows. */
  Column resolveAddedColumn(ColumnClause clause) {
    Column column = resolveColumn(clause);
    if (column.sequence() != Column.NO_SEQUENCE) {
      return column;
    }
    BoundExpression value = execution.foldDefault(column);
    if (value.isVolatile()) {
      throw createUnsupportedError(
          "adding a column with a volatile default", "it would rewrite the table");
    }
    return new Column(
        column.name(),
        column.type(),
        column.typeModifier(),
        column.isNotNull(),
        column.defaultExpression(),
        value.evaluate(StatementExecution.NO_PARAMETERS),
        Column.NO_SEQUENCE);
  }

  /** Returns the columns of CREATE TABLE AS, of which {@code names} renames the first. */
  static List<Column> deriveColumns(List<ColumnDefinition> results, List<String> names) {
    if (names.size() > results.size()) {
      throw new SqlException(SqlState.SYNTAX_ERROR, "too many column names were specified");
    }
    var columns = new ArrayList<Column>();
    for (ColumnDefinition result : results) {
      String name = columns.size() < names.size() ? names.get(columns.size()) : result.name();
      columns.add(
          new Column(
              name, result.type(), result.typeModifier(), false, null, null, Column.NO_SEQUENCE));
    }
    return columns;
  }

  static void checkNames(List<Column> columns) {
    var names = new HashSet<String>();
    for (Column column : columns) {
      if (!names.add(column.name())) {
        throw SqlErrors.createDuplicateColumnError(column.name());
      }
    }
    for (SystemColumn system : SystemColumn.values()) {
      String name = system.toColumn().name();
      if (names.contains(name)) {
        throw new SqlException(
            SqlState.DUPLICATE_COLUMN,
            "column name \"" + name + "\" conflicts with a system column name");
      }
    }
  }

  /**
   * The primary key comes first. A UNIQUE constraint that repeats an index is omitted, and gives
   * its name to that index if it has none.
   */
  static List<Index> resolveConstraints(List<IndexClause> clauses, List<Column> columns) {
    var indexes = new ArrayList<Index>();
    for (IndexClause clause : clauses) {
      if (clause.kind() == Index.Kind.PRIMARY_KEY) {
        indexes.add(resolveIndex(clause, columns));
      }
    }
    for (IndexClause clause : clauses) {
      Index index = resolveIndex(clause, columns);
      int position = indexes.stream().map(Index::keys).toList().indexOf(index.keys());
      if (position < 0) {
        indexes.add(index);
      } else if (indexes.get(position).name().isEmpty()) {
        indexes.set(position, Index.of(clause.name(), indexes.get(position).kind(), index.keys()));
      }
    }
    return indexes;
  }

  static Index resolveIndex(IndexClause clause, List<Column> columns) {
    List<String> names = columns.stream().map(Column::name).toList();
    boolean isConstraint = Index.of(null, clause.kind(), List.of()).isConstraint();
    var keys = new ArrayList<KeyColumn>();
    for (SchemaCommand.KeyClause key : clause.keys()) {
      int column = names.indexOf(key.column());
      if (column < 0) {
        throw new SqlException(
            SqlState.UNDEFINED_COLUMN,
            "column \"%s\" %sdoes not exist"
                .formatted(key.column(), isConstraint ? "named in key " : ""));
      }
      KeyColumn resolved = KeyColumn.of(column, key.descending(), key.nullsFirst());
      if (isConstraint && keys.contains(resolved)) {
        throw new SqlException(
            SqlState.DUPLICATE_COLUMN,
            "column \"%s\" appears twice in %s constraint"
                .formatted(
                    key.column(),
                    clause.kind() == Index.Kind.PRIMARY_KEY ? "primary key" : "unique"));
      }
      keys.add(resolved);
    }
    return Index.of(clause.name(), clause.kind(), keys);
  }

  Sequence.Options resolveSequenceOptions(SchemaCommand.CreateSequence create) {
    if (create.repeatsOption()) {
      throw new SqlException(SqlState.SYNTAX_ERROR, "conflicting or redundant options");
    }
    Expression.TypeName typeName = create.type();
    DataType type =
        typeName == null
            ? INT8
            : requireIntegerType(
                execution.createBinder().expressions().resolveType(typeName), "sequence");
    long limit = Sequence.Options.of(type).maximum();
    boolean ascends = create.increment() > 0;
    long minimum = Objects.requireNonNullElse(create.minimum(), ascends ? 1 : -limit - 1);
    long maximum = Objects.requireNonNullElse(create.maximum(), ascends ? limit : -1);
    long start = Objects.requireNonNullElse(create.start(), ascends ? minimum : maximum);
    return new Sequence.Options(type, start, create.increment(), minimum, maximum, create.cycles());
  }
}
