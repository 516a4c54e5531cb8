package walsim.cli;

import java.util.function.Function;
import org.apache.commons.cli.Option;
import walsim.engine.settings.Setting;

/** The texts of {@code --help}. */
final class Help {
  private Help() {}

  static String formatOverview(Function<String, Command> commands) {
    var text =
        new StringBuilder(
            "walsim: a PostgreSQL hot standby that can be run, crashed and promoted\n\nUsage: walsim COMMAND [OPTIONS]\n       walsim --version\n");
    for (CommandGroup group : CommandGroup.values()) {
      text.append('\n').append(group.heading()).append('\n');
      for (String name : group.commandNames()) {
        text.append(String.format("  %-12s%s\n", name, commands.apply(name).summary()));
      }
    }
    return text
        + "\nEach command has --help and --json.\nExit codes: 0 passed, 1 a check failed, 2 bad usage, input or output, 3 an internal error.\n";
  }

  static String formatCommandHelp(String name, Command command) {
    var text =
        new StringBuilder(
            "Usage: walsim "
                + name
                + " "
                + command.synopsis()
                + "\n\n"
                + command.summary()
                + "\n\n");
    for (Option option : command.listAllOptions()) {
      text.append(
          String.format(
              "  %-23s  %s\n",
              (option.getOpt() == null ? "" : "-" + option.getOpt() + ", ")
                  + "--"
                  + option.getLongOpt()
                  + (option.hasArg() ? " " + option.getArgName() : ""),
              option.getDescription()));
    }
    if (command.acceptsSettings()) {
      text.append("\nSettings, with a live node's defaults:\n");
      for (Setting setting : Setting.values()) {
        if (setting.context().isConfigurable()) {
          text.append("  ")
              .append(setting.label())
              .append('=')
              .append(setting.defaultValue())
              .append('\n');
        }
      }
    }
    return text.toString();
  }
}
