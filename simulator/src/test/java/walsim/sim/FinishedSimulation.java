package walsim.sim;

import walsim.scenario.Scenario;
import walsim.scenario.ScenarioRunner;
import walsim.scenario.file.ScenarioFile;
import walsim.sim.runtime.CarrierThreadPool;
import walsim.sim.runtime.Scheduler;
import walsim.sim.runtime.SchedulingStrategy;

/** A simulated cluster after the last step of its scenario, whose state a test can change. */
record FinishedSimulation(SimCluster cluster, Scheduler scheduler) {
  static FinishedSimulation runScenario(String yaml) {
    Scenario scenario = ScenarioFile.parse("test", yaml);
    try (var carriers = new CarrierThreadPool()) {
      var scheduler = new Scheduler(carriers);
      var cluster = new SimCluster(scenario, scheduler, 0, _ -> {});
      cluster
          .runtime()
          .startScript(new ScenarioRunner(scenario, cluster, _ -> {}).createScriptContinuation());
      scheduler.run(SchedulingStrategy.DEFAULT);
      return new FinishedSimulation(cluster, scheduler);
    }
  }

  SimNode getSessionNode(String session) {
    return cluster.clients().get(session).node();
  }

  /** Runs {@code task} without scheduling points. */
  void runInspection(Runnable task) {
    scheduler.inspect(() -> {
      task.run();
      return true;
    });
  }
}
