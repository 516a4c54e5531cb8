package walsim.generate;

import java.util.List;
import walsim.scenario.Action;
import walsim.scenario.Action.NodeCommand;

/**
 * Generates the steps of a logical slot on a standby, and of the standby's copy of a failover slot.
 * Either may be invalidated, and the copy can be read only after a promotion.
 */
final class StandbySlotGenerator implements StepGenerator {
  private static final String LOCAL_SLOT = "local";
  private static final String FAILOVER_SLOT = "copied";

  private final SwarmRandom random;
  private final String standby;
  private final String standbySession;
  private final String primarySession;

  /**
   * PostgreSQL restarts its slot sync worker only after 10 s, so a copy's state depends on timing.
   */
  private final boolean hasFailoverSlot;

  private boolean hasSlots;

  StandbySlotGenerator(GeneratorState state) {
    this.random = state.random;
    this.hasFailoverSlot = state.target.isSimulated();
    this.standby = random.selectRandom(state.standbys);
    this.standbySession = state.declareSession("consumer", standby);
    this.primarySession = state.declareSession("owner", GeneratorState.PRIMARY);
  }

  @Override
  public List<GeneratedStep> generateSteps() {
    if (!hasSlots) {
      hasSlots = true;
      return createSlots();
    }
    return random
        .<List<GeneratedStep>>newWeightedChoice()
        .add(3, () -> List.of(readSlot(standby, LOCAL_SLOT)))
        .add(hasFailoverSlot ? 1 : 0, () -> List.of(readSlot(standby, FAILOVER_SLOT)))
        .add(
            hasFailoverSlot ? 1 : 0, () -> List.of(readSlot(GeneratorState.PRIMARY, FAILOVER_SLOT)))
        .add(1, () -> List.of(GeneratedStep.of(NodeCommand.LOG_SNAPSHOT, GeneratorState.PRIMARY)))
        .selectOrElse(List::of);
  }

  private List<GeneratedStep> createSlots() {
    if (!hasFailoverSlot) {
      return List.of(
          GeneratedStep.of(
              standbySession,
              "select pg_create_logical_replication_slot('%s', 'pgoutput', false, %s)"
                  .formatted(LOCAL_SLOT, random.nextBoolean(50))),
          GeneratedStep.of(NodeCommand.LOG_SNAPSHOT, GeneratorState.PRIMARY));
    }
    String create = "select pg_create_logical_replication_slot('%s', 'pgoutput', false, %s, %s)";
    return List.of(
        GeneratedStep.of(primarySession, create.formatted(FAILOVER_SLOT, false, true)),
        GeneratedStep.of(NodeCommand.CATCH_UP, standby),
        GeneratedStep.of(
            standbySession,
            "alter system set sync_replication_slots = on",
            "select pg_reload_conf()",
            create.formatted(LOCAL_SLOT, random.nextBoolean(50), false)),
        GeneratedStep.of(NodeCommand.LOG_SNAPSHOT, GeneratorState.PRIMARY));
  }

  @Override
  public List<GeneratedStep> generateFinalSteps() {
    return List.of(readSlot(standby, LOCAL_SLOT), readSlot(standby, FAILOVER_SLOT));
  }

  private static GeneratedStep readSlot(String node, String slot) {
    return GeneratedStep.of(new Action.Changes(node, slot, List.of("moving")));
  }
}
