package walsim.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import walsim.postgres.PostgresClient;
import walsim.postgres.PostgresProcess;
import walsim.support.ClientPrograms;

/**
 * Runs the same pgbench on a new walsim primary and on a new PostgreSQL primary, over Unix sockets.
 * Both have fsync on, 512 MB of buffers and no checkpoint during the run.
 *
 * @param script the name of a built-in script
 * @param queryMode simple, extended or prepared
 * @param synchronousCommit on or off
 * @param hasStandby whether each primary has a synchronous standby, whose replay is timed too
 * @param warmUpSeconds the duration of an earlier run, in which the JVM compiles its code
 */
record PgbenchBenchmark(
    String label,
    String script,
    String queryMode,
    String synchronousCommit,
    boolean hasStandby,
    int warmUpSeconds)
    implements Benchmark {
  private static final int SCALE = 10;
  private static final int CLIENT_COUNT = 8;
  private static final int WARM_UP_SECONDS = 15;
  private static final int MEASURED_SECONDS = 10;
  private static final int REPORTED_TRANSACTIONS = 100_000;
  private static final Pattern TRANSACTION_COUNT =
      Pattern.compile("(?m)^number of transactions actually processed: (\\d+)");

  static PgbenchBenchmark ofPrimary(String script, String queryMode, String synchronousCommit) {
    String label =
        "pgbench-" + script + "-" + queryMode + (synchronousCommit.equals("on") ? "" : "-async");
    return new PgbenchBenchmark(
        label, script, queryMode, synchronousCommit, false, WARM_UP_SECONDS);
  }

  static PgbenchBenchmark ofPair(String synchronousCommit, boolean warm) {
    String label = "stream-" + synchronousCommit + (warm ? "" : "-cold");
    return new PgbenchBenchmark(
        label, "tpcb-like", "simple", synchronousCommit, true, warm ? WARM_UP_SECONDS : 0);
  }

  @Override
  public BenchmarkPair prepare(BenchmarkFixtures inputs) {
    return new BenchmarkPair(
        "100,000 transactions, `synchronous_commit=%s`".formatted(synchronousCommit),
        () -> timeWalsim(inputs),
        hasStandby ? "PostgreSQL pair" : "PostgreSQL 15",
        () -> timePostgres(inputs));
  }

  private List<String> listSettings() {
    return List.of(
        "fsync=on",
        "synchronous_commit=" + synchronousCommit,
        "synchronous_standby_names=" + (hasStandby ? "*" : ""),
        "shared_buffers=512MB",
        "checkpoint_timeout=1h");
  }

  private double timeWalsim(BenchmarkFixtures inputs) {
    try (var pair = new WalsimPair(inputs)) {
      ClientPrograms primary = pair.startListeningPrimary(listSettings());
      if (hasStandby) {
        pair.startIdleStandby(listSettings());
      }
      return timeTransactions(primary);
    }
  }

  private double timePostgres(BenchmarkFixtures inputs) {
    PostgresProcess primary =
        inputs.getSandbox().initdb("client-primary").setParameter("max_wal_size", "100GB");
    PostgresPair.applySettings(primary, listSettings());
    var servers = new ArrayList<>(List.of(primary.start()));
    try {
      if (hasStandby) {
        servers.add(PostgresPair.startStandby(new PostgresClient(inputs.getSandbox(), primary)));
      }
      return timeTransactions(new ClientPrograms(inputs.getSandbox().directory(), primary.port()));
    } finally {
      servers.reversed().forEach(PostgresPair::removeServer);
    }
  }

  private double timeTransactions(ClientPrograms primary) {
    primary.runPgbench("--initialize", "--quiet", "--scale", SCALE);
    if (warmUpSeconds > 0) {
      runTransactions(primary, warmUpSeconds);
    }
    awaitReplay(primary);
    long start = System.nanoTime();
    long transactionCount = runTransactions(primary, MEASURED_SECONDS);
    awaitReplay(primary);
    return ProcessTimer.getSecondsSince(start) * REPORTED_TRANSACTIONS / transactionCount;
  }

  private void awaitReplay(ClientPrograms primary) {
    if (hasStandby) {
      primary.runPsql(
          "set synchronous_commit = remote_apply",
          "update pgbench_branches set bbalance = bbalance where bid = 1");
    }
  }

  private long runTransactions(ClientPrograms primary, int seconds) {
    String report =
        primary.runPgbench(
            "-n", "-b", script, "-M", queryMode, "-c", CLIENT_COUNT, "-j", 2, "-T", seconds);
    Matcher count = TRANSACTION_COUNT.matcher(report);
    if (!count.find()) {
      throw new IllegalStateException("pgbench reported no transaction count: " + report);
    }
    return Long.parseLong(count.group(1));
  }
}
