package walsim.postgres;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import walsim.wal.FileIo;
import walsim.wal.InputException;

/**
 * A small real cluster's base backup and WAL archive. The backup has multixacts and a prepared
 * transaction. The archive has WAL with and without page images, and a second timeline.
 *
 * @param tableFile the path of a table of several pages, whose last page the WAL changes first
 * @param headFile the path of a table of several pages, of which the WAL changes only the first
 * @param unimagedFile the path of a table that the WAL changes without page images
 * @param hashIndexFile the path of an index that the WAL changes without page images
 */
record ArchivedCluster(
    PostgresProcess base,
    Path archive,
    String tableFile,
    String headFile,
    String unimagedFile,
    String hashIndexFile) {
  private static final Sandbox SANDBOX = PostgresWorkload.SANDBOX;

  private static final String SCHEMA =
      """
      alter database template0 is_template false;
      alter database template1 is_template false;
      drop database template0;
      drop database template1;
      create table appended as select generate_series(1, 2000) id;
      create table updated (id int primary key, amount int) with (fillfactor = 70);
      insert into updated select generate_series(1, 2000), 0;
      create table hashed as select generate_series(1, 500) id;
      create index hash_index on hashed using hash (id);
      create table head as select generate_series(1, 2000) id;
      create table shrunk as select generate_series(1, 2000) id;
      begin; select from updated where id = 1 for share;
      savepoint s; update updated set amount = 1 where id = 1; commit;
      vacuum;
      begin; insert into shrunk values (0); prepare transaction 'before backup';
      """;

  private static final String FIRST_TIMELINE_LOAD =
      """
      commit prepared 'before backup';
      insert into appended values (0);
      delete from head where id = 1;
      select pg_switch_wal();
      delete from shrunk where id > 500 or id = 0;
      vacuum shrunk;
      create table created as select generate_series(1, 25000) id;
      alter system set full_page_writes = off;
      """;

  private static final String SECOND_TIMELINE_LOAD =
      """
      select pg_promote();
      update updated set amount = amount + 1 where id % 3 = 0;
      insert into hashed select generate_series(1, 100);
      select pg_switch_wal();
      vacuum updated;
      insert into appended select generate_series(1, 500);
      select pg_switch_wal();
      """;

  /** The cluster without data checksums, which is recorded on first use. */
  static ArchivedCluster getPlain() {
    final class Holder {
      static final ArchivedCluster CLUSTER = record("archived");
    }
    return Holder.CLUSTER;
  }

  static ArchivedCluster getChecksummed() {
    final class Holder {
      static final ArchivedCluster CLUSTER = record("archived-checksums", "--data-checksums");
    }
    return Holder.CLUSTER;
  }

  /** A stopped primary with segments of 1 MB, which it archives into a new directory. */
  static PostgresProcess initArchivingPrimary(String name, Path archive, String... initdbOptions) {
    SANDBOX.createFile(archive, () -> Files.createDirectory(archive));
    String[] options = Arrays.copyOf(initdbOptions, initdbOptions.length + 1);
    options[initdbOptions.length] = "--wal-segsize=1";
    return SANDBOX
        .initdb(name, options)
        .setParameter("fsync", "off")
        .setParameter("autovacuum", "off")
        .setParameter("shared_buffers", "4MB")
        .setParameter("max_prepared_transactions", 5)
        .setParameter("archive_mode", "on")
        .setParameter("archive_command", "cp %p '" + archive + "/%f'");
  }

  private static ArchivedCluster record(String name, String... initdbOptions) {
    Path archive = SANDBOX.directory().resolve(name + "-archive");
    PostgresProcess primary = initArchivingPrimary(name, archive, initdbOptions);
    var client = new PostgresClient(SANDBOX, primary.start());
    client.runSql(SCHEMA);
    List<String> files =
        client
            .runSql(
                "select pg_relation_filepath(unnest('{appended,head,updated,hash_index}'::regclass[]))")
            .lines()
            .toList();
    PostgresProcess base = client.takeBaseBackup(name + "-base");
    client.runSql(FIRST_TIMELINE_LOAD);
    primary.stop();
    primary.enableStandbyMode().start();
    client.runSql(SECOND_TIMELINE_LOAD);
    primary.stop();
    new SegmentDirectory(SANDBOX, archive).removeSegmentsBefore(base.dataDirectory());
    return new ArchivedCluster(
        base, archive, files.get(0), files.get(1), files.get(2), files.get(3));
  }

  /** A copy of the backup and the archive, to be damaged. */
  ArchivedCluster copy(String name) {
    Path archiveCopy = new SegmentDirectory(SANDBOX, archive).copy(name + "-archive").directory();
    return new ArchivedCluster(
        base.copy(name), archiveCopy, tableFile, headFile, unimagedFile, hashIndexFile);
  }

  /**
   * Runs PostgreSQL's archive recovery on the backup itself, to the end of the WAL, and shuts the
   * server down. Returns its log if it fails.
   */
  Optional<String> recoverOnPostgres() {
    SANDBOX.writeFile(base.dataDirectory().resolve("recovery.signal"), "");
    base.setParameter("archive_mode", "off")
        .setParameter("hot_standby", "off")
        .setParameter(
            "restore_command",
            "cd '%s' && cat %%f > $OLDPWD/%%p || cat %%f.partial > $OLDPWD/%%p".formatted(archive));
    try {
      base.start().stop();
    } catch (InputException _) {
      return Optional.of(base.readLog());
    }
    return Optional.of(base.readLog()).filter(log -> log.matches("(?s).*(FATAL|PANIC|ERROR):.*"));
  }

  void delete() {
    FileIo.deleteTree(base.dataDirectory());
    FileIo.deleteTree(archive);
  }
}
