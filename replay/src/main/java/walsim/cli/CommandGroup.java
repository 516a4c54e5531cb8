package walsim.cli;

import java.util.ArrayList;
import java.util.List;

/** The three uses of the program, each with its commands, in the order of {@code --help}. */
@SuppressWarnings("ImmutableEnumChecker") // List.of returns an immutable list.
enum CommandGroup {
  LIVE_NODES(
      "Live nodes: run a primary and a standby as separate JVMs",
      List.of(
          "failover",
          "primary",
          "standby",
          "subscriber",
          "promote",
          "backup",
          "rewind",
          "status",
          "export")),
  RECORDED_WAL(
      "Recorded WAL: analyze the WAL of PostgreSQL or of a walsim node",
      List.of("query", "changes", "verify", "divergence", "conflicts", "replay", "dump")),
  SCENARIOS(
      "Scenarios: simulate failovers and search their interleavings",
      List.of("scenario", "explore"));

  private final String heading;
  private final List<String> commandNames;

  CommandGroup(String heading, List<String> commandNames) {
    this.heading = heading;
    this.commandNames = commandNames;
  }

  String heading() {
    return heading;
  }

  List<String> commandNames() {
    return commandNames;
  }

  static List<String> listAllCommandNames() {
    var names = new ArrayList<String>();
    for (CommandGroup group : values()) {
      names.addAll(group.commandNames);
    }
    return names;
  }
}
