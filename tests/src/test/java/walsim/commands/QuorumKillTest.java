package walsim.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import walsim.check.clientlog.ClientLogReplicator;
import walsim.engine.replication.LogicalSlot;
import walsim.engine.replication.PhysicalSlot;
import walsim.engine.replication.SlotFiles;
import walsim.engine.runtime.Disk;
import walsim.engine.runtime.live.DirectoryDisk;
import walsim.server.live.NodeDirectory;
import walsim.support.ChildProcess;
import walsim.support.InProcessWalsim;
import walsim.support.JsonDocument;
import walsim.support.WalsimLauncher;
import walsim.wal.FileIo;
import walsim.wal.Xids;
import walsim.wal.queue.ReadOnlyQueueWal;

/**
 * SIGKILL at random moments, in a cluster of a primary, three standbys under {@code ANY 2}, and a
 * subscriber whose slot the standbys synchronize. Each promotion audits the acknowledged commits,
 * and at the end the subscriber must have exactly the rows of the last primary.
 */
class QuorumKillTest {
  private static final int ROUNDS = Integer.getInteger("walsim.rounds", 1);
  private static final long SEED = Long.getLong("walsim.seed", 1);

  /** A subscriber that shares few cores with four other JVMs can take long to catch up with DDL. */
  private static final String WORKLOAD = System.getProperty("walsim.workload", "prepared");

  private static final Duration ROUND_TIMEOUT = Duration.ofMinutes(5);

  /** The names of the physical nodes, and of the slots through which they stream. */
  private static final List<String> NAMES = List.of("a", "b", "c", "d");

  private enum KillTarget {
    CLUSTER,
    PRIMARY,
    STANDBY,
    SUBSCRIBER
  }

  private final Random random = new Random(SEED);
  private final Map<String, LiveNode> nodesByName = new HashMap<>();
  private LiveNodeGroup nodes;
  private String primaryName = NAMES.getFirst();
  private LiveNode subscriber;

  @Test
  @Timeout(value = 4, unit = TimeUnit.HOURS)
  void noAcknowledgedCommitIsLostAndTheSubscriberFollowsEachFailover(@TempDir Path root) {
    try (var all =
        new LiveNodeGroup(
            root,
            "--set=fsync=off",
            "--set=checkpoint_timeout=200ms",
            "--set=wal_keep_size=64MB",
            "--set=walsim.snapshot_interval=50ms",
            "--set=walsim.resolve_prepared_after=0")) {
      nodes = all;
      InProcessWalsim.runForJson(
          "primary",
          "--data",
          nodes.getDataDirectory(primaryName),
          "--workload=idle",
          "--duration=1ms",
          "--set=fsync=off");
      createPhysicalSlots();
      startPrimary();
      startFollowers();
      for (int round = 0; round < ROUNDS; round++) {
        KillTarget target =
            round == 0
                ? KillTarget.CLUSTER
                : KillTarget.values()[random.nextInt(KillTarget.values().length)];
        assertTimeoutPreemptively(
            ROUND_TIMEOUT, () -> runRound(target), "round " + round + ", " + target);
      }
      assertTimeoutPreemptively(ROUND_TIMEOUT, this::stopAndCompare);
    }
  }

  private void runRound(KillTarget target) {
    sleepUpTo(500);
    switch (target) {
      case CLUSTER -> failOver();
      case PRIMARY -> {
        getPrimary().killRunning();
        startPrimary();
      }
      case STANDBY -> {
        String name = listStandbyNames().get(random.nextInt(NAMES.size() - 1));
        nodesByName.get(name).killRunning();
        startStandby(name);
      }
      case SUBSCRIBER -> {
        subscriber.killRunning();
        startSubscriber();
      }
    }
  }

  /**
   * Kills two standbys, and somewhat later the other nodes. One of the two must have each
   * acknowledged commit, although it gets no more WAL before its promotion.
   */
  private void failOver() {
    awaitSynchronizedSlots();
    sleepUpTo(200);
    List<String> names = new ArrayList<>(listStandbyNames());
    Collections.shuffle(names, random);
    LiveNode oldPrimary = getPrimary();
    List<LiveNode> standbys = names.stream().map(nodesByName::get).toList();
    for (LiveNode node :
        List.of(standbys.get(0), standbys.get(1), oldPrimary, standbys.get(2), subscriber)) {
      node.killRunning();
      sleepUpTo(100);
    }
    primaryName = Collections.max(names.subList(0, 2), Comparator.comparingLong(this::readEndLsn));
    try (Disk source = new DirectoryDisk(oldPrimary.data(), false);
        Disk target = new DirectoryDisk(getPrimary().data(), false)) {
      new ClientLogReplicator(source, target).copyNewEntries();
    }
    createPhysicalSlots();
    nodesByName.put(primaryName, nodes.startNode("standby", primaryName, listOptions(primaryName)));
    getPrimary().awaitStatus(_ -> true);
    JsonDocument promoted = getPrimary().promote();
    assertThat(promoted.fields())
        .containsEntry("violations", List.of())
        .containsEntry("lostCommits", 0)
        .containsEntry("lostPrepares", 0);
    assertThat(promoted.getLong("acknowledgedCommits")).isPositive();
    listStandbyNames().forEach(this::rewindNode);
    startFollowers();
  }

