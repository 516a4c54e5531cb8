package walsim.bench;

import java.nio.file.Files;
import walsim.postgres.PostgresClient;
import walsim.postgres.PostgresProcess;
import walsim.postgres.PostgresRecording;
import walsim.postgres.Sandbox;
import walsim.support.WalsimLauncher;
import walsim.wal.FileIo;

/**
 * The whole {@code walsim query} process on a small table, beside copying the base, recovering it
 * from the archive and running psql.
 */
record QueryBenchmark(String label, String sql) implements Benchmark {
  /** A table of 100 rows that every transaction of the WAL updates. */
  static final Benchmark UPDATED =
      new QueryBenchmark("query-updated", "select * from pgbench_tellers order by tid");

  /** A table of about 400 rows that the WAL does not change. */
  static final Benchmark UNCHANGED =
      new QueryBenchmark("query-unchanged", "select oid, relname from pg_class order by oid");

  @Override
  public BenchmarkPair prepare(BenchmarkFixtures inputs) {
    PostgresRecording real = inputs.getWal(WalWorkload.PGBENCH);
    return new BenchmarkPair(
        BenchmarkFixtures.formatRecordCount(real),
        ProcessTimer.of(
            WalsimLauncher.buildCommand(
                "query", real.wal().directory(), "--base", real.base().dataDirectory(), "-c", sql)),
        "copy, recover, psql",
        () -> timeRestoreAndQuery(inputs.getSandbox(), real));
  }

  /** The server has the recording's settings, so every page fits in memory and fsync is off. */
  private double timeRestoreAndQuery(Sandbox sandbox, PostgresRecording real) {
    long start = System.nanoTime();
    PostgresProcess server = real.base().copy("query");
    FileIo.run(() -> Files.createFile(server.dataDirectory().resolve("recovery.signal")));
    server
        .setParameter("restore_command", "cp " + real.wal().directory() + "/%f %p")
        .setParameter("recovery_prefetch", "off")
        // Otherwise the server would accept the query before it has replayed all WAL.
        .setParameter("hot_standby", "off");
    new PostgresClient(sandbox, server.start()).runSql(sql);
    double seconds = ProcessTimer.getSecondsSince(start);
    server.crash();
    FileIo.deleteTree(server.dataDirectory());
    return seconds;
  }
}
