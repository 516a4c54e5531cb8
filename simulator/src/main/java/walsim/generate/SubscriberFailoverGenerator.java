package walsim.generate;

import java.util.ArrayList;
import java.util.List;
import walsim.scenario.Action;
import walsim.scenario.Action.NodeCommand;

/**
 * Generates the synchronization of a subscription's failover slot, a promotion, and the switch of
 * the subscription to the promoted standby. Some failovers are unsafe, by a setting or by a fault.
 * Only {@code converge} distinguishes those, so no catch-up of the subscriber follows the switch.
 */
final class SubscriberFailoverGenerator implements StepGenerator {
  private final GeneratorState state;
  private final SwarmRandom random;
  private final String standby;
  private final String standbySession;
  private final String primarySession;
  private final String subscriberSession;
  private boolean isSwitchPending;

  SubscriberFailoverGenerator(GeneratorState state) {
    this.state = state;
    this.random = state.random;
    this.standby = state.standbys.getFirst();
    this.standbySession = state.declareSession("successor", standby);
    this.primarySession = state.declareSession("owner", GeneratorState.PRIMARY);
    this.subscriberSession = state.declareSession("admin", GeneratorState.SUBSCRIBER);
  }

  /** Generates the {@code name=value} pairs for all nodes. They follow the other settings. */
  static List<String> generateSharedSettings(GeneratorState state) {
    var settings = new ArrayList<String>();
    if (state.usesFailoverSlot()) {
      if (state.random.nextBoolean(60)) {
        settings.add("sync_replication_slots=on");
      }
      // A promoted standby has the setting too, although it lacks the slot.
      if (state.random.nextBoolean(75)) {
        settings.add("synchronized_standby_slots=" + generateSlotNames(state));
      }
    }
    return settings;
  }

  private static String generateSlotNames(GeneratorState state) {
    return String.join(
        ",", state.standbys.subList(0, state.random.nextBoolean(70) ? 1 : state.standbys.size()));
  }

  @Override
  public List<GeneratedStep> generateSteps() {
    if (isSwitchPending) {
      return generateFinalSteps();
    }
    if (state.hasStandbyPublisher) {
      return generateRejoin();
    }
    return random
        .<List<GeneratedStep>>newWeightedChoice()
        .add(8, this::generateFailover)
        .add(4, this::generateSynchronization)
        .add(
            1,
            () ->
                List.of(
                    generateReload(
                        primarySession, random.selectRandom("", generateSlotNames(state)))))
        .add(1, this::generateFailoverToggle)
        .selectOrElse(List::of);
  }

  /** A reload starts a round of the worker. The function would retry while a slot lags. */
  List<GeneratedStep> generateSynchronization() {
    return List.of(
        GeneratedStep.of(NodeCommand.LOG_SNAPSHOT, GeneratorState.PRIMARY),
        GeneratedStep.of(NodeCommand.CATCH_UP, standby),
        GeneratedStep.of(
            standbySession,
            "select pg_reload_conf()",
            "set statement_timeout = '1s'",
            "select pg_sync_replication_slots()"));
  }

  private static GeneratedStep generateReload(String session, String slotNames) {
    return GeneratedStep.of(
        session,
        "alter system set synchronized_standby_slots = '" + slotNames + "'",
        "select pg_reload_conf()");
  }

  private List<GeneratedStep> generateFailoverToggle() {
    return List.of(
        GeneratedStep.of(
            subscriberSession,
            "alter subscription sub disable",
            "alter subscription sub set (failover = false)",
            "alter subscription sub set (failover = true)",
            "alter subscription sub enable"));
  }

  /** Promotes the standby, unless another generator has promoted one. */
  private List<GeneratedStep> generateFailover() {
    var steps = new ArrayList<GeneratedStep>();
    if (state.currentPrimary.equals(GeneratorState.PRIMARY)) {
      steps.addAll(random.nextBoolean(50) ? generateSynchronization() : List.of());
      if (random.nextBoolean(30)) {
        steps.add(GeneratedStep.of(NodeCommand.DISCONNECT, standby));
      }
      if (random.nextBoolean(70)) {
        steps.add(
            GeneratedStep.of(
                random.selectRandom(NodeCommand.CRASH, NodeCommand.CRASH, NodeCommand.STOP),
                GeneratorState.PRIMARY));
      }
      steps.add(GeneratedStep.of(NodeCommand.PROMOTE, standby));
      steps.add(generateReload(standbySession, ""));
      state.currentPrimary = standby;
    }
    state.hasStandbyPublisher = true;
    isSwitchPending = random.nextBoolean(25);
    if (!isSwitchPending) {
      steps.add(
          random.nextBoolean(80) ? steps.size() : Math.max(0, steps.size() - 2), generateSwitch());
    }
    return steps;
  }

  /** Makes the old primary a standby, unless the scenario reads one of its slots at the end. */
  private List<GeneratedStep> generateRejoin() {
    if (state.hasSlot
        || state.currentPrimary.equals(GeneratorState.PRIMARY)
        || random.nextBoolean(60)) {
      return List.of(generateReload(standbySession, ""));
    }
    return List.of(
        GeneratedStep.of(
            random.nextBoolean(50)
                ? new Action.Rewind(GeneratorState.PRIMARY, state.currentPrimary)
                : new Action.Follow(GeneratorState.PRIMARY, state.currentPrimary)));
  }

  private GeneratedStep generateSwitch() {
    String connect = "alter subscription sub connection '" + state.currentPrimary + "'";
    return random.nextBoolean(50)
        ? GeneratedStep.of(subscriberSession, connect)
        : GeneratedStep.of(
            subscriberSession,
            "alter subscription sub disable",
            connect,
            "alter subscription sub enable");
  }

  @Override
  public List<GeneratedStep> generateFinalSteps() {
    if (!state.hasStandbyPublisher) {
      return generateFailover();
    }
    List<GeneratedStep> steps = isSwitchPending ? List.of(generateSwitch()) : List.of();
    isSwitchPending = false;
    return steps;
  }
}
