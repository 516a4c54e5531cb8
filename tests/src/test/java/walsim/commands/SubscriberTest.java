package walsim.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static walsim.commands.LiveNodeGroup.describeTables;
import static walsim.commands.LiveNodeGroup.hasApplied;
import static walsim.commands.LiveNodeGroup.isTwoPhase;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import walsim.postgres.NeedsPostgres;
import walsim.support.ChildProcess;
import walsim.support.ClientPrograms;
import walsim.support.CommandResult;
import walsim.support.InProcessWalsim;
import walsim.support.JsonDocument;

/** A publisher and a subscriber in JVMs of their own. */
class SubscriberTest {
  private static final int KILLS = Integer.getInteger("walsim.kills", 5);
  private static final long SEED = Long.getLong("walsim.seed", 1);

  private Path root;
  private Path publisherData;
  private Path subscriberData;
  private LiveNodeGroup nodes;

  @BeforeEach
  void resolveDirectories(@TempDir Path directory) {
    root = directory;
    nodes = new LiveNodeGroup(root);
    publisherData = root.resolve("publisher");
    subscriberData = root.resolve("subscriber");
  }

  @AfterEach
  void killNodes() {
    nodes.close();
  }

  private LiveNode startNode(String command, Path data, Object... options) {
    return nodes.startNode(command, data.getFileName().toString(), options);
  }

  private LiveNode startSubscriber() {
    return startNode(
        "subscriber",
        subscriberData,
        "--follow",
        publisherData,
        "--set=walsim.upstream_timeout=-1",
        "--set=checkpoint_timeout=300ms");
  }

  private long getConfirmedLsn() {
    return LiveNode.getStatus(publisherData).getObjects("slots").get(0).getLsn("confirmedLsn");
  }

