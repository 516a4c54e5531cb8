package walsim.generate;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import walsim.scenario.Action;
import walsim.scenario.Action.NodeCommand;

/** Generates WAL switches, named backups, recoveries to a target, and rewinds. */
final class RecoveryGenerator implements StepGenerator {
  private static final List<String> TARGET_SETTINGS =
      List.of(
          "recovery_target",
          "recovery_target_lsn",
          "recovery_target_name",
          "recovery_target_time",
          "recovery_target_xid");

  /** A value for one of {@link #TARGET_SETTINGS}. */
  private record Target(String setting, String value) {}

  private final GeneratorState state;
  private final SwarmRandom random;
  private final boolean hasArchive;
  private final Map<String, String> sessionsByNode = new HashMap<>();
  private final List<String> backups = new ArrayList<>();
  private final List<Target> targets = new ArrayList<>();

  /** The steps that end the latest recovery or archiving failure. */
  private List<GeneratedStep> pendingSteps = List.of();

  RecoveryGenerator(GeneratorState state) {
    this.state = state;
    this.random = state.random;
    this.hasArchive = hasArchive(state);
  }

  static boolean isEnabled(GeneratorState state) {
    return !state.standbys.isEmpty()
        && Stream.of(Feature.ARCHIVE, Feature.RECOVERY_TARGETS, Feature.REWIND)
            .anyMatch(state.random::isEnabled);
  }

  /** All nodes share the archive, and a subscriber belongs to another system. */
  private static boolean hasArchive(GeneratorState state) {
    return state.random.isEnabled(Feature.ARCHIVE) && !state.hasSubscriber;
  }

  /** Generates the {@code name=value} pairs of archives and of the apply delay, for all nodes. */
  static List<String> generateSharedSettings(GeneratorState state) {
    SwarmRandom random = state.random;
    var settings = new ArrayList<String>();
    if (hasArchive(state)) {
      settings.add("archive_mode=" + random.selectRandom("on", "on", "always"));
      settings.addAll(List.of("walsim.archive_to=wal", "walsim.restore_from=wal"));
      if (state.target.isSimulated() && random.nextBoolean(25)) {
        settings.add("archive_timeout=90ms");
      }
    }
    if (random.isEnabled(Feature.APPLY_DELAY)) {
      settings.add(
          "recovery_min_apply_delay="
              + random.selectRandom("10ms", state.target.isSimulated() ? "80ms" : "5ms"));
    }
    return settings;
  }

  @Override
  public List<GeneratedStep> generateSteps() {
    if (!pendingSteps.isEmpty() && random.nextBoolean(60)) {
      return generateFinalSteps();
    }
    int archiveWeight = hasArchive ? random.getWeight(Feature.ARCHIVE) : 0;
    int targetWeight = random.getWeight(Feature.RECOVERY_TARGETS);
    return random
        .<List<GeneratedStep>>newWeightedChoice()
        .add(2 * archiveWeight, () -> List.of(generateQuery("select pg_switch_wal()")))
        .add(archiveWeight, this::generateArchiveFault)
        .add(targetWeight, this::generateTarget)
        .add(backups.isEmpty() ? targetWeight : targetWeight / 4, this::generateBackup)
        .add(targets.isEmpty() ? 0 : 3 * targetWeight, this::generateRecovery)
        .add(canRewind() ? random.getWeight(Feature.REWIND) : 0, this::generateRewind)
        .selectOrElse(List::of);
  }

  /**
   * pg_rewind accepts a source that has removed the WAL after the fork, and a real standby restores
   * archived WAL from past the fork. walsim does neither.
   */
  private boolean canRewind() {
    return !state.isLogical()
        && (state.target.isSimulated() || !(hasArchive || random.isEnabled(Feature.WAL_REMOVAL)));
  }

  @Override
  public List<GeneratedStep> generateFinalSteps() {
    List<GeneratedStep> steps = pendingSteps;
    pendingSteps = List.of();
    return steps;
  }

  private GeneratedStep generateQuery(String sql) {
    return GeneratedStep.of(
        sessionsByNode.computeIfAbsent(
            state.currentPrimary, node -> state.declareSession("operator", node)),
        sql);
  }

  /** Blocks the primary's archiving, or leaves a standby with only the archive. */
  private List<GeneratedStep> generateArchiveFault() {
    if (random.nextBoolean(50)) {
      pendingSteps = List.of(GeneratedStep.of(NodeCommand.UNBLOCK_ARCHIVE, state.currentPrimary));
      return List.of(GeneratedStep.of(NodeCommand.BLOCK_ARCHIVE, state.currentPrimary));
    }
    String standby = random.selectRandom(state.standbys);
    pendingSteps = List.of(GeneratedStep.of(NodeCommand.CONNECT, standby));
    return List.of(
        GeneratedStep.of(NodeCommand.DISCONNECT, standby), generateQuery("select pg_switch_wal()"));
  }

