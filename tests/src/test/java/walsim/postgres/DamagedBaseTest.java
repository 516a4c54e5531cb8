package walsim.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.assertj.core.api.AbstractStringAssert;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import walsim.commands.InputErrorAssertions;
import walsim.support.CommandResult;
import walsim.support.InProcessWalsim;
import walsim.support.JsonDocument;
import walsim.support.WalsimLauncher;
import walsim.wal.Bytes;
import walsim.wal.FileIo;

/** A real backup with one defect. Where PostgreSQL's recovery fails too, the test shows that. */
@NeedsPostgres
class DamagedBaseTest {
  private static final int PAGE_SIZE = 8192;
  private static final int CONTROL_CRC_OFFSET = 288;

  @TempDir Path root;
  private ArchivedCluster cluster;
  private Path base;
  private Path pages;

  @BeforeEach
  void copyCluster() {
    cluster = ArchivedCluster.getChecksummed().copy("defective");
    base = cluster.base().dataDirectory();
    pages = root.resolve("pages");
  }

  @AfterEach
  void deleteCluster() {
    cluster.delete();
  }

  @Test
  void missingFileIsNamedAlthoughEachChangedPageHasAnImage() throws IOException {
    Files.delete(base.resolve(cluster.tableFile()));

    InputErrorAssertions.assertInputError(runReplay())
        .contains(base.resolve(cluster.tableFile()) + " is missing");
  }

  @Test
  void fileThatEndsBeforeAnOldPageIsNamedWithoutAManifest() throws IOException {
    Files.delete(base.resolve("backup_manifest"));
    truncateFile(cluster.tableFile(), 2 * PAGE_SIZE);

    InputErrorAssertions.assertInputError(runReplay())
        .contains(cluster.tableFile() + " is cut short", "page 2");
  }

  @Test
  void lostPagesThatNoRecordChangesAreFoundByTheManifest() throws IOException {
    truncateFile(cluster.headFile(), 4 * PAGE_SIZE);

    assertWriteRefused().contains(cluster.headFile() + " is cut short", "page 4");
  }

  @Test
  void pageThatRedoNeedsIsNamedWithItsRecord() throws IOException {
    truncateFile(cluster.unimagedFile(), 3 * PAGE_SIZE);

    InputErrorAssertions.assertInputError(runReplay())
        .contains(cluster.unimagedFile() + " lacks page 3", "record at");
    assertPostgresFails("WAL contains references to invalid pages");
  }

  @Test
  void pageOfAnIndexThatWalsimDoesNotRedoMustExistToo() throws IOException {
    truncateFile(cluster.hashIndexFile(), PAGE_SIZE);

    InputErrorAssertions.assertInputError(runReplay())
        .contains(cluster.hashIndexFile() + " lacks page");
    assertPostgresFails("WAL contains references to invalid pages");
  }

  @Test
  void badChecksumThatRedoReadsIsNamedWithItsBlock() throws IOException {
    editFile(cluster.unimagedFile(), bytes -> bytes.put(3 * PAGE_SIZE - 9, (byte) 0x55));

    InputErrorAssertions.assertInputError(runReplay())
        .contains(cluster.unimagedFile(), "block 2", "checksum");
    assertPostgresFails("invalid page in block 2");
  }

  @Test
  void badChecksumThatOnlyWritePagesReadsLeavesNoOutput() throws IOException {
    editFile(cluster.tableFile(), bytes -> bytes.put(2 * PAGE_SIZE - 9, (byte) 0x55));

    runReplay().assertSuccess();
    assertWriteRefused().contains(cluster.tableFile(), "block 1", "checksum");
  }

  @Test
  void tornPageThatAnImageReplacesIsAccepted() throws IOException {
    editFile(
        cluster.tableFile(),
        bytes -> bytes.put(bytes.limit() - PAGE_SIZE / 2, new byte[PAGE_SIZE / 2]));

    runReplay("--write-pages", pages).assertSuccess();

    assertThat(cluster.recoverOnPostgres()).isEmpty();
    assertThat(RelationFiles.findIn(pages).listDifferences(RelationFiles.findIn(base))).isEmpty();
  }

  @Test
  void clearingABitInAMissingVisibilityMapCreatesItsPage() throws IOException {
    Files.delete(base.resolve(cluster.headFile() + "_vm"));

    runReplay("--write-pages", pages).assertSuccess();

    assertThat(cluster.recoverOnPostgres()).isEmpty();
    assertThat(pages.resolve(cluster.headFile() + "_vm"))
        .hasSameBinaryContentAs(base.resolve(cluster.headFile() + "_vm"));
  }

