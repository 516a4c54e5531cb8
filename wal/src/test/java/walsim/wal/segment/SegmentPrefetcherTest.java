package walsim.wal.segment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import walsim.wal.FileIo;
import walsim.wal.InputException;

class SegmentPrefetcherTest extends SegmentFixture {
  private static final int SEGMENT_COUNT = 9;

  /** Returns the uncompressed bytes of {@code segment}. */
  private byte[] exportCompressedSegments(int segment) throws IOException {
    wal.appendRecords(IntStream.generate(() -> 5000).limit(1750).toArray());
    assertThat(exportSegments().segments()).isEqualTo(SEGMENT_COUNT);
    byte[] bytes = Files.readAllBytes(getSegmentPath(1, segment));
    for (Path file : FileIo.listDirectory(directory)) {
      writeCompressed(file, Files.readAllBytes(file));
    }
    return bytes;
  }

  private static void writeCompressed(Path file, byte[] bytes) throws IOException {
    try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(file))) {
      out.write(bytes);
    }
  }

  @Test
  void onlyRequestedSegmentsArePrefetched() throws IOException {
    byte[] expected = exportCompressedSegments(3);
    var prefetcher = new SegmentPrefetcher(openSegmentFiles(), 2);

    prefetcher.prefetchAfter(2);

    assertThat(prefetcher.takeSegment(2)).isNull();
    assertThat(prefetcher.takeSegment(3)).isEqualTo(expected);
  }

  @Test
  void uncompressedFileAfterCompressedOnesEndsPrefetching() throws IOException {
    byte[] uncompressed = exportCompressedSegments(3);
    Files.write(getSegmentPath(1, 3), uncompressed);
    SegmentFiles files = openSegmentFiles();
    var prefetcher = new SegmentPrefetcher(files, 2);

    prefetcher.prefetchAfter(2);

    assertThat(prefetcher.takeSegment(3)).isNull();
    for (long segment = 2; segment <= 3; segment++) {
      try (var contents = new SegmentContents(files.segments().get(segment))) {
        contents.read(ByteBuffer.allocate(1), 0);
        assertThat(contents.isSlowToRead()).isEqualTo(segment == 2);
      }
    }
  }

  @Test
  void recordsAreCompleteWhenBuffersAreReused() throws IOException {
    exportCompressedSegments(1);

    assertThat(readAll()).isEqualTo(wal.entries());
  }

  @ParameterizedTest
  @CsvSource({"-8192, has 1040384 bytes", "1, is longer than a segment"})
  void wrongLengthOfAPrefetchedFileIsReported(int extraBytes, String expectedProblem)
      throws IOException {
    byte[] bytes = exportCompressedSegments(4);
    writeCompressed(getSegmentPath(1, 4), Arrays.copyOf(bytes, SEGMENT_SIZE + extraBytes));

    assertThatThrownBy(this::readAll)
        .isInstanceOf(InputException.class)
        .hasMessageStartingWith(getSegmentPath(1, 4) + " " + expectedProblem);
  }

  @Test
  void wrongChecksumOfAPrefetchedFileIsReported() throws IOException {
    exportCompressedSegments(4);
    Path file = getSegmentPath(1, 4);
    byte[] compressed = Files.readAllBytes(file);
    // A gzip file ends with the CRC and the length, of four bytes each.
    compressed[compressed.length - 2 * Integer.BYTES] ^= 1;
    Files.write(file, compressed);

    assertThatThrownBy(this::readAll)
        .isInstanceOf(InputException.class)
        .hasMessageStartingWith(file + " cannot be read at byte ")
        .hasMessageContaining("CRC32");
  }
}
