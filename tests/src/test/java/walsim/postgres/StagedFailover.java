package walsim.postgres;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.Set;

/**
 * A real standby that was promoted while its primary kept committing, until that crashed or was
 * stopped. The seed chooses the load, and where checkpoints and vacuums fall.
 *
 * @param base a copy of the old primary from before the load
 * @param archive has the WAL of both servers
 * @param isCrash whether the old primary crashed. Otherwise it has archived all its commits
 */
record StagedFailover(
    PostgresProcess oldPrimary,
    PostgresProcess newPrimary,
    Path base,
    Path archive,
    boolean isCrash,
    Set<Long> acknowledgedXids) {

  /** Returns a stopped primary with the schema of the load. */
  static PostgresProcess createTemplate(Sandbox sandbox) {
    PostgresProcess template =
        sandbox
            .initdb("template", "--wal-segsize=1")
            .setParameter("fsync", "off")
            .setParameter("autovacuum", "off")
            .setParameter("shared_buffers", "1MB")
            .setParameter("wal_keep_size", "1GB")
            .setParameter("max_prepared_transactions", 10)
            .start();
    new PostgresClient(sandbox, template)
        .runSql(
            """
            alter database template0 is_template false;
            alter database template1 is_template false;
            drop database template0;
            drop database template1;
            """
                + FailoverLoad.SCHEMA);
    template.stop();
    return template;
  }

  /** Leaves the old primary stopped and the new one running. */
  static StagedFailover stage(Sandbox sandbox, PostgresProcess template, long seed) {
    var random = new Random(seed * 0x9E3779B97F4A7C15L);
    Path archive = sandbox.directory().resolve("archive-" + seed);
    sandbox.createFile(archive, () -> Files.createDirectory(archive));
    PostgresProcess oldPrimary =
        template
            .copy("old-" + seed)
            .setParameter("wal_log_hints", random.nextBoolean() ? "on" : "off")
            .setParameter("archive_mode", "on")
            .setParameter("archive_command", "cp %p '" + archive + "/%f'");
    PostgresProcess newPrimary =
        oldPrimary
            .copy("new-" + seed)
            .setParameter(
                "primary_conninfo",
                "host=%s port=%d user=postgres".formatted(sandbox.directory(), oldPrimary.port()))
            .enableStandbyMode();
    oldPrimary.start();
    newPrimary.start();
    Set<Long> acknowledgedXids;
    boolean isCrash = seed % 2 == 1;
    try (var old = new SimpleQueryConnection(oldPrimary, "test");
        var successor = new SimpleQueryConnection(newPrimary, "test")) {
      var load = new FailoverLoad(oldPrimary, seed);
      // The last checkpoint before every lost transaction then has others in progress.
      load.awaitCommits(20);
      old.execute("checkpoint");
      for (String name : new String[] {"to commit", "to roll back", "on both", "disputed"}) {
        prepareTransfer(old, name);
      }
      runMaintenance(old, load, random);
      String lsn = old.queryValue("select pg_current_wal_lsn()");
      Poll.waitUntil(() ->
          successor.queryValue("select pg_last_wal_replay_lsn() >= '" + lsn + "'").equals("t"));
      successor.execute("select pg_promote(false)");
      Poll.waitUntil(() -> successor.queryValue("select pg_is_in_recovery()").equals("f"));
      old.execute("commit prepared 'to commit'");
      old.execute("rollback prepared 'to roll back'");
      old.execute("commit prepared 'on both'");
      successor.execute("commit prepared 'on both'");
      old.execute("commit prepared 'disputed'");
      successor.execute("rollback prepared 'disputed'");
      prepareTransfer(old, "late");
      old.execute("commit prepared 'late'");
      prepareTransfer(old, "unfinished");
      runMaintenance(old, load, random);
      old.execute(
          "begin; insert into ledger values (txid_current(), -1); truncate expired; commit");
      if (isCrash) {
        oldPrimary.crash();
      } else {
        oldPrimary.stop();
      }
      acknowledgedXids = load.awaitAcknowledgedXids();
    }
    return new StagedFailover(
        oldPrimary, newPrimary, template.dataDirectory(), archive, isCrash, acknowledgedXids);
  }

  private static void prepareTransfer(SimpleQueryConnection connection, String name) {
    connection.execute("begin");
    connection.execute("insert into ledger values (txid_current(), -1)");
    connection.execute("insert into transfers values ('" + name + "')");
    connection.execute("prepare transaction '" + name + "'");
  }

  private static void runMaintenance(
      SimpleQueryConnection connection, FailoverLoad load, Random random) {
    String[] commands = {
      "checkpoint",
      "checkpoint",
      "vacuum (truncate off) accounts, documents",
      "select pg_switch_wal()"
    };
    for (int count = 1 + random.nextInt(3); count > 0; count--) {
      connection.execute(commands[random.nextInt(commands.length)]);
      load.awaitCommits(10 + random.nextInt(60));
    }
  }
}
