package walsim.sql.executor;

import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.type.Datum;
import walsim.sql.ColumnDefinition;

/** The result of a successful statement. */
public sealed interface StatementResult {
  /** PostgreSQL's command tag, such as {@code INSERT 0 3} or {@code SELECT 1}. */
  String commandTag();

  /** The result of a statement that has no result columns. */
  record Command(String commandTag) implements StatementResult {}

  /**
   * The result of a query or a FETCH.
   *
   * @param rows one value per column for each row; null is SQL NULL. Iteration does not access the
   *     session, so it remains valid after later statements.
   */
  record RowSet(
      String commandTag, List<ColumnDefinition> columns, Iterator<List<@Nullable Datum>> rows)
      implements StatementResult {}
}
