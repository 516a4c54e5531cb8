package walsim.differential;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import walsim.check.Violations.Violation;
import walsim.engine.settings.Settings;
import walsim.explore.Explorer;
import walsim.postgres.PostgresRelease;
import walsim.postgres.PostgresScenarioRunner;
import walsim.postgres.VersionBehaviour;
import walsim.scenario.Action;
import walsim.scenario.Scenario;
import walsim.scenario.Transcript;
import walsim.scenario.judge.TranscriptCheckResult;
import walsim.scenario.judge.TranscriptJudge;
import walsim.sim.Simulation;
import walsim.sim.runtime.HashMixer;
import walsim.sim.runtime.SchedulingStrategy;
import walsim.wal.InputException;

/** Runs a scenario on real servers and on walsim, and classifies the result. Thread-safe. */
final class ScenarioComparator {
  /**
   * The schedules of walsim that are tried before a difference counts. One step can start a race:
   * the commit that unblocks two sessions, or the resumption of replay that unblocks a query.
   */
  static final int SCHEDULE_COUNT = 16;

  /** The schedules in which a known bug is sought, after real servers have failed in a race. */
  private static final int RACE_SCHEDULE_COUNT = 2500;

  private final Path binDirectory;
  private final PostgresRelease release;
  private final List<String> sharedSettings;
  private final List<String> requestedVariants;
  private final List<VersionBehaviour> behaviours;

  /** {@code settings} apply to both sides, except that variants apply only to walsim. */
  ScenarioComparator(Path binDirectory, List<String> settings) {
    this.binDirectory = binDirectory;
    this.release = PostgresScenarioRunner.detectRelease(binDirectory);
    this.sharedSettings = settings.stream().filter(each -> !isVariant(each)).toList();
    this.requestedVariants = settings.stream().filter(ScenarioComparator::isVariant).toList();
    this.behaviours =
        VersionBehaviour.listFor(release).stream().filter(this::isCompatible).toList();
  }

  private static boolean isVariant(String assignment) {
    return assignment.startsWith(Settings.VARIANT + "=");
  }

  /** A requested variant replaces the table's variant of the same protocol step. */
  private boolean isCompatible(VersionBehaviour behaviour) {
    try {
      Settings.DEFAULTS.with(listVariants(List.of(behaviour)));
      return !requestedVariants.contains(behaviour.toAssignment());
    } catch (InputException _) {
      return false;
    }
  }

  PostgresRelease getRelease() {
    return release;
  }

  /** Returns the {@code name=value} pairs of the variants with which walsim runs. */
  List<String> listVariants() {
    return listVariants(behaviours);
  }

  private List<String> listVariants(List<VersionBehaviour> enabled) {
    return Stream.concat(
            requestedVariants.stream(), enabled.stream().map(VersionBehaviour::toAssignment))
        .toList();
  }

  /** Returns {@code generated} as both sides run it. */
  Scenario prepareScenario(Scenario generated) {
    return generated.withQuiescentSteps(generated.steps()).withSettings(sharedSettings);
  }

  Transcript runOnPostgres(Scenario scenario) {
    PostgresScenarioRunner.findSkipReason(scenario, binDirectory)
        .ifPresent(reason -> {
          throw new InputException(
              "PostgreSQL " + release + " cannot run " + scenario.name() + ": " + reason);
        });
    return PostgresScenarioRunner.run(scenario, binDirectory);
  }

  /** Runs the steps that are compared, with no preemption. */
  Transcript runOnWalsim(Scenario scenario) {
    return Simulation.run(createComparedScenario(scenario, behaviours), 0);
  }

  /** Returns the steps that are compared, with the requested variants and {@code enabled}. */
  private Scenario createComparedScenario(Scenario scenario, List<VersionBehaviour> enabled) {
    return removeRaces(scenario).withSettings(listVariants(enabled));
  }

  private static Scenario removeRaces(Scenario scenario) {
    return scenario.withQuiescentSteps(
        scenario.steps().stream()
            .takeWhile(step -> !StepObservation.endsComparison(step))
            .toList());
  }

  /** Runs {@code scenario} once on real servers. */
  Verdict compare(Scenario scenario) {
    return compare(scenario, SCHEDULE_COUNT);
  }

