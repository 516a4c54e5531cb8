package walsim.wal.segment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static walsim.wal.MemoryWal.assertInputError;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.Assume;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.statistics.Statistics;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import walsim.wal.ByteWriter;
import walsim.wal.InputException;
import walsim.wal.Lsn;
import walsim.wal.MemoryWal;
import walsim.wal.RecordBuilder;
import walsim.wal.RecordType;
import walsim.wal.WalEnd;

class SegmentReaderTest extends SegmentFixture {
  private void exportThreeSegments() {
    wal.appendRecords(IntStream.generate(() -> 5000).limit(500).toArray());
    assertThat(exportSegments().segments()).isEqualTo(3);
  }

  /** Replaces segment 2 by one that links back to {@code previous}, and returns its records. */
  private List<MemoryWal.Entry> restartInSecondSegment(long previous, long systemId)
      throws IOException {
    var sequel = new MemoryWal(LAYOUT, 2, previous);
    Path out = directory.resolve("sequel");
    SegmentExport.write(sequel, out, systemId);
    Files.write(
        getSegmentPath(1, 2), Files.readAllBytes(out.resolve(getSegmentPath(1, 2).getFileName())));
    return sequel.entries();
  }

  @Property(seed = "1", tries = 150)
  void flippedBitBeforeTheLastPageIsRejectedUnlessItChangesNoRecord(
      @ForAll @IntRange(max = 2) int page,
      @ForAll @IntRange(max = 8191) int offset,
      @ForAll @IntRange(max = 7) int bit)
      throws IOException {
    wal.appendRecords(10, 9000, 0, 300, 7000, 41, 9000, 10, 10);
    exportSegments();
    flipBits(SEGMENT_SIZE + page * 8192 + offset, 1 << bit);

    boolean refused = false;
    try {
      assertThat(readAll()).isEqualTo(wal.entries());
    } catch (InputException e) {
      assertThat(e).hasMessageStartingWith(getSegmentPath(1, 1).toString());
      refused = true;
    }
    Statistics.collect(refused);
    Statistics.coverage(seen -> seen.check(true).percentage(percent -> percent > 50));
  }

  @Test
  void wrongCrcNamesTheRecordWhenAnotherFollows() throws IOException {
    wal.appendRecords(100, 100);
    exportSegments();
    flipBits(0x1000A0 + 50, 1);

    assertInputError(this::readAll)
        .hasMessage(
            getSegmentPath(1, 1)
                + " has a record with a wrong CRC at 0/1000A0, and valid WAL follows"
                + ": restore the segment from another copy");
  }

  @Test
  void tornLastRecordIsTheEndOfWal() throws IOException {
    wal.appendRecords(100, 20_000);
    exportSegments();
    flipBits(wal.endLsn() - 50, 1);

    assertThat(readAll()).isEqualTo(wal.entries().subList(0, 2));
  }

  @Property(seed = "2", tries = 40)
  void truncatedPartialFileYieldsItsCompleteRecords(
      @ForAll @IntRange(min = 5, max = 3000) int words) throws IOException {
    wal.appendRecords(19, 9003, 6, 6003, 9003);
    exportSegments();
    Path partial = Files.move(getSegmentPath(1, 1), Path.of(getSegmentPath(1, 1) + ".partial"));
    Files.write(partial, Arrays.copyOf(Files.readAllBytes(partial), words * 8));
    // The checkpoint's last bytes are zeros, which a cut does not change.
    Assume.that(words * 8 < 100 || words * 8 >= 160);

    assertThat(readAll())
        .isEqualTo(
            wal.entries().stream()
                .filter(entry -> entry.endLsn() <= SEGMENT_SIZE + words * 8L)
                .toList());
  }

  @Test
  void truncatedMiddleSegmentIsRejected() throws IOException {
    exportThreeSegments();
    Files.write(
        getSegmentPath(1, 2), Arrays.copyOf(Files.readAllBytes(getSegmentPath(1, 2)), 8192));

    assertInputError(this::readAll)
        .hasMessageStartingWith(
            getSegmentPath(1, 2) + " has 8192 bytes, and a segment has 1048576");
  }

  @Test
  void missingSegmentIsReported() throws IOException {
    exportThreeSegments();
    Files.delete(getSegmentPath(1, 2));
    assertInputError(this::readAll)
        .hasMessageContaining("segment 000000010000000000000002 is missing, which leaves a gap");

    Files.delete(getSegmentPath(1, 1));
    assertInputError(() -> openSegmentFiles().verify(0x100028))
        .hasMessageContaining("begins at 0/300000 and lacks segment 000000010000000000000001");
  }

