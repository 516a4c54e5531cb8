package walsim.wal.queue;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static walsim.wal.MemoryWal.assertInputError;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import walsim.wal.ByteWriter;
import walsim.wal.Bytes;
import walsim.wal.Lsn;
import walsim.wal.MemoryWal;
import walsim.wal.WalBatch;

class QueueFaultsTest extends QueueFixture {
  private final WalBatch first = wal.batches().get(0);
  private final WalBatch second = wal.appendRecords(102);
  private final WalBatch third = wal.appendRecords(102);

  /** An excerpt with the header that docs/formats.md describes. */
  private static byte[] encodeExcerpt(int version, long systemId, WalBatch batch) {
    var head =
        new ByteWriter()
            .writeInt32(version)
            .writeInt32(batch.timeline())
            .writeInt64(systemId)
            .writeInt64(batch.startLsn())
            .writeInt64(batch.endLsn())
            .writeInt32(batch.length());
    var crc = new CRC32C();
    crc.update(head.toArray());
    crc.update(batch.bytes());
    return head.writeInt32((int) crc.getValue()).writeBytes(batch.bytes()).toArray();
  }

  private static byte[] encodeExcerpt(WalBatch batch) {
    return encodeExcerpt(1, MemoryWal.SYSTEM_ID, batch);
  }

  private static byte[] encodeCorruptExcerpt(WalBatch batch) {
    byte[] excerpt = encodeExcerpt(batch);
    excerpt[excerpt.length - 9] ^= 1;
    return excerpt;
  }

  /** Writes a queue of {@code excerpts} whose stored flush position is {@code flushedLsn}. */
  private void writeQueue(long flushedLsn, byte[]... excerpts) {
    openStore(flushedLsn).close();
    try (var queue = ChronicleQueueFactory.createBuilder(directory, () -> 0).build();
        var appender = queue.createAppender()) {
      for (byte[] excerpt : excerpts) {
        try (var document = appender.writingDocument()) {
          document.wire().bytes().write(excerpt);
        }
      }
    }
  }

  private void assertReadFails(String message) {
    assertInputError(() -> readEntries(Lsn.NONE)).hasMessage(directory + message);
  }

  @Test
  void excerptHeaderDetectsEveryFlippedByteAndTruncation() {
    byte[] whole = encodeExcerpt(second);
    assertThat(ExcerptHeader.encodeHeader(MemoryWal.SYSTEM_ID, second))
        .isEqualTo(Arrays.copyOf(whole, 40));
    assertThat(ExcerptHeader.parseHeader(whole, whole.length))
        .isEqualTo(new ExcerptHeader(1, 1, MemoryWal.SYSTEM_ID, 0x10000A0, 0x1000120, 128));
    for (int at = 0; at < whole.length; at++) {
      byte[] flipped = whole.clone();
      flipped[at] ^= 0x10;
      assertThat(ExcerptHeader.parseHeader(flipped, whole.length)).isNull();
      assertThat(ExcerptHeader.parseHeader(whole, at)).isNull();
    }
  }

