package walsim.postgres.script;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import walsim.postgres.PostgresScenarioRunner;
import walsim.postgres.Sandbox;
import walsim.postgres.TemplateCluster;
import walsim.scenario.Scenario;
import walsim.scenario.StepTimeout;
import walsim.wal.InputException;

/** Converts a scenario to a bash script that needs only PostgreSQL's programs. */
public final class ScriptExporter {
  private static final String SCRIPT =
      """
      #!/usr/bin/env bash
      # shellcheck disable=SC2317,SC2329 # Steps call their functions by name.
      #
      %s
      #
      # Usage: bash THIS_FILE [BINDIR]
      #
      # BINDIR has initdb, pg_ctl, postgres and psql; the default is that of pg_config. The servers
      # listen only on Unix sockets in a private temporary directory, which is deleted at exit.
      # The exit code is 0 if every step has its expected outcome, 1 if one does not, and 2 if the
      # scenario cannot run. Exported by walsim.

      set -u

      # In seconds. The environment can override it.
      readonly STEP_TIMEOUT=${STEP_TIMEOUT:-%d}

      # Each node also has COMMON_SETTINGS, which is at the end of this file.
      %s

      # run_step requires success. After start_step or await_step, the next line has the expected
      # outcome. Each session is one psql process.
      %s

      # ---- The rest of this file is support code. ----

      %s

      main "$@"
      """;

  private ScriptExporter() {}

  /**
   * Returns the script. It ignores {@link Scenario#walsimOnlyReason}, because a scenario that real
   * servers fail is what a bug report needs.
   *
   * @throws InputException with the reason, if a script cannot state {@code scenario}
   */
  public static String exportScenario(Scenario scenario) {
    try {
      PostgresScenarioRunner.findUnsupportedReason(scenario)
          .ifPresent(reason -> {
            throw new UnsupportedStepException(reason);
          });
      return formatScript(scenario);
    } catch (UnsupportedStepException e) {
      throw new InputException(scenario.name() + " cannot be exported: " + e.getMessage(), e);
    }
  }

  private static String formatScript(Scenario scenario) {
    var psqlInput = new PsqlInput(scenario);
    var settingWriter = new SettingWriter(scenario, psqlInput);
    var steps = new ScriptLines();
    new StepWriter(scenario, psqlInput, settingWriter, steps).writeSteps(scenario.buildScript());
    ScriptLines cluster = writeCluster(scenario, psqlInput, settingWriter);

    var usedNames = new ArrayList<>(List.of("main"));
    usedNames.addAll(cluster.getCalledFunctions());
    usedNames.addAll(steps.getCalledFunctions());
    return SCRIPT.formatted(
        formatHeader(scenario),
        TimeUnit.NANOSECONDS.toSeconds(StepTimeout.computeNanos(scenario)),
        cluster.formatFunction("define_cluster"),
        steps.formatFunction("run_scenario"),
        createLibrary(scenario, settingWriter).formatDefinitions(usedNames));
  }

  private static String formatHeader(Scenario scenario) {
    String header = "# Scenario: " + ShellWords.formatCommentText(scenario.name());
    if (!scenario.description().isBlank()) {
      header += "\n# Summary: " + ShellWords.formatCommentText(scenario.description());
    }
    String reason = scenario.walsimOnlyReason();
    return reason == null ? header : header + "\n# Note: " + ShellWords.formatCommentText(reason);
  }

  /** {@code psqlInput} must have converted all statements. */
  private static ScriptLines writeCluster(
      Scenario scenario, PsqlInput psqlInput, SettingWriter settingWriter) {
    var lines = new ScriptLines();
    for (Scenario.NodeSpec node : scenario.nodes()) {
      String upstream = node.upstream();
      lines.addCall(
          "add_node", upstream == null ? List.of(node.name()) : List.of(node.name(), upstream));
      settingWriter.writeInitialSettings(node, lines);
    }
    scenario.sessions().entrySet().stream()
        .sorted(Map.Entry.comparingByKey())
        .forEach(session -> lines.addCall("add_session", session.getKey(), session.getValue()));
    psqlInput
        .getConnectionVariables()
        .forEach((connection, variable) ->
            lines.addCall(
                "add_connection", connection.subscriber(), connection.publisher(), variable));
    return lines;
  }

  private static ScriptLibrary createLibrary(Scenario scenario, SettingWriter settingWriter) {
    var library = new ScriptLibrary(ScriptFeature.findFeatures(scenario));
    int minVersion =
        Math.max(
            TemplateCluster.OLDEST_VERSION, PostgresScenarioRunner.computeMinVersion(scenario));
    int segmentMegabytes = TemplateCluster.chooseLayout(scenario).segmentSize() >> 20;
    library.defineConstant("MIN_VERSION", String.valueOf(minVersion));
    library.defineConstant("WAL_SEGMENT_MEGABYTES", String.valueOf(segmentMegabytes));
    library.defineConstant(
        "INITDB_OPTIONS",
        Stream.concat(
                Sandbox.INITDB_OPTIONS.stream(), Stream.of("--wal-segsize=" + segmentMegabytes))
            .map(ShellWords::quoteWord)
            .collect(Collectors.joining(" ", "(", ")")));
    library.defineConstant(
        "COMMON_SETTINGS", ShellWords.quoteWord(settingWriter.formatCommonSettings()));
    return library;
  }
}