  private List<GeneratedStep> generateTarget() {
    String name = state.generateName("target");
    String reference = ":'" + name + "'";
    return appendRecord(
        switch (random.nextIntInclusive(0, 3)) {
          case 0 -> addTarget("name", name, "select pg_create_restore_point('" + name + "')");
          case 1 ->
              addTarget("lsn", reference, "select pg_current_wal_insert_lsn()").withSaveName(name);
          case 2 -> addTarget("time", reference, "select clock_timestamp()").withSaveName(name);
          default -> addTarget("xid", reference, "select pg_current_xact_id()").withSaveName(name);
        });
  }

  /**
   * Returns {@code steps}, and for real servers also one that writes WAL. They may write a record
   * where walsim has none, which decides the outcome of a target at the end of the WAL.
   */
  private List<GeneratedStep> appendRecord(GeneratedStep... steps) {
    var result = new ArrayList<>(List.of(steps));
    if (!state.target.isSimulated()) {
      result.add(GeneratedStep.of(NodeCommand.LOG_SNAPSHOT, state.currentPrimary));
    }
    return result;
  }

  private GeneratedStep addTarget(String kind, String value, String sql) {
    targets.add(new Target("recovery_target_" + kind, value));
    return generateQuery(sql);
  }

  private List<GeneratedStep> generateBackup() {
    backups.add(state.generateName("backup"));
    String source =
        random.nextBoolean(75) ? state.currentPrimary : random.selectRandom(state.standbys);
    return List.of(GeneratedStep.of(new Action.SaveBackup(backups.getLast(), source)));
  }

  /** Recovers a standby to a target, from a backup or from its own files. */
  private List<GeneratedStep> generateRecovery() {
    String node = random.selectRandom(state.standbys);
    state.promotedNodes.add(node);
    // A primary refuses to follow a node whose promotion a restore has undone. PostgreSQL does not.
    boolean mayRestore = state.target.isSimulated() || !random.isEnabled(Feature.PROMOTION);
    boolean restores = !backups.isEmpty() && random.nextBoolean(75) && mayRestore;
    Target target =
        random.nextBoolean(10) && (state.target.isSimulated() || restores)
            ? new Target("recovery_target", "immediate")
            : random.selectRandom(targets);
    var settings = new ArrayList<String>();
    TARGET_SETTINGS.forEach(setting ->
        settings.add(setting + "=" + (setting.equals(target.setting) ? target.value : "")));
    settings.add(
        "recovery_target_action=" + random.selectRandom("pause", "pause", "promote", "shutdown"));
    settings.add("recovery_target_inclusive=" + random.selectRandom("on", "off"));
    settings.add("recovery_target_timeline=" + random.selectRandom("latest", "latest", "current"));
    settings.add("walsim.standby_mode=" + (hasArchive && random.nextBoolean(30) ? "off" : "on"));
    var steps = new ArrayList<>(appendRecord());
    if (hasArchive) {
      steps.add(generateQuery("select pg_switch_wal()"));
    }
    if (restores) {
      steps.add(GeneratedStep.of(new Action.Restore(node, random.selectRandom(backups))));
    }
    steps.add(GeneratedStep.of(new Action.Configure(node, settings)));
    steps.add(
        GeneratedStep.of(
            hasArchive && random.nextBoolean(40) ? NodeCommand.DETACH : NodeCommand.RESTART, node));
    pendingSteps =
        List.of(
            GeneratedStep.of(random.selectRandom(NodeCommand.RESUME, NodeCommand.PROMOTE), node));
    return steps;
  }

  /** Before any promotion, it promotes a standby first, so that the two nodes diverge. */
  private List<GeneratedStep> generateRewind() {
    String source = state.currentPrimary;
    if (!source.equals(GeneratorState.PRIMARY)) {
      var others = new ArrayList<>(state.standbys);
      others.add(GeneratorState.PRIMARY);
      others.remove(source);
      // Two promotions can select one timeline id, and pg_rewind then finds nothing to rewind.
      if (!state.target.isSimulated()) {
        others.removeAll(state.promotedNodes);
      }
      return List.of(GeneratedStep.of(new Action.Rewind(random.selectRandom(others), source)));
    }
    String standby = random.selectRandom(state.standbys);
    state.promotedNodes.add(standby);
    boolean isFailover = random.nextBoolean(70);
    state.currentPrimary = isFailover ? standby : source;
    pendingSteps =
        List.of(
            GeneratedStep.of(
                isFailover
                    ? new Action.Rewind(source, standby)
                    : new Action.Rewind(standby, source)));
    return List.of(GeneratedStep.of(NodeCommand.PROMOTE, standby));
  }
}