  private static boolean isReady(JsonDocument status, int tables) {
    return status.has("tables")
        && status.getObjects("tables").stream()
                .filter(table -> table.getString("state").equals("ready"))
                .count()
            == tables;
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "*"})
  void subscriberEndsWithThePublishedRowsAndPreparedTransactionsAfterRandomKills(
      String standbyNames) {
    var random = new SplittableRandom(SEED + standbyNames.length());
    String synchronous = "--set=synchronous_standby_names=" + standbyNames;
    Supplier<LiveNode> loaded =
        () -> startNode("primary", publisherData, synchronous, "--rate=200", "--readers=1");
    LiveNode publisher = loaded.get();
    LiveNode subscriber = startSubscriber();
    for (int kill = 0; kill < KILLS; kill++) {
      // The first kills interrupt the creation of the subscription and its initial sync.
      subscriber.awaitStatus(_ -> true);
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(random.nextInt(1500)));
      assertThat(List.of(publisher, subscriber)).allMatch(node -> node.process().isAlive());
      if (kill % 2 == 0 || random.nextBoolean()) {
        subscriber.kill();
        subscriber = startSubscriber();
      }
      if (kill % 2 == 1) {
        publisher.kill();
        publisher = loaded.get();
      }
    }
    subscriber.awaitStatus(
        status -> isTwoPhase(status) && !status.getObjects("prepared").isEmpty());
    publisher.kill();

    // This load prepares one transaction, and then is idle until it is stopped.
    publisher =
        startNode("primary", publisherData, synchronous, "--workload=prepared", "--rate=0.001");
    publisher.awaitStatus(
        status -> status.getLong("transactions") == 1 && status.getObjects("prepared").size() == 1);
    JsonDocument idleStatus = LiveNode.getStatus(publisherData);
    subscriber.awaitStatus(hasApplied(idleStatus));
    JsonDocument stale = subscriber.stop();
    assertThat(stale.getObjects("prepared"))
        .singleElement()
        .extracting(each -> each.getString("gid"))
        .asString()
        .endsWith("_" + idleStatus.getObjects("prepared").get(0).getString("xid"));

    long confirmed = getConfirmedLsn();
    subscriber = startSubscriber();
    // Only a new stream moves the slot past the checkpoints that are written in the meantime.
    publisher.awaitStatus(_ -> getConfirmedLsn() > confirmed);
    JsonDocument published = publisher.stop();
    subscriber.awaitStatus(hasApplied(published));
    JsonDocument applied = subscriber.stop();

    assertThat(describeTables(applied)).hasSize(5).isEqualTo(describeTables(published));
    assertThat(applied.getObjects("tables"))
        .allMatch(table -> table.getString("state").equals("ready"));
    assertThat(applied.getObjects("prepared")).isEmpty();
    assertThat(applied.fields()).containsEntry("role", "subscriber").containsEntry("lagBytes", 0);
    assertThat(published.getObjects("slots")).hasSize(1);
    assertThat(LiveNode.getStatus(subscriberData).fields()).isEqualTo(applied.fields());
  }

  @Test
  void stoppedSubscriberDiffersAndItsDirectoryIsRejectedForOtherRoles() {
    LiveNode publisher = startNode("primary", publisherData, "--workload=transfers", "--rate=200");
    LiveNode subscriber =
        startNode("subscriber", subscriberData, "--follow", publisherData, "--no-two-phase");
    subscriber.awaitStatus(status ->
        status.getObjects("tables").stream()
            .anyMatch(table -> table.getString("state").equals("ready")));
    JsonDocument early = subscriber.stop();
    long transactionCount = LiveNode.getStatus(publisherData).getLong("transactions");
    publisher.awaitStatus(status -> status.getLong("transactions") > transactionCount + 20);

    assertThat(describeTables(early)).hasSize(1).isNotEqualTo(describeTables(publisher.stop()));
    assertThat(early.getObject("subscription").getString("twoPhase")).isEqualTo("disabled");
    Path other = root.resolve("other");
    InProcessWalsim.runForJson("primary", "--data", other, "--workload=idle", "--duration=0");
    InputErrorAssertions.assertInputError(subscriberData, "primary", "--data", subscriberData)
        .contains("is a subscriber");
    InputErrorAssertions.assertInputError(
            subscriberData, "standby", "--data", root.resolve("new"), "--follow", subscriberData)
        .contains("is a subscriber");
    InputErrorAssertions.assertInputError(
            subscriberData, "subscriber", "--data", subscriberData, "--follow", other)
        .contains("subscribes to system");
    InputErrorAssertions.assertInputError(
            other, "subscriber", "--data", other, "--follow", publisherData)
        .contains("needs a directory of its own");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void tablesThatArePublishedLaterAreCopiedUnlessTwoPhaseIsEnabled(boolean twoPhase) {
    LiveNode publisher = startNode("primary", publisherData, "--workload=transfers", "--rate=100");
    LiveNode subscriber =
        twoPhase
            ? startSubscriber()
            : startNode("subscriber", subscriberData, "--follow", publisherData, "--no-two-phase");
    subscriber.awaitStatus(status -> isReady(status, 1) && isTwoPhase(status) == twoPhase);
    publisher.stop();

    publisher = startNode("primary", publisherData, "--rate=100");
    publisher.awaitStatus(status -> status.getLong("transactions") > 50);
    subscriber.awaitStatus(
        hasApplied(LiveNode.getStatus(publisherData))
            .and(status -> isReady(status, twoPhase ? 1 : 5)));
    JsonDocument published = publisher.stop();
    subscriber.awaitStatus(hasApplied(published));

    assertThat(describeTables(subscriber.stop()))
        .hasSize(twoPhase ? 1 : 5)
        .isSubsetOf(describeTables(published));
  }

  /** The creation of the slot waits for an open transaction until the kill. */
  @Test
  @NeedsPostgres
  void subscriberRetriesIfItsPublisherIsKilledDuringTheCreationOfItsSlot() {
    Object[] options = {"--workload=transfers", "--rate=20", "--listen", publisherData};
    LiveNode publisher = startNode("primary", publisherData, options);
    publisher.awaitStatus(status -> status.has("tables"));
    var clients = new ClientPrograms(publisherData);
    clients.awaitReady(publisher.process());
    clients.runPsql("create table marker (id int)");
    String sleep = "select pg_sleep(600)";
    try (var _ =
        new ChildProcess(
            clients.buildCommand(
                "psql", "-X", "-cbegin", "-cinsert into marker values (1)", "-c" + sleep))) {
      String findSleep = "select backend_xid from pg_stat_activity where query = '" + sleep + "'";
      publisher.process().waitUntil(() -> !clients.runPsql(findSleep).isEmpty());
      String findWaiter =
          "select 1 from pg_locks where not granted and transactionid = '%s'"
              .formatted(clients.runPsql(findSleep));
      LiveNode subscriber = startSubscriber();
      subscriber.process().waitUntil(() -> !clients.runPsql(findWaiter).isEmpty());

      publisher.kill();
      startNode("primary", publisherData, options);

      subscriber.awaitStatus(status -> status.has("subscription"));
      subscriber.stop();
    }
  }

  @Test
  void subscriberRejectsAnOlderCopyOfItsPublisherAndADroppedSlot() {
    LiveNode publisher = startNode("primary", publisherData, "--workload=transfers", "--rate=100");
    LiveNode subscriber = startSubscriber();
    subscriber.awaitStatus(status -> isReady(status, 1) && isTwoPhase(status));
    String slot = publisher.stop().getObjects("slots").get(0).getString("name");
    Path copy = root.resolve("copy");
    LiveNodeGroup.copyDirectory(publisherData, copy);
    publisher = startNode("primary", publisherData, "--workload=transfers", "--rate=1000");
    publisher.awaitStatus(status -> status.getLong("transactions") > 500);
    subscriber.awaitStatus(hasApplied(LiveNode.getStatus(publisherData)));
    subscriber.stop();
    publisher.stop();

    startNode("primary", copy, "--workload=transfers", "--rate=0.001");
    CommandResult ahead =
        startNode("subscriber", subscriberData, "--follow", copy).process().waitForExit();
    InputErrorAssertions.assertInputError(
            publisherData, "primary", "--data", publisherData, "--drop-slot=other")
        .contains("has no replication slot \"other\"");
    startNode("primary", publisherData, "--workload=transfers", "--rate=1", "--drop-slot", slot);
    CommandResult slotless = startSubscriber().process().waitForExit();

    assertThat(List.of(ahead.exitCode(), slotless.exitCode())).containsOnly(2);
    assertThat(ahead.err()).contains("its WAL ends at");
    assertThat(slotless.err()).contains(slot + "\" does not exist");
  }

  /** The fixture node was killed with a prepared transaction, and has no publication. */
  @Test
  void nodeOfFormatVersion1RecoversAndPublishes() throws IOException {
    try (var zip =
        new ZipInputStream(
            Files.newInputStream(Path.of("src/test/resources/version-1/killed-primary.zip")))) {
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        Path file = publisherData.resolve(entry.getName().substring("node/".length()));
        if (entry.isDirectory()) {
          Files.createDirectories(file);
        } else {
          Files.copy(zip, file);
        }
      }
    }
    LiveNode publisher =
        startNode("primary", publisherData, "--workload=prepared", "--rate=50", "--readers=1");
    LiveNode subscriber = startSubscriber();
    subscriber.awaitStatus(
        status -> isTwoPhase(status) && !status.getObjects("prepared").isEmpty());

    JsonDocument published = publisher.stop();
    subscriber.awaitStatus(hasApplied(published));

    assertThat(published.getObjects("recovered"))
        .extracting(each -> each.getString("gid"))
        .containsExactly("tx-1097");
    assertThat(published.getLong("acknowledgedCommits")).isPositive();
    assertThat(published.getLong("lostCommits")).isZero();
    assertThat(describeTables(subscriber.stop())).hasSize(2).isEqualTo(describeTables(published));
  }
}
