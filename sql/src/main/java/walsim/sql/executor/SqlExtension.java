package walsim.sql.executor;

import static walsim.sql.SqlErrors.createUnsupportedError;

import java.util.List;
import org.jspecify.annotations.Nullable;
import walsim.engine.Session;
import walsim.engine.type.TextFormat;
import walsim.sql.ColumnDefinition;
import walsim.sql.Sql;

/**
 * The functions, views and utility statements that a node adds to the executor's own. Plans cache
 * the results of the lookups, so those must not depend on a session or a node.
 */
public interface SqlExtension {
  SqlExtension NONE = new SqlExtension() {};

  /**
   * Lists the overloads of a function of pg_catalog. A keyword such as CURRENT_USER calls the
   * function of that name without arguments.
   */
  default List<SessionFunction> listFunctions(String name) {
    return List.of();
  }

  /** Returns the view of pg_catalog with this name, or null. */
  default @Nullable VirtualTable findTable(String name) {
    return null;
  }

  /** Returns the statement that answers a known query string in place of the parser, or null. */
  default Sql.@Nullable Utility findFixedQuery(String text) {
    return null;
  }

  /** Returns the result columns of {@code utility}, or null if it returns no rows. */
  default @Nullable List<ColumnDefinition> describeUtility(Sql.Utility utility) {
    return null;
  }

  /** Executes {@code utility} in the session's transaction, for which it takes no snapshot. */
  default StatementResult executeUtility(Sql.Utility utility, StatementContext context) {
    throw createUnsupportedError("this statement here");
  }

  /** Returns the session's time zone. */
  default TextFormat getTextFormat(Session session) {
    return TextFormat.DEFAULT;
  }
}
