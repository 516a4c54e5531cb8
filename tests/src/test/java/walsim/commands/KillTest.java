package walsim.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import walsim.engine.runtime.live.SingleThreadedRuntime;
import walsim.server.live.ControlRequest;
import walsim.server.live.NodeDirectory;
import walsim.wal.FileIo;
import walsim.wal.queue.ReadOnlyQueueWal;

/**
 * SIGKILL at random moments. Every start audits the commits that were acknowledged, and every scan
 * is checked against them. Checkpoints are so frequent that many kills interrupt one.
 */
class KillTest {
  private static final int ROUNDS = Integer.getInteger("walsim.rounds", KillTarget.values().length);
  private static final long SEED = Long.getLong("walsim.seed", 1);

  private enum KillTarget {
    BASE_BACKUP,
    PRIMARY,
    END_OF_RECOVERY,
    SUBSCRIBER,
    STANDBY,
    PROMOTION
  }

  private final RandomGenerator random = new SplittableRandom(SEED);
  private LiveNodeGroup nodes;
  private LiveNode primary;
  private LiveNode standby;
  private LiveNode subscriber;
  private int generation;

  @Test
  @Timeout(value = 2, unit = TimeUnit.HOURS)
  void noAcknowledgedCommitIsLostAndEveryNodeRestarts(@TempDir Path root) {
    try (var all =
        new LiveNodeGroup(
            root,
            "--set=checkpoint_timeout=50ms",
            "--set=wal_keep_size=4MB",
            "--set=walsim.resolve_prepared_after=0")) {
      nodes = all;
      primary = startPrimary();
      standby = startStandby();
      subscriber = startSubscriber();
      for (int round = 0; round < ROUNDS; round++) {
        KillTarget target =
            KillTarget.values()[
                round < KillTarget.values().length
                    ? round
                    : random.nextInt(KillTarget.values().length)];
        assertTimeoutPreemptively(
            Duration.ofMinutes(2), () -> runRound(target), "round " + round + ", " + target);
      }
      assertTimeoutPreemptively(
          Duration.ofMinutes(2), () -> LiveNodeGroup.stopAndCompare(primary, standby, subscriber));
    }
  }

  private void runRound(KillTarget target) {
    switch (target) {
      case PRIMARY -> primary = killAndRestart(primary, this::startPrimary);
      case STANDBY -> standby = killAndRestart(standby, this::startStandby);
      case SUBSCRIBER -> subscriber = killAndRestart(subscriber, this::startSubscriber);
      case END_OF_RECOVERY -> interruptRecovery();
      case BASE_BACKUP -> interruptBackup();
      case PROMOTION -> interruptPromotion();
    }
  }

  /** Half of the kills wait until the node is open, and the others may interrupt its recovery. */
  private LiveNode killAndRestart(LiveNode node, Supplier<LiveNode> start) {
    if (random.nextBoolean()) {
      node.awaitStatus(status -> status.getBoolean("open"));
    }
    sleepUpTo(1000);
    node.killRunning();
    return start.get();
  }

  /** At the end of recovery a primary creates a client log file, and then a WAL file. */
  private void interruptRecovery() {
    primary.awaitStatus(status -> status.getBoolean("open"));
    primary.killRunning();
    Path watched = primary.data().resolve(random.nextBoolean() ? "ledger" : "wal");
    List<Path> before = FileIo.listDirectory(watched);
    primary = startPrimary();
    while (before.containsAll(FileIo.listDirectory(watched)) && primary.process().isAlive()) {
      LockSupport.parkNanos(TimeUnit.MICROSECONDS.toNanos(100));
    }
    sleepUpTo(random.nextBoolean() ? 1 : 20);
    primary.kill();
    primary = startPrimary();
  }

  private void interruptBackup() {
    primary.awaitStatus(status -> status.getBoolean("open"));
    killAndDeleteNode(standby);
    standby = startStandby();
    standby.process().waitUntil(() -> Files.exists(standby.data().resolve("wal")));
    sleepUpTo(200);
    if (random.nextBoolean()) {
      standby.killRunning();
      standby = startStandby();
    } else {
      primary.killRunning();
      primary = startPrimary();
    }
  }

  /**
   * Completes the promotion after the kill, whether the node restarts as a standby or as a primary.
   */
  private void interruptPromotion() {
    standby.awaitStatus(status -> status.getBoolean("open"));
    killAndDeleteNode(subscriber);
    primary.killRunning();
    long durable = LiveNode.getStatus(primary.data()).getLsn("endLsn");
    long sent;
    try (ReadOnlyQueueWal wal = new NodeDirectory(primary.data()).readWal()) {
      sent = Math.min(durable, wal.sentLsn());
    }
    var _ =
        ControlRequest.PROMOTE.send(
            new NodeDirectory(standby.data()),
            new SingleThreadedRuntime(),
            TimeUnit.MILLISECONDS.toNanos(random.nextInt(5, 150)));
    standby.killRunning();
    if (new NodeDirectory(standby.data()).readControlFile().isStandby()) {
      standby = startStandby();
      standby.awaitStatus(_ -> true);
      assertThat(standby.promote().getObjects("violations")).isEmpty();
      standby.killRunning();
    }
    FileIo.deleteTree(primary.data());
    generation++;
    primary = startPrimary();
    primary.awaitStatus(status -> status.has("recoveryEndLsn"));
    assertThat(LiveNode.getStatus(primary.data()).getLsn("recoveryEndLsn"))
        .isGreaterThanOrEqualTo(sent);
    standby = startStandby();
    subscriber = startSubscriber();
  }

  private LiveNode startPrimary() {
    return nodes.startNode(
        "primary", "node-" + generation, "--rate=400", "--set=synchronous_standby_names=*");
  }

  private LiveNode startStandby() {
    return nodes.startFollower(
        "standby", "node-" + (generation + 1), primary, "--readers=1", "--rate=400");
  }

  private LiveNode startSubscriber() {
    return nodes.startFollower("subscriber", "subscriber", primary, "--readers=0");
  }

  private void sleepUpTo(int millis) {
    LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(random.nextInt(millis)));
  }

  private static void killAndDeleteNode(LiveNode node) {
    node.killRunning();
    FileIo.deleteTree(node.data());
  }
}