  /** Also tries up to {@code scheduleCount} other schedules of walsim if the runs differ. */
  Verdict compare(Scenario scenario, int scheduleCount) {
    Transcript postgres = runOnPostgres(scenario);
    TranscriptCheckResult checkResult = TranscriptJudge.judge(postgres);
    Transcript walsim = runOnWalsim(scenario);
    Comparison comparison = Comparison.of(walsim, postgres);
    Violation violation = postgres.ok() ? null : postgres.violations().getFirst();
    boolean isPreempted = violation == null && comparison.difference() != null;
    if (isPreempted) {
      comparison = compareSchedules(scenario, postgres, comparison, scheduleCount);
    }
    VersionBehaviour bug = null;
    Verdict.Kind kind;
    if (violation != null) {
      bug = findResponsibleBug(scenario);
      bug = bug == null ? findBugInOtherSchedule(scenario) : bug;
      kind = classifyViolation(bug);
    } else if (comparison.difference() != null) {
      bug = findEarlierOpenBug(scenario, walsim, comparison.agreed().size());
      kind = bug == null ? Verdict.Kind.DIFFERENCE : Verdict.Kind.OPEN_BUG;
      violation = new Violation(Verdict.DIFFERENCE_CHECK, comparison.difference().toString());
    } else if (!walsim.ok() && !isPreempted) {
      // The clients of both sides saw the same, so walsim's checks also judge the real servers.
      violation = walsim.violations().getFirst();
      bug = findResponsibleBug(removeRaces(scenario));
      kind = bug == null ? Verdict.Kind.DIFFERENCE : classifyViolation(bug);
    } else {
      kind = isPreempted ? Verdict.Kind.SCHEDULE_DEPENDENT : Verdict.Kind.AGREES;
    }
    return new Verdict(kind, postgres, comparison, checkResult, violation, bug);
  }

  /**
   * Compares {@code postgres} with other schedules of walsim. If two of them agree with it up to
   * the same step and then differ from each other, that step is a race, and ends the comparison.
   */
  private Comparison compareSchedules(
      Scenario scenario, Transcript postgres, Comparison initial, int scheduleCount) {
    Scenario compared = createComparedScenario(scenario, behaviours);
    // No strategy fires the WAL writer's timer early, so these runs flush each commit at once.
    Scenario flushed =
        compared.listAllSettings().contains("synchronous_commit=off")
            ? compared.withSettings(List.of("synchronous_commit=local"))
            : compared;
    Comparison best = initial;
    boolean endsAtRace = false;
    for (int seed = 0; seed < scheduleCount && best.difference() != null; seed++) {
      Transcript walsim =
          Simulation.runPreemptively(
              seed % 4 < 2 ? compared : flushed, 0, createRandomStrategy(seed));
      Comparison other = Comparison.of(walsim, postgres);
      if (other.agreed().size() > best.agreed().size()) {
        best = other;
        endsAtRace = false;
      } else if (other.agreed().size() == best.agreed().size()) {
        endsAtRace |= !String.valueOf(other.difference()).equals(String.valueOf(best.difference()));
      }
    }
    Comparison.Difference difference = best.difference();
    endsAtRace |= difference != null && difference.hasQueryFinishedBeforeShutdown();
    return endsAtRace ? new Comparison(best.agreed(), null) : best;
  }

  /**
   * Returns an open bug that has changed an outcome of {@code walsim} by step {@code stepIndex}. A
   * variant models the cause of its bug, but not all of its consequences.
   */
  private @Nullable VersionBehaviour findEarlierOpenBug(
      Scenario scenario, Transcript walsim, int stepIndex) {
    for (VersionBehaviour behaviour : behaviours) {
      if (behaviour.kind() == VersionBehaviour.Kind.OPEN_BUG) {
        List<VersionBehaviour> others =
            behaviours.stream().filter(each -> each != behaviour).toList();
        Comparison comparison =
            Comparison.of(walsim, Simulation.run(createComparedScenario(scenario, others), 0));
        if (comparison.difference() != null && comparison.agreed().size() <= stepIndex) {
          return behaviour;
        }
      }
    }
    return null;
  }

  private static Verdict.Kind classifyViolation(@Nullable VersionBehaviour bug) {
    return bug != null && bug.kind() == VersionBehaviour.Kind.OPEN_BUG
        ? Verdict.Kind.OPEN_BUG
        : Verdict.Kind.POSTGRES_VIOLATION;
  }

