package walsim.check.clientlog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import walsim.engine.Durability;
import walsim.engine.runtime.Disk;
import walsim.engine.runtime.live.DirectoryDisk;
import walsim.engine.runtime.live.SingleThreadedRuntime;
import walsim.engine.scan.KeyRange;
import walsim.wal.InputException;
import walsim.wal.Lsn;

class ClientLogWriterTest {
  private static final List<RangeWrite> WRITES =
      List.of(new RangeWrite(RangeWrite.Kind.ADD, 16385, new KeyRange(-1, 7), -3));

  @TempDir Path directory;
  private Disk disk;
  private ClientLogWriter clientLog;
  private String file;
  private long lsn;

  @BeforeEach
  void createFirstWriter() {
    disk = new DirectoryDisk(directory.resolve("own"), false);
    beginWriter(1, 100);
  }

  @AfterEach
  void closeDisk() {
    disk.close();
  }

  private void beginWriter(int timeline, long startLsn) {
    file = ClientLogWriter.createFirstFile(disk, timeline, startLsn);
    clientLog = new ClientLogWriter(new SingleThreadedRuntime(), disk, file, () -> lsn);
  }

  /** Each intent's xid is its LSN. */
  private void logIntentsAt(int... lsns) {
    for (int offset : lsns) {
      lsn = offset;
      clientLog.logIntent(offset, WRITES);
      clientLog.flush();
    }
  }

  private static List<ClientLogEntry> readEntries(ClientLogReader reader, long upTo) {
    var entries = new ArrayList<ClientLogEntry>();
    reader.readUpTo(upTo, entries::add);
    return entries;
  }

  @Test
  void entriesAreReadOnceUpToRequestedLsn() {
    lsn = 200;
    clientLog.logIntent(200, WRITES);
    lsn = 300;
    clientLog.logOutcome(
        ClientLogEntry.Kind.COMMITTED, 200, Durability.REPLICATED, List.of("a", "b"));

    var reader = new ClientLogReader(disk, "node");
    assertThat(readEntries(reader, 299))
        .containsExactly(
            new ClientLogEntry(ClientLogEntry.Kind.INTENT, 200, 200, Durability.NONE, WRITES));
    assertThat(readEntries(reader, 300))
        .containsExactly(
            new ClientLogEntry(
                ClientLogEntry.Kind.COMMITTED,
                200,
                300,
                Durability.REPLICATED,
                List.of(),
                List.of("a", "b")));
    assertThat(readEntries(reader, Lsn.MAX)).isEmpty();
  }

  @Test
  void entriesPastStartOfLaterWriterAreSkipped() {
    logIntentsAt(200, 300, 400);
    beginWriter(2, 300);
    logIntentsAt(350);
    assertThat(readEntries(new ClientLogReader(disk, "node"), Lsn.MAX))
        .map(ClientLogEntry::xid)
        .containsExactly(200, 300, 350);
  }

  @Test
  void partiallyCopiedEntryIsReadAfterCopyCompletes() {
    logIntentsAt(200, 300);
    try (Disk standbyDisk = new DirectoryDisk(directory.resolve("follower"), false)) {
      new ClientLogReplicator(disk, standbyDisk).copyNewEntries();
      standbyDisk.resize(ClientLogFiles.getPath(file), disk.size(ClientLogFiles.getPath(file)) - 1);
      var reader = new ClientLogReader(standbyDisk, "follower");
      assertThat(readEntries(reader, Lsn.MAX)).map(ClientLogEntry::xid).containsExactly(200);

      new ClientLogReplicator(disk, standbyDisk).copyNewEntries();
      assertThat(readEntries(reader, Lsn.MAX)).map(ClientLogEntry::xid).containsExactly(300);
    }
  }

  @Test
  void replicatorDetectsDeletedSourceFile() {
    logIntentsAt(200);
    try (Disk source = new DirectoryDisk(directory.resolve("own"), false);
        Disk standbyDisk = new DirectoryDisk(directory.resolve("follower"), false)) {
      var copy = new ClientLogReplicator(source, standbyDisk);
      copy.copyNewEntries();
      assertThat(copy.isSourceIntact()).isTrue();

      disk.delete(ClientLogFiles.getPath(file));
      copy.copyNewEntries();

      assertThat(copy.isSourceIntact()).isFalse();
      assertThat(new ClientLogReplicator(source, standbyDisk).isSourceIntact()).isFalse();
    }
  }

