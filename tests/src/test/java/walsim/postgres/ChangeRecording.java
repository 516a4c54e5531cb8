package walsim.postgres;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import walsim.support.ChildProcess;
import walsim.support.CommandResult;
import walsim.support.InProcessWalsim;
import walsim.support.JsonDocument;
import walsim.wal.FileIo;

/** A running server that keeps its WAL, and a base of it, for tests of {@code walsim changes}. */
final class ChangeRecording implements AutoCloseable {
  /** The text of every row of every user table, in a fixed order. */
  private static final String READ_TABLES =
      """
      set client_encoding = 'UTF8';
      select format('select %L, convert_to(t::text, ''UTF8'') from only %s t order by 2',
          md5(oid::regclass::text), oid::regclass)
        from pg_class where relkind = 'r' and oid >= 16384 order by oid \\gexec
      """;

  final Sandbox sandbox = new Sandbox(PostgresInstallation.getSelectedBinDirectory());
  final PostgresProcess server = sandbox.initdb("primary");
  final PostgresClient client = new PostgresClient(sandbox, server);
  private PostgresProcess base;
  private int copyCount;

  ChangeRecording(String walLevel) {
    server
        .setParameter("wal_level", walLevel)
        .setParameter("wal_keep_size", "10GB")
        .setParameter("max_prepared_transactions", 10)
        .setParameter("autovacuum", "off")
        .setParameter("fsync", "off")
        .start();
  }

  /** Takes the backup that later commands use, and runs {@code sql} while it is in progress. */
  void takeBase(String sql) {
    base = client.takeBackupAround("base" + ++copyCount, sql);
  }

  PostgresProcess base() {
    return base;
  }

  Path getWalDirectory() {
    return server.dataDirectory().resolve("pg_wal");
  }

  String readLsn() {
    return client.runSql("select pg_current_wal_insert_lsn()");
  }

  CommandResult runChanges(Object... options) {
    return InProcessWalsim.run(
        Stream.concat(
                Stream.of("changes", getWalDirectory(), "--base", base.dataDirectory()),
                Stream.of(options))
            .toArray());
  }

  List<JsonDocument> listChanges(Object... options) {
    return runChanges(Stream.concat(Stream.of("--json"), Stream.of(options)).toArray())
        .assertSuccess()
        .out()
        .lines()
        .map(JsonDocument::parse)
        .toList();
  }

  /** Starts a copy of the base that recovers with {@code settings}, and awaits its promotion. */
  PostgresClient restoreBase(List<String> settings) {
    PostgresProcess copy = base.copy("restored" + ++copyCount);
    FileIo.listDirectory(copy.dataDirectory().resolve("pg_wal")).forEach(FileIo::deleteTree);
    sandbox.writeFile(copy.dataDirectory().resolve("recovery.signal"), "");
    copy.setParameter("restore_command", "cp '" + getWalDirectory() + "/%f' %p")
        .setParameter("recovery_target_action", "promote")
        .setParameter("hot_standby", "off");
    for (String setting : settings) {
      copy.setParameter(setting.split("=", 2)[0], setting.split("=", 2)[1]);
    }
    var restored = new PostgresClient(sandbox, copy);
    copy.start();
    return restored;
  }

  /** Runs a script as a user would, with no option that affects its errors. */
  CommandResult runPsql(PostgresProcess target, String script, Object... options) {
    Path file = sandbox.directory().resolve("psql" + ++copyCount + ".sql");
    sandbox.writeFile(file, script);
    return ChildProcess.run(
        sandbox.buildCommand(
            "psql",
            Stream.concat(Stream.of(options), Stream.of("-X", "-p", target.port(), "-f", file))
                .toArray()));
  }

  static String readTables(PostgresClient database) {
    return database.runSql(READ_TABLES);
  }

  @Override
  public void close() {
    sandbox.close();
  }
}
