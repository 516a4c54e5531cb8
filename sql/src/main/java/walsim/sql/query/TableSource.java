package walsim.sql.query;

import java.util.List;
import java.util.function.Function;

/**
 * A bound FROM item. It refers to no transaction, so that a plan can be cached.
 *
 * @param shape the names and types; it has no parts
 * @param opener returns the parts for one execution
 */
public record TableSource(
    QueryTable shape, Function<QueryContext, List<? extends TablePart>> opener) {
  /** Creates a source whose rows are computed, and have the elements of {@code columns}. */
  static TableSource ofRows(
      String name, List<QueryTable.Column> columns, Function<QueryContext, RowSource> rows) {
    return new TableSource(
        new QueryTable("", name, columns, List.of(), List.of()),
        context -> List.of(new ComputedPart(() -> rows.apply(context))));
  }

  QueryTable open(QueryContext context) {
    return shape.withParts(opener.apply(context));
  }
}
