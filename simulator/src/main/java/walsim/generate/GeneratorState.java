package walsim.generate;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import walsim.scenario.Action.NodeCommand;
import walsim.scenario.Scenario;

/**
 * The nodes and settings of a generated scenario, and the state that the generators expect if all
 * steps succeed.
 */
final class GeneratorState {
  static final String PRIMARY = "primary";
  static final String SUBSCRIBER = "subscriber";

  /** The session that creates the initial tables and publications. */
  static final String SETUP_SESSION = "setup1";

  final SwarmRandom random;
  final GeneratorTarget target;
  final boolean hasSlot;
  final boolean hasSubscriber;
  final boolean hasSqlScripts;
  final List<TableSqlGenerator> tables = new ArrayList<>();
  final List<Scenario.NodeSpec> nodes = new ArrayList<>();
  final Map<String, String> sessions = new LinkedHashMap<>();

  /** The declared physical standbys of the initial primary. */
  final List<String> standbys = new ArrayList<>();

  /** The tables of the slot's publication, unless it is for all tables. */
  final Set<String> publishedTables = new HashSet<>();

  final List<String> preparedGids = new ArrayList<>();

  /** The most recently promoted node, or else the initial primary. */
  String currentPrimary = PRIMARY;

  /** The nodes that some step may promote. */
  final Set<String> promotedNodes = new HashSet<>();

  /** Whether a bulk load is enabled and not generated yet. */
  boolean isBulkLoadPending;

  /** Whether the subscription's publisher may be a current or former standby. */
  boolean hasStandbyPublisher;

  private final Map<String, Integer> startCounts = new HashMap<>();
  private int nameCounter;
  private int lastTableIndex;

  GeneratorState(SwarmRandom random, GeneratorTarget target) {
    this.random = random;
    this.target = target;
    boolean logical = random.isEnabled(Feature.LOGICAL);
    this.hasSubscriber = logical && random.isEnabled(Feature.SUBSCRIBER);
    this.hasSlot = logical && (random.isEnabled(Feature.SLOT) || !hasSubscriber);
    this.isBulkLoadPending = logical && random.isEnabled(Feature.BULK_LOAD);
    List.of("t", "u", "v")
        .subList(
            0,
            logical || random.isEnabled(Feature.SECOND_TABLE) ? random.selectRandom(2, 2, 2, 3) : 1)
        .forEach(name -> tables.add(new TableSqlGenerator(name, random)));
    if (random.isEnabled(Feature.STANDBY)
        && (!logical || usesStandbySlots() || isFailoverEnabled() || random.nextBoolean(15))) {
      int standbyCount = random.isEnabled(Feature.SECOND_STANDBY) ? 2 : 1;
      if (random.isEnabled(Feature.QUORUM)) {
        standbyCount = random.selectRandom(2, 2, 3);
      }
      standbys.addAll(List.of("standby", "second", "third").subList(0, standbyCount));
    }
    List<String> primarySettings = generatePrimarySettings();
    nodes.add(new Scenario.NodeSpec(PRIMARY, null, primarySettings));
    // Real servers run the scripts first, when a synchronous standby may not exist yet.
    this.hasSqlScripts =
        target.isSimulated()
            ? random.isEnabled(Feature.SQL_SCRIPTS)
            : random.nextBoolean(30)
                && primarySettings.stream()
                    .noneMatch(each -> each.startsWith("synchronous_standby_names"));
    for (String name : standbys) {
      // Only a direct standby can be synchronous.
      String upstream = hasQuorum() ? PRIMARY : random.selectRandom(nodes).name();
      boolean hasPhysicalSlot =
          usesFailoverSlot()
              || ((random.isEnabled(Feature.PHYSICAL_SLOTS) || usesStandbySlots())
                  && random.nextBoolean(80));
      nodes.add(
          new Scenario.NodeSpec(
              name, upstream, hasPhysicalSlot ? List.of("primary_slot_name=" + name) : List.of()));
    }
    if (hasSubscriber) {
      nodes.add(new Scenario.NodeSpec(SUBSCRIBER, null, List.of()));
    }
  }

