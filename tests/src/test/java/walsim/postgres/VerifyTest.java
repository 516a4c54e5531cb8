package walsim.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import walsim.engine.page.Page;
import walsim.support.CommandResult;
import walsim.support.InProcessWalsim;
import walsim.support.JsonDocument;
import walsim.wal.FileIo;
import walsim.wal.segment.SegmentFile;

/** The verdicts of {@code walsim verify} on backups that the real tools wrote. */
@NeedsBackupTools
class VerifyTest {
  private static final Sandbox SANDBOX = BackedUpCluster.SANDBOX;

  private final BackedUpCluster cluster = BackedUpCluster.get();

  @Test
  void eachBackupOfARepositoryRestoresUntilTheLastCommit(@TempDir Path directory)
      throws IOException {
    Path page = directory.resolve("verify.html");
    JsonDocument result =
        InProcessWalsim.runForJson(
            "verify", cluster.pgBackRest.repository(), "--time-zone=Asia/Tokyo", "--report", page);

    List<JsonDocument> backups = result.getObjects("backups");
    assertThat(backups)
        .extracting(backup -> backup.getString("name"))
        .isEqualTo(
            cluster.pgBackRest.listBackups().stream()
                .map(path -> path.getFileName().toString())
                .toList());
    for (int i = 0; i < backups.size(); i++) {
      assertThat(getTime(backups.get(i), "restorableFrom"))
          .isBetween(getCommitTime(i), getCommitTime(i + 1));
      assertThat(getTime(backups.get(i), "restorableUntil"))
          .isEqualTo(getCommitTime(cluster.steps.size() - 1));
    }
    assertThat(Files.readString(page)).contains("Asia/Tokyo", backups.getFirst().getString("name"));
  }

  @Test
  void manifestChecksumsOfEveryAlgorithmMatch() {
    assertThat(
            InProcessWalsim.runForJson("verify", cluster.archive, "--base", cluster.baseBackups)
                .getObjects("backups"))
        .extracting(backup -> backup.getString("name"))
        .containsExactly("plain", "tar", "gzip", "lz4", "zstd");
  }

  @Test
  void gapOfRetentionIsNotDamageButAMissingSegmentIs() {
    PgBackRest copy = cluster.pgBackRest.copy("expired");
    copy.run(
        "expire",
        "--repo1-retention-full=9",
        "--repo1-retention-archive-type=incr",
        "--repo1-retention-archive=1");
    Path oldest = copy.listBackups().getFirst();

    assertThat(InProcessWalsim.runForJson("verify", copy.repository()).getObjects("backups"))
        .extracting(backup -> backup.getObject("range").getString("limit"))
        .startsWith("RETENTION")
        .endsWith("END_OF_WAL");
    InProcessWalsim.run("verify", copy.repository(), "--base", oldest).assertSuccess();
    assertThat(
            verifyFailing(
                    copy.repository(), oldest, "--until", cluster.steps.getLast().commitTime())
                .toString())
        .contains("lacks");
  }

  @Test
  void missingSegmentAfterTheBackupPassesPgVerifybackupAndEndsTheRange() {
    Path base = cluster.baseBackups.resolve("plain");
    Path archive = cluster.copyArchive("gap-archive");
    List<Path> segments =
        new SegmentDirectory(SANDBOX, archive)
            .listFiles().stream().filter(file -> SegmentFile.of(file) != null).toList();
    Path missing = segments.get(segments.size() - 2);
    FileIo.deleteTree(missing);

    SANDBOX.run("pg_verifybackup", "--wal-directory", archive, base);
    JsonDocument backup = verifyFailing(archive, base);

    assertThat(listMessages(backup))
        .singleElement()
        .asString()
        .contains("lacks segment " + missing.getFileName());
    assertThat(getTime(backup, "restorableUntil"))
        .isEqualTo(getCommitTime(cluster.steps.size() - 3));
    InProcessWalsim.run(
            "verify",
            archive,
            "--base",
            base,
            "--before-xid",
            cluster.steps.get(cluster.steps.size() - 3).xid())
        .assertSuccess();
  }

  @Test
  void stanzaWithoutAnArchiveFails() throws IOException {
    Path repository = cluster.pgBackRest.copy("two-stanzas").repository();
    Path stanza = repository.resolve("backup/other");
    SANDBOX.copy(repository.resolve("backup/main"), stanza);
    for (Path file : BackedUpCluster.listFiles(stanza)) {
      if (file.endsWith("backup.manifest") || file.endsWith("backup.info")) {
        String text =
            Files.readString(file).replaceAll("(?<key>db-system-id\"?[=:])\\d+", "${key}7");
        Files.writeString(file, BackupMetadata.signIni(text));
      }
    }

    CommandResult result = InProcessWalsim.run("verify", repository);

    assertThat(result.exitCode()).as("%s", result).isEqualTo(1);
    int backupCount = cluster.pgBackRest.listBackups().size();
    assertThat(result.out())
        .contains("has no WAL of the cluster of " + stanza)
        .contains(backupCount + " of " + 2 * backupCount + " backups failed");
  }

