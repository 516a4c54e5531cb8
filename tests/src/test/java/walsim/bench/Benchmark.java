package walsim.bench;

/** One line of the benchmark: the same job done by walsim and by a peer. */
interface Benchmark {
  /** The name that selects this benchmark on the command line. */
  String label();

  /** Creates the fixtures of the benchmark. This is not timed. */
  BenchmarkPair prepare(BenchmarkFixtures inputs);
}
