package walsim.sql.system;

import static walsim.sql.system.SystemObjectFactory.createFunction;
import static walsim.sql.system.SystemObjectFactory.toNullableText;
import static walsim.sql.system.SystemObjectFactory.toText;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import walsim.engine.Engine;
import walsim.engine.Session;
import walsim.engine.error.ServerMessage;
import walsim.engine.error.SqlException;
import walsim.engine.error.SqlState;
import walsim.engine.settings.Configuration;
import walsim.engine.settings.EnumType;
import walsim.engine.settings.NumberType;
import walsim.engine.settings.SessionSettings;
import walsim.engine.settings.Setting;
import walsim.engine.settings.SettingValue;
import walsim.engine.settings.Settings;
import walsim.engine.type.DataTypes;
import walsim.engine.type.Datum;
import walsim.sql.ColumnDefinition;
import walsim.sql.SettingCommand;
import walsim.sql.SettingCommand.Assignment;
import walsim.sql.executor.SessionFunction;
import walsim.sql.executor.StatementContext;
import walsim.sql.executor.StatementResult;
import walsim.sql.executor.VirtualTable;
import walsim.sql.system.SystemObjectFactory.Row;

/** SET, RESET, SHOW and ALTER SYSTEM, their functions, and pg_settings. */
final class SettingCommands {
  private SettingCommands() {}

  static List<SessionFunction> listFunctions() {
    return List.of(
        createFunction(
            "current_setting",
            "text",
            "text",
            (context, arguments) -> context.session().settings().getText(toText(arguments[0]))),
        createFunction(
            "current_setting",
            "text, bool",
            "text",
            (context, arguments) ->
                arguments[1].toBoolean()
                    ? context.session().settings().findText(toText(arguments[0]))
                    : context.session().settings().getText(toText(arguments[0]))),
        createFunction("set_config", "text, text, bool", "text", SettingCommands::setConfig)
            .toNonStrict(),
        createFunction("pg_reload_conf", "", "bool", (context, _) -> reloadConfiguration(context)));
  }

  static List<VirtualTable> listTables() {
    return List.of(
        SystemObjectFactory.createView(
            "pg_settings",
            """
            name text, setting text, unit text, category text, short_desc text, extra_desc text,
            context text, vartype text, source text, min_val text, max_val text, enumvals text[],
            boot_val text, reset_val text, sourcefile text, sourceline int4, pending_restart bool
            """,
            context ->
                streamSettings().map(setting -> describe(setting, context.session())).toList()));
  }

  static List<ColumnDefinition> describeShow(SettingCommand.Show show) {
    String name = show.name();
    if (name == null) {
      return SystemObjectFactory.parseColumns("name text, setting text, description text");
    }
    Setting setting = Setting.findByLabel(name);
    return List.of(new ColumnDefinition(setting == null ? name : setting.label(), DataTypes.TEXT));
  }

  static StatementResult execute(SettingCommand command, StatementContext context) {
    Session session = context.session();
    return switch (command) {
      case SettingCommand.Assign assign -> {
        if (assign.isLocal() && !context.isInTransactionBlock()) {
          session
              .backend()
              .sendNotice(
                  ServerMessage.ofWarning(
                      SqlState.NO_ACTIVE_SQL_TRANSACTION,
                      "SET LOCAL can only be used in transaction blocks"));
        }
        for (Assignment assignment : assign.assignments()) {
          session.setParameter(assignment.name(), assignment.value(), assign.isLocal());
        }
        yield new StatementResult.Command("SET");
      }
      case SettingCommand.Reset(String name) -> {
        if (name == null) {
          session.settings().resetAll();
        } else {
          session.setParameter(name, null, false);
        }
        yield new StatementResult.Command("RESET");
      }
      case SettingCommand.Show show ->
          SystemObjectFactory.createRowSet(
              "SHOW", describeShow(show), show(show.name(), session.settings()));
      case SettingCommand.AlterSystem alter -> {
        alterSystem(alter.assignment(), context);
        yield new StatementResult.Command("ALTER SYSTEM");
      }
    };
  }

  private static List<Row> show(@Nullable String name, SessionSettings settings) {
    return name != null
        ? List.of(Row.of(settings.getText(name)))
        : streamSettings()
            .map(setting -> Row.of(setting.label(), settings.getText(setting), null))
            .toList();
  }

  private static void alterSystem(@Nullable Assignment assignment, StatementContext context) {
    if (context.isInTransactionBlock()) {
      throw new SqlException(
          SqlState.ACTIVE_SQL_TRANSACTION, "ALTER SYSTEM cannot run inside a transaction block");
    }
    Engine engine = context.session().engine();
    try (var _ = engine.sessions().configurationLock().acquireExclusive()) {
      if (assignment == null) {
        engine.configuration().clearStored();
      } else {
        engine.configuration().store(assignment.name(), assignment.value());
      }
    }
  }

  private static boolean reloadConfiguration(StatementContext context) {
    context.session().engine().reloadConfiguration();
    return true;
  }

  private static String setConfig(StatementContext context, Datum[] arguments) {
    if (arguments[0] == null) {
      throw new SqlException(SqlState.NULL_VALUE_NOT_ALLOWED, "SET requires parameter name");
    }
    String name = toText(arguments[0]);
    context
        .session()
        .setParameter(
            name,
            arguments[1] == null ? null : toText(arguments[1]),
            arguments[2] != null && arguments[2].toBoolean());
    return context.session().settings().getText(name);
  }

  private static Stream<Setting> streamSettings() {
    return Arrays.stream(Setting.values())
        .sorted(Comparator.comparing(Setting::label, String.CASE_INSENSITIVE_ORDER));
  }

  private static Row describe(Setting setting, Session session) {
    SessionSettings settings = session.settings();
    Configuration configuration = session.engine().configuration();
    NumberType numberType = setting.type() instanceof NumberType type ? type : null;
    String typeName = setting.type().getTypeName();
    boolean isInteger = numberType != null && typeName.equals("integer");
    String source = settings.getSource(setting);
    return Row.of(
        setting.label(),
        formatInBaseUnit(setting, settings.getValue(setting)),
        numberType == null ? null : toNullableText(numberType.unit().getBaseUnitName()),
        null,
        null,
        null,
        setting.context().label(),
        typeName,
        source,
        numberType != null && isInteger ? Long.toString(numberType.minimum()) : null,
        numberType != null && isInteger ? Long.toString(numberType.getMaximum()) : null,
        setting.type() instanceof EnumType type ? type.keywords() : null,
        formatInBaseUnit(setting, Settings.DEFAULTS.getValue(setting)),
        formatInBaseUnit(setting, settings.getResetValue(setting)),
        configuration.isStored(setting) && !settings.isAssigned(setting)
            ? Configuration.FILE_NAME
            : null,
        null,
        configuration.isPendingRestart(setting));
  }

  private static String formatInBaseUnit(Setting setting, SettingValue value) {
    return setting.type() instanceof NumberType type ? type.formatInBaseUnit(value) : value.text();
  }
}