  private void awaitSynchronizedSlots() {
    subscriber.awaitStatus(LiveNodeGroup::isTwoPhase);
    String slotName =
        NodeDirectory.getSlotName(
            new NodeDirectory(subscriber.data()).readControlFile().systemId());
    for (String name : listStandbyNames()) {
      LiveNode standby = nodesByName.get(name);
      standby.awaitStatus(_ -> hasTwoPhaseSlot(standby, slotName));
    }
    getPrimary().awaitStatus(status -> status.has("tables"));
  }

  private static boolean hasTwoPhaseSlot(LiveNode node, String slotName) {
    try (Disk disk = new DirectoryDisk(node.data(), false)) {
      return SlotFiles.listSlotNames(disk).contains(slotName)
          && SlotFiles.read(disk, slotName, node.data().toString()) instanceof LogicalSlot slot
          && slot.isTwoPhase();
    }
  }

  /** From the second failover on, half of the rewinds are killed, and then repeated. */
  private void rewindNode(String name) {
    Path data = nodes.getDataDirectory(name);
    Object[] command = {
      "rewind", "--data", data, "--source", getPrimary().data(), "--set=fsync=off"
    };
    if (new NodeDirectory(getPrimary().data()).readControlFile().timeline() > 2
        && random.nextBoolean()) {
      try (ChildProcess rewind = WalsimLauncher.start(command)) {
        while (rewind.isAlive() && new NodeDirectory(data).isNode()) {
          LockSupport.parkNanos(TimeUnit.MICROSECONDS.toNanos(100));
        }
        sleepUpTo(30);
        rewind.kill();
      }
    }
    InProcessWalsim.runForJson(command);
    // A node that needed no rewind still has the slots of its former role.
    FileIo.deleteTree(data.resolve(SlotFiles.DIRECTORY));
  }

  /** Creates the slots of the standbys in the directory of the stopped primary. */
  private void createPhysicalSlots() {
    var directory = new NodeDirectory(nodes.getDataDirectory(primaryName));
    long redoLsn = directory.readControlFile().checkpoint().redoLsn();
    try (Disk disk = new DirectoryDisk(directory.path(), false)) {
      for (String name : listStandbyNames()) {
        SlotFiles.write(disk, new PhysicalSlot(name, redoLsn, Xids.NONE, Xids.NONE, null));
      }
    }
  }

  private void stopAndCompare() {
    awaitSynchronizedSlots();
    List<LiveNode> standbys = listStandbyNames().stream().map(nodesByName::get).toList();
    LiveNodeGroup.stopAndCompare(getPrimary(), standbys.getFirst(), subscriber);
    standbys.subList(1, standbys.size()).forEach(LiveNode::stop);
  }

  private void startPrimary() {
    nodesByName.put(primaryName, nodes.startNode("primary", primaryName, listOptions(primaryName)));
  }

  private void startFollowers() {
    listStandbyNames().forEach(this::startStandby);
    startSubscriber();
  }

  private void startStandby(String name) {
    Stream<Object> slotOptions =
        Stream.of(
            name.equals(listStandbyNames().getFirst()) ? "--readers=1" : "--readers=0",
            "--set=primary_slot_name=" + name,
            "--set=hot_standby_feedback=on",
            "--set=sync_replication_slots=on");
    Object[] options = Stream.concat(Stream.of(listOptions(name)), slotOptions).toArray();
    nodesByName.put(name, nodes.startFollower("standby", name, getPrimary(), options));
  }

  private void startSubscriber() {
    subscriber =
        nodes.startFollower("subscriber", "subscriber", getPrimary(), "--readers=0", "--failover");
  }

  /** Returns the options that take effect when the node is a primary. */
  private static Object[] listOptions(String name) {
    String otherNames = String.join(", ", listOtherNames(name));
    return new Object[] {
      "--workload=" + WORKLOAD,
      "--rate=100",
      "--set=synchronous_standby_names=ANY 2 (" + otherNames + ")",
      "--set=synchronized_standby_slots=" + otherNames
    };
  }

  private LiveNode getPrimary() {
    return nodesByName.get(primaryName);
  }

  private List<String> listStandbyNames() {
    return listOtherNames(primaryName);
  }

  private static List<String> listOtherNames(String name) {
    return NAMES.stream().filter(other -> !other.equals(name)).toList();
  }

  private long readEndLsn(String name) {
    var directory = new NodeDirectory(nodes.getDataDirectory(name));
    try (ReadOnlyQueueWal wal = directory.readWal()) {
      return wal.verify(directory.readControlFile().checkpoint().redoLsn());
    }
  }

  private void sleepUpTo(int millis) {
    LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(random.nextInt(millis)));
  }
}