  @Test
  void writtenPagesAreReadableByTheirOwnerAlone() throws IOException {
    runReplay("--write-pages", pages).assertSuccess();

    try (Stream<Path> entries = Files.walk(pages)) {
      assertThat(
              entries.map(entry ->
                  PosixFilePermissions.toString(
                      FileIo.call(() -> Files.getPosixFilePermissions(entry)))))
          .containsOnly("rwx------", "rw-------");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"PG_VERSION", "pg_notify", "pg_logical/mappings", "pg_multixact/offsets"})
  void missingStartupFileIsNamed(String path) {
    FileIo.deleteTree(base.resolve(path));

    InputErrorAssertions.assertInputError(runReplay()).contains(base.resolve(path) + " is missing");
    assertThat(cluster.recoverOnPostgres()).isPresent();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "global/pg_control",
        "backup_label",
        "pg_xact/0000",
        "pg_multixact/offsets/0000",
        "pg_logical/replorigin_checkpoint"
      })
  void truncatedStartupFileIsNamed(String path) throws IOException {
    truncateFile(path, 6);

    InputErrorAssertions.assertInputError(runReplay()).contains(base.resolve(path).toString());
    assertThat(cluster.recoverOnPostgres()).isPresent();
  }

  @Test
  void missingMultixactMembersAreNamed() throws IOException {
    Files.delete(base.resolve("pg_multixact/members/0000"));

    InputErrorAssertions.assertInputError(runReplay())
        .contains("pg_multixact/members lacks the file 0000");
  }

  @Test
  void emptyTwoPhaseFileIsNamed() throws IOException {
    Path file = FileIo.listDirectory(base.resolve("pg_twophase")).getFirst();
    Files.write(file, new byte[0]);

    InputErrorAssertions.assertInputError(runReplay()).contains(file.toString());
    assertPostgresFails("incorrect size of file");
  }

  @Test
  void backupWithoutItsLabelIsRefused() throws IOException {
    Files.delete(base.resolve("backup_label"));

    InputErrorAssertions.assertInputError(runReplay()).contains("has no backup_label");
    assertPostgresFails("could not locate a valid checkpoint record");
  }

  @Test
  void incrementalBackupIsSentToPgCombinebackup() throws IOException {
    Files.writeString(
        base.resolve("backup_label"),
        "INCREMENTAL FROM LSN: 0/600028\nINCREMENTAL FROM TLI: 1\n",
        StandardOpenOption.APPEND);

    InputErrorAssertions.assertInputError(runReplay()).contains("pg_combinebackup");
  }

  @Test
  void labelOfAStandbyWithAPrimarysControlFileIsRefused() throws IOException {
    replaceInLabel("FROM: primary", "FROM: standby");

    InputErrorAssertions.assertInputError(runReplay()).contains("backup_label is of a standby");
    assertPostgresFails("backup_label contains data inconsistent with control file");
  }

  @Test
  void exclusiveBackupOpensAtItsEnd() throws IOException {
    replaceInLabel("streamed", "pg_start_backup");

    JsonDocument report = WalsimLauncher.parse(runReplay("--json").assertSuccess().out());

    assertThat(report.getString("opensAt")).isEqualTo(findBackupEnd().getString("lsn"));
  }

  @Test
  void walThatEndsBeforeTheBackupDoesIsRefused() throws IOException {
    long backupEndLsn = findBackupEnd().getLsn("lsn");
    Path first =
        new SegmentDirectory(PostgresWorkload.SANDBOX, cluster.archive()).listFiles().getFirst();
    byte[] segment = Files.readAllBytes(first);
    Arrays.fill(segment, (int) (backupEndLsn % segment.length), segment.length, (byte) 0);
    FileIo.listDirectory(cluster.archive()).stream()
        .filter(file -> !file.equals(first))
        .forEach(FileIo::deleteTree);
    Files.write(first, segment);

    InputErrorAssertions.assertInputError(runReplay())
        .contains("before", "the end of its online backup");
    assertPostgresFails("WAL ends before end of online backup");
  }

  @Test
  void targetBeforeTheEndOfTheBackupIsRefused() {
    InputErrorAssertions.assertInputError(runReplay("--until", findBackupEnd().getString("lsn")))
        .contains("the end of its online backup");
  }

  @Test
  void targetPastTheEndOfTheWalIsRefused() {
    InputErrorAssertions.assertInputError(runReplay("--until", "FF/0", "--promote"))
        .contains("before the target FF/0 was reached", "there is no segment");
  }

  @ParameterizedTest
  @CsvSource({"max_connections, 50, 100", "max_prepared_transactions, 4, 5"})
  void limitBelowTheBasesIsRefusedWithBothValues(String setting, int standbyValue, int primary) {
    runReplay("--set", setting + "=" + primary).assertSuccess();
    InputErrorAssertions.assertInputError(runReplay("--set", setting + "=" + standbyValue))
        .contains(setting + " is " + standbyValue + ", and the primary's is " + primary);
  }

  @ParameterizedTest
  @CsvSource({
    "8, 1200, control and catalog versions are 1200",
    "16, 9, invalid database cluster state 9",
    "204, 4, MAXALIGN 4",
    "216, 16384, BLCKSZ 16384",
    "220, 262144, RELSEG_SIZE 262144",
    "224, 4096, XLOG_BLCKSZ 4096",
    "228, 2097152, segment size of 2097152"
  })
  void incompatibleControlFileIsRefused(int offset, int value, String cause) throws IOException {
    editControlFile(bytes -> bytes.putInt(offset, value));

    InputErrorAssertions.assertInputError(runReplay()).contains("pg_control", cause);
    assertThat(cluster.recoverOnPostgres()).isPresent();
  }

  /** Recovery moves the label's start into the control file, and renames the label. */
  @Test
  void interruptedRestoreStillWaitsForTheEndOfItsBackup() throws IOException {
    String backupEnd = findBackupEnd().getString("lsn");
    Files.delete(base.resolve("backup_label"));
    editControlFile(bytes -> {
      long redoLsn = bytes.getLong(40);
      int inArchiveRecovery = 5;
      bytes
          .putInt(16, inArchiveRecovery)
          .putLong(136, redoLsn)
          .putInt(144, 1)
          .putLong(152, redoLsn);
    });

    assertThat(WalsimLauncher.parse(runReplay("--json").assertSuccess().out()).getString("opensAt"))
        .isEqualTo(backupEnd);
  }

  @Test
  void interruptedRestoreOfAStandbysBackupIsConsistentAtItsBackupEndPoint() throws IOException {
    long backupEndLsn = findBackupEnd().getLsn("lsn");
    Files.delete(base.resolve("backup_label"));
    editControlFile(bytes -> {
      long redoLsn = bytes.getLong(40);
      int inArchiveRecovery = 5;
      bytes.putInt(16, inArchiveRecovery).putLong(136, redoLsn).putInt(144, 1);
      bytes.putLong(152, redoLsn).putLong(160, backupEndLsn + (1 << 20));
    });

    assertThat(
            WalsimLauncher.parse(runReplay("--json").assertSuccess().out()).getLsn("consistentAt"))
        .isGreaterThanOrEqualTo(backupEndLsn + (1 << 20));
  }

  @Test
  void statisticsDirectoriesAreNotNeededAfterVersion14() {
    List.of("pg_stat", "pg_stat_tmp").forEach(name -> FileIo.deleteTree(base.resolve(name)));

    runReplay().assertSuccess();
    assertThat(cluster.recoverOnPostgres()).isEmpty();
  }

  private JsonDocument findBackupEnd() {
    return InProcessWalsim.run("dump", cluster.archive(), "--json", "--rmgr=XLOG")
        .assertSuccess()
        .out()
        .lines()
        .map(WalsimLauncher::parse)
        .filter(record -> record.getString("type").equals("BACKUP_END"))
        .findFirst()
        .orElseThrow();
  }

  private CommandResult runReplay(Object... options) {
    return InProcessWalsim.run(
        Stream.concat(Stream.of("replay", cluster.archive(), "--base", base), Stream.of(options))
            .toArray());
  }

  private AbstractStringAssert<?> assertWriteRefused() {
    return InputErrorAssertions.assertInputError(
        root, "replay", cluster.archive(), "--base", base, "--write-pages", pages);
  }

  private void assertPostgresFails(String message) {
    assertThat(cluster.recoverOnPostgres()).get().asString().contains(message);
  }

  private void truncateFile(String path, int length) throws IOException {
    Path file = base.resolve(path);
    Files.write(file, Arrays.copyOf(Files.readAllBytes(file), length));
  }

  private void replaceInLabel(String text, String replacement) throws IOException {
    Path label = base.resolve("backup_label");
    Files.writeString(label, Files.readString(label).replace(text, replacement));
  }

  private void editControlFile(Consumer<ByteBuffer> change) throws IOException {
    Path file = base.resolve("global/pg_control");
    editFile("global/pg_control", change);
    int crc = Bytes.computeCrc(Files.readAllBytes(file), 0, CONTROL_CRC_OFFSET);
    editFile("global/pg_control", bytes -> bytes.putInt(CONTROL_CRC_OFFSET, crc));
  }

  private void editFile(String path, Consumer<ByteBuffer> change) throws IOException {
    byte[] bytes = Files.readAllBytes(base.resolve(path));
    change.accept(ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN));
    Files.write(base.resolve(path), bytes);
  }
}
