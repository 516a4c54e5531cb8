package walsim.bench;

import static walsim.bench.WalsimPair.getStatus;

import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import walsim.postgres.PostgresClient;
import walsim.postgres.PostgresProcess;
import walsim.postgres.Sandbox;
import walsim.support.ChildProcess;
import walsim.support.WalsimLauncher;
import walsim.wal.FileIo;

/**
 * A subscriber that was stopped catches up on a backlog of transfers, from its start to the last.
 */
record SubscribeBenchmark() implements Benchmark {
  private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
  private static final String SHAPE =
      "create table accounts (id bigint primary key, value bigint);";

  @Override
  public String label() {
    return "subscribe";
  }

  @Override
  public BenchmarkPair prepare(BenchmarkFixtures inputs) {
    Sandbox sandbox = inputs.getSandbox();
    Path nodes = sandbox.directory().resolve("walsim-nodes");
    long transactions = prepareWalsim(nodes);
    PostgresProcess publisher =
        sandbox
            .initdb("publisher")
            .setParameter("wal_level", "logical")
            .setParameter("synchronous_commit", "off");
    PostgresProcess subscriber =
        sandbox.initdb("subscriber").setParameter("wal_writer_delay", "10ms");
    String end = preparePostgres(sandbox, publisher, subscriber, transactions);
    return new BenchmarkPair(
        String.format(Locale.ROOT, "%,d transactions", transactions),
        () -> timeWalsim(nodes),
        "PostgreSQL subscriber",
        () -> timePostgres(sandbox, publisher, subscriber, end));
  }

  private static long prepareWalsim(Path nodes) {
    Path publisher = nodes.resolve("publisher");
    Path subscriber = nodes.resolve("subscriber");
    try (ChildProcess load =
            WalsimLauncher.start(
                "primary", "--data", publisher, "--workload=transfers", "--rate=10");
        ChildProcess applying =
            WalsimLauncher.start("subscriber", "--data", subscriber, "--follow", publisher)) {
      applying.waitUntil(() ->
          getStatus(subscriber).getObject("subscription").getString("twoPhase").equals("enabled"));
      applying.stop().assertSuccess();
      load.stop().assertSuccess();
    }
    return WalsimLauncher.runForJson(
            "primary",
            "--data",
            publisher,
            "--workload=transfers",
            "--duration=10s",
            "--set=synchronous_commit=off")
        .getLong("transactions");
  }

  private static double timeWalsim(Path nodes) {
    Path copy = nodes.resolveSibling("walsim-copy");
    ChildProcess.run(new ProcessBuilder("cp", "-a", nodes.toString(), copy.toString()))
        .assertSuccess();
    Path publisher = copy.resolve("publisher");
    Path subscriber = copy.resolve("subscriber");
    try (ChildProcess idle =
        WalsimLauncher.start("primary", "--data", publisher, "--workload=idle")) {
      idle.waitUntil(() -> getStatus(publisher).getBoolean("open"));
      long end = getStatus(publisher).getLsn("endLsn");
      long start = System.nanoTime();
      try (ChildProcess applying =
          WalsimLauncher.start(
              "subscriber", "--data", subscriber, "--follow", publisher, "--readers=0")) {
        applying.waitUntil(() ->
            Optional.of(getStatus(subscriber))
                .filter(now ->
                    now.has("subscription")
                        && now.getObject("subscription").getLsn("appliedLsn") >= end)
                .isPresent());
        return ProcessTimer.getSecondsSince(start);
      }
    } finally {
      FileIo.deleteTree(copy);
    }
  }

  /** Leaves both servers stopped, and returns where the publisher's WAL ends. */
  private static String preparePostgres(
      Sandbox sandbox, PostgresProcess publisher, PostgresProcess subscriber, long transactions) {
    var writer =
        new PostgresClient(sandbox, publisher.setParameter("max_wal_size", "100GB").start());
    var reader = new PostgresClient(sandbox, subscriber.start());
    writer.runSql(PostgresPair.ACCOUNTS + "create publication pb for all tables;");
    reader.runSql(
        SHAPE
            + "create subscription sub connection '%s' publication pb;"
                .formatted(PostgresPair.formatConnectionString(sandbox, publisher)));
    waitUntil(reader, "srsubstate = 'r' from pg_subscription_rel");
    subscriber.stop();
    String end =
        writer.runSql(
            "set enable_seqscan = off;"
                + PostgresPair.buildTransferScript(transactions)
                + "checkpoint; select pg_current_wal_flush_lsn();");
    publisher.stop();
    return end.strip();
  }

  /**
   * The subscriber's server is up already, and its subscription is pointed at the publisher in the
   * time.
   */
  private static double timePostgres(
      Sandbox sandbox, PostgresProcess publisher, PostgresProcess subscriber, String end) {
    PostgresProcess source = publisher.copy("publisher-copy").start();
    PostgresProcess target =
        subscriber
            .copy("subscriber-copy")
            .setParameter("wal_retrieve_retry_interval", "10ms")
            .start();
    var reader = new PostgresClient(sandbox, target);
    long start = System.nanoTime();
    reader.runSql(
        "alter subscription sub connection '%s';"
            .formatted(PostgresPair.formatConnectionString(sandbox, source)));
    waitUntil(
        new PostgresClient(sandbox, source),
        "confirmed_flush_lsn >= '" + end + "' from pg_replication_slots");
    double seconds = ProcessTimer.getSecondsSince(start);
    for (PostgresProcess server : List.of(target, source)) {
      server.crash();
      FileIo.deleteTree(server.dataDirectory());
    }
    return seconds;
  }

  private static void waitUntil(PostgresClient client, String condition) {
    while (!client.runSql("select " + condition).strip().equals("t")) {
      LockSupport.parkNanos(POLL_NANOS);
    }
  }
}
