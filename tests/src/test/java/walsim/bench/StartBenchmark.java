package walsim.bench;

import java.util.List;
import java.util.Locale;
import java.util.function.DoubleSupplier;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import walsim.postgres.PostgresInstallation;
import walsim.postgres.PostgresProcess;
import walsim.support.WalsimLauncher;
import walsim.wal.FileIo;

/** Times each command as a whole process, with its smallest possible input. */
enum StartBenchmark implements Benchmark {
  PRIMARY("Create, start and stop") {
    @Override
    DoubleSupplier createWalsimTimer(BenchmarkFixtures inputs) {
      return () -> {
        try (var pair = new WalsimPair(inputs)) {
          return timeCommand(
              "primary", "--data", pair.getPrimaryDirectory(), "--workload=idle", "--duration=0");
        }
      };
    }

    @Override
    public BenchmarkPair prepare(BenchmarkFixtures inputs) {
      return createPair(
          inputs,
          "initdb, start, stop",
          () -> timeStartAndStop(() -> inputs.getSandbox().initdb(label())));
    }
  },
  STANDBY("Back up, start and stop") {
    @Override
    DoubleSupplier createWalsimTimer(BenchmarkFixtures inputs) {
      return timeWithRunningPrimary(
          inputs,
          pair ->
              timeCommand(
                  "standby",
                  "--data",
                  pair.getStandbyDirectory(),
                  "--follow",
                  pair.getPrimaryDirectory(),
                  "--duration=0"));
    }

    @Override
    public BenchmarkPair prepare(BenchmarkFixtures inputs) {
      return createPair(
          inputs,
          "pg_basebackup, start, stop",
          () -> {
            try (var pair = PostgresPair.start(inputs.getSandbox(), "", List.of())) {
              return timeStartAndStop(() ->
                  pair.primary()
                      .takeBaseBackup(label())
                      .enableStandbyMode()
                      .setParameter(
                          "primary_conninfo",
                          PostgresPair.formatConnectionString(
                              inputs.getSandbox(), pair.primary().server())));
            }
          });
    }
  },
  SUBSCRIBER("Create, start and stop") {
    @Override
    DoubleSupplier createWalsimTimer(BenchmarkFixtures inputs) {
      return timeWithRunningPrimary(
          inputs,
          pair ->
              timeCommand(
                  "subscriber",
                  "--data",
                  pair.getStandbyDirectory(),
                  "--follow",
                  pair.getPrimaryDirectory(),
                  "--duration=0"));
    }
  },
  STATUS("Of a running node") {
    @Override
    DoubleSupplier createWalsimTimer(BenchmarkFixtures inputs) {
      return timeWithRunningPrimary(
          inputs, pair -> timeCommand("status", "--data", pair.getPrimaryDirectory()));
    }
  },
  PROMOTE("An idle standby") {
    @Override
    DoubleSupplier createWalsimTimer(BenchmarkFixtures inputs) {
      return timeWithRunningPrimary(
          inputs,
          pair -> {
            pair.startStandby();
            return timeCommand("promote", "--data", pair.getStandbyDirectory());
          });
    }

    @Override
    public BenchmarkPair prepare(BenchmarkFixtures inputs) {
      return createPair(
          inputs,
          "pg_ctl promote, which polls every 100 ms",
          () -> {
            try (var pair = PostgresPair.start(inputs.getSandbox(), "", List.of())) {
              return ProcessTimer.of(
                      inputs
                          .getSandbox()
                          .buildCommand(
                              "pg_ctl", "promote", "-D", pair.standby().server().dataDirectory()))
                  .getAsDouble();
            }
          });
    }
  },
  EXPORT("One segment") {
    @Override
    DoubleSupplier createWalsimTimer(BenchmarkFixtures inputs) {
      return timeWithRunningPrimary(
          inputs,
          pair -> timeCommand("export", pair.getPrimaryDirectory(), pair.getStandbyDirectory()));
    }
  },
  SCENARIO("`" + StartBenchmark.NAME + "`") {
    @Override
    DoubleSupplier createWalsimTimer(BenchmarkFixtures inputs) {
      return () -> timeCommand("scenario", NAME);
    }

    @Override
    public BenchmarkPair prepare(BenchmarkFixtures inputs) {
      return createPair(
          inputs,
          "With `--postgres`",
          () ->
              timeCommand("scenario", NAME, "--postgres", PostgresInstallation.getBinDirectory()));
    }
  },
  FAILOVER("With no time under load") {
    @Override
    DoubleSupplier createWalsimTimer(BenchmarkFixtures inputs) {
      return () -> timeCommand("failover", "--workload=transfers", "--duration=0");
    }
  };

  private static final String NAME = "prepared-across-promotion";

  private final String job;

  StartBenchmark(String job) {
    this.job = job;
  }

  abstract DoubleSupplier createWalsimTimer(BenchmarkFixtures inputs);

  @Override
  public BenchmarkPair prepare(BenchmarkFixtures inputs) {
    return createPair(inputs, "", () -> Double.NaN);
  }

  BenchmarkPair createPair(BenchmarkFixtures inputs, String peerName, DoubleSupplier peer) {
    return new BenchmarkPair(job, createWalsimTimer(inputs), peerName, peer);
  }

  @Override
  public String label() {
    return "start-" + name().toLowerCase(Locale.ROOT);
  }

  private static double timeCommand(Object... arguments) {
    return ProcessTimer.of(WalsimLauncher.buildCommand(arguments)).getAsDouble();
  }

  private static DoubleSupplier timeWithRunningPrimary(
      BenchmarkFixtures inputs, ToDoubleFunction<WalsimPair> job) {
    return () -> {
      try (var pair = new WalsimPair(inputs)) {
        pair.startPrimary(10);
        return job.applyAsDouble(pair);
      }
    };
  }

  private static double timeStartAndStop(Supplier<PostgresProcess> creation) {
    long start = System.nanoTime();
    PostgresProcess server = creation.get().start();
    server.stop();
    double seconds = ProcessTimer.getSecondsSince(start);
    FileIo.deleteTree(server.dataDirectory());
    return seconds;
  }
}