  @Test
  void recycledSegmentIsTheEndOfWalOnlyInPgWal() throws IOException {
    wal.appendRecordEndingAt(2 * SEGMENT_SIZE);
    exportSegments();
    Files.copy(getSegmentPath(1, 1), getSegmentPath(1, 2));
    assertInputError(this::readAll)
        .hasMessageContaining("has the WAL of 0/100000 where that of 0/200000");

    Files.createDirectory(directory.resolve("archive_status"));

    assertThat(readAll()).isEqualTo(wal.entries());
    assertThat(openSegmentFiles().scan(Lsn.NONE, _ -> true).reason())
        .isEqualTo(WalEnd.Reason.RECYCLED_SPACE);
  }

  @Test
  void partialFileThatIsRenamedAfterTheListingIsStillRead() throws IOException {
    exportThreeSegments();
    Path partial = Files.move(getSegmentPath(1, 3), Path.of(getSegmentPath(1, 3) + ".partial"));
    SegmentFiles listed = openSegmentFiles();
    Files.move(partial, getSegmentPath(1, 3));

    assertThat(MemoryWal.readEntries(listed, Lsn.NONE)).isEqualTo(wal.entries());
  }

  @Test
  void validSegmentOfAnotherHistoryIsRejected() throws IOException {
    wal.appendRecordEndingAt(2 * SEGMENT_SIZE);
    exportSegments();
    var sequel = new MemoryWal(LAYOUT, 2, 0x100100);
    sequel.appendRecords(100);
    SegmentExport.write(sequel, directory.resolve("sequel"), MemoryWal.SYSTEM_ID);
    Files.write(
        getSegmentPath(1, 2),
        Files.readAllBytes(
            directory.resolve("sequel").resolve(getSegmentPath(1, 2).getFileName())));

    assertInputError(this::readAll).hasMessageContaining("does not follow the one before it");
  }

  @Test
  void overwriteRecordWithoutAnIncompleteRecordIsRejected() {
    wal.append(
        List.of(
            new RecordBuilder(
                RecordType.OVERWRITE_CONTRECORD,
                new ByteWriter().writeInt64(0x100028).writeInt64(0))));
    exportSegments();

    assertInputError(this::readAll)
        .hasMessageContaining("overwrites an incomplete one at 0/100028");
  }

  @Test
  void switchRecordExtendsToTheEndOfItsSegment() throws IOException {
    wal.append(List.of(new RecordBuilder(RecordType.SWITCH, new ByteWriter())));
    exportSegments();
    restartInSecondSegment(0x1000A0, MemoryWal.SYSTEM_ID);

    assertThat(readAll())
        .extracting(MemoryWal.Entry::lsn, MemoryWal.Entry::endLsn)
        .containsExactly(
            tuple(0x100028L, 0x1000A0L), tuple(0x1000A0L, 0x200000L), tuple(0x200028L, 0x2000A0L));
  }

  @Test
  void overwrittenContinuationDropsTheFragment() throws IOException {
    wal.appendRecords(SEGMENT_SIZE);
    exportSegments();
    List<MemoryWal.Entry> sequel = restartInSecondSegment(0x100028, MemoryWal.SYSTEM_ID);
    flipBits(2 * SEGMENT_SIZE + 2, 8);

    assertThat(readAll()).containsExactly(wal.entries().get(0), sequel.get(0));
  }

  @Test
  void segmentOfAnotherSystemIsRejected() throws IOException {
    wal.appendRecordEndingAt(2 * SEGMENT_SIZE);
    exportSegments();
    restartInSecondSegment(0x1000A0, 42);

    assertInputError(this::readAll)
        .hasMessage(
            getSegmentPath(1, 2)
                + " belongs to system 42, but the WAL before it to system "
                + MemoryWal.SYSTEM_ID);
  }

  @ParameterizedTest
  @CsvSource({
    "0, 0x16, is WAL of PostgreSQL 13",
    "1, 0xFF, does not begin with the header",
    "32, 0x01, does not begin with the header",
    "37, 0x60, has pages of 16384 bytes"
  })
  void unsupportedLongPageHeaderIsRejected(int offset, int mask, String cause) throws IOException {
    exportSegments();
    flipBits(SEGMENT_SIZE + offset, mask);

    assertInputError(this::openSegmentFiles)
        .hasMessageStartingWith(getSegmentPath(1, 1) + " " + cause);
  }

  @Test
  void multipleTimelinesRequireAHistoryFile() throws IOException {
    wal.forkTimeline();
    wal.appendRecords(10);
    exportSegments();
    Files.delete(directory.resolve("00000002.history"));

    assertInputError(this::openSegmentFiles).hasMessageContaining("lacks 00000002.history");
  }
}