  @Test
  void walOfAnotherSystemIsRejected() {
    writeQueue(second.endLsn(), encodeExcerpt(first), encodeExcerpt(1, 42, second));
    assertReadFails(
        " holds WAL of system 42 at 0/10000A0, but belongs to system " + MemoryWal.SYSTEM_ID);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, -8, 23, 64, 129, Integer.MAX_VALUE})
  void wrongRecordLengthWithValidCrcIsRejected(int length) {
    Bytes.putInt32(second.bytes(), 0, length);
    writeQueue(second.endLsn(), encodeExcerpt(first), encodeExcerpt(second));
    assertReadFails(" has a batch at 0/10000A0 whose record lengths do not match its size");
  }

  @Test
  void batchWithExcessiveEndLsnIsRejected() {
    writeQueue(
        third.endLsn(),
        encodeExcerpt(first),
        encodeExcerpt(
            new WalBatch(
                1, second.startLsn(), third.endLsn(), second.bytes(), 0, second.length())));
    assertReadFails(" has a batch at 0/10000A0 whose record lengths do not match its size");
  }

  @Test
  void newerFormatVersionIsRejected() {
    writeQueue(first.endLsn(), encodeExcerpt(2, MemoryWal.SYSTEM_ID, first));
    assertReadFails(" has format version 2, and this walsim reads version 1");
  }

  /** The name has eight letters, like the class name that it replaces in the header. */
  @ParameterizedTest
  @CsvSource({"19700101-00F.cq4, SCQStore", "metadata.cq4t, SCQSRoll"})
  void headerThatNamesAnotherClassNeverReachesChronicle(String name, String type)
      throws IOException {
    storeBatches(Lsn.NONE, List.of(first));
    try (var file = new RandomAccessFile(directory.resolve(name).toFile(), "rw")) {
      byte[] header = new byte[256];
      file.readFully(header);
      file.seek(new String(header, ISO_8859_1).indexOf(type));
      file.writeBytes("Stranger");
    }

    assertInputError(() -> readEntries(Lsn.NONE))
        .hasMessageContainingAll(name, "not one that walsim writes");
    assertInputError(() -> openStore(first.endLsn()))
        .hasMessageContaining("not one that walsim writes");
  }

  /**
   * Corrupts the write position, each of the three index pointers to the first excerpt, and that
   * excerpt's length word as if it were an index page.
   */
  @ParameterizedTest
  @ValueSource(ints = {0x43, 0x9B, 0xF3, 0x8113, 0x10113})
  void positionPastTheEndOfTheFileIsRejected(int highByte) throws IOException {
    storeBatches(Lsn.NONE, List.of(first));
    try (var file = new RandomAccessFile(listQueueFiles().get(0).toFile(), "rw")) {
      file.seek(highByte);
      file.write(0x46);
    }

    assertInputError(() -> readEntries(Lsn.NONE)).hasMessageContaining("damaged queue file");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, ChronicleQueueFactory.FILE_LENGTH})
  void fileWithoutHeaderIsSkippedAndReplaced(int length) throws IOException {
    storeBatches(Lsn.NONE, List.of(first));
    try (var file = new RandomAccessFile(directory.resolve("19700101-01F.cq4").toFile(), "rw")) {
      file.setLength(length);
    }
    assertThat(readEntries(first.startLsn())).isEqualTo(wal.entries().subList(0, 1));

    storeBatches(first.endLsn(), List.of(second, third));

    assertThat(readEntries(Lsn.NONE)).isEqualTo(wal.entries());
    assertThat(listQueueFiles()).hasSize(2);
  }

  @Test
  void gapIsRejected() {
    storeBatches(Lsn.NONE, List.of(first, third));
    assertReadFails(" has a gap at 0/10000A0, and continues at 0/1000120");
  }

  @Test
  void duplicateBatchIsRejected() {
    storeBatches(Lsn.NONE, List.of(first, second, second));
    assertReadFails(
        " moves backward to 0/10000A0 on timeline 1, but was already read up to 0/1000120");
  }

  @Test
  void readBeforeStartLsnIsRejected() {
    storeBatches(Lsn.NONE, List.of(third));
    assertInputError(() -> readEntries(second.startLsn()))
        .hasMessage(directory + " lacks WAL at 0/10000A0, and begins at 0/1000120");
  }

  @Test
  void wrongCrcInTheFirstBatchIsRejected() {
    writeQueue(second.endLsn(), encodeCorruptExcerpt(first), encodeExcerpt(second));
    assertReadFails(" has a batch with a wrong CRC at its start, and begins at 0/10000A0");
  }

  @Test
  void wrongCrcInAMiddleBatchIsRejected() {
    writeQueue(
        third.endLsn(), encodeExcerpt(first), encodeCorruptExcerpt(second), encodeExcerpt(third));
    assertReadFails(" has a batch with a wrong CRC at 0/10000A0, and continues at 0/1000120");
  }

  @Test
  void wrongCrcInTheLastFlushedBatchIsRejected() {
    writeQueue(second.endLsn(), encodeExcerpt(first), encodeCorruptExcerpt(second));
    assertReadFails(" has a batch with a wrong CRC at 0/10000A0, but was flushed up to 0/1000120");
  }

  @Test
  void unflushedTornBatchIsReplacedByTheNextWriter() {
    writeQueue(first.endLsn(), encodeExcerpt(first), encodeCorruptExcerpt(second));
    assertThat(readEntries(Lsn.NONE)).isEqualTo(wal.entries().subList(0, 1));

    storeBatches(first.endLsn(), List.of(second, third));
    assertThat(readEntries(Lsn.NONE)).isEqualTo(wal.entries());
  }

  @Test
  void missingMiddleFileIsReportedAsAGap() throws IOException {
    wal.batches().forEach(batch -> storeBatches(batch.startLsn(), List.of(batch)));
    Files.delete(listQueueFiles().get(1));
    assertReadFails(" has a gap at 0/10000A0, and continues at 0/1000120");
  }

  @Test
  void missingLastFileIsReportedAsAnEarlyEnd() throws IOException {
    wal.batches().forEach(batch -> storeBatches(batch.startLsn(), List.of(batch)));
    Files.delete(listQueueFiles().get(2));
    assertReadFails(" ends early at 0/1000120, but was flushed up to 0/10001A0");
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 4096})
  void truncatedFileIsRejected(int size) throws IOException {
    storeBatches(Lsn.NONE, wal.batches());
    try (var file = new RandomAccessFile(listQueueFiles().get(0).toFile(), "rw")) {
      file.setLength(size);
    }
    assertInputError(() -> readEntries(Lsn.NONE))
        .hasMessage(listQueueFiles().get(0) + " is truncated");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 3, 12, 29, 30, 31})
  void flippedBitInChronicleLengthWordIsRejected(int bit) throws IOException {
    storeBatches(Lsn.NONE, wal.batches());
    try (var file = new RandomAccessFile(listQueueFiles().get(0).toFile(), "rw")) {
      byte[] start = new byte[1 << 20];
      file.readFully(start);
      int at =
          new String(start, ISO_8859_1).indexOf(new String(encodeExcerpt(second), ISO_8859_1))
              - 4
              + bit / 8;
      file.seek(at);
      file.write(start[at] ^ 1 << bit % 8);
    }
    assertInputError(() -> readEntries(Lsn.NONE))
        .hasMessageStartingWith(directory.toString())
        .hasMessageContaining("0/10000A0");
  }

  @Test
  void missingHistoryFileIsReported() {
    wal.forkTimeline();
    wal.appendRecords(10);
    storeBatches(Lsn.NONE, wal.batches());
    assertReadFails(" lacks 00000002.history");
  }

  @Test
  void emptyOrMissingFilesAreReported() throws IOException {
    storeBatches(Lsn.NONE, wal.batches());
    Path file = listQueueFiles().get(0);
    Files.delete(file);
    assertReadFails(" contains no .cq4 files");

    Files.createFile(file);
    assertInputError(() -> readEntries(Lsn.NONE)).hasMessage(file + " is empty");

    Files.delete(directory.resolve("positions"));
    assertReadFails(" is not a walsim queue: its file positions is missing or truncated");
  }
}