  @Test
  void lastSegmentThatBarmanListsMustExist() {
    Barman copy = cluster.barman.copy("barman-without-last-segment");
    InProcessWalsim.run("verify", copy.home()).assertSuccess();
    List<Path> segments =
        BackedUpCluster.listFiles(copy.home().resolve("main/wals")).stream()
            .filter(file -> SegmentFile.of(file) != null)
            .toList();
    FileIo.deleteTree(segments.getLast());

    assertThat(listMessages(verifyFailing(copy.home(), copy.home())))
        .singleElement()
        .asString()
        .contains("xlog.db lists segment " + segments.getLast().getFileName());
  }

  /** The tools copy a damaged source faithfully, so their checksums match. */
  @Test
  void damageOnTheSourcePassesTheToolsOwnChecks() throws IOException {
    PostgresProcess source =
        cluster.pgBackRest.restore("damaged-source", "--type=immediate", "--target-action=promote");
    Files.delete(source.dataDirectory().resolve(cluster.getFile("unindexed")));
    overwritePage(source.dataDirectory().resolve(cluster.getFile("unchanged_pkey")), 2, (byte) 0);
    var tool = new PgBackRest(SANDBOX, SANDBOX.directory().resolve("damaged-source-repository"));
    tool.enableArchiving(source).setParameter("hot_standby", "off").start();
    tool.runOn(source, "stanza-create");
    tool.runOn(source, "backup", "--start-fast", "--compress-type=zst", "--repo1-bundle");
    var client = new PostgresClient(SANDBOX, source);
    assertThatThrownBy(() -> client.runSql("table unindexed"))
        .hasMessageContaining("could not open file");
    assertThatThrownBy(() -> client.runSql("select bt_index_check('unchanged_pkey')"))
        .hasMessageContaining("zero page");
    source.stop();

    assertThat(tool.run("verify", "--output=text", "--verbose")).contains("status: ok");
    assertThat(verifyFailing(tool.repository(), tool.repository()).getObjects("problems"))
        .extracting(problem -> problem.getString("kind") + " " + problem.getString("relation"))
        .containsExactly(
            "CATALOG postgres.public.unindexed", "INDEX postgres.public.unchanged_pkey");
  }

  @Test
  void invalidPageFailsUnlessWalReplacesIt() throws IOException {
    Path base = cluster.copyBaseBackup("plain", "torn");
    Files.delete(base.resolve("backup_manifest"));
    overwritePage(base.resolve(cluster.getFile("ledger")), 0, (byte) 1);

    JsonDocument repaired =
        InProcessWalsim.runForJson("verify", cluster.archive, "--base", base)
            .getObjects("backups")
            .getFirst();
    assertThat(repaired.getObject("range").getLsn("fromLsn"))
        .isGreaterThan(repaired.getLsn("consistentLsn"));

    overwritePage(base.resolve(cluster.getFile("unindexed")), 3, (byte) 1);
    JsonDocument problem = verifyFailing(cluster.archive, base).getObjects("problems").getFirst();
    assertThat(problem.getString("relation")).isEqualTo("postgres.public.unindexed");
    assertThat(problem.getString("message")).contains("invalid page in block 3");
  }

  @Test
  void changedFileAndChangedManifestAreBothFound() throws IOException {
    Path base = cluster.copyBaseBackup("plain", "edited");
    overwritePage(base.resolve("pg_xact/0000"), 0, (byte) 0);
    assertThat(listMessages(verifyFailing(cluster.archive, base)))
        .anyMatch(message -> message.contains("0000 does not match its CRC32C"));

    Path manifest = base.resolve("backup_manifest");
    Files.writeString(manifest, Files.readString(manifest).replace("pg_xact/0000", "pg_xact/0001"));
    assertThat(listMessages(verifyFailing(cluster.archive, base)))
        .anyMatch(message -> message.contains("does not match its own checksum"));
  }

  private static void overwritePage(Path file, int block, byte value) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    Arrays.fill(bytes, block * Page.SIZE, (block + 1) * Page.SIZE, value);
    Files.write(file, bytes);
  }

  /** Returns the first backup of a result with exit code 1. */
  private static JsonDocument verifyFailing(Path wal, Path base, Object... options) {
    CommandResult result =
        InProcessWalsim.run(
            Stream.concat(Stream.of("verify", wal, "--base", base, "--json"), Stream.of(options))
                .toArray());
    assertThat(result.exitCode()).as("%s", result).isEqualTo(1);
    return JsonDocument.parse(result.out()).getObjects("backups").getFirst();
  }

  private static List<String> listMessages(JsonDocument backup) {
    return backup.getObjects("problems").stream()
        .map(problem -> problem.getString("message"))
        .toList();
  }

  private static Instant getTime(JsonDocument backup, String key) {
    return Instant.parse(backup.getString(key));
  }

  private Instant getCommitTime(int step) {
    return DamagedBackupTest.parseTime(cluster.steps.get(step).commitTime());
  }
}
