package walsim.postgres;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import walsim.wal.FileIo;

/**
 * A small real cluster with a tablespace, backed up by the real tools. One commit, a "step",
 * follows each backup. The property {@code walsim.backups.all} adds the formats that are slower to
 * record.
 */
final class BackedUpCluster {
  static final boolean HAS_ALL_FORMATS = Boolean.getBoolean("walsim.backups.all");
  static final Sandbox SANDBOX = PostgresWorkload.SANDBOX;
  static final String TABLESPACE = "space";

  private static final String SCHEMA =
      """
      alter database template0 is_template false;
      alter database template1 is_template false;
      drop database template0;
      drop database template1;
      create extension amcheck;
      create tablespace space location '%s';
      create table ledger (id int primary key, note text) tablespace space;
      create table unchanged (id int primary key, note text);
      insert into unchanged select id, md5(id::text) from generate_series(1, 2000) id;
      create table unindexed as table unchanged;
      create unlogged table scratch (id int primary key);
      create table steps (id int);
      vacuum;
      """;

  private static final String STEP =
      """
      begin;
      insert into steps values (%1$d);
      insert into ledger select id, md5(id::text) from generate_series(%1$d * 300, %1$d * 300 + 299) id;
      update ledger set note = 'step %1$d' where id %% 17 = %1$d;
      select pg_current_xact_id() as xid \\gset
      commit;
      select :xid, pg_xact_commit_timestamp(:'xid'::xid);
      """;

  /** Prints the number of steps and a digest of all rows. */
  static final String DIGEST_QUERY =
      """
      select (select count(*) from steps), md5(string_agg(all_rows::text, '' order by id, note))
      from (table ledger union all table unchanged union all table unindexed) all_rows;
      """;

  /** A committed step, and the result of {@link #DIGEST_QUERY} after it. */
  record Step(String xid, String commitTime, String digest) {}

  final Path archive = SANDBOX.directory().resolve("tools-archive");

  /** The directory that has the output directories of pg_basebackup. */
  final Path baseBackups = SANDBOX.directory().resolve("tools-basebackups");

  final PgBackRest pgBackRest =
      new PgBackRest(SANDBOX, SANDBOX.directory().resolve("tools-pgbackrest"));
  final Barman barman;
  final List<Step> steps = new ArrayList<>();

  private final Path tablespace = SANDBOX.directory().resolve("tools-tablespace");
  private final PostgresProcess primary;
  private final PostgresClient client;
  private final Map<String, String> filesByRelation = new HashMap<>();

  private BackedUpCluster() {
    primary = ArchivedCluster.initArchivingPrimary("tools", archive, "--data-checksums");
    barman = new Barman(SANDBOX, SANDBOX.directory().resolve("tools-barman"), primary);
    Stream.of(tablespace, baseBackups, barman.getIncomingDirectory())
        .forEach(BackedUpCluster::createDirectories);
    primary.setParameter("track_commit_timestamp", "on").setParameter("archive_command", "true");
    client = new PostgresClient(SANDBOX, primary.start());
    client.runSql(SCHEMA.formatted(tablespace));
    for (String relation : List.of("ledger", "unchanged", "unchanged_pkey", "unindexed")) {
      filesByRelation.put(
          relation, client.runSql("select pg_relation_filepath('" + relation + "')"));
    }
    pgBackRest.runOn(primary, "stanza-create");
    primary.stop();
    primary
        .setParameter(
            "archive_command",
            "%s && cp %%p %s && cp %%p %s"
                .formatted(
                    pgBackRest.getArchiveCommand("--compress-type=zst"),
                    archive,
                    barman.getIncomingDirectory()))
        .start();
    takeBackups();
    // A shutdown archives the last segment.
    primary.stop();
    barman.archiveWal();
    // No test may pass by reading the tablespace at its original location.
    FileIo.deleteTree(tablespace);
  }

  static BackedUpCluster get() {
    final class Holder {
      static final BackedUpCluster CLUSTER = new BackedUpCluster();
    }
    return Holder.CLUSTER;
  }

