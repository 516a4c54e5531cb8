package walsim.generate;

import java.util.List;
import java.util.concurrent.TimeUnit;
import walsim.scenario.Action;
import walsim.scenario.Action.NodeCommand;

/** Generates checkpoints, running-xacts records, vacuums, sleeps and catch-up steps. */
final class MaintenanceGenerator implements StepGenerator {
  private final GeneratorState state;
  private final String session;

  MaintenanceGenerator(GeneratorState state) {
    this.state = state;
    this.session = state.declareSession("admin", GeneratorState.PRIMARY);
  }

  @Override
  public List<GeneratedStep> generateSteps() {
    SwarmRandom random = state.random;
    return List.of(
        random
            .<GeneratedStep>newWeightedChoice()
            .add(Feature.CHECKPOINTS, () -> GeneratedStep.of(session, "checkpoint"))
            .add(
                Feature.STANDBY_SNAPSHOTS,
                () -> GeneratedStep.of(NodeCommand.LOG_SNAPSHOT, state.currentPrimary))
            .add(
                Feature.VACUUM,
                () ->
                    GeneratedStep.of(
                        session,
                        random.nextBoolean(20) && state.target.isSimulated()
                            ? "vacuum"
                            : state.selectTable().generateVacuum()))
            .add(Feature.SLEEP, () -> createSleep(random.selectRandom(30, 250, 1200)))
            .add(Feature.CATCH_UP, this::generateCatchUp)
            .selectOrElse(this::generateCatchUp));
  }

  private static GeneratedStep createSleep(int millis) {
    return GeneratedStep.of(new Action.Sleep(TimeUnit.MILLISECONDS.toNanos(millis), millis + "ms"));
  }

  private GeneratedStep generateCatchUp() {
    return state.createCatchUp(
        state
            .nodes
            .get(
                state.random.nextIntInclusive(
                    Math.min(1, state.nodes.size() - 1), state.nodes.size() - 1))
            .name());
  }
}
