package walsim.analysis.query;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import walsim.engine.Session;
import walsim.engine.type.TextFormat;
import walsim.sql.ColumnDefinition;
import walsim.sql.Sql;
import walsim.sql.executor.SessionFunction;
import walsim.sql.executor.SqlExtension;
import walsim.sql.executor.StatementContext;
import walsim.sql.executor.StatementResult;
import walsim.sql.executor.VirtualTable;
import walsim.sql.system.SystemCatalog;

/**
 * The part of {@link SystemCatalog} that is true of a replayed cluster. Every other name resolves
 * in the cluster's own catalog, which can read a table and refuses a view.
 */
final class RecordedSystemCatalog implements SqlExtension {
  private static final SqlExtension BASE = SystemCatalog.INSTANCE;
  private static final Set<String> VIEW_NAMES =
      Set.of("pg_locks", "pg_settings", "pg_stat_activity", "pg_tables");

  @Override
  public List<SessionFunction> listFunctions(String name) {
    return BASE.listFunctions(name);
  }

  @Override
  public @Nullable VirtualTable findTable(String name) {
    return VIEW_NAMES.contains(name) ? BASE.findTable(name) : null;
  }

  @Override
  public Sql.@Nullable Utility findFixedQuery(String text) {
    // psql's list of databases would show only the one of a walsim node.
    return text.contains("pg_catalog.pg_database") ? null : BASE.findFixedQuery(text);
  }

  @Override
  public @Nullable List<ColumnDefinition> describeUtility(Sql.Utility utility) {
    return BASE.describeUtility(utility);
  }

  @Override
  public StatementResult executeUtility(Sql.Utility utility, StatementContext context) {
    return BASE.executeUtility(utility, context);
  }

  @Override
  public TextFormat getTextFormat(Session session) {
    return BASE.getTextFormat(session);
  }
}
