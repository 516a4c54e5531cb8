package walsim.sql.system;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import walsim.engine.Session;
import walsim.engine.type.DatabaseEncoding;
import walsim.engine.type.TextFormat;
import walsim.sql.ColumnDefinition;
import walsim.sql.SettingCommand;
import walsim.sql.Sql;
import walsim.sql.executor.SessionFunction;
import walsim.sql.executor.SqlExtension;
import walsim.sql.executor.StatementContext;
import walsim.sql.executor.StatementResult;
import walsim.sql.executor.VirtualTable;
import walsim.wal.PostgresVersion;

/** The registry of pg_catalog's views and functions. It has no state. */
public final class SystemCatalog implements SqlExtension {
  public static final SystemCatalog INSTANCE = new SystemCatalog();

  /** Holds the functions, which are defined at the first lookup. */
  private static final class Functions {
    static final Map<String, List<SessionFunction>> BY_NAME = new HashMap<>();

    static {
      register(BackendFunctions.listFunctions());
      register(FileFunctions.listFunctions());
      register(LogicalSlotFunctions.listFunctions());
      register(RecoveryFunctions.listFunctions());
      register(RelationViews.listFunctions());
      register(SettingCommands.listFunctions());
      register(SlotFunctions.listFunctions());
      register(SlotView.listFunctions());
      register(WalFunctions.listFunctions());
      register(XidFunctions.listFunctions());
    }

    private static void register(List<SessionFunction> functions) {
      for (SessionFunction function : functions) {
        BY_NAME.computeIfAbsent(function.name(), _ -> new ArrayList<>()).add(function);
      }
    }
  }

  /** Holds the views, which are defined at the first lookup. */
  private static final class Views {
    static final Map<String, VirtualTable> BY_NAME = new HashMap<>();

    static {
      register(ActivityViews.listTables());
      register(ArchiverView.listTables());
      register(LockViews.listTables());
      register(LogicalViews.listTables());
      register(RelationViews.listTables());
      register(ReplicationViews.listTables());
      register(SettingCommands.listTables());
      register(SlotView.listTables());
    }

    private static void register(List<VirtualTable> views) {
      for (VirtualTable view : views) {
        BY_NAME.put(view.name(), view);
      }
    }
  }

  private SystemCatalog() {}

  @Override
  public List<SessionFunction> listFunctions(String name) {
    return Functions.BY_NAME.getOrDefault(name, List.of());
  }

  @Override
  public @Nullable VirtualTable findTable(String name) {
    return name.startsWith("pg_") ? Views.BY_NAME.get(name) : null;
  }

  @Override
  public Sql.@Nullable Utility findFixedQuery(String text) {
    return text.contains("pg_catalog.pg_") ? ClientQueries.find(text) : null;
  }

  @Override
  public @Nullable List<ColumnDefinition> describeUtility(Sql.Utility utility) {
    if (utility instanceof ClientQueries.Query query) {
      return query.columns();
    }
    return utility instanceof SettingCommand.Show show ? SettingCommands.describeShow(show) : null;
  }

  @Override
  public StatementResult executeUtility(Sql.Utility utility, StatementContext context) {
    if (utility instanceof ClientQueries.Query query) {
      List<SystemObjectFactory.Row> rows = query.reader().apply(context);
      return SystemObjectFactory.createRowSet("SELECT " + rows.size(), query.columns(), rows);
    }
    return SettingCommands.execute((SettingCommand) utility, context);
  }

  @Override
  public TextFormat getTextFormat(Session session) {
    return new TextFormat(
        session.settings().getTimeZone(),
        DatabaseEncoding.UTF8,
        PostgresVersion.NATIVE,
        new RelationNames(session));
  }
}
