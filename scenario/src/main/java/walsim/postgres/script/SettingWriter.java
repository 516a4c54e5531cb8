package walsim.postgres.script;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import walsim.engine.settings.Setting;
import walsim.postgres.PostgresArchives;
import walsim.postgres.PostgresSettings;
import walsim.scenario.Action;
import walsim.scenario.Scenario;
import walsim.scenario.Variables;
import walsim.sql.Quoting;

/** Writes the commands that give a script's nodes the settings that the driver gives them. */
final class SettingWriter {
  private final Scenario scenario;
  private final PsqlInput psqlInput;
  private final Map<String, String> commonSettings;
  private final Map<String, String> archiveDirectories = new LinkedHashMap<>();

  SettingWriter(Scenario scenario, PsqlInput psqlInput) {
    this.scenario = scenario;
    this.psqlInput = psqlInput;
    this.commonSettings = PostgresSettings.of(scenario, List.of());
  }

  /** Returns the lines of postgresql.conf that all nodes have before their own. */
  String formatCommonSettings() {
    return commonSettings.entrySet().stream()
        .map(entry -> entry.getKey() + " = " + Quoting.quoteLiteral(entry.getValue()))
        .collect(Collectors.joining("\n"));
  }

  void writeInitialSettings(Scenario.NodeSpec node, ScriptLines lines) {
    PostgresSettings.of(scenario, node.settings())
        .forEach((name, value) -> {
          if (!value.equals(commonSettings.get(name))) {
            writeSetting(node.name(), name, value, lines);
          }
        });
  }

  void writeChangedSettings(Action.Configure configure, ScriptLines lines) {
    for (String assignment : configure.settings()) {
      List<String> savedNames =
          Variables.listNames(new Action.Configure(configure.node(), List.of(assignment)));
      PostgresSettings.parseAssignments(List.of(assignment))
          .forEach((name, value) -> {
            if (savedNames.isEmpty()) {
              writeSetting(configure.node(), name, value, lines);
            } else {
              writeSavedSetting(configure.node(), name, savedNames.getFirst(), lines);
            }
          });
    }
  }

  private void writeSavedSetting(String node, String name, String savedName, ScriptLines lines) {
    if (PostgresArchives.MAPPED_SETTINGS.contains(name)) {
      throw new UnsupportedStepException("a script cannot set " + name + " to a saved value");
    }
    lines.addLine(
        "%s \"$(%s)\""
            .formatted(
                lines.formatCall("set_parameter", List.of(node, name)),
                lines.formatCall(
                    "read_saved_value", List.of(psqlInput.getVariableName(savedName)))));
  }

  private void writeSetting(String node, String name, String value, ScriptLines lines) {
    if (!name.matches("[\\w.]+") || value.indexOf('\0') >= 0) {
      throw new UnsupportedStepException("postgresql.conf cannot contain the setting " + name);
    }
    if (name.equals(Setting.STANDBY_MODE.label())) {
      lines.addCall(
          "set_signal_file",
          node,
          PostgresSettings.isStandbyMode(value) ? "standby.signal" : "recovery.signal");
    } else if (name.equals(Setting.ARCHIVE_TO.label())) {
      writeArchive(node, Setting.ARCHIVE_COMMAND, PostgresArchives.ARCHIVE_COMMAND, value, lines);
    } else if (name.equals(Setting.RESTORE_FROM.label())) {
      writeArchive(node, Setting.RESTORE_COMMAND, PostgresArchives.RESTORE_COMMAND, value, lines);
    } else {
      lines.addCall("set_parameter", node, name, value);
    }
  }

  private void writeArchive(
      String node, Setting setting, String command, String archive, ScriptLines lines) {
    String value = "";
    if (!archive.isEmpty()) {
      String directory =
          archiveDirectories.computeIfAbsent(
              archive, _ -> "_archive" + (archiveDirectories.size() + 1));
      lines.addLine("mkdir -p " + directory);
      value = PostgresArchives.formatCommand(command, directory, node);
    }
    lines.addCall("set_parameter", node, setting.label(), value);
  }
}