  private void takeBackups() {
    commitStep();
    takePgBackRestBackup("--type=full", "--compress-type=zst", "--repo1-bundle");
    takePgBackRestBackup("--type=diff", "--compress-type=zst");
    takePgBackRestBackup("--type=incr", "--compress-type=zst", "--repo1-bundle");
    if (HAS_ALL_FORMATS) {
      for (String compression : List.of("none", "gz", "lz4", "bz2")) {
        takePgBackRestBackup("--type=full", "--compress-type=" + compression);
        takePgBackRestBackup("--type=incr", "--compress-type=" + compression, "--repo1-bundle");
      }
    }
    takeBaseBackup(
        "plain", "-T", tablespace + "=" + SANDBOX.directory().resolve("tools-plain-tablespace"));
    takeBaseBackup("tar", "-Ft", "--manifest-checksums=sha224");
    takeBaseBackup("gzip", "-Ft", "--compress=gzip:1", "--manifest-checksums=sha256");
    takeBaseBackup("lz4", "-Ft", "--compress=lz4", "-Xfetch", "--manifest-checksums=sha384");
    takeBaseBackup(
        "zstd", "-Ft", "--compress=server-zstd", "-Xnone", "--manifest-checksums=sha512");
    barman.takeBackup(Barman.RSYNC);
    commitStep();
    if (HAS_ALL_FORMATS) {
      for (String compression : List.of("", "\nbackup_compression=gzip")) {
        barman.takeBackup("backup_method=postgres" + compression);
        commitStep();
      }
    }
    client.runSql("select pg_switch_wal()");
    commitStep();
  }

  private void takePgBackRestBackup(String... options) {
    pgBackRest.runOn(
        primary,
        "backup",
        Stream.concat(Stream.of("--start-fast", "--archive-timeout=20"), Stream.of(options))
            .toArray(String[]::new));
    commitStep();
  }

  private void takeBaseBackup(String name, String... options) {
    SANDBOX.run(
        "pg_basebackup",
        Stream.concat(
                Stream.of(
                    "-p",
                    primary.port(),
                    "-D",
                    baseBackups.resolve(name),
                    "-c",
                    "fast",
                    "--no-sync"),
                Stream.of(options))
            .toArray());
    commitStep();
  }

  private void commitStep() {
    List<String> lines =
        client.runSql(STEP.formatted(steps.size()) + DIGEST_QUERY).lines().toList();
    String[] xidAndTime = lines.getFirst().split("\\|", -1);
    steps.add(new Step(xidAndTime[0], xidAndTime[1], lines.getLast()));
  }

  /** The path of a relation's file in the data directory. */
  String getFile(String relation) {
    return filesByRelation.get(relation);
  }

  /** Copies an output directory of pg_basebackup, with its tablespace if it is plain. */
  Path copyBaseBackup(String format, String name) {
    Path copy = SANDBOX.directory().resolve(name);
    SANDBOX.copy(baseBackups.resolve(format), copy);
    for (Path link : FileIo.listDirectory(copy.resolve("pg_tblspc"))) {
      Path tablespaceCopy = Path.of(copy + "-tablespaces");
      SANDBOX.copy(FileIo.call(link::toRealPath), tablespaceCopy);
      FileIo.deleteTree(link);
      FileIo.run(() -> Files.createSymbolicLink(link, tablespaceCopy));
    }
    return copy;
  }

  Path copyArchive(String name) {
    Path copy = SANDBOX.directory().resolve(name);
    SANDBOX.copy(archive, copy);
    return copy;
  }

  /** Creates {@code directory} and its parents, owned by the servers' user. */
  static void createDirectories(Path directory) {
    if (!Files.exists(directory)) {
      createDirectories(directory.getParent());
      SANDBOX.createFile(directory, () -> Files.createDirectory(directory));
    }
  }

  /** The regular files below {@code root}, sorted. */
  static List<Path> listFiles(Path root) {
    try (Stream<Path> files = Files.walk(root)) {
      return files.filter(Files::isRegularFile).sorted().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