  @Test
  void replicatorIsUpToDateUntilAnEntryOrAFileIsAdded() {
    try (Disk standbyDisk = new DirectoryDisk(directory.resolve("follower"), false)) {
      var replicator = new ClientLogReplicator(disk, standbyDisk);
      for (Runnable change :
          List.<Runnable>of(() -> {}, () -> logIntentsAt(200), () -> beginWriter(2, 300))) {
        change.run();
        assertThat(replicator.isUpToDate()).isFalse();
        replicator.copyNewEntries();
        assertThat(replicator.isUpToDate()).isTrue();
      }
    }
  }

  @Test
  void fileCopiedAheadOfWalIsReplacedFromNextUpstream() {
    logIntentsAt(200);
    beginWriter(2, 300);
    logIntentsAt(310);
    try (Disk standbyDisk = new DirectoryDisk(directory.resolve("follower"), false)) {
      new ClientLogReplicator(disk, standbyDisk).copyNewEntries();
      beginWriter(2, 300);
      logIntentsAt(320, 330);

      ClientLogReplicator.deleteWritersFrom(standbyDisk, 300);
      new ClientLogReplicator(disk, standbyDisk).copyNewEntries();

      assertThat(readEntries(new ClientLogReader(standbyDisk, "follower"), Lsn.MAX))
          .map(ClientLogEntry::xid)
          .containsExactly(200, 320, 330);
    }
  }

  @Test
  void corruptEntryIsRejectedWithPathAndOffset() {
    logIntentsAt(200);
    disk.write(ClientLogFiles.getPath(file), 10, new byte[] {99});
    assertThatThrownBy(() -> readEntries(new ClientLogReader(disk, "node"), Lsn.MAX))
        .isInstanceOf(InputException.class)
        .hasMessage("node/ledger/" + file + " has a wrong CRC at byte 0");
  }

  /** Logs one intent at each LSN, each larger than the file size limit. */
  private void logLargeIntentsAt(int... lsns) {
    for (int offset : lsns) {
      lsn = offset;
      clientLog.logIntent(offset, Collections.nCopies(300_000, WRITES.get(0)));
      clientLog.flush();
    }
  }

  @Test
  void lostEntriesInContinuationFilesAreSkipped() {
    logLargeIntentsAt(200, 300, 400);
    logIntentsAt(500);
    var reader = new ClientLogReader(disk, "node");
    assertThat(readEntries(reader, 300)).map(ClientLogEntry::xid).containsExactly(200, 300);
    assertThat(reader.isPastWriterAt(200)).isFalse();

    beginWriter(1, 350);
    logIntentsAt(360);

    assertThat(ClientLogFiles.listFiles(disk)).hasSize(5);
    assertThat(readEntries(reader, Lsn.MAX)).map(ClientLogEntry::xid).containsExactly(360);
    assertThat(reader.isPastWriterAt(200)).isTrue();
  }

  @Test
  void snapshotReplacesCompactedFilesForNewReadersAndStandbys() {
    logIntentsAt(200);
    beginWriter(1, 300);
    logIntentsAt(400);
    String next = ClientLogFiles.findLastBefore(disk, 301).orElseThrow();
    assertThat(ClientLogFiles.findLastBefore(disk, 300)).isEmpty();
    assertThat(new ClientLogReader(disk, "node").readBefore(next, _ -> false)).isFalse();
    assertThat(new ClientLogReader(disk, "node").readBefore(next, entry -> entry.xid() == 200))
        .isTrue();

    var summary = new ClientLogSnapshot(next, 1, WRITES);
    summary.replaceCompactedFiles(disk);

    try (Disk standbyDisk = new DirectoryDisk(directory.resolve("follower"), false)) {
      new ClientLogReplicator(disk, standbyDisk).copyNewEntries();
      var reader = new ClientLogReader(standbyDisk, "follower");
      assertThat(reader.snapshot()).isEqualTo(summary);
      assertThat(readEntries(reader, Lsn.MAX)).map(ClientLogEntry::xid).containsExactly(400);
      assertThat(ClientLogFiles.listFiles(standbyDisk)).containsExactly(next);
    }
  }

  @Test
  void extentExcludesEntriesOfWriterThatReusesEmptyFile() {
    logIntentsAt(200);
    beginWriter(1, 300);
    var reader = new ClientLogReader(disk, "node");
    ClientLogReader.Extent earlier = reader.getCurrentExtent();
    beginWriter(1, 300);
    logIntentsAt(400);

    var entries = new ArrayList<ClientLogEntry>();
    reader.read(earlier, entries::add);
    assertThat(entries).map(ClientLogEntry::xid).containsExactly(200);
  }
}
