package walsim.explore;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import walsim.check.Violations;
import walsim.engine.runtime.live.LiveRuntime;
import walsim.scenario.Scenario;
import walsim.sim.Simulation;
import walsim.sim.runtime.CarrierThreadPool;

/**
 * Worker threads that execute schedules. Each worker runs a scenario's setup once, and restores a
 * snapshot of the result before each schedule.
 */
final class SearchWorkerPool implements AutoCloseable {
  /** A strategy, and the result of its run. */
  record RunResult(
      SearchStrategy strategy, List<Violations.Violation> violations, long[] metrics) {}

  /** A scenario, and the index of the step at which a worker takes its snapshot. */
  record SearchTarget(Scenario scenario, long seed, int snapshotStepIndex) {}

  private static final class Worker {
    final CarrierThreadPool carriers = new CarrierThreadPool();
    final IdentityHashMap<SearchTarget, Simulation> simulations = new IdentityHashMap<>();

    Simulation getSimulation(SearchTarget target) {
      return simulations.computeIfAbsent(
          target,
          key ->
              Simulation.createRepeatable(key.scenario, key.seed, carriers, key.snapshotStepIndex));
    }
  }

  private final List<Worker> workers;
  private final ExecutorService executor = Executors.newCachedThreadPool();

  SearchWorkerPool(int count) {
    this.workers = Stream.generate(Worker::new).limit(count).toList();
  }

  /**
   * Returns the runs in the order of {@code strategies}. If {@code isStopRequested} becomes true,
   * the last ones are missing.
   */
  List<RunResult> runBatch(
      SearchTarget target,
      List<? extends SearchStrategy> strategies,
      BooleanSupplier isStopRequested) {
    var runs = new RunResult[strategies.size()];
    var nextIndex = new AtomicInteger();
    Consumer<Worker> task =
        worker -> {
          while (!isStopRequested.getAsBoolean()) {
            int i = nextIndex.getAndIncrement();
            if (i >= runs.length) {
              return;
            }
            Simulation simulation = worker.getSimulation(target);
            SearchStrategy strategy = strategies.get(i);
            runs[i] =
                new RunResult(
                    strategy, simulation.run(strategy).violations(), simulation.getMetricDeltas());
            strategy.analyzeRun();
          }
        };
    runOnWorkers(strategies.size(), task);
    return Arrays.asList(runs).subList(0, Math.min(runs.length, nextIndex.get()));
  }

  /** Runs {@code task} on every worker, and waits for all of them. */
  void runOnAllWorkers(Consumer<CarrierThreadPool> task) {
    runOnWorkers(workers.size(), worker -> task.accept(worker.carriers));
  }

  private void runOnWorkers(int count, Consumer<Worker> task) {
    var futures = new ArrayList<CompletableFuture<Void>>();
    for (Worker worker : workers.subList(1, Math.max(1, Math.min(workers.size(), count)))) {
      futures.add(CompletableFuture.runAsync(() -> task.accept(worker), executor));
    }
    try {
      task.accept(workers.get(0));
    } finally {
      futures.forEach(future -> future.exceptionally(_ -> null).join());
    }
    futures.forEach(LiveRuntime::rethrowFailure);
  }

  /** Returns the simulation of the calling thread. It may be used only between batches. */
  Simulation getSimulation(SearchTarget target) {
    return workers.get(0).getSimulation(target);
  }

  @Override
  public void close() {
    executor.shutdown();
    workers.forEach(worker -> worker.carriers.close());
  }
}
