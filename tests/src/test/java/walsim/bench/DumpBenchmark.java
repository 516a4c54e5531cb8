package walsim.bench;

import walsim.postgres.SegmentDirectory;
import walsim.support.WalsimLauncher;

/** {@code walsim dump} beside pg_waldump, both as whole processes. */
record DumpBenchmark(WalWorkload input, boolean statistics) implements Benchmark {
  @Override
  public String label() {
    return (statistics ? "stats-" : "dump-") + input.label();
  }

  @Override
  public BenchmarkPair prepare(BenchmarkFixtures inputs) {
    SegmentDirectory wal = inputs.getWal(input).wal();
    // With an explicit end LSN, pg_waldump does not report the end of the WAL as an error.
    String end =
        "--end=" + WalsimLauncher.runForJson("replay", wal.directory()).getString("endLsn");
    return new BenchmarkPair(
        BenchmarkFixtures.formatRecordCount(inputs.getWal(input)),
        ProcessTimer.of(
            statistics
                ? WalsimLauncher.buildCommand("dump", wal.directory(), "--stats")
                : WalsimLauncher.buildCommand("dump", wal.directory())),
        statistics ? "pg_waldump --stats" : "pg_waldump",
        ProcessTimer.of(
            statistics
                ? wal.buildWaldumpCommand(end, "--stats=record")
                : wal.buildWaldumpCommand(end)));
  }
}
