package walsim.bench;

import java.util.Locale;
import java.util.Map;
import walsim.postgres.PostgresClient;
import walsim.postgres.PostgresProcess;
import walsim.support.WalsimLauncher;

/**
 * {@code walsim changes --json} beside psql reading test_decoding from a running server, both as
 * whole processes on the same WAL. REPLICA IDENTITY FULL makes test_decoding print the old rows
 * too.
 */
record ChangesBenchmark(WalWorkload input) implements Benchmark {
  private static final String CHANGES = "pg_logical_slot_peek_changes('test', null, null)";

  @Override
  public String label() {
    return "changes-" + input.label();
  }

  @Override
  public BenchmarkPair prepare(BenchmarkFixtures inputs) {
    PostgresProcess server = inputs.getSandbox().initdb(label());
    Map.of(
            "wal_level", "logical",
            "fsync", "off",
            "synchronous_commit", "off",
            "autovacuum", "off",
            "work_mem", "1GB",
            "logical_decoding_work_mem", "1GB",
            "max_wal_size", "100GB",
            "checkpoint_timeout", "1d")
        .forEach(server::setParameter);
    var client = new PostgresClient(inputs.getSandbox(), server.start());
    input.prepare(client);
    client.runSql(
        """
        select format('alter table %s replica identity full', oid::regclass)
          from pg_class where relkind = 'r' and oid >= 16384 \\gexec
        select from pg_create_logical_replication_slot('test', 'test_decoding');
        """);
    PostgresProcess base = client.takeBaseBackup(label() + "-base");
    input.run(client);
    long changeCount =
        Long.parseLong(
            client.runSql(
                "checkpoint; select count(*) from " + CHANGES + " where data like 'table %'"));
    return new BenchmarkPair(
        String.format(Locale.ROOT, "%,d changes", changeCount),
        ProcessTimer.of(
            WalsimLauncher.buildCommand(
                "changes",
                server.dataDirectory().resolve("pg_wal"),
                "--base",
                base.dataDirectory(),
                "--json")),
        "test_decoding",
        ProcessTimer.of(
            inputs
                .getSandbox()
                .buildCommand(
                    "psql",
                    "-X",
                    "-p",
                    server.port(),
                    "-c",
                    "copy (select * from " + CHANGES + ") to stdout")));
  }
}
