package walsim.bench;

import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import walsim.postgres.PostgresClient;
import walsim.postgres.PostgresProcess;
import walsim.postgres.Sandbox;
import walsim.wal.FileIo;

/** A real primary and its streaming standby, with the table of the workload {@code transfers}. */
record PostgresPair(Sandbox sandbox, PostgresClient primary, PostgresClient standby)
    implements AutoCloseable {
  static final String ACCOUNTS =
      """
      create table accounts (id bigint primary key, value bigint);
      insert into accounts select g, 100 from generate_series(1, 1000) g;
      """;

  /** Two updates, the lower id first, and one transaction in twenty rolled back. */
  private static final String TRANSFERS =
      """
      do $$ declare low bigint; high bigint; begin for i in 1..%s loop
        low := 1 + floor(random() * 999);
        high := low + 1 + floor(random() * (1000 - low));
        update accounts set value = value - 1 where id = low;
        update accounts set value = value + 1 where id = high;
        if random() < 0.05 then rollback; else commit; end if;
      end loop; end $$;
      """;

  static PostgresPair start(Sandbox sandbox, String setUp, List<String> settings) {
    PostgresProcess first = sandbox.initdb("pair-primary").setParameter("max_wal_size", "100GB");
    List.of("enable_seqscan", "enable_bitmapscan", "enable_sort", "jit")
        .forEach(name -> first.setParameter(name, "off"));
    var primary =
        new PostgresClient(
            sandbox,
            first
                .setParameter("max_parallel_workers_per_gather", 0)
                .setParameter("wal_keep_size", "1GB")
                .start());
    primary.runSql(ACCOUNTS + setUp + "vacuum analyze;");
    var pair =
        new PostgresPair(sandbox, primary, new PostgresClient(sandbox, startStandby(primary)));
    settings.forEach(setting ->
        primary.runSql(
            "alter system set %s = '%s'; select pg_reload_conf();"
                .formatted((Object[]) setting.split("=", 2))));
    return pair;
  }

  static PostgresProcess startStandby(PostgresClient primary) {
    return primary
        .takeBaseBackup("pair-standby")
        .enableStandbyMode()
        .setParameter(
            "primary_conninfo", formatConnectionString(primary.sandbox(), primary.server()))
        .start();
  }

  /** Each of {@code settings} has the form NAME=VALUE. */
  static PostgresProcess applySettings(PostgresProcess server, List<String> settings) {
    for (String setting : settings) {
      String[] parts = setting.split("=", 2);
      server.setParameter(parts[0], parts[1]);
    }
    return server;
  }

  static void removeServer(PostgresProcess server) {
    server.crash();
    FileIo.deleteTree(server.dataDirectory());
  }

  static String formatConnectionString(Sandbox sandbox, PostgresProcess server) {
    return "host=%s port=%s dbname=postgres".formatted(sandbox.directory(), server.port());
  }

  static String buildTransferScript(long count) {
    return TRANSFERS.formatted(count);
  }

  /** Four clients, at {@code rate} transactions a second in all, until the primary ends. */
  void startLoad(int rate) {
    Path script = sandbox.directory().resolve("transfers.sql");
    FileIo.run(() -> Files.writeString(script, buildTransferScript(1)));
    ProcessBuilder pgbench =
        sandbox.buildCommand(
            "pgbench",
            "-n",
            "-c4",
            "-T3600",
            "-R" + rate,
            "-p",
            primary.server().port(),
            "-f",
            script);
    sandbox.start(pgbench.redirectErrorStream(true).redirectOutput(Redirect.DISCARD));
  }

  @Override
  public void close() {
    removeServer(standby.server());
    removeServer(primary.server());
  }
}
