package walsim.bench;

import java.util.List;
import java.util.Locale;
import walsim.check.workload.TransferWorkload;
import walsim.server.live.ScanBenchmarkNode;

/** One session scans a table backward by its index, while its standby replays transfers. */
record ScanBenchmark(boolean large) implements Benchmark {
  private static final int RATE = 2000;
  private static final int LARGE_ROWS = 1_000_000;
  private static final int TOTAL_ROW_COUNT = 20_000_000;

  @Override
  public String label() {
    return large ? "scan-large" : "scan-updated";
  }

  private String getTableName() {
    return large ? "large" : TransferWorkload.TABLE;
  }

  private int getRowCount() {
    return large ? LARGE_ROWS : TransferWorkload.ACCOUNT_COUNT;
  }

  @Override
  public BenchmarkPair prepare(BenchmarkFixtures inputs) {
    return new BenchmarkPair(
        String.format(
            Locale.ROOT, "%,d scans of %,d rows", TOTAL_ROW_COUNT / getRowCount(), getRowCount()),
        () -> timeWalsim(inputs),
        "PostgreSQL standby",
        () -> timePostgres(inputs));
  }

  private double timeWalsim(BenchmarkFixtures inputs) {
    try (var pair = new WalsimPair(inputs)) {
      if (large) {
        ProcessTimer.runInNewJvm(
            ScanBenchmarkNode.class,
            "fill",
            pair.getPrimaryDirectory(),
            getTableName(),
            getRowCount());
      }
      pair.startPrimary(RATE);
      return Double.parseDouble(
          ProcessTimer.runInNewJvm(
              ScanBenchmarkNode.class,
              "scan",
              pair.getStandbyDirectory(),
              getTableName(),
              getRowCount(),
              pair.getPrimaryDirectory(),
              TOTAL_ROW_COUNT / getRowCount()));
    }
  }

  /** The first round warms the caches. */
  private double timePostgres(BenchmarkFixtures inputs) {
    String setUp =
        large
            ? "create table large (id bigint primary key, value bigint); insert into large select g, 100 from generate_series(1, "
                + getRowCount()
                + ") g;"
            : "";
    try (var pair = PostgresPair.start(inputs.getSandbox(), setUp, List.of())) {
      pair.startLoad(RATE);
      String scans =
          """
          do $$ begin for i in 1..%s loop
            assert (select sum(value::int) from (select value from %s order by id desc offset 0) s) = %s;
            commit;
          end loop; end $$;
          """
              .formatted(
                  TOTAL_ROW_COUNT / getRowCount(),
                  getTableName(),
                  TransferWorkload.INITIAL_BALANCE * getRowCount());
      return ProcessTimer.timeScript(pair.standby(), scans, scans);
    }
  }
}