  boolean hasQuorum() {
    return random.isEnabled(Feature.QUORUM) && !standbys.isEmpty();
  }

  /** Generates a value of synchronous_standby_names that the declared standbys can satisfy. */
  String generateStandbyNames() {
    var names = new ArrayList<>(standbys);
    random.shuffle(names);
    List<String> listed = names.subList(0, random.nextIntInclusive(1, names.size()));
    return "%s %s (%s)"
        .formatted(
            random.selectRandom("ANY", "ANY", "FIRST"),
            random.nextIntInclusive(1, Math.min(2, listed.size())),
            random.nextBoolean(20) ? "*" : String.join(", ", listed));
  }

  /** Whether a standby, if there is one, gets logical slots. */
  boolean usesStandbySlots() {
    return random.isEnabled(Feature.STANDBY_SLOTS)
        && (hasSlot || (hasSubscriber && target.isSimulated()));
  }

  /** Whether the subscription has a failover slot, and fails over to a standby. */
  boolean usesFailoverSlot() {
    return isFailoverEnabled() && !standbys.isEmpty();
  }

  private boolean isFailoverEnabled() {
    return hasSubscriber && random.isEnabled(Feature.SUBSCRIBER_FAILOVER);
  }

  boolean isLogical() {
    return hasSlot || hasSubscriber;
  }

  /**
   * With a subscriber, commits are flushed: it could otherwise act on a publication change that a
   * crash then loses.
   */
  private List<String> generatePrimarySettings() {
    if (hasQuorum()) {
      return List.of(
          "synchronous_standby_names=" + generateStandbyNames(),
          "synchronous_commit=" + random.selectRandom("on", "on", "remote_write", "remote_apply"));
    }
    if (random.isEnabled(Feature.SYNCHRONOUS) && (hasSubscriber || !standbys.isEmpty())) {
      return List.of(
          "synchronous_standby_names=*",
          "synchronous_commit=" + random.selectRandom("on", "on", "remote_apply"));
    }
    return !hasSubscriber && random.nextBoolean(15) ? List.of("synchronous_commit=off") : List.of();
  }

  /** Generates the {@code name=value} pairs that apply to all nodes. */
  List<String> generateSharedSettings() {
    var settings = new ArrayList<String>();
    BiConsumer<Integer, String> addWithProbability =
        (percent, setting) -> {
          if (random.nextBoolean(percent)) {
            settings.add(setting);
          }
        };
    // The creation of a standby's slot holds a snapshot while it waits for replay. With no limit on
    // the delay, a conflict with that snapshot blocks both forever on real servers.
    String delay =
        random.isEnabled(Feature.UNLIMITED_DELAY) && (target.isSimulated() || !usesStandbySlots())
            ? "-1"
            : target.isSimulated()
                ? random.selectRandom("0", "30ms", "1s")
                : random.selectRandom("0", "10ms");
    settings.add("max_standby_streaming_delay=" + delay);
    settings.add("max_standby_archive_delay=" + delay);
    addWithProbability.accept(
        random.isEnabled(Feature.SMALL_LEAVES) ? 100 : 0,
        "walsim.max_keys_per_page=" + random.selectRandom(3, 4, 4, 6));
    addWithProbability.accept(target.isSimulated() ? 70 : 100, "deadlock_timeout=10ms");
    addWithProbability.accept(
        random.isEnabled(Feature.WRAPAROUND) ? 100 : 0,
        "walsim.first_xid=" + (0xFFFF_FFFFL - random.nextIntInclusive(1, 12)));
    addWithProbability.accept(
        target.isSimulated() && random.isEnabled(Feature.SAVEPOINTS) ? 80 : 0,
        "walsim.max_cached_subxids=" + random.selectRandom(1, 1, 2));
    addWithProbability.accept(
        random.isEnabled(Feature.LOCK_LIST_OVERFLOW) ? 100 : 0,
        "walsim.max_logged_locks=" + random.selectRandom(0, 0, 1));
    if (target.isSimulated() && random.isEnabled(Feature.UNUSUAL_TIMERS)) {
      addWithProbability.accept(20, "walsim.log_standby_snapshots=off");
      addWithProbability.accept(30, "walsim.snapshot_interval=70ms");
      addWithProbability.accept(20, "checkpoint_timeout=120ms");
      addWithProbability.accept(16, "walsim.send_delay=30ms");
    }
    addWithProbability.accept(
        usesFailoverSlot()
            ? 95
            : usesStandbySlots() ? 75 : random.isEnabled(Feature.PHYSICAL_SLOTS) ? 50 : 8,
        "hot_standby_feedback=on");
    if (random.isEnabled(Feature.WAL_REMOVAL)) {
      // On real servers, a nonzero size needs segments of 16 MB, which make each WAL switch slow.
      String segmentSize = target.isSimulated() ? "16MB" : "0";
      settings.add("wal_keep_size=" + random.selectRandom("0", "0", segmentSize));
      // No step can repair a logical slot that has been invalidated.
      addWithProbability.accept(
          isLogical() ? 0 : 50, "max_slot_wal_keep_size=" + random.selectRandom("0", segmentSize));
    }
    addWithProbability.accept(
        random.isEnabled(Feature.CONSISTENCY_CHECKING) && !dependsOnRealSegments() ? 100 : 0,
        "wal_consistency_checking=all");
    addWithProbability.accept(
        random.isEnabled(Feature.LARGE_TABLE) || random.isEnabled(Feature.BULK_LOAD) ? 40 : 0,
        "shared_buffers=64");
    addWithProbability.accept(
        random.isEnabled(Feature.BULK_LOAD) ? 100 : 0, "logical_decoding_work_mem=64kB");
    addWithProbability.accept(
        isLogical() && target.isSimulated() ? 30 : 0, "max_sync_workers_per_subscription=1");
    return settings;
  }

