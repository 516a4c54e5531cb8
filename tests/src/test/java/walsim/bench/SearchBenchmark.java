package walsim.bench;

import java.nio.file.Path;
import walsim.engine.settings.Variant;
import walsim.support.ChildProcess;
import walsim.support.WalsimLauncher;

/** {@code walsim explore} beside Lincheck's model checker, on the unlink race. */
enum SearchBenchmark implements Benchmark {
  /** With correct redo, so that neither stops early. */
  RATE("search-rate") {
    @Override
    public BenchmarkPair prepare(BenchmarkFixtures inputs) {
      return new BenchmarkPair(
          "100,000 schedules",
          () -> {
            long start = System.nanoTime();
            long schedules =
                WalsimLauncher.runForJson("explore", SCENARIO, "--time=5s").getLong("schedules");
            return ProcessTimer.getSecondsSince(start) / schedules * SCHEDULES;
          },
          "Lincheck",
          () -> {
            LincheckBaseline.SearchStatistics tally = runLincheck(false, 10_000);
            return tally.seconds() / tally.schedules() * SCHEDULES;
          });
    }
  },
  FIND("search-find") {
    @Override
    public BenchmarkPair prepare(BenchmarkFixtures inputs) {
      Path saved = inputs.getSandbox().directory();
      return new BenchmarkPair(
          "Find the unlink bug",
          ProcessTimer.of(
              WalsimLauncher.buildCommand(
                  "explore",
                  SCENARIO,
                  "--variant",
                  Variant.UNLINK_ONE_PAGE_AT_A_TIME.label(),
                  "--save",
                  saved),
              1),
          "Lincheck",
          () -> runLincheck(true, 1_000_000).seconds());
    }
  };

  private static final String SCENARIO = "unlink-page-backward-scan/race";
  private static final int SCHEDULES = 100_000;

  private final String label;

  SearchBenchmark(String label) {
    this.label = label;
  }

  @Override
  public String label() {
    return label;
  }

  /** In a JVM of its own, since Lincheck rewrites the classes of the one that it runs in. */
  private static LincheckBaseline.SearchStatistics runLincheck(boolean faulty, int schedules) {
    var command =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "--add-opens=java.base/java.lang.reflect=ALL-UNNAMED",
            "--add-exports=java.base/sun.nio.ch=ALL-UNNAMED",
            "--add-exports=java.base/jdk.internal.ref=ALL-UNNAMED",
            "-Dchronicle.analytics.disable=true",
            "-cp",
            System.getProperty("java.class.path"),
            LincheckBaseline.class.getName(),
            Boolean.toString(faulty),
            Integer.toString(schedules));
    return LincheckBaseline.SearchStatistics.parse(ChildProcess.run(command).assertSuccess().out());
  }
}
