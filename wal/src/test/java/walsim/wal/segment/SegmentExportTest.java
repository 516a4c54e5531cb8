package walsim.wal.segment;

import static org.assertj.core.api.Assertions.assertThat;
import static walsim.wal.MemoryWal.assertInputError;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import walsim.wal.FileIo;
import walsim.wal.MemoryWal;
import walsim.wal.RecordHeader;

class SegmentExportTest extends SegmentFixture {
  private static String readHex(Path file, int from, int length) throws IOException {
    return HexFormat.of().formatHex(Files.readAllBytes(file), from, from + length);
  }

  @Test
  void onlyTheOwnerCanReadASegment() throws IOException {
    exportSegments();

    assertThat(Files.getPosixFilePermissions(directory.resolve(LAYOUT.formatSegmentName(1, 1))))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
  }

  @Property(seed = "1", tries = 40)
  void readsBackFromAnyLsn(
      @ForAll @IntRange(max = 1500) int wordsBeforeSegment,
      @ForAll @Size(min = 1, max = 12) List<@IntRange(max = 20_000) Integer> sizes,
      @ForAll @IntRange(max = 12) int from,
      @ForAll @IntRange(min = -1, max = 1) int nudge) {
    wal.appendRecordEndingAt(2 * SEGMENT_SIZE - 8 * wordsBeforeSegment);
    sizes.forEach(wal::appendRecords);
    long lsn = wal.entries().get(2 + from % sizes.size()).lsn() + nudge;

    assertThat(exportSegments().endLsn()).isEqualTo(wal.endLsn());
    assertThat(readAll()).isEqualTo(wal.entries());
    assertThat(MemoryWal.readEntries(openSegmentFiles(), lsn)).isEqualTo(wal.getEntriesFrom(lsn));
  }

  @Property(seed = "1", tries = 10)
  void singleSegmentEqualsItsExportedFile(
      @ForAll @IntRange(max = 3) int wordsBeforeSegment, @ForAll boolean forks) throws IOException {
    wal.appendRecordEndingAt(2 * SEGMENT_SIZE - 8 * wordsBeforeSegment);
    wal.appendRecords(20_000, 10);
    if (forks) {
      wal.forkTimeline();
    }
    wal.appendRecords(SEGMENT_SIZE, 10);
    exportSegments();

    assertThat(directory.resolve(wal.layout().formatSegmentName(forks ? 2 : 1, 2)))
        .hasBinaryContent(SegmentExport.encodeSegment(wal, 2));
    assertInputError(() -> SegmentExport.encodeSegment(wal, 3)).hasMessageContaining("ends before");
  }

  @Test
  void manyBatchesAndARecordLongerThanASegmentRoundTrip() {
    wal.appendRecords(IntStream.range(0, 3000).toArray());
    wal.appendRecords(2 * SEGMENT_SIZE + 100, 10);
    exportSegments();

    assertThat(readAll()).isEqualTo(wal.entries());
    long inside = wal.endLsn() - SEGMENT_SIZE;
    assertThat(MemoryWal.readEntries(openSegmentFiles(), inside))
        .hasSize(1)
        .isEqualTo(wal.getEntriesFrom(inside));
  }

  @Test
  void pageHeadersHavePostgresLayout() throws IOException {
    wal.appendRecordEndingAt(SEGMENT_SIZE + 8192 + 24 + 16);
    SegmentExport.write(wal, directory, 0x1122);

    assertThat(getSegmentPath(1, 1)).hasSize(SEGMENT_SIZE);
    assertThat(readHex(getSegmentPath(1, 1), 0, 40))
        .isEqualToIgnoringWhitespace(
            "10d1 0200 01000000 0000100000000000 00000000 00000000 2211000000000000 00001000 00200000");
    assertThat(readHex(getSegmentPath(1, 1), 8192, 24))
        .isEqualToIgnoringWhitespace("10d1 0100 01000000 0020100000000000 10000000 00000000");
    assertThat(openSegmentFiles().systemId()).isEqualTo(0x1122);
  }

  @Test
  void labelStartsAtTheFirstCheckpointAndNeedsNoEndRecord() {
    assertThat(exportSegments()).isEqualTo(new SegmentExport.Result(0x100028, wal.endLsn(), 1));
    assertThat(directory.resolve("backup_label"))
        .hasContent(
            """
            START WAL LOCATION: 0/100028 (file 000000010000000000000001)
            CHECKPOINT LOCATION: 0/100028
            BACKUP METHOD: pg_rewind
            BACKUP FROM: primary
            """);
    assertThat(BackupLabel.read(directory))
        .contains(new BackupLabel(0x100028, 0x100028, 1, BackupLabel.End.NONE));
  }

  @ParameterizedTest
  @CsvSource({"0x101000, 1", "0x102000, 1", "0x200000, 2"})
  void newTimelineBeginsInTheSegmentOfItsFork(long fork, int number) {
    wal.appendRecordEndingAt(fork);
    wal.forkTimeline();
    wal.appendRecords(100, 9000);
    exportSegments();

    assertThat(
            FileIo.listDirectory(directory).stream().filter(file -> SegmentFile.of(file) != null))
        .containsExactly(getSegmentPath(1, 1), getSegmentPath(2, number));
    assertThat(openSegmentFiles().history()).isEqualTo(wal.history());
    assertThat(readAll()).isEqualTo(wal.entries());
  }

  @Test
  void nonEmptyOutputDirectoryIsUnchanged() throws IOException {
    Path other = Files.writeString(directory.resolve("notes"), "mine");

    assertInputError(this::exportSegments)
        .hasMessage(directory + " exists and is not an empty directory");
    assertThat(FileIo.listDirectory(directory)).containsExactly(other);
  }

  @Test
  void walWithoutACompleteRecordIsRejectedWithoutOutput() throws IOException {
    flipBits(exportSegments().startLsn() + RecordHeader.SIZE, 1);
    Path out = directory.resolve("out");

    assertInputError(() -> SegmentExport.write(openSegmentFiles(), out, 1))
        .hasMessage("pg_wal holds no record to export");
    assertThat(out).doesNotExist();
  }

  @Test
  void walWithoutInitialCheckpointIsRejectedWithoutOutput() throws IOException {
    wal.appendRecords(SEGMENT_SIZE, 10);
    exportSegments();
    Files.delete(getSegmentPath(1, 1));
    Path out = directory.resolve("out");

    assertInputError(() -> SegmentExport.write(openSegmentFiles(), out, 1))
        .hasMessageContaining("lacks its initial WAL");
    assertThat(out).doesNotExist();
  }
}
