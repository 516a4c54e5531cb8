package walsim.cli;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import walsim.explore.ScheduleFile;
import walsim.explore.result.ViolationResult;

/** A schedule file and its path. */
record SavedSchedule(Path path, ScheduleFile file) {
  ViolationResult.Reproduction toReproduction() {
    return new ViolationResult.Reproduction(path.toString(), formatCommand());
  }

  /** Returns the POSIX shell command that replays the schedule. */
  String formatCommand() {
    return formatCommand(
        "explore", file.scenario(), file.settings(), List.of("--schedule", path.toString()));
  }

  /** Returns the POSIX shell command that runs walsim's {@code command} on {@code scenario}. */
  static String formatCommand(
      String command, String scenario, List<String> settings, List<String> options) {
    var commandArguments =
        new ArrayList<>(List.of(System.getProperty("walsim.program", "walsim"), command, scenario));
    for (String setting : settings) {
      commandArguments.addAll(
          Arguments.findVariantName(setting)
              .map(variant -> List.of("--variant", variant))
              .orElse(List.of("--set", setting)));
    }
    commandArguments.addAll(options);
    return commandArguments.stream()
        .map(word -> word.matches("[\\w./=-]+") ? word : "'" + word.replace("'", "'\\''") + "'")
        .collect(Collectors.joining(" "));
  }
}
