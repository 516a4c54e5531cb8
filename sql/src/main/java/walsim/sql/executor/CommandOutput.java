package walsim.sql.executor;

import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.type.Datum;
import walsim.sql.ColumnDefinition;
import walsim.sql.query.RowSource;

/**
 * The outcome of a statement that has run to completion.
 *
 * @param columns null if the statement returns no rows, and then {@code rows} is null too
 * @param rows reading them does not access the session
 */
record CommandOutput(
    String commandTag, @Nullable List<ColumnDefinition> columns, @Nullable RowSource rows) {
  static CommandOutput ofTag(String commandTag) {
    return new CommandOutput(commandTag, null, null);
  }

  static CommandOutput of(StatementResult result) {
    if (!(result instanceof StatementResult.RowSet rowSet)) {
      return ofTag(result.commandTag());
    }
    Iterator<List<@Nullable Datum>> rows = rowSet.rows();
    return new CommandOutput(
        result.commandTag(),
        rowSet.columns(),
        () -> rows.hasNext() ? rows.next().toArray(new Datum[0]) : null);
  }
}
