package walsim.bench;

import java.util.ArrayList;
import walsim.postgres.PostgresClient;
import walsim.postgres.PostgresProcess;
import walsim.support.WalsimLauncher;

/** {@code walsim divergence} beside a dry run of pg_rewind, on the same two real clusters. */
record DivergenceBenchmark() implements Benchmark {
  private static final int LOST_WORK_EXIT_CODE = 1;

  @Override
  public String label() {
    return "divergence";
  }

  @Override
  public BenchmarkPair prepare(BenchmarkFixtures inputs) {
    PostgresClient primary = MaintenanceBenchmark.startPostgres(inputs.getSandbox(), label());
    PostgresProcess promoted = MaintenanceBenchmark.failOver(primary);
    PostgresProcess successor = promoted.copy(label() + "-successor");
    PostgresPair.removeServer(promoted);
    ProcessBuilder dryRun = MaintenanceBenchmark.buildRewindCommand(primary, successor);
    dryRun.command(new ArrayList<>(dryRun.command())).command().add("--dry-run");
    return new BenchmarkPair(
        MaintenanceBenchmark.LOST_WORK,
        ProcessTimer.of(
            WalsimLauncher.buildCommand(
                "divergence", primary.server().dataDirectory(), successor.dataDirectory()),
            LOST_WORK_EXIT_CODE),
        "pg_rewind --dry-run",
        ProcessTimer.of(dryRun));
  }
}