  /** Whether an outcome would change if real servers filled a segment that walsim does not. */
  private boolean dependsOnRealSegments() {
    return !target.isSimulated()
        && (random.isEnabled(Feature.ARCHIVE) || random.isEnabled(Feature.WAL_REMOVAL));
  }

  /** Declares a session, and returns its name. */
  String declareSession(String prefix, String node) {
    String name =
        prefix + (sessions.keySet().stream().filter(other -> other.startsWith(prefix)).count() + 1);
    sessions.put(name, node);
    return name;
  }

  /** Records a start or restart of {@code node}, which ends its transactions. */
  void countStart(String node) {
    startCounts.merge(node, 1, Integer::sum);
  }

  /** Returns how often the node of {@code session} has been started by a step. */
  int getStartCount(String session) {
    return startCounts.getOrDefault(sessions.get(session), 0);
  }

  String generateName(String prefix) {
    return prefix + ++nameCounter;
  }

  /**
   * Selects a table. It often repeats the previous one, so that the generators' statements
   * conflict.
   */
  TableSqlGenerator selectTable() {
    lastTableIndex =
        random.nextBoolean(45) ? lastTableIndex : random.nextIntInclusive(0, tables.size() - 1);
    return tables.get(lastTableIndex);
  }

  /** Only {@code converge} can tell whether the subscriber of a standby must catch up. */
  GeneratedStep createCatchUp(String node) {
    boolean isReplaced = hasStandbyPublisher && node.equals(SUBSCRIBER);
    return GeneratedStep.of(NodeCommand.CATCH_UP, isReplaced ? currentPrimary : node);
  }

  /** With table affinity, a session seldom leaves its {@code usualTable}. */
  TableSqlGenerator selectTable(TableSqlGenerator usualTable) {
    return random.isEnabled(Feature.TABLE_AFFINITY) && random.nextBoolean(85)
        ? usualTable
        : selectTable();
  }

  /** Generates a query of each table. */
  List<String> generateFullScans() {
    return tables.stream().map(TableSqlGenerator::generateFullScan).toList();
  }

  String selectReadNode() {
    return standbys.isEmpty() || (random.isEnabled(Feature.PRIMARY_READS) && random.nextBoolean(60))
        ? PRIMARY
        : random.selectRandom(standbys);
  }
}