  /**
   * Returns the entry of the table with which walsim fails a check, and without which it passes. If
   * the schedule without preemptions passes, the races' schedules are searched.
   */
  @Nullable VersionBehaviour findResponsibleBug(Scenario scenario) {
    if (!passesOnWalsim(scenario, behaviours)) {
      return findBugToDisable(enabled -> passesOnWalsim(scenario, enabled));
    }
    return scenario.hasAction(Action.Race.class) && !passesScheduleSearch(scenario, behaviours)
        ? findBugToDisable(enabled -> passesScheduleSearch(scenario, enabled))
        : null;
  }

  /** Does {@link #findResponsibleBug} for a step that starts concurrent work outside a race. */
  private @Nullable VersionBehaviour findBugInOtherSchedule(Scenario scenario) {
    Predicate<List<VersionBehaviour>> passes =
        enabled -> {
          Scenario compared = createComparedScenario(scenario, enabled);
          return IntStream.range(0, SCHEDULE_COUNT)
              .allMatch(
                  seed -> Simulation.runPreemptively(compared, 0, createRandomStrategy(seed)).ok());
        };
    return passes.test(behaviours) ? null : findBugToDisable(passes);
  }

  private @Nullable VersionBehaviour findBugToDisable(Predicate<List<VersionBehaviour>> passes) {
    // Two bugs may each suffice, so they are disabled cumulatively, the fixed ones last.
    var enabled = new ArrayList<>(behaviours);
    for (VersionBehaviour behaviour : behaviours.reversed()) {
      if (behaviour.kind() == VersionBehaviour.Kind.CORRECT) {
        continue;
      }
      enabled.remove(behaviour);
      if (passes.test(enabled)) {
        return behaviour;
      }
    }
    return null;
  }

  private boolean passesOnWalsim(Scenario scenario, List<VersionBehaviour> enabled) {
    Transcript transcript = Simulation.run(scenario.withSettings(listVariants(enabled)), 0);
    return transcript.ok() && TranscriptJudge.judge(transcript).violations().isEmpty();
  }

  private boolean passesScheduleSearch(Scenario scenario, List<VersionBehaviour> enabled) {
    var isLimitReached = new AtomicBoolean();
    var listener =
        new Explorer.ProgressListener() {
          @Override
          public void onProgress(Explorer.Result partialResult, double elapsedFraction) {
            isLimitReached.set(partialResult.getScheduleCount() >= RACE_SCHEDULE_COUNT);
          }

          @Override
          public boolean isStopRequested() {
            return isLimitReached.get();
          }
        };
    return Explorer.explore(
            List.of(scenario.withSettings(listVariants(enabled))),
            new Explorer.SearchOptions(2, -1, 0, 1),
            listener)
        .counterexamples()
        .isEmpty();
  }

  /**
   * Whether simulated runs alone show a finding like {@code verdict} in {@code scenario}. For a
   * difference, walsim without the requested variants takes the place of the real servers.
   */
  boolean predictsFinding(Scenario scenario, Verdict verdict) {
    if (verdict.kind() == Verdict.Kind.POSTGRES_VIOLATION) {
      return verdict.knownBug() != null && verdict.knownBug() == findResponsibleBug(scenario);
    }
    if (requestedVariants.isEmpty()) {
      return false;
    }
    Transcript walsim = runOnWalsim(scenario);
    Transcript model =
        Simulation.run(
            removeRaces(scenario)
                .withSettings(behaviours.stream().map(VersionBehaviour::toAssignment).toList()),
            0);
    return model.ok()
        && (verdict.comparison().difference() == null
            ? !walsim.ok()
            : Comparison.of(walsim, model).difference() != null);
  }

  /** Whether walsim, with no entry of the table, fails a check in {@code scenario}. */
  boolean failsOnDefaultWalsim(Scenario scenario) {
    return !passesOnWalsim(scenario, List.of());
  }

  /**
   * Half of the strategies give the threads fixed priorities, so that one session overtakes another
   * entirely. The others preempt at a rate that depends on {@code seed}. None fires a timer early.
   */
  private static SchedulingStrategy createRandomStrategy(int seed) {
    if (seed % 2 == 0) {
      return (enabled, _, _) ->
          IntStream.range(0, enabled.runnableCount())
              .boxed()
              .max(
                  Comparator.comparingLong(
                      index -> HashMixer.mix(seed, enabled.threads()[index].name().hashCode())))
              .orElseThrow();
    }
    var random = new SplittableRandom(seed);
    int meanSliceLength = 8 << (seed % 7);
    return (enabled, runningIndex, _) ->
        runningIndex >= 0 && random.nextInt(meanSliceLength) > 0
            ? runningIndex
            : random.nextInt(enabled.runnableCount());
  }
}
