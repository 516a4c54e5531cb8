package walsim.bench;

import java.util.List;
import java.util.Locale;
import walsim.postgres.PostgresClient;
import walsim.postgres.PostgresProcess;
import walsim.postgres.Sandbox;
import walsim.support.ClientPrograms;
import walsim.support.InProcessWalsim;
import walsim.support.WalsimLauncher;
import walsim.wal.FileIo;

/** The commands that load, copy and rewind a whole node, on pgbench's tables. */
enum MaintenanceBenchmark implements Benchmark {
  LOAD("1,000,000 rows", "PostgreSQL 15") {
    @Override
    double timeWalsim(WalsimPair pair, ClientPrograms primary) {
      return loadTables(primary);
    }

    @Override
    double timePostgres(PostgresClient primary) {
      return loadTables(connectTo(primary));
    }
  },
  BACKUP("1,000,000 rows", "pg_basebackup") {
    @Override
    double timeWalsim(WalsimPair pair, ClientPrograms primary) {
      loadTables(primary);
      primary.runPsql("checkpoint");
      return ProcessTimer.of(
              WalsimLauncher.buildCommand(
                  "backup", pair.getPrimaryDirectory(), pair.getStandbyDirectory()))
          .getAsDouble();
    }

    @Override
    double timePostgres(PostgresClient primary) {
      loadTables(connectTo(primary));
      primary.runSql("checkpoint;");
      Sandbox sandbox = primary.sandbox();
      try {
        return ProcessTimer.of(
                sandbox.buildCommand(
                    "pg_basebackup", "-p", primary.server().port(), "-D", label(), "-cfast"))
            .getAsDouble();
      } finally {
        FileIo.deleteTree(sandbox.directory().resolve(label()));
      }
    }
  },
  REWIND(MaintenanceBenchmark.LOST_WORK, "pg_rewind") {
    @Override
    double timeWalsim(WalsimPair pair, ClientPrograms primary) {
      loadTables(primary);
      pair.startIdleStandby(SETTINGS);
      InProcessWalsim.run("promote", "--data", pair.getStandbyDirectory()).assertSuccess();
      runLostTransactions(primary);
      pair.stopNodes();
      return ProcessTimer.of(
              WalsimLauncher.buildCommand(
                  "rewind",
                  "--data",
                  pair.getPrimaryDirectory(),
                  "--source",
                  pair.getStandbyDirectory()))
          .getAsDouble();
    }

    @Override
    double timePostgres(PostgresClient primary) {
      PostgresProcess successor = failOver(primary);
      try {
        return ProcessTimer.of(buildRewindCommand(primary, successor)).getAsDouble();
      } finally {
        PostgresPair.removeServer(successor);
      }
    }
  };

  static final String LOST_WORK = "20,000 lost transactions";

  private static final List<String> SETTINGS =
      List.of("fsync=on", "shared_buffers=512MB", "checkpoint_timeout=1h");

  private final String job;
  private final String peerName;

  MaintenanceBenchmark(String job, String peerName) {
    this.job = job;
    this.peerName = peerName;
  }

  abstract double timeWalsim(WalsimPair pair, ClientPrograms primary);

  abstract double timePostgres(PostgresClient primary);

  @Override
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  @Override
  public BenchmarkPair prepare(BenchmarkFixtures inputs) {
    return new BenchmarkPair(
        job,
        () -> {
          try (var pair = new WalsimPair(inputs)) {
            return timeWalsim(pair, pair.startListeningPrimary(SETTINGS));
          }
        },
        peerName,
        () -> {
          PostgresClient primary = startPostgres(inputs.getSandbox(), label() + "-primary");
          try {
            return timePostgres(primary);
          } finally {
            PostgresPair.removeServer(primary.server());
          }
        });
  }

  static PostgresClient startPostgres(Sandbox sandbox, String name) {
    PostgresProcess server =
        sandbox
            .initdb(name)
            .setParameter("wal_log_hints", "on")
            .setParameter("wal_keep_size", "1GB");
    return new PostgresClient(sandbox, PostgresPair.applySettings(server, SETTINGS).start());
  }

  /** Loads the tables, and makes {@code primary} diverge from the result. Both are then stopped. */
  static PostgresProcess failOver(PostgresClient primary) {
    loadTables(connectTo(primary));
    PostgresProcess successor = PostgresPair.startStandby(primary);
    primary.sandbox().run("pg_ctl", "promote", "-D", successor.dataDirectory());
    runLostTransactions(connectTo(primary));
    successor.stop();
    primary.server().stop();
    return successor;
  }

  static ProcessBuilder buildRewindCommand(PostgresClient primary, PostgresProcess successor) {
    return primary
        .sandbox()
        .buildCommand(
            "pg_rewind",
            "--target-pgdata=" + primary.server().dataDirectory(),
            "--source-pgdata=" + successor.dataDirectory());
  }

  private static ClientPrograms connectTo(PostgresClient primary) {
    return new ClientPrograms(primary.sandbox().directory(), primary.server().port());
  }

  /** Returns the seconds that it took. */
  private static double loadTables(ClientPrograms primary) {
    long start = System.nanoTime();
    primary.runPgbench("--initialize", "--quiet", "--scale=10");
    return ProcessTimer.getSecondsSince(start);
  }

  private static void runLostTransactions(ClientPrograms primary) {
    primary.runPgbench("-n", "-Mprepared", "-c4", "-t5000");
  }
}
