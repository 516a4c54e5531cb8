package walsim.sql;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * In a scenario, a query that only calls pg_create_logical_replication_slot returns only the slot's
 * name. The function's other column is an LSN, which differs between simulated and real servers.
 */
public final class SlotCreationQuery {
  private static final String FUNCTION_NAME = "pg_create_logical_replication_slot";
  private static final List<SelectStatement.Target> SLOT_NAME =
      List.of(
          new SelectStatement.Target(
              new Expression.ColumnReference(List.of(), "slot_name", 0), null));

  private SlotCreationQuery() {}

  /** Converts {@code select f(...)} and {@code select * from f(...)}, and keeps other queries. */
  static SelectStatement selectSlotName(SelectStatement query) {
    Expression.FunctionCall call = findCallInFrom(query, SelectStatement.ALL_COLUMNS);
    if (query.from() == null
        && query.where() == null
        && query.targets().size() == 1
        && query.targets().getFirst().alias() == null
        && query.targets().getFirst().expression() instanceof Expression.FunctionCall target
        && target.name().equals(FUNCTION_NAME)) {
      call = target;
    }
    return call == null
        ? query
        : SelectStatement.of(SLOT_NAME, new SelectStatement.FunctionReference(call));
  }

  /** Returns {@code text}, the SQL of {@code sql}, with the same conversion for a real server. */
  public static String convertText(Sql sql, String text) {
    return sql instanceof Sql.Select select && findCallInFrom(select.query(), SLOT_NAME) != null
        ? "select slot_name from "
            + text.substring(text.toLowerCase(Locale.ROOT).indexOf(FUNCTION_NAME))
        : text;
  }

  /** Returns the call if {@code query} is {@code select targets from f(...)}, or else null. */
  private static Expression.@Nullable FunctionCall findCallInFrom(
      SelectStatement query, List<SelectStatement.Target> targets) {
    return query.from() != null
            && query.from().item() instanceof SelectStatement.FunctionReference function
            && function.call().name().equals(FUNCTION_NAME)
            && query.equals(SelectStatement.of(targets, function))
        ? function.call()
        : null;
  }
}
