package walsim.postgres;

import static java.util.Objects.requireNonNull;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import walsim.engine.settings.Setting;
import walsim.scenario.Action;
import walsim.scenario.Scenario;
import walsim.scenario.Step;
import walsim.scenario.Transcript;
import walsim.scenario.judge.TranscriptJudge;
import walsim.wal.InputException;

/** Runs scenarios on temporary PostgreSQL servers. Several runs may be concurrent. */
public final class PostgresScenarioRunner {
  private PostgresScenarioRunner() {}

  /**
   * Returns why the servers of {@code binDir} cannot run {@code scenario}, or empty if they can.
   */
  public static Optional<String> findSkipReason(Scenario scenario, Path binDir) {
    return findSkipReason(scenario).or(() -> findVersionSkipReason(scenario, binDir));
  }

  /**
   * Throws {@link InputException} unless {@code binDir} has the programs of a supported release.
   */
  public static PostgresRelease detectRelease(Path binDir) {
    return TemplateCluster.of(binDir).release();
  }

  /** Whether {@code binDir} has the programs of a {@code rewind} step. */
  public static boolean canRewind(Path binDir) {
    return Files.isExecutable(binDir.resolve("pg_rewind"))
        && Files.isExecutable(binDir.resolve("pg_controldata"));
  }

  private static Optional<String> findVersionSkipReason(Scenario scenario, Path binDir) {
    if (scenario.hasAction(Action.Rewind.class) && !canRewind(binDir)) {
      return Optional.of(
          "it rewinds a node, and the bin directory lacks pg_rewind or pg_controldata");
    }
    if (scenario.hasAction(Action.SetBreakpoint.class)
        && !TemplateCluster.of(binDir).hasInjectionPoints()) {
      return Optional.of("it holds an actor, and the server lacks the extension injection_points");
    }
    if (scenario.quiesces() && !ProcessTable.isAvailable()) {
      return Optional.of("it waits for quiescence, which needs Linux's /proc");
    }
    int minVersion = computeMinVersion(scenario);
    return minVersion > 0 && TemplateCluster.of(binDir).version() < minVersion
        ? Optional.of("it needs PostgreSQL " + minVersion + " or later")
        : Optional.empty();
  }

  /** Returns the oldest major version that can run {@code scenario}, or 0 for any. */
  public static int computeMinVersion(Scenario scenario) {
    int minVersion = scenario.minPostgresVersion();
    for (Step step : scenario.streamAllSteps().toList()) {
      if (step.action() instanceof Action.SetBreakpoint hold) {
        minVersion =
            Math.max(
                minVersion,
                requireNonNull(PostgresInjectionPoints.findRealPoint(hold.point())).minVersion());
      }
    }
    return minVersion;
  }

  /** Returns why no real server can run {@code scenario}, or empty if one can. */
  public static Optional<String> findSkipReason(Scenario scenario) {
    return Optional.ofNullable(scenario.walsimOnlyReason())
        .or(() -> findUnsupportedReason(scenario));
  }

  /** Returns the step or setting of {@code scenario} that real servers lack, or empty. */
  public static Optional<String> findUnsupportedReason(Scenario scenario) {
    Optional<String> actionReason =
        scenario
            .streamAllSteps()
            .flatMap(step -> findActionSkipReason(step.action()).stream())
            .findFirst();
    if (actionReason.isPresent()) {
      return actionReason;
    }
    if (scenario.streamAllSteps().anyMatch(step -> !step.expectation().atMost().isEmpty())) {
      return Optional.of("it limits a metric that only walsim counts");
    }
    List<String> settings = scenario.listAllSettings();
    if (scenario.hasAction(Action.SetBreakpoint.class)
        && settings.stream().anyMatch(each -> each.startsWith(Setting.MAX_KEYS_PER_PAGE.label()))) {
      return Optional.of("it holds an actor, and needs index pages of walsim's size");
    }
    return PostgresSettings.findUnsupportedReason(settings);
  }

  private static Optional<String> findActionSkipReason(Action action) {
    return switch (action) {
      case Action.SetBreakpoint hold
          when PostgresInjectionPoints.findRealPoint(hold.point()) == null ->
          Optional.of("it holds an actor at an injection point that only walsim has");
      case Action.SetBreakpoint hold when hold.skipCount() > 0 ->
          Optional.of("it holds an actor with \"skip\"");
      case Action.Admin admin when admin.command().needsSimulatedDisk() ->
          Optional.of("it needs a simulated disk");
      case Action.Admin _,
          Action.SetBreakpoint _,
          Action.ClearBreakpoint _,
          Action.Configure _,
          Action.ExpectLog _,
          Action.EndBackend _,
          Action.Query _,
          Action.Follow _,
          Action.FileTransfer _,
          Action.Changes _,
          Action.Converge _,
          Action.Await _,
          Action.Sleep _,
          Action.Race _ ->
          Optional.empty();
    };
  }

  /**
   * Runs {@code scenario}, which must have no {@link #findSkipReason}, with {@code binDir}'s
   * programs.
   */
  public static Transcript run(Scenario scenario, Path binDir) {
    Sandbox.requirePrograms(binDir);
    try {
      return run(scenario, binDir, TemplateCluster.of(binDir, scenario));
    } finally {
      // After a signal, the shutdown hook stops the servers during the run. Block until the JVM
      // exits, so that the resulting errors are not reported.
      Poll.waitUntil(() -> !Sandbox.isJvmShuttingDown());
    }
  }

  private static Transcript run(Scenario scenario, Path binDir, TemplateCluster template) {
    try (var sandbox = new Sandbox(binDir);
        var cluster = new PostgresCluster(scenario, sandbox, template)) {
      return TranscriptJudge.addViolations(cluster.runScenario());
    }
  }
}
