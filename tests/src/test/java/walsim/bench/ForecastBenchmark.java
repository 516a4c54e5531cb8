package walsim.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import walsim.postgres.PostgresRecording;
import walsim.support.WalsimLauncher;
import walsim.wal.FileIo;

/**
 * {@code walsim conflicts} for a few queries and three delays, beside PostgreSQL's redo of the same
 * WAL.
 */
record ForecastBenchmark(WalWorkload input) implements Benchmark {
  @Override
  public String label() {
    return "conflicts-" + input.label();
  }

  @Override
  public BenchmarkPair prepare(BenchmarkFixtures inputs) {
    PostgresRecording real = inputs.getWal(input);
    String start =
        WalsimLauncher.runForJson("conflicts", real.wal().directory())
            .getObject("recorded")
            .getString("earliest");
    Path queries = inputs.getSandbox().directory().resolve(label() + ".csv");
    FileIo.run(() ->
        Files.writeString(
            queries,
            """
            name,database,duration,start,every
            dashboard,5,800ms,%1$s,2s
            report,5,5s,%1$s,10s
            export,5,40s,,
            lookup,5,100ms,,
            """
                .formatted(start)));
    return new BenchmarkPair(
        BenchmarkFixtures.formatRecordCount(real),
        ProcessTimer.of(
            WalsimLauncher.buildCommand(
                "conflicts", real.wal().directory(), "--queries", queries, "--delay", "0,2s,30s")),
        "PostgreSQL redo",
        () -> ReplayBenchmark.timePostgresRedo(real));
  }
}
