package walsim.sql;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The parse tree of a SELECT of at most one FROM item. An absent clause is null or an empty list.
 */
public record SelectStatement(
    boolean distinct,
    List<Target> targets,
    @Nullable FromClause from,
    @Nullable Expression where,
    List<Expression> groupBy,
    @Nullable Expression having,
    List<OrderItem> orderBy,
    @Nullable Expression limit,
    @Nullable Expression offset) {
  static final List<Target> ALL_COLUMNS =
      List.of(new Target(new Expression.AllColumns(List.of()), null));

  /** An item of a select list or of RETURNING. */
  public record Target(Expression expression, @Nullable String alias) {}

  /** {@code columnAliases} renames the first columns. */
  public record FromClause(FromItem item, @Nullable String alias, List<String> columnAliases) {}

  /** The source of a query's rows. */
  public sealed interface FromItem {}

  /**
   * A table or a view. {@code only} excludes partitions and inheritance children.
   *
   * @param position the one-based character position of the name in the query string
   */
  public record TableReference(QualifiedName name, boolean only, int position)
      implements FromItem {}

  public record FunctionReference(Expression.FunctionCall call) implements FromItem {}

  public record DerivedTable(SelectStatement query) implements FromItem {}

  public record ValuesList(List<List<Expression>> rows) implements FromItem {}

  public record OrderItem(Expression expression, boolean descending, boolean nullsFirst) {}

  /** Returns the query {@code SELECT targets FROM item}. */
  static SelectStatement of(List<Target> targets, FromItem item) {
    var from = new FromClause(item, null, List.of());
    return new SelectStatement(false, targets, from, null, List.of(), null, List.of(), null, null);
  }

  /** Returns the table that FROM names, or null. */
  public @Nullable TableReference findTable() {
    return from != null && from.item() instanceof TableReference table ? table : null;
  }

  /** Whether it lists only columns of a named table, and has no ORDER BY, grouping or DISTINCT. */
  boolean isUnorderedProjection() {
    for (Target target : targets) {
      if (!(target.expression() instanceof Expression.ColumnReference
          || target.expression() instanceof Expression.AllColumns)) {
        return false;
      }
    }
    return findTable() != null
        && !targets.isEmpty()
        && !distinct
        && groupBy.isEmpty()
        && having == null
        && orderBy.isEmpty();
  }
}
