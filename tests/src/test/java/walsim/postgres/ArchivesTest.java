package walsim.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import net.jpountz.lz4.LZ4FrameOutputStream;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.assertj.core.api.AbstractStringAssert;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import walsim.commands.InputErrorAssertions;
import walsim.support.ChildProcess;
import walsim.support.InProcessWalsim;
import walsim.support.JsonDocument;
import walsim.support.WalsimLauncher;
import walsim.wal.FileIo;
import walsim.wal.Lsn;

/** One recording, laid out as each archiver leaves it, whole and damaged. */
class ArchivesTest {
  private static final RecordedWalFixture FIXTURE = new RecordedWalFixture(18);
  private static final String SHA1 = "0123456789abcdef0123456789abcdef01234567";

  @TempDir Path root;
  private final NavigableMap<String, byte[]> files = FIXTURE.readFiles();
  private final List<String> segments =
      files.keySet().stream().filter(name -> !name.endsWith(".history")).toList();

  /** A pattern has the name as %1$s, and its first 16 digits as %2$s. */
  @ParameterizedTest
  @CsvSource({
    "pg_wal/%1$s, pg_wal/%s, ''",
    "archive/main/18-1/%2$s/%1$s-" + SHA1 + ".gz, archive/main/18-1/%s, gz",
    "wal_005/%1$s.lz4, wal_005/%s.lz4, lz4-framed",
    "server/wals/%2$s/%1$s, server/wals/%s, bzip2",
    "%1$s.snappy, %s.snappy, snappy-framed",
    "%1$s.gzip, %s.gzip, gz",
    "%1$s.lzma, %s.lzma, lzma",
    "%1$s.zst, %s.zst, zstd"
  })
  void everyLayoutGivesTheSameReplay(String segmentPattern, String historyPattern, String format) {
    var laidOut = new TreeMap<String, byte[]>();
    files.forEach((name, bytes) -> {
      boolean segment = segments.contains(name);
      laidOut.put(
          segment
              ? segmentPattern.formatted(name, name.substring(0, 16))
              : historyPattern.formatted(name),
          segment || historyPattern.contains(".") ? compress(bytes, format) : bytes);
    });

    assertThat(runReplay(RecordedWalFixture.writeFiles(laidOut, root)))
        .isEqualTo(runReplay(FIXTURE.getWalDirectory()));
  }

  @Test
  void partialSegmentMayEndAnywhere() {
    String last = segments.getLast();
    byte[] whole = compress(files.remove(last), "gz");
    files.put(last + ".gz.partial", Arrays.copyOf(whole, whole.length / 2));

    long end = runReplay(RecordedWalFixture.writeFiles(files, root)).getLsn("endLsn");

    assertThat(end)
        .isBetween(getSegmentStartLsn(last) + 1, Lsn.parse(FIXTURE.getProperty("lastLsn")));
  }

  @Test
  void recycledSegmentsAfterTheEndAreNoError() {
    files.put("000000020000000000000010", files.get(segments.get(0)));
    files.put("000000020000000000000011", new byte[1 << 20]);

    assertThat(runReplay(RecordedWalFixture.writeFiles(files, root)))
        .isEqualTo(runReplay(FIXTURE.getWalDirectory()));
  }

  @Test
  void missingSegmentIsNamedWithItsLsn() {
    files.remove(segments.get(2));

    assertRefused().contains(segments.get(2), Lsn.format(getSegmentStartLsn(segments.get(2))));
  }

  @Test
  void damageInTheMiddleIsNamedWithItsLsn() {
    Arrays.fill(files.get(segments.get(1)), 500_000, 500_064, (byte) 0x55);

    assertRefused().contains(segments.get(1)).containsPattern("0/\\p{XDigit}{6}");
  }

  @Test
  void compressedSegmentThatIsCutShortIsNamed() {
    byte[] whole = compress(files.remove(segments.get(1)), "gz");
    files.put(segments.get(1) + ".gz", Arrays.copyOf(whole, whole.length / 2));

    assertRefused().contains(segments.get(1) + ".gz");
  }

  @ParameterizedTest
  @CsvSource({
    "6, PostgreSQL 13",
    "25, PostgreSQL in development",
    "32, PostgreSQL 19 beta 1 or 2",
    "33, PostgreSQL 19 beta 3",
    "35, PostgreSQL 20 or later"
  })
  void otherVersionIsRefusedByName(byte magic, String name) {
    files.get(segments.get(0))[0] = magic;

    assertRefused().contains(name);
  }

  @Test
  void dumpFollowsSegmentsAsTheyArrive() {
    String listing = InProcessWalsim.run("dump", FIXTURE.getWalDirectory()).assertSuccess().out();
    NavigableMap<String, byte[]> early = files.headMap(segments.get(2), false);
    Path wal = RecordedWalFixture.writeFiles(early, root.resolve("wal"));

    try (ChildProcess dump =
        WalsimLauncher.start("dump", wal, "--follow", "-n", listing.lines().count())) {
      dump.waitUntil(() -> !dump.readStdout().isEmpty());
      Path arriving =
          RecordedWalFixture.writeFiles(
              files.tailMap(segments.get(2), true), root.resolve("arriving"));
      FileIo.listDirectory(arriving).stream()
          .sorted()
          .forEach(file -> FileIo.run(() -> Files.move(file, wal.resolve(file.getFileName()))));

      assertThat(dump.waitForExit().assertSuccess().out()).isEqualTo(listing);
    }
  }

  private static long getSegmentStartLsn(String segment) {
    return Long.parseLong(segment.substring(16), 16) << 20;
  }

  private AbstractStringAssert<?> assertRefused() {
    return InputErrorAssertions.assertInputError(
        root, "replay", RecordedWalFixture.writeFiles(files, root));
  }

  private static JsonDocument runReplay(Path wal) {
    return InProcessWalsim.runForJson("replay", wal, "--base", FIXTURE.getBaseDirectory());
  }

  private static byte[] compress(byte[] bytes, String format) {
    if (format.isEmpty()) {
      return bytes;
    }
    var compressed = new ByteArrayOutputStream();
    // The lz4 of Commons Compress takes minutes to write this much.
    try (OutputStream out =
        format.equals("lz4-framed")
            ? new LZ4FrameOutputStream(compressed)
            : new CompressorStreamFactory().createCompressorOutputStream(format, compressed)) {
      out.write(bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return compressed.toByteArray();
  }
}
