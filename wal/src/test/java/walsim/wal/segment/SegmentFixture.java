package walsim.wal.segment;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import net.jqwik.api.lifecycle.AfterTry;
import net.jqwik.api.lifecycle.BeforeTry;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import walsim.wal.FileIo;
import walsim.wal.Lsn;
import walsim.wal.MemoryWal;
import walsim.wal.WalLayout;

/** A temporary directory, and WAL in segments of 1 MB to export to it. */
abstract class SegmentFixture {
  static final int SEGMENT_SIZE = 1 << 20;
  static final WalLayout LAYOUT = new WalLayout(SEGMENT_SIZE);

  Path directory;
  MemoryWal wal;

  @BeforeEach
  @BeforeTry
  void createDirectory() throws IOException {
    directory = Files.createTempDirectory("walsim-segments");
    wal = new MemoryWal(LAYOUT, 1, Lsn.NONE);
  }

  @AfterEach
  @AfterTry
  void deleteDirectory() {
    FileIo.deleteTree(directory);
  }

  SegmentExport.Result exportSegments() {
    return SegmentExport.write(wal, directory, MemoryWal.SYSTEM_ID);
  }

  SegmentFiles openSegmentFiles() {
    return new SegmentFiles(
        "pg_wal", FileIo.listDirectory(directory), SegmentFiles.LATEST_TIMELINE);
  }

  List<MemoryWal.Entry> readAll() {
    return MemoryWal.readEntries(openSegmentFiles(), Lsn.NONE);
  }

  Path getSegmentPath(int timeline, long number) {
    return directory.resolve(LAYOUT.formatSegmentName(timeline, number));
  }

  /** Flips the bits of {@code mask} in the byte at an LSN of the first timeline. */
  void flipBits(long lsn, int mask) throws IOException {
    try (var file = new RandomAccessFile(getSegmentPath(1, lsn / SEGMENT_SIZE).toFile(), "rw")) {
      file.seek(lsn % SEGMENT_SIZE);
      int old = file.read();
      file.seek(lsn % SEGMENT_SIZE);
      file.write(old ^ mask);
    }
  }
}
