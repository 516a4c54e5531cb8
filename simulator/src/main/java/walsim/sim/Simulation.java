package walsim.sim;

import java.util.List;
import java.util.function.Supplier;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;
import walsim.check.History;
import walsim.engine.runtime.InjectionPoint;
import walsim.engine.settings.Settings;
import walsim.engine.type.TextFormat;
import walsim.scenario.Action;
import walsim.scenario.Outcome;
import walsim.scenario.Scenario;
import walsim.scenario.ScenarioRunner;
import walsim.scenario.Step;
import walsim.scenario.Transcript;
import walsim.sim.runtime.CarrierThreadPool;
import walsim.sim.runtime.ObjectGraphSnapshot;
import walsim.sim.runtime.Scheduler;
import walsim.sim.runtime.SchedulingStrategy;
import walsim.sql.PlanSlot;
import walsim.sql.Sql;

/**
 * Runs a scenario on simulated nodes. The seed and the scheduling strategy fully determine a run.
 * Not thread-safe.
 */
public final class Simulation {
  private final Scheduler scheduler;
  private final SimCluster cluster;
  private final ScenarioRunner runner;
  private final List<String> metricNames;

  /** The increase of each scenario metric during races. */
  private final long[] metricDeltas;

  private final int firstRaceIndex;

  /**
   * The index of the last step, up to the first race, that started with every thread between
   * continuations. Only at such a step is the whole state on the heap.
   */
  private int lastQuiescentStepIndex;

  private int stopStepIndex = -1;
  private @Nullable ObjectGraphSnapshot initialState;

  /** Non-null if the simulation is repeatable but its state could not be saved. */
  private @Nullable Supplier<Simulation> fallbackFactory;

  public Simulation(Scenario scenario, long seed, CarrierThreadPool carrierPool) {
    this.scheduler = new Scheduler(carrierPool);
    this.metricNames = scenario.metrics();
    this.metricDeltas = new long[metricNames.size()];
    this.cluster = new SimCluster(scenario, scheduler, seed, this::updateMetricDeltas);
    this.runner = new ScenarioRunner(scenario, cluster, this::beforeStep);
    this.firstRaceIndex =
        (int)
            scenario.buildScript().stream()
                .takeWhile(step -> !(step.action() instanceof Action.Race))
                .count();
    cluster.runtime().startScript(runner.createScriptContinuation());
  }

  /** Runs {@code scenario} once, with no preemption in its races. */
  public static Transcript run(Scenario scenario, long seed) {
    return run(scenario, seed, SchedulingStrategy.DEFAULT);
  }

  public static Transcript run(Scenario scenario, long seed, SchedulingStrategy strategy) {
    try (var carrierPool = new CarrierThreadPool()) {
      return new Simulation(scenario, seed, carrierPool).run(strategy);
    }
  }

  /** Runs {@code scenario}, which must have no race, with {@code strategy} at every step. */
  public static Transcript runPreemptively(
      Scenario scenario, long seed, SchedulingStrategy strategy) {
    try (var carrierPool = new CarrierThreadPool()) {
      var simulation = new Simulation(scenario, seed, carrierPool);
      simulation.scheduler.setRacing(true);
      return simulation.run(strategy);
    }
  }

  /**
   * Creates a simulation that can run repeatedly. It executes the steps before {@code
   * quiescentStepIndex} once, and starts each run from a snapshot of the resulting state.
   *
   * @param quiescentStepIndex the value of {@link #lastQuiescentStepIndex} after an earlier run of
   *     {@code scenario} with {@code seed}
   */
  public static Simulation createRepeatable(
      Scenario scenario, long seed, CarrierThreadPool carrierPool, int quiescentStepIndex) {
    var simulation = new Simulation(scenario, seed, carrierPool);
    simulation.stopStepIndex = quiescentStepIndex;
    simulation.scheduler.run(SchedulingStrategy.DEFAULT);
    try {
      simulation.initialState = new ObjectGraphSnapshot(simulation, Simulation::isImmutable);
    } catch (ObjectGraphSnapshot.UnsupportedTypeException _) {
      simulation.fallbackFactory = () -> new Simulation(scenario, seed, carrierPool);
    }
    return simulation;
  }

  /** Whether each run restores a snapshot. Otherwise a repeatable simulation repeats the setup. */
  public boolean hasSnapshot() {
    return initialState != null;
  }

  private static boolean isImmutable(Object object) {
    return object instanceof Scenario
        || object instanceof Step
        || object instanceof Action
        || object instanceof Outcome
        || object instanceof Transcript.Entry
        || object instanceof Sql
        || object instanceof PlanSlot.Plan
        || object instanceof TextFormat
        || object instanceof Settings
        || object instanceof History.Change
        // RecordHeader resets its scratch checksum before each use.
        || object instanceof CRC32C;
  }

  public Transcript run(SchedulingStrategy strategy) {
    if (fallbackFactory != null) {
      Simulation fresh = fallbackFactory.get();
      Transcript transcript = fresh.run(strategy);
      System.arraycopy(fresh.metricDeltas, 0, metricDeltas, 0, metricDeltas.length);
      return transcript;
    }
    ObjectGraphSnapshot snapshot = initialState;
    if (snapshot != null) {
      snapshot.restore();
      initialState = snapshot;
    }
    scheduler.run(strategy);
    return runner.getTranscript();
  }

  private void beforeStep(int index) {
    if (index <= firstRaceIndex && scheduler.isBetweenContinuations()) {
      lastQuiescentStepIndex = index;
    }
    if (index == stopStepIndex) {
      scheduler.stop();
    }
  }

  private void updateMetricDeltas(boolean raceBegins) {
    for (int i = 0; i < metricDeltas.length; i++) {
      metricDeltas[i] += (raceBegins ? -1 : 1) * cluster.getMetric(metricNames.get(i));
    }
  }

  /** Whether a check has failed so far. May be called during a run. */
  public boolean hasFailedCheck() {
    return cluster.hasFailedCheck();
  }

  /** Whether any thread has reached {@code point}, inside or outside a race. */
  public boolean hasReached(InjectionPoint point) {
    return scheduler.metrics().getCount(point) > 0;
  }

  public int lastQuiescentStepIndex() {
    return lastQuiescentStepIndex;
  }

  /**
   * Returns the increase of each metric during the races of the last run, in the order of {@link
   * Scenario#metrics}.
   */
  public long[] getMetricDeltas() {
    return metricDeltas.clone();
  }

  public SimulationInspector createInspector() {
    return cluster.createInspector();
  }

  /**
   * Replaces the relation file locators and OIDs in {@code text} by the names of the tables that
   * the run created.
   */
  public String resolveRelationNames(String text) {
    return cluster.getHistory().resolveRelationNames(text);
  }
}
