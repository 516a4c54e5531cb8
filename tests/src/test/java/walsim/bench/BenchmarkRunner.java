package walsim.bench;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Runs the rows whose names contain one of the arguments, or all, and prints a Markdown table. */
public final class BenchmarkRunner {
  private static final int RUNS = Integer.getInteger("walsim.runs", 5);
  private static final int NEWER_VERSION = Integer.getInteger("walsim.newerVersion");
  private static final List<Benchmark> BENCHMARKS =
      List.of(
          new ReplayBenchmark(WalWorkload.PGBENCH, 15),
          new ReplayBenchmark(WalWorkload.BTREE, 15),
          new ReplayBenchmark(WalWorkload.SMALL, 15),
          new ReplayBenchmark(WalWorkload.PGBENCH, NEWER_VERSION),
          new ReplayBenchmark(WalWorkload.BTREE, NEWER_VERSION),
          new ReplayBenchmark(WalWorkload.PGBENCH, 15, ReplayBenchmark.Mode.LZ4),
          new ReplayBenchmark(WalWorkload.PGBENCH, 15, ReplayBenchmark.Mode.ZSTD),
          new ReplayBenchmark(WalWorkload.PGBENCH, 15, ReplayBenchmark.Mode.GZIP),
          new ReplayBenchmark(WalWorkload.PGBENCH, 15, ReplayBenchmark.Mode.WRITE_PAGES),
          new ReplayBenchmark(WalWorkload.PGBENCH, 15, ReplayBenchmark.Mode.READERS),
          new ReplayBenchmark(WalWorkload.PGBENCH, 15, ReplayBenchmark.Mode.SMALL_HEAP),
          new ReplayBenchmark(WalWorkload.LARGE, 15, ReplayBenchmark.Mode.SMALL_HEAP),
          new VerifyBenchmark("gz"),
          new VerifyBenchmark("zst"),
          new ForecastBenchmark(WalWorkload.PGBENCH),
          new ForecastBenchmark(WalWorkload.BTREE),
          new DumpBenchmark(WalWorkload.PGBENCH, false),
          new DumpBenchmark(WalWorkload.BTREE, false),
          new DumpBenchmark(WalWorkload.SMALL, false),
          new DumpBenchmark(WalWorkload.PGBENCH, true),
          new DumpBenchmark(WalWorkload.BTREE, true),
          QueryBenchmark.UPDATED,
          QueryBenchmark.UNCHANGED,
          new ChangesBenchmark(WalWorkload.PGBENCH),
          new ChangesBenchmark(WalWorkload.BTREE),
          new DecodeBenchmark(DecodeLoad.TRANSFERS),
          new DecodeBenchmark(DecodeLoad.BULK),
          new DecodeBenchmark(DecodeLoad.SMALL),
          new SubscribeBenchmark(),
          PgbenchBenchmark.ofPair("off", true),
          PgbenchBenchmark.ofPair("off", false),
          PgbenchBenchmark.ofPair("on", true),
          PgbenchBenchmark.ofPrimary("tpcb-like", "simple", "on"),
          PgbenchBenchmark.ofPrimary("tpcb-like", "prepared", "on"),
          PgbenchBenchmark.ofPrimary("tpcb-like", "simple", "off"),
          PgbenchBenchmark.ofPrimary("select-only", "simple", "on"),
          PgbenchBenchmark.ofPrimary("select-only", "prepared", "on"),
          new ScanBenchmark(false),
          new ScanBenchmark(true),
          new PromotionBenchmark(),
          MaintenanceBenchmark.LOAD,
          MaintenanceBenchmark.BACKUP,
          MaintenanceBenchmark.REWIND,
          new DivergenceBenchmark(),
          StartBenchmark.PRIMARY,
          StartBenchmark.STANDBY,
          StartBenchmark.SUBSCRIBER,
          StartBenchmark.STATUS,
          StartBenchmark.PROMOTE,
          StartBenchmark.EXPORT,
          StartBenchmark.SCENARIO,
          StartBenchmark.FAILOVER,
          SearchBenchmark.RATE,
          SearchBenchmark.FIND);

  private BenchmarkRunner() {}

  public static void main(String[] arguments) {
    for (String word : arguments) {
      if (BENCHMARKS.stream().noneMatch(row -> row.label().contains(word))) {
        System.err.println("usage: bench [PART OF A ROW'S NAME ...]\nrows:");
        BENCHMARKS.forEach(row -> System.err.println("  " + row.label()));
        System.exit(word.equals("--help") ? 0 : 2);
      }
    }
    System.out.printf(
        "%d cores, %s, Java %s; seconds, as the median of %d runs (fastest to slowest)%n%n",
        Runtime.getRuntime().availableProcessors(),
        System.getProperty("os.arch"),
        System.getProperty("java.version"),
        RUNS);
    System.out.println("| Row | Job | walsim | Peer | Peer's time | Speed-up |");
    System.out.println("|---|---|---|---|---|---|");
    var inputs = new BenchmarkFixtures();
    for (Benchmark row : BENCHMARKS) {
      if (arguments.length == 0 || Arrays.stream(arguments).anyMatch(row.label()::contains)) {
        System.out.println(measureBenchmark(row.label(), row.prepare(inputs)));
      }
    }
  }

  /** Alternates between walsim and the peer, so that a change in system load affects both. */
  private static String measureBenchmark(String name, BenchmarkPair pair) {
    double[] walsimSeconds = new double[RUNS];
    double[] peerSeconds = new double[RUNS];
    for (int run = 0; run < RUNS; run++) {
      walsimSeconds[run] = pair.walsim().getAsDouble();
      peerSeconds[run] = pair.peer().getAsDouble();
    }
    Arrays.sort(walsimSeconds);
    Arrays.sort(peerSeconds);
    if (pair.peerName().isEmpty()) {
      return "| "
          + name
          + " | "
          + pair.job()
          + " | "
          + formatMedianAndRange(walsimSeconds)
          + " | | | |";
    }
    return String.format(
        Locale.ROOT,
        "| %s | %s | %s | %s | %s | %.2fx |",
        name,
        pair.job(),
        formatMedianAndRange(walsimSeconds),
        pair.peerName(),
        formatMedianAndRange(peerSeconds),
        peerSeconds[RUNS / 2] / walsimSeconds[RUNS / 2]);
  }

  private static String formatMedianAndRange(double[] sorted) {
    return String.format(
        Locale.ROOT,
        sorted[0] < 0.1 ? "%.3f (%.3f to %.3f)" : "%.2f (%.2f to %.2f)",
        sorted[RUNS / 2],
        sorted[0],
        sorted[RUNS - 1]);
  }
}
