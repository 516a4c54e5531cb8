package walsim.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import walsim.commands.InputErrorAssertions;
import walsim.engine.page.Page;
import walsim.support.CommandResult;
import walsim.support.InProcessWalsim;
import walsim.wal.FileIo;

/** Reads backups as the real tools wrote them, and selects among them. */
@NeedsBackupTools
class BackupFormatsTest {
  private final BackedUpCluster cluster = BackedUpCluster.get();

  @TempDir Path root;

  @Test
  void everyBackupOfEachToolReplaysToThePagesOfThePlainOne() throws IOException {
    var backups = new ArrayList<>(cluster.pgBackRest.listBackups());
    backups.addAll(FileIo.listDirectory(cluster.baseBackups));
    backups.addAll(cluster.barman.listBackups());
    Path plain = cluster.baseBackups.resolve("plain");
    backups.add(WalgLayout.writeBackup(plain, root));
    byte[] expected = replayLedger(plain);

    assertThat(backups)
        .allSatisfy(
            backup -> assertThat(replayLedger(backup)).as("%s", backup).isEqualTo(expected));
  }

  /** Returns the item pointers and page LSNs, which do not depend on hint bits. */
  private byte[] replayLedger(Path base) throws IOException {
    Path pages = Files.createTempDirectory(root, "pages");
    InProcessWalsim.run("replay", cluster.archive, "--base", base, "--write-pages", pages)
        .assertSuccess();
    byte[] file = Files.readAllBytes(pages.resolve(cluster.getFile("ledger")));
    var headers = new ByteArrayOutputStream();
    for (int offset = 0; offset < file.length; offset += Page.SIZE) {
      var page = new Page(Arrays.copyOfRange(file, offset, offset + Page.SIZE));
      headers.write(page.bytes(), 0, Long.BYTES);
      headers.write(page.bytes(), Page.HEADER_SIZE, page.lower() - Page.HEADER_SIZE);
    }
    return headers.toByteArray();
  }

  @ParameterizedTest
  @ValueSource(strings = {"tar", "gzip/pg_wal.tar.gz", "lz4/base.tar.lz4"})
  void tarBackupIsItsOwnWal(String path) {
    Path backup = cluster.baseBackups.resolve(path);

    assertThat(InProcessWalsim.runForJson("replay", backup, "--base", backup).has("consistentAt"))
        .isTrue();
  }

  @Test
  void tarBackupWithoutWalSaysSo() {
    InputErrorAssertions.assertInputError(
            InProcessWalsim.run("dump", cluster.baseBackups.resolve("zstd")))
        .contains("holds no WAL", "--base");
  }

  /** Step N is committed between backups N - 1 and N, counted from 0. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void repositoryGivesItsNewestBackupBeforeTheTarget(int step) {
    Path repository = cluster.pgBackRest.repository();
    String expected =
        "using backup " + cluster.pgBackRest.listBackups().get(step - 1).getFileName() + " ";
    BackedUpCluster.Step commit = cluster.steps.get(step);

    for (String target :
        List.of("--until=" + commit.commitTime(), "--before-xid=" + commit.xid())) {
      assertThat(
              InProcessWalsim.run("replay", repository, "--base", repository, target)
                  .assertSuccess()
                  .err())
          .contains(expected);
    }
  }

  @Test
  void targetBeforeEveryBackupIsRefused() {
    Path repository = cluster.pgBackRest.repository();

    InputErrorAssertions.assertInputError(
            InProcessWalsim.run(
                "replay", repository, "--base", repository, "--until=2001-01-01T00:00:00Z"))
        .contains("no backup in the repository is consistent before 2001");
  }

  @Test
  void directoryOfBaseBackupsGivesItsNewest() {
    assertThat(
            InProcessWalsim.run("replay", cluster.archive, "--base", cluster.baseBackups)
                .assertSuccess()
                .err())
        .contains("using backup zstd (pg_basebackup tar");
  }

  @Test
  void queryDecompressesOnlyTheFilesThatItReads() {
    PgBackRest copy = cluster.pgBackRest.copy("lazy");
    Path differential = copy.listBackups().get(1);
    FileIo.deleteTree(differential.resolve(cluster.getFile("ledger") + ".zst"));
    String sql = "select count(*) from unchanged where note <> ''";

    assertThat(
            InProcessWalsim.run(
                    "query", copy.repository(), "--base", differential, "-d", "postgres", "-c", sql)
                .assertSuccess()
                .out())
        .isEqualTo("count\n2000\n");
    assertThat(InProcessWalsim.run("verify", copy.repository(), "--base", differential).out())
        .contains(cluster.getFile("ledger") + ".zst is missing");
  }

  @Test
  void walgDeltaAndEncryptedBackupsAreRefusedByName() throws IOException {
    Path backup = WalgLayout.writeBackup(cluster.baseBackups.resolve("plain"), root);
    InProcessWalsim.run("verify", cluster.archive, "--base", root).assertSuccess();
    for (Path part : FileIo.listDirectory(backup.resolve("tar_partitions"))) {
      byte[] ciphertext = new byte[4096];
      new Random(1).nextBytes(ciphertext);
      Files.write(part, ciphertext);
    }
    assertRefused(cluster.archive, root, "encrypted backup of WAL-G", "wal-g backup-fetch");

    Files.writeString(
        Path.of(backup + "_backup_stop_sentinel.json"), "{\"DeltaFrom\": \"base_1\"}");
    assertRefused(cluster.archive, root, "delta backup of WAL-G", "wal-g backup-fetch");
  }

  @Test
  @EnabledIfSystemProperty(named = "walsim.backups.all", matches = "true")
  void encryptedAndBlockIncrementalPgBackRestBackupsAreRefusedByName() {
    Sandbox sandbox = BackedUpCluster.SANDBOX;
    var blocks = new PgBackRest(sandbox, sandbox.directory().resolve("block-incremental"));
    Path settings = sandbox.directory().resolve("cipher.conf");
    sandbox.writeFile(
        settings, "[global]\nrepo1-cipher-type=aes-256-cbc\nrepo1-cipher-pass=test\n");
    var encrypted = new PgBackRest(sandbox, sandbox.directory().resolve("encrypted"), settings);
    PostgresProcess primary =
        sandbox
            .initdb("refused", "--wal-segsize=1")
            .setParameter("archive_mode", "on")
            .setParameter(
                "archive_command",
                encrypted.getArchiveCommand() + " && " + blocks.getArchiveCommand())
            .start();
    encrypted.runOn(primary, "stanza-create");
    blocks.runOn(primary, "stanza-create");
    encrypted.runOn(primary, "backup", "--start-fast");
    blocks.runOn(primary, "backup", "--start-fast", "--repo1-bundle", "--repo1-block", "--beta");
    primary.stop();

    assertRefused(
        encrypted.repository(),
        encrypted.repository(),
        "encrypted pgBackRest",
        "pgbackrest restore");
    assertRefused(
        blocks.repository(),
        blocks.repository(),
        "block-incremental pgBackRest",
        "pgbackrest restore --set=");
  }

  private static void assertRefused(Path wal, Path base, String... messageParts) {
    for (String command : List.of("replay", "verify")) {
      CommandResult result = InProcessWalsim.run(command, wal, "--base", base);
      assertThat(result.exitCode()).isEqualTo(2);
      assertThat(result.err()).contains(messageParts);
    }
  }
}
